"""Runs a sample's gen_data.py, seeded: `generator_runner.py SCRIPT SEED [MANIFEST]`.

Its raw files do not say their types or shapes, so with a manifest's name, those of each array that it saves are noted.
"""

import json
import random
import runpy
import sys
from pathlib import Path
from typing import Any

import numpy as np


def _files() -> set[str]:
    return {str(path) for path in Path().rglob("*.bin")}


def main(script: str, seed: str, manifest: str) -> None:
    saved: dict[str, tuple[str, str, tuple[int, ...]]] = {}

    def watch(frame: Any, event: str, function: Any) -> None:
        if event == "c_return" and function.__name__ == "tofile":
            array = function.__self__
            for name in _files() - saved.keys():
                saved[name] = name, array.dtype.name, array.shape

    random.seed(int(seed))
    np.random.seed(int(seed) % 2**32)
    sys.argv, sys.path = [script], [str(Path(script).parent), *sys.path]
    if manifest:
        for name in _files():  # left by an attempt that failed
            Path(name).unlink()
        sys.setprofile(watch)
    runpy.run_path(script, run_name="__main__")
    sys.setprofile(None)
    if manifest:
        Path(manifest).write_text(json.dumps(list(saved.values())))


if __name__ == "__main__":
    main(*sys.argv[1:])
