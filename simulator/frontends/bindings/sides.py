"""How a binding's sources are compiled. Those of torch's headers that they need are precompiled, once."""

import importlib.metadata
import importlib.util
import re
import sysconfig
from dataclasses import replace
from functools import cache
from pathlib import Path

from simulator.errors import LoadError
from simulator.frontends.ascendc.build.builder import definitions
from simulator.frontends.ascendc.build.headers import CPP, INCLUDE
from simulator.frontends.ascendc.build.prelude import DEVICE, Side
from simulator.frontends.ascendc.build.toolchain import find_toolchain
from simulator.frontends.bindings.recipes import Source
from simulator.frontends.torch_device.library import HOW_TO_INSTALL

_HEADERS = CPP / "torch"
_OF_TORCH = re.compile(r"(?<=\s)(?:torch|torch_npu|ATen|c10|pybind11)/\S+")
_WHOLE_OF_TORCH = re.compile(r"torch/(?:extension|torch|all|python)\.h")
_HOST_FLAGS = "-O0 -g0 -fno-strict-return -fclang-abi-compat=14"


def torch_headers(source: Source) -> set[str]:
    """Those that it asks for, itself or through the user's headers. None of them is opened."""
    flags = ["-nostdinc", "-MM", "-MG", *(f"-I{folder}" for folder in source.include_dirs)]
    text = f'{definitions(dict(source.defines))}#include "{source.path}"\n'
    return set(_OF_TORCH.findall(find_toolchain().preprocess(text, flags)[0]))


def host_side(headers: set[str]) -> Side:
    """With no prelude of ours, no debug information and no hooks."""
    search = (*_search_flags(headers), f"-idirafter{INCLUDE / 'device'}")
    return Side(f"npuviz/{_extent(headers)}.h", ("host",), _HOST_FLAGS, search=search, shelf="bindings")


def kernel_side(headers: set[str]) -> Side:
    if not headers:
        return DEVICE
    search = (*_search_flags(headers), f'-DNPUVIZ_TORCH_HEADERS="npuviz/{_extent(headers)}.h"')
    return replace(DEVICE, header="npuviz/kernels_with_torch.h", search=search, shelf="bindings")


def torch_libraries() -> list[Path]:
    return [_torch_folder() / "lib" / f"lib{name}.so" for name in ("c10", "torch_cpu", "torch", "torch_python")]


def _extent(headers: set[str]) -> str:
    if all(name.startswith("pybind11/") for name in headers):
        return "without_torch"
    return "all_of_torch" if any(map(_WHOLE_OF_TORCH.fullmatch, headers)) else "aten"


def _search_flags(headers: set[str]) -> tuple[str, ...]:
    python = Path(sysconfig.get_path("include"))
    if not headers:
        return f"-I{_HEADERS}", f"-isystem{python}"
    if "-nostdinc" in find_toolchain().preprocessor:  # it has only its own
        raise LoadError("a binding needs the system's C++ library, as torch does: install g++")
    is_for_python = _extent(headers) != "aten" or any(name.startswith("pybind11/") for name in headers)
    if is_for_python and not (python / "Python.h").is_file():
        raise LoadError(f"a binding needs Python's headers, which are not in {python}: install python3-dev")
    include = _torch_folder() / "include"
    folders = (include, include / "torch/csrc/api/include", python)
    return f"-I{_HEADERS}", *(f"-isystem{folder}" for folder in folders), f"-DNPUVIZ_TORCH={_torch_version()}"


@cache
def _torch_folder() -> Path:
    spec = importlib.util.find_spec("torch")
    if not (spec and spec.origin):
        raise LoadError(f"a binding needs torch: {HOW_TO_INSTALL}")
    return Path(spec.origin).parent


@cache
def _torch_version() -> str:
    """So that another torch in the same place gets its own precompiled headers."""
    return importlib.metadata.version("torch")
