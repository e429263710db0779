"""The process in which an operator's host code runs, so that it can crash or hang without harm to whoever asks.

It reads one pickled `Question` from its input and writes a pickled `Outcome`. It imports little, to start quickly.
"""

import ctypes
import os
import pickle
import resource
import struct
import sys
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NoReturn

from simulator.chip import Chip
from simulator.frontends.ascendc.build.graph_types import DTYPE_NUMBERS, FORMAT_NUMBERS
from simulator.frontends.ascendc.host.bridge import Exports, Runtime
from simulator.frontends.ascendc.host.tiling_scalars import HostScalars
from simulator.frontends.ascendc.opdef.description import (
    Attribute,
    Configuration,
    Field,
    Invocation,
    Kind,
    Operator,
    Port,
    Registrations,
    Tensor,
    Tiling,
)

_DTYPES = {number: name for name, number in DTYPE_NUMBERS.items()}
_FORMATS = {number: name for name, number in FORMAT_NUMBERS.items()}
_OPTIONAL, _DYNAMIC = 1, 3  # of ops::Option
_MAX_OUTPUT_BYTES = 64 << 20


@dataclass(frozen=True)
class Question:
    runtime: Path
    library: Path
    chip: Chip
    seconds: float
    topic: Literal["describe", "tile", "infer"]
    invocation: Invocation | None = None


@dataclass
class Stop:
    """Why the host did not return, and the addresses of its calls, innermost first."""

    request: Literal["report", "refuse", "refuse_call", "refuse_library", "signalled", "returned"]
    returns: tuple[int, ...] = ()
    text: str = ""
    numbers: tuple[int, ...] = ()


@dataclass
class Outcome:
    registrations: Registrations = field(default_factory=Registrations)
    tiling: Tiling | None = None
    inferred: list[Tensor] = field(default_factory=list)
    stop: Stop | None = None
    start: int = 0  # of the loaded library
    scalars: HostScalars = field(default_factory=HostScalars)


class _Stopped(Exception):
    pass


class Answers:
    def __init__(self) -> None:
        self.outcome = Outcome()
        self._registrations = self.outcome.registrations
        self._configuration = Configuration()
        self._owners: dict[str, int] = {}
        self._places = self.outcome.scalars.places

    def on_defined_operator(self, has_tiling: bool, infers_shapes: bool, *, text: str) -> None:
        self._registrations.operators.append(operator := Operator(text, bool(has_tiling), bool(infers_shapes)))
        self._configuration = operator.defined

    def on_defined_chip(self, text: str = "") -> None:
        self._configuration = self._registrations.operators[-1].chips[text] = Configuration()

    def on_defined_setting(self, text: str) -> None:
        key, _, value = text.partition("=")
        self._configuration.settings[key] = value

    def on_defined_port(
        self,
        is_output: bool,
        option: int,
        is_computed: bool,
        dtypes: int,
        *numbers: int,
        text: str = "",
    ) -> None:
        """The numbers are `dtypes` types, and then the formats."""
        types = tuple(_DTYPES.get(number, "DT_UNDEFINED") for number in numbers[:dtypes])
        formats = tuple(_FORMATS.get(number, "RESERVED") for number in numbers[dtypes:])
        kinds = bool(is_output), option == _OPTIONAL, option == _DYNAMIC
        self._configuration.ports.append(Port(text, *kinds, types, formats, bool(is_computed)))

    def on_defined_initial_values(self, *numbers: int) -> None:
        """Of the last port: each one's size in bytes, and then its bits."""
        pairs, ports = zip(numbers[::2], numbers[1::2], strict=True), self._configuration.ports
        values = tuple(bits.to_bytes(8, "little", signed=True)[:size] for size, bits in pairs)
        ports[-1] = replace(ports[-1], initial_values=values)

    def on_defined_attribute(self, kind: int, has_default: bool, data: int, size_bytes: int, *, text: str = "") -> None:
        stored, own = ctypes.string_at(data, size_bytes), Kind(kind)
        values = [value for (value,) in struct.iter_unpack(own.element, stored)]
        default = (
            stored.decode(errors="replace")
            if own is Kind.STRING
            else values
            if own.is_list
            else next(iter(values), None)
        )
        self._registrations.operators[-1].attributes.append(Attribute(text, own, default if has_default else None))

    def on_defined_field(self, owner: int, length: int, is_struct: bool, *, text: str) -> None:
        """Of several structs with one name, the first holds."""
        struct_name, name, kind = text.split(maxsplit=2)
        if self._owners.setdefault(struct_name, owner) == owner:
            self._registrations.structs.setdefault(struct_name, []).append(Field(name, kind, length, bool(is_struct)))

    def on_registered_struct(self, text: str) -> None:
        operator, name = text.split(maxsplit=1)
        self._registrations.struct_names[operator] = name

    def on_tiled(
        self, blocks: int, key: int, workspace: int, zeros: bool, mode: int, data: int, size_bytes: int, *read: int
    ) -> None:
        tiling = ctypes.string_at(data, size_bytes)
        self.outcome.tiling = Tiling(blocks, key % 2**64, workspace % 2**64, bool(zeros), mode == 1, tiling, read)

    def on_inferred(self, dtype: int, *shape: int) -> None:
        self.outcome.inferred.append(Tensor(_DTYPES.get(dtype, "DT_UNDEFINED"), shape))

    def on_place(self, *returns: int) -> tuple[int, int]:
        self._places.append(returns)
        return len(self._places) - 1, 0

    def on_report(self, place: int, is_error: bool, text: str) -> int:
        if is_error:
            self._stop(Stop("report", self._places[place], text))
        return 0

    def on_repeat_finding(self, position: int, count: int) -> None:
        """Warnings are for runs."""

    def on_name_chip(self, text: str) -> None:
        """The answers are for the run's chip, whichever the host names."""

    def on_refuse(self, place: int, text: str) -> NoReturn:
        self._stop(Stop("refuse", self._places[place], text))

    def on_refuse_call(self, place: int, text: str) -> NoReturn:
        self._stop(Stop("refuse_call", self._places[place], text))

    def on_refuse_library(self, text: str) -> NoReturn:
        self._stop(Stop("refuse_library", (), text))

    def on_signalled(self, place: int, number: int, address: int) -> NoReturn:
        self._stop(Stop("signalled", self._places[place], numbers=(number, address)))

    def on_returned(self, place: int, status: int) -> None:
        self._stop(Stop("returned", self._places[place], numbers=(status,)))

    def _stop(self, stop: Stop) -> NoReturn:
        self.outcome.stop = stop
        raise _Stopped


def main() -> NoReturn:
    question, answers = pickle.load(sys.stdin.buffer), Answers()
    reply = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # the host's prints join its errors
    for limit, most in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_FSIZE, _MAX_OUTPUT_BYTES)):
        with suppress(ValueError):
            resource.setrlimit(limit, (most, most))
    runtime = Runtime(question.runtime)
    runtime.serve([answers, answers.outcome.scalars], question.chip, question.seconds)
    with suppress(_Stopped):
        answers.outcome.start = runtime.calls.load(str(question.library), 0, True)
        if question.invocation is None:
            runtime.calls.describe_operators()
        else:
            _begin(runtime.calls, question.invocation)
            (runtime.calls.run_tiling if question.topic == "tile" else runtime.calls.infer_outputs)()
    ctypes.CDLL(None).fflush(None)
    pickle.dump(answers.outcome, reply)
    reply.flush()
    os._exit(0)


def _begin(calls: Exports, invocation: Invocation) -> None:
    calls.begin_call(invocation.operator)
    for is_output, ports in enumerate((invocation.inputs, invocation.outputs)):
        for tensors in ports:
            calls.add_port(bool(is_output))
            for tensor in tensors:
                numbers = DTYPE_NUMBERS[tensor.dtype], FORMAT_NUMBERS[tensor.format]
                shapes = tensor.origin_shape or tensor.shape, tensor.shape
                calls.add_tensor(bool(is_output), _address(tensor.data), *numbers, *shapes)
    for count, data in invocation.attributes:
        calls.add_attribute(count, _address(data), len(data))


def _address(data: bytes | None) -> int:
    return ctypes.cast(ctypes.c_char_p(data), ctypes.c_void_p).value or 0
