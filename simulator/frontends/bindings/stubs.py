"""Lets a library load before what it calls is built.

Each missing symbol is an indirect function, whose resolver the system's loader calls at the first use. That asks
Python, which builds the one source that defines it. So a test compiles only the kernels that it launches.
"""

import ctypes
import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from simulator.errors import LoadError
from simulator.frontends.ascendc.build.symbols import imported_symbols

Finder = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_char_p, ctypes.c_bool)  # a symbol, and whether it is being called
FINDER = "npuviz_find_symbol"

_OPENING = f"""
#include <stdexcept>
extern "C" {{
long (*{FINDER})(const char*, bool);
static void* found(const char* symbol, void (*absent)()) {{
    const long address = {FINDER}(symbol, false);
    return address ? (void*)address : (void*)absent;
}}
static void refuse(const char* symbol) {{
    {FINDER}(symbol, true);
    throw std::runtime_error("npuviz could not build a function that this calls");
}}
"""
_STUB = """
static void absent{number}() {{ refuse("{symbol}"); }}
static void* resolve{number}() __asm__("npuviz_resolve{number}");
static void* resolve{number}() {{ return found("{symbol}", absent{number}); }}
void stub{number}() __asm__("{symbol}") __attribute__((ifunc("npuviz_resolve{number}")));
"""


def stubs_text(symbols: Iterable[str]) -> str:
    return _OPENING + "".join(_STUB.format(number=at, symbol=name) for at, name in enumerate(symbols)) + "}\n"


def missing_symbols(library: Path) -> list[str]:
    """Those that it needs, and that this process does not have."""
    return sorted(name for name in imported_symbols(library) if not address_in(0, name))


def open_library(path: Path, mode: int = os.RTLD_LAZY) -> int:
    """ctypes would bind every symbol at once."""
    last_error = _loader("dlerror", ctypes.c_char_p)  # looking it up afterwards would clear the error
    if handle := _loader("dlopen", ctypes.c_void_p, ctypes.c_char_p, ctypes.c_int)(bytes(path), mode):
        return int(handle)
    raise LoadError(f"the binding does not load: {os.fsdecode(last_error())}")


def address_in(handle: int, symbol: str) -> int:
    return int(_loader("dlsym", ctypes.c_void_p, ctypes.c_void_p, ctypes.c_char_p)(handle, symbol.encode()) or 0)


@cache
def _loader(name: str, *types: Any) -> Any:
    return ctypes.CFUNCTYPE(*types)((name, ctypes.CDLL(None)))
