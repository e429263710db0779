"""The files that a case's gen_data.py makes, as tensors."""

import re
from collections.abc import Mapping
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.dtypes import DType
from simulator.frontends.ascendc.build.cache import Progress
from simulator.frontends.ascendc.project.cases.checkers import checkers_limits
from simulator.frontends.ascendc.project.cases.model import Argument, Material, Operand, Order, Unusable
from simulator.frontends.ascendc.project.samples.generator import Generated, Generator, ScriptFailed
from simulator.frontends.ascendc.project.samples.goldens import is_golden
from simulator.frontends.job import Job
from simulator.messages import Message

_PACKAGES = {"sklearn": "scikit-learn", "cv2": "opencv-python"}


def generated_files(generator: Generator, job: Job, progress: Progress) -> dict[Path, Generated]:
    try:
        files = generator.files(job, (), progress, None)
    except ScriptFailed as error:
        raise script_failure(generator.script, error.reason) from None
    return {path: file for path, file in files.items() if path.suffix == ".bin"}


def script_failure(script: Path, exception: str) -> Unusable:
    """`exception` is the last line of a traceback."""
    if missing := re.match(r"ModuleNotFoundError: No module named '(\w+)", exception):
        package = _PACKAGES.get(missing[1], missing[1])
        return Unusable(Message("cases.missing-package", script=script.name, package=package), str(script))
    return Unusable(Message("cases.script-failed", script=script.name, error=exception[:300]), str(script))


def is_result(path: Path) -> bool:
    return is_golden(path) or path.parent.name == "output"


def array_of(file: Generated) -> NDArray[Any]:
    """Bytes, if the script did not say its type."""
    dtype = DType.bfloat16.numpy if file.dtype == "bfloat16" else np.dtype(file.dtype or "uint8")
    raw = np.fromfile(file.stored, np.uint8)
    values = raw.view(dtype) if raw.size % dtype.itemsize == 0 else raw
    return values.reshape(file.shape if file.dtype and prod(file.shape) == values.size else -1)


def files_material(files: Mapping[Path, Generated], folder: Path, doubts: tuple[Message, ...]) -> Material:
    """Where no file is named as a golden one, those named as outputs may be, or may only fill a buffer."""
    arguments, results = [], []
    outputs = [path for path in files if is_result(path)]
    if not outputs and (outputs := [path for path in files if re.search(r"(?:^|(?<=\d)_)output(?:_|$)", path.stem)]):
        doubts += (Message("cases.doubt-outputs"),)
    for path, file in files.items():
        values = array_of(file)
        if path in outputs:
            results.append(Argument(path.stem, Operand(values.dtype.name, values.shape, expected=(values,))))
        elif "tiling" not in path.stem:
            arguments.append(Argument(path.stem, Operand(values.dtype.name, values.shape, contents=values)))
    variables = {name: value for file in files.values() for name, value in file.variables.items()}
    return Material(Order.FILES, arguments, results, variables=variables, limits=checkers_limits(folder), doubts=doubts)
