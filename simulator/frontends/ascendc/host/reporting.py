"""What the running program says or has said about it: findings, prints, and how it ended."""

import signal
import sys
from dataclasses import replace
from math import prod
from typing import NoReturn

import numpy as np

from simulator.chip import Buffer
from simulator.dtypes import DType
from simulator.errors import LoadError
from simulator.findings import Severity
from simulator.frontends.ascendc.host.local_tensors import LocalTensors
from simulator.frontends.ascendc.host.messages import Namers, reported
from simulator.frontends.ascendc.host.places import Places, line_from
from simulator.messages import Message
from simulator.recording.recorder import Recorder, RunStopped
from simulator.recording.records import Print

_MAX_LINES = 10_000
_MAX_DUMPED = 4096
_NULL_PAGE_BYTES = 1 << 16


def crash_of(number: int, address: int, timeout: float) -> tuple[str, Message]:
    """The kind and the message of the finding for a signal."""
    if number == signal.SIGALRM:
        return "limit", Message("runtime.overtime", seconds=timeout)
    if number in (signal.SIGSEGV, signal.SIGBUS):
        return "crash", Message("runtime.null-fault" if 0 <= address < _NULL_PAGE_BYTES else "runtime.stray-fault")
    if number == signal.SIGFPE:
        return "crash", Message("runtime.by-zero")
    if number == signal.SIGABRT:
        return "crash", Message("runtime.aborted")
    return "crash", Message("process.signalled", number=number, name=str(signal.strsignal(number)))


class Reporting:
    def __init__(self, recorder: Recorder, places: Places, local: LocalTensors, timeout: float) -> None:
        self._recorder, self._places, self._local, self._timeout = recorder, places, local, timeout
        self._findings: dict[tuple[str, str, str, int], int] = {}
        self._unfinished: dict[int, Print] = {}  # by core
        self._lines_left = _MAX_LINES

    def on_report(self, place: int, is_error: bool, text: str) -> int:
        """Gives the finding's position."""
        namers: Namers = {
            "tensor": lambda tensor: self._recorder.tensor(tensor).name,
            "label": lambda label: self._local.labels[label],
            "place": lambda other: line_from(self._places[place].where, self._places[other].where),
        }
        return self._report(
            place, "error" if is_error else "warning", *reported(text, self._places[place].call, namers)
        )

    def on_repeat_finding(self, position: int, count: int) -> None:
        finding = self._recorder.catalog.findings[position]
        self._recorder.amend(position, replace(finding, count=finding.count + count))

    def on_halt(self) -> NoReturn:
        raise RunStopped

    def on_refuse(self, place: int, text: str) -> NoReturn:
        where = self._places[place].where
        raise LoadError(text, where.file, where.line)

    def on_refuse_call(self, place: int, text: str) -> NoReturn:
        self.on_refuse(place, f"npuviz does not support {self._places[place].call} with {text}")

    def on_signalled(self, place: int, number: int, address: int) -> NoReturn:
        where = self._places[place].where
        if number == signal.SIGALRM:
            self._recorder.stop_if_asked(where)
        self._recorder.stop(*crash_of(number, address, self._timeout), where)

    def on_returned(self, place: int, status: int) -> None:
        if status:
            where = self._places[place].where if place >= 0 else None
            self._recorder.report("crash", "error", Message("runtime.exit-status", status=status), where)

    def on_collect_output(self) -> None:
        """So that what the host has printed comes before the kernel's prints."""
        sys.stdout.buffer.write(b"")

    def on_print(self, place: int, text: str = "") -> None:
        core = self._recorder.machine.core
        begun = self._unfinished.pop(core, Print("", self._recorder.steps, core, self._places[place].where))
        *lines, rest = (begun.text + text).split("\n")
        for line in lines:
            self._add_line(replace(begun, text=line))
        if rest and self._lines_left > 0:
            self._unfinished[core] = replace(begun, text=rest[: _MAX_DUMPED * 16])

    def on_dump(self, place: int, tensor_id: int, offset: int, dtype: int, tag: int, count: int, *shape: int) -> None:
        tensor, memories, kind = self._recorder.tensor(tensor_id), self._recorder.memories, DType(dtype)
        is_global = tensor.buffer is Buffer.GM
        image = (
            memories.images[tensor.memory] if is_global else memories.local(self._recorder.machine.core, tensor.buffer)
        )
        start = max(tensor.address + offset, 0)
        data = image[start : start + min(count, _MAX_DUMPED) * kind.size]
        values = (
            data[: data.size - data.size % kind.size].view(kind.numpy).astype(float if kind.is_float else kind.numpy)
        )
        shaped = values.reshape(shape) if shape and prod(shape) == values.size else values
        listing = np.array2string(shaped, 120, 6, separator=", ", threshold=_MAX_DUMPED)
        more = f"\n(and {count - _MAX_DUMPED:,} more)" if count > _MAX_DUMPED else ""
        head = f"DumpTensor: desc={tag}, addr={start:#x}, data_type={kind.name}, position={tensor.buffer.name}"
        self.on_print(place, f"{head}, name={tensor.name}\n{listing}{more}\n")

    def finish(self) -> None:
        for printed in self._unfinished.values():
            self._add_line(printed)

    def _add_line(self, printed: Print) -> None:
        self._lines_left -= 1
        if self._lines_left >= 0:
            self._recorder.add_print(
                printed if self._lines_left else replace(printed, text="(further output is left out)")
            )

    def _report(self, place: int, severity: Severity, kind: str, message: Message) -> int:
        where = self._places[place].where
        key = kind, severity, where.file, where.line
        if key in self._findings:
            self.on_repeat_finding(self._findings[key], 1)
        else:
            self._findings[key] = len(self._recorder.catalog.findings)
            self._recorder.report(kind, severity, message, where)
        return self._findings[key]
