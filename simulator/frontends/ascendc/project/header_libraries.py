"""The header libraries that a kernel may stand on. Their code is not the user's, wherever a copy of it lies."""

import os
from functools import cache
from pathlib import Path

# By the name of a library's folder: a header that proves it, from the folder above.
_PROOFS = {
    "catlass": ("catlass/catlass.hpp",),
    "tla": ("catlass/catlass.hpp",),
    "pto": ("pto/pto-inst.hpp",),
    "c_api": ("c_api/asc_simd.h", "../include/c_api/asc_simd.h"),
}


@cache
def library_folder(file: str) -> Path | None:
    """That of the library which holds the file, if one does."""
    for folder in Path(file).parents:
        if any(os.path.isfile(folder.parent / proof) for proof in _PROOFS.get(folder.name, ())):  # noqa: PTH113
            return folder
    return None
