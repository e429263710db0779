"""What programs need that stand on the intrinsics and not on Ascend C: PTO-ISA, the C API and bare kernels."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from simulator.frontends.ascendc.build.cache import builds_folder, digest
from simulator.frontends.ascendc.build.kernels import KernelType
from simulator.frontends.ascendc.build.preprocessed import Preprocessed
from simulator.frontends.ascendc.project import cmake
from simulator.frontends.ascendc.project.header_libraries import library_folder
from simulator.frontends.ascendc.project.operator_folder import USUAL_CHIP
from simulator.text import read_text

_INCLUDES_PTO = re.compile(r"#\s*include\s*[<\"]pto/")
_ARCHITECTURE = re.compile(r"--cce-aicore-arch=dav-c220(-vec|-cube|)$")
_TYPES = {"-vec": KernelType(0, 1), "-cube": KernelType(1, 0), "": KernelType(1, 2)}
_USES_CUBE = re.compile(
    r"\b(?:mad|mad_s4|copy_gm_to_cbuf\w*|load_\w+_to_c[ab]\w*|asc_mmad\w*|asc_copy_gm2l1\w*)\s*\("
    r"|\bTileType::(?:Mat|Left|Right|Acc)\b|\bTile(?:Left|Right|Acc)\w*\s*<"
)
_USES_VECTOR = re.compile(
    r"\b(?:copy_gm_to_ubuf|copy_ubuf_to|asc_copy_gm2ub|asc_copy_ub2)\w*\s*\(|\bTileType::Vec\b|\bVEC(?:IN|OUT|CALC)\b"
)
# The parts of a devkit checkout that the C API needs. The rest would take the place of our Ascend C.
_C_API_PARTS = {"c_api": "include/c_api", "impl/c_api": "impl/c_api", "utils/base": "include/utils/base"}


def with_pto_keywords(source: Path, given: dict[str, Any]) -> dict[str, Any]:
    """A source on PTO-ISA gets the checkout that it lies in, and no automatic sync, as that library's builds have."""
    try:
        if not _INCLUDES_PTO.search(read_text(source)):
            return given
    except OSError:
        return given  # the run says why
    found = [folder / "include" for folder in source.resolve().parents if (folder / "include/pto").is_dir()][:1]
    return {"auto_sync": False} | given | {"include_dirs": (*given.get("include_dirs", ()), *found)}


def c_api_folders(places: Iterable[Path]) -> list[Path]:
    """An include folder with the user's own C API, if one of the places lies in a checkout that has it."""
    roots = (folder for place in places for folder in (place.resolve(), *place.resolve().parents))
    root = next((root for root in roots if all((root / part).is_dir() for part in _C_API_PARTS.values())), None)
    if root is None:
        return []
    links = builds_folder() / "installed" / digest("c_api", root)
    for name, part in _C_API_PARTS.items():
        (links / name).parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):
            (links / name).symlink_to(root / part)
    return [links]


def built_type(folder: Path) -> KernelType | None:
    """That of the one architecture for which the folder's build files compile, if they name it."""
    commands = [*cmake.read_commands(folder, USUAL_CHIP, {}), *cmake.called_commands(folder, {})]
    words = (word for command in commands for word in command.arguments)
    named = {found[1] for found in map(_ARCHITECTURE.search, words) if found}
    return _TYPES[named.pop()] if len(named) == 1 else None


def used_type(views: Iterable[Preprocessed]) -> KernelType | None:
    """From the user's own lines, if those reach the cube by intrinsics or tiles. A library mentions everything."""
    code = "\n".join(view.code_of(lambda file: not library_folder(str(file))) for view in views)
    return KernelType(1, 2 if _USES_VECTOR.search(code) else 0, is_inferred=True) if _USES_CUBE.search(code) else None
