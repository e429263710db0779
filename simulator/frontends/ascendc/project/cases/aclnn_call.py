"""What an example program passes to its aclnn function, found by building it on `aclnn_recorder.h` and running it."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from simulator.cache import is_whole
from simulator.frontends.ascendc.build.cache import Progress, digest
from simulator.frontends.ascendc.build.cpp_text import MAIN, code_only
from simulator.frontends.ascendc.build.graph_types import DTYPE_NUMBERS, FORMAT_NUMBERS
from simulator.frontends.ascendc.build.toolchain import CompilerError, find_toolchain
from simulator.frontends.ascendc.project.cases.model import (
    Argument,
    Operand,
    Unreadable,
    Unusable,
    dtype_name,
    numpy_type,
)
from simulator.messages import Message
from simulator.text import read_text

ASKS_FOR_WORKSPACE = "GetWorkspaceSize"

_ACL_HEADER = re.compile(r'^[ \t]*#[ \t]*include[ \t]*[<"]([^">]*/)?acl[^">]*[">]', re.MULTILINE)
_START = "import ctypes, sys; ctypes.CDLL(sys.argv[1]).npuviz_example(1, (ctypes.c_char_p * 2)(b'example'))"
_DTYPES = {number: name for name, number in DTYPE_NUMBERS.items()}
_FORMATS = {number: name for name, number in FORMAT_NUMBERS.items()}


def recorded_call(
    source: Path, inputs: Mapping[Path, Path], seconds: float, progress: Progress
) -> tuple[str, list[Argument]]:
    """The function's name and its arguments. The program runs in a scratch folder, with copies of `inputs`."""
    library = _built(source, progress)
    with tempfile.TemporaryDirectory() as scratch:
        home, record = Path(scratch, "example"), Path(scratch, "call")
        for folder in (home, home / "build"):  # programs look for ./input or for ../input
            (folder / "output").mkdir(parents=True)
            for name, stored in inputs.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(stored, folder / name)
        try:
            status = subprocess.run(
                [sys.executable, "-I", "-S", "-c", _START, library],
                cwd=home / "build",
                env=os.environ | {"NPUVIZ_CALL": str(record)},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=min(seconds, 1e6),
            ).returncode
        except subprocess.TimeoutExpired:
            status = 1
        if status or not record.exists():
            raise Unusable(Message("cases.no-call", file=source.name), str(source))
        function, *lines = map(json.loads, record.read_bytes().splitlines())
    try:  # the last two arguments receive the workspace's size and the executor
        return function, [Argument("", _value(value), bool(is_tensor)) for is_tensor, value in lines[:-2]]
    except Unreadable:
        raise Unusable(Message("cases.odd-argument", file=source.name), str(source)) from None


def _built(source: Path, progress: Progress) -> Path:
    # Some examples have their `main` in a namespace.
    text = MAIN.sub('extern "C" int npuviz_example(', _ACL_HEADER.sub("", read_text(source)))
    toolchain = find_toolchain()
    functions = sorted(set(re.findall(r"\b(aclnn(?!Status\b)\w+)\s*\(", code_only(text))))
    calls = [
        f'#define {name}(...) npuviz::call("{name.removesuffix(ASKS_FOR_WORKSPACE)}", __VA_ARGS__)'
        if name.endswith(ASKS_FOR_WORKSPACE)
        else f"#define {name}(...) 0"
        for name in functions
    ]
    enums = {
        "TYPES": (f"ACL_{name.removeprefix('DT_')} = {number}" for name, number in DTYPE_NUMBERS.items()),
        "FORMATS": (f"ACL_FORMAT_{name} = {number}" for name, number in FORMAT_NUMBERS.items()),
    }
    recorder = Path(__file__).with_name("aclnn_recorder.h").read_text(encoding="utf-8")
    lines = [*(f"#define NPUVIZ_ACL_{kind} {', '.join(names)}" for kind, names in enums.items()), recorder, *calls]
    unit, errors = toolchain.preprocess("\n".join([*lines, "#line 1", text]), ["-iquote", source.parent])
    flags = ["-O0", "-fno-strict-return"]  # as with g++, a function may end without its value
    library = toolchain.folder / f"example-{digest(unit, flags)}.so"
    try:
        if errors:
            raise CompilerError(errors)
        if not is_whole(library):
            progress(f"Compiling {source.name}")
            toolchain.compile(unit, flags, library.with_suffix(".o"))
            toolchain.link([library.with_suffix(".o")], library)
    except CompilerError as error:
        first = str(error).partition("error: ")[2].partition("\n")[0]
        raise Unusable(Message("cases.not-compiled", file=source.name, error=first), str(source)) from None
    return library


def _value(recorded: Any) -> Any:
    if isinstance(recorded, list):
        return [_value(each) for each in recorded]
    if not isinstance(recorded, dict):
        return recorded
    if "text" in recorded:
        return bytes.fromhex(recorded["text"]).decode(errors="replace")
    data, spelling = bytes.fromhex(recorded["data"]), _DTYPES.get(recorded["type"], "")
    if "shape" not in recorded:
        return np.frombuffer(data, float if spelling == "DT_DOUBLE" else numpy_type(dtype_name(spelling))).item()
    if not recorded["dense"]:
        raise Unreadable(recorded["shape"])
    dtype, shape = dtype_name(spelling), tuple(recorded["shape"])
    contents = np.frombuffer(data, numpy_type(dtype)).reshape(shape) if data else None
    return Operand(dtype, shape, _FORMATS.get(recorded["format"], "ND"), contents=contents)
