"""The calls between Python and the runtime. Each is declared here or as a servant's method, and nowhere else:
calls_header.py writes the C++ side from the annotations.

An operator's host runs in a small process of its own, so this module imports little.
"""

import ctypes
import struct
from collections.abc import Callable, Iterable, Sequence
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int64, c_void_p
from pathlib import Path
from typing import Any, Protocol, cast

from simulator.chip import Buffer, Chip

REQUEST_PREFIX, EXPORT_PREFIX = "on_", "npuviz_"
REPLY_WORDS = 6

_LONGEST_SECONDS = 1e6
_Answer = ctypes.CFUNCTYPE(c_int64, c_char_p, POINTER(c_int64), c_int64, c_char_p, POINTER(c_int64))

_SETUP_FIELDS: tuple[tuple[str, Any, str], ...] = (
    ("answer", _Answer, "int64_t (*{})(const char*, const int64_t* words, int64_t count, const char*, int64_t* reply)"),
    ("issue", c_void_p, "int64_t (*{})(void* machine, int64_t site, const int64_t* values)"),
    ("machine", c_void_p, "void* {}"),
    ("machine_words", c_void_p, "const int64_t* {}"),
    ("steps", c_void_p, "const int64_t* {}"),
    ("memory_file", c_char_p, "const char* {}"),
    ("chip_name", c_char_p, "const char* {}"),
    ("family", c_char_p, "const char* {}"),
    *((name, c_int64, "int64_t {}") for name in ("architecture", "clock_mhz")),
    ("soc_version", c_char_p, "const char* {}"),
    *((name, c_int64, "int64_t {}") for name in ("auto_sync", "generation", "cube_cores", "vector_cores", "l2_bytes")),
    *((name, c_int64, "int64_t {}") for name in ("l2_rate", "global_rate")),  # in bytes per cycle, for all cores
    ("capacities", c_int64 * len(Buffer), f"int64_t {{}}[{len(Buffer)}]"),
    ("seconds_left", c_double, "double {}"),
)  # fmt: skip
SETUP_MEMBERS = [declaration.format(name) for name, _, declaration in _SETUP_FIELDS]


class Setup(ctypes.Structure):
    _fields_ = tuple((name, kind) for name, kind, _ in _SETUP_FIELDS)


class _Span(ctypes.Structure):
    _fields_ = (("words", POINTER(c_int64)), ("count", c_int64))


class Exports(Protocol):
    """What Python may call. Addresses are whole numbers."""

    def start(self, setup: Setup) -> None: ...
    def demangle(self, symbol: str) -> str: ...
    def exported_symbol_at(self, address: int) -> str: ...

    def load(self, path: str, code_bytes: int, is_host: bool) -> int:
        """Gives the address at which it starts. With 0 for `code_bytes`, its stubs count as the user's code too."""

    def run_main(self, main: int, arguments: Sequence[int]) -> None:
        """The arguments end with a null pointer."""

    def map(self, memory: int, size_bytes: int, offset: int, image: int) -> int:
        """Gives the address at which the program sees an allocation."""

    def lend(self, start: int, size_bytes: int) -> None:
        """The addresses at which the runtime may ask to borrow memory."""

    def free(self, address: int) -> None: ...

    def launch(
        self,
        driver: int,
        blocks: int,
        key: int,
        workspace: int,
        is_unbatched: bool,
        values: Sequence[int],
        is_real: Sequence[int],
    ) -> None: ...

    def plant_fault(self, address: int, size_bytes: int, words: Sequence[int]) -> None:
        """Labels a value that the tiling function has left."""

    def describe_operators(self) -> None: ...
    def begin_call(self, name: str) -> None: ...
    def add_port(self, is_output: bool) -> None: ...

    def add_tensor(
        self, is_output: bool, data: int, dtype: int, format: int, origin: Sequence[int], stored: Sequence[int]
    ) -> None: ...

    def add_attribute(self, count: int, data: int, size_bytes: int) -> None: ...
    def run_tiling(self) -> None: ...
    def infer_outputs(self) -> None: ...


# For each annotation: its type in ctypes and in C++, and how a value becomes that.
TYPES: dict[Any, tuple[Any, str, Callable[[Any], Any]]] = {
    None: (None, "void", lambda value: value),
    int: (c_int64, "int64_t", int),
    bool: (c_bool, "bool", bool),
    str: (c_char_p, "const char*", lambda text: text.encode(errors="surrogateescape")),
    Setup: (POINTER(Setup), "const Setup*", ctypes.byref),
    Sequence[int]: (_Span, "Span", lambda words: _Span((c_int64 * len(words))(*words), len(words))),
}


class Runtime:
    """The loaded runtime. What a servant raises ends the call into the runtime, and is raised from it."""

    def __init__(self, library: Path) -> None:
        self._library = ctypes.CDLL(str(library), ctypes.RTLD_GLOBAL)
        self._handlers: dict[bytes, Callable[..., Any]] = {}
        self._raised: list[BaseException] = []
        self.calls = cast(Exports, type("Calls", (), {name: self._export(name) for name in exports()}))

    def serve(self, servants: Iterable[object], chip: Chip, seconds: float, **engine: int | bytes) -> None:
        """A request `x` goes to a servant's method `on_x`. `engine` has the other fields of the setup."""
        self._handlers = {
            name.removeprefix(REQUEST_PREFIX).encode(): getattr(servant, name)
            for servant in servants
            for name in requests(type(servant))
        }
        self._setup = Setup(
            answer=_Answer(self._answer),
            chip_name=chip.name.encode(),
            soc_version=chip.soc_version.encode(),
            family=chip.family.encode(),
            generation=chip.generation,
            architecture=chip.architecture,
            clock_mhz=round(chip.clock_mhz),
            cube_cores=chip.core_count("cube"),
            vector_cores=chip.core_count("vector"),
            l2_bytes=chip.costs.l2_kib << 10,
            l2_rate=round(chip.costs.l2_bytes_per_cycle),
            global_rate=round(chip.costs.global_bytes_per_cycle),
            capacities=tuple(chip.memory_bytes if each is Buffer.GM else chip.capacity.get(each, 0) for each in Buffer),
            seconds_left=min(seconds, _LONGEST_SECONDS),
            **engine,
        )
        self.calls.start(self._setup)

    def raise_pending(self) -> None:
        """What a servant has raised since the last call, as it may when a binding calls the runtime itself."""
        if self._raised:
            raised, self._raised = self._raised, []
            raise raised[0]

    def _export(self, name: str) -> Callable[..., Any]:
        *parameters, result = getattr(Exports, name).__annotations__.values()
        function = getattr(self._library, EXPORT_PREFIX + name)
        function.argtypes, function.restype = [TYPES[kind][0] for kind in parameters], TYPES[result][0]

        def call(*values: Any) -> Any:
            given = function(*(TYPES[kind][2](value) for kind, value in zip(parameters, values, strict=True)))
            self.raise_pending()
            return given.decode(errors="replace") if result is str else given

        return call

    def _answer(self, request: bytes, words: Any, count: int, text: bytes, reply: Any) -> int:
        try:
            result = self._handlers[request](
                *words[:count], **({"text": text.decode(errors="replace")} if text else {})
            )
            for position, word in enumerate([result] if isinstance(result, int) else result or ()):
                reply[position] = word
        except BaseException as error:
            self._raised.append(error)
            return False
        return True


def exports() -> list[str]:
    return [name for name in vars(Exports) if not name.startswith("_")]


def requests(servant: type) -> list[str]:
    """A request's method takes whole numbers, and at most one string, which is named `text`."""
    return [name for name in dir(servant) if name.startswith(REQUEST_PREFIX)]


def word_of(value: int | float) -> int:
    return int(struct.unpack("q", struct.pack("d", value))[0]) if isinstance(value, float) else value
