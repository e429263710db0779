"""What the runtime says of the user's scalar code: its log, its tables and its faults."""

import ctypes
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import zstandard

from simulator.findings import Finding
from simulator.frontends.ascendc.build.builder import Library
from simulator.frontends.ascendc.build.cpp_text import plain_function_name
from simulator.frontends.ascendc.build.symbols import Symbols
from simulator.frontends.ascendc.build.tracing.codes import Cause, Table, Use
from simulator.frontends.ascendc.host.bridge import Runtime
from simulator.frontends.ascendc.host.global_memory import bytes_at
from simulator.frontends.ascendc.host.libraries import Libraries
from simulator.frontends.ascendc.host.places import Places, line_from
from simulator.frontends.ascendc.host.scalar_faults import FAULT_WORDS, ScalarFault
from simulator.frontends.ascendc.host.tiling_scalars import HostScalars
from simulator.frontends.ascendc.host.trails import Trails
from simulator.frontends.ascendc.project.header_libraries import library_folder
from simulator.isa.table import OPS
from simulator.recording import scalar_log
from simulator.recording.recorder import Recorder
from simulator.recording.records import Frame
from simulator.recording.scalar_log import EVENT, HOST_CONTEXT, HOST_PROGRAM, CodeLine
from simulator.recording.stack_log import program_name

_TABLES = {Table.WORK: scalar_log.WORK, Table.SOURCES: scalar_log.SOURCES, Table.PAIRS: scalar_log.PAIRS}


@dataclass(frozen=True)
class TilingTrace:
    """Of an operator's tiling function, which has run in a process of its own."""

    library: Library
    start: int
    scalars: HostScalars


@dataclass(frozen=True)
class _Program:
    name: str  # of its attachment
    path: Path
    start: int
    symbols: Symbols


class Scalars:
    def __init__(
        self, recorder: Recorder, runtime: Runtime, places: Places, libraries: Libraries, trails: Trails
    ) -> None:
        self._recorder, self._runtime, self._places, self._libraries = recorder, runtime, places, libraries
        self._trails = trails
        self._compressor = zstandard.ZstdCompressor(-1)
        self._findings: dict[tuple[str, str, int], int] = {}
        self._function_name = cache(lambda symbol: plain_function_name(runtime.calls.demangle(symbol)))
        self._host: _Program | None = None
        self._host_lines: list[Frame | None] = []  # by the host's place

    def on_log_scalars(
        self, context: int, number: int, top: int, stack: int, stack_bytes: int, events: int, count: int, *lines: int
    ) -> None:
        """`lines` are the addresses in it that no earlier chunk has."""
        self._note_lines(lines, self._program_at)
        logged = bytes_at(events, count * EVENT.itemsize).view(EVENT)
        self._trails.follow(context, logged)
        self._attach(context, number, top, ctypes.string_at(stack, stack_bytes), logged)

    def on_scalar_table(self, table: int, data: int, size_bytes: int) -> None:
        self._recorder.attach(_TABLES[Table(table)], ctypes.string_at(data, size_bytes))

    def on_scalar_fault(self, place: int, use: int, steps_back: int, opcode: int, *words: int) -> int:
        """The words are the fault's, then those of the instruction that is given it. Gives the finding, or -1."""
        fault, used = ScalarFault.from_words(words), self._places[place]
        if opcode >= 0:
            positions = list(OPS.values())[opcode].words
            fields = {name: words[FAULT_WORDS + at] for name, at in positions.items() if at and "." not in name}
            if fault.is_ignored_by(fields, Use(use)):
                return -1
        return self._report(fault, Use(use), used.call, used.where, steps_back)

    def take_tiling_trace(self, trace: TilingTrace, tiling_address: int) -> None:
        """Its faults that lie in the tiling data go on into the kernel. Their places are told by being negative."""
        host = self._host = _Program(HOST_PROGRAM, trace.library.path, trace.start, Symbols(trace.library))
        scalars = trace.scalars
        self._recorder.attach(HOST_PROGRAM, host.path.read_bytes())
        self._note_lines(scalars.lines, lambda _: host)
        for number, top, stack, events in scalars.chunks:
            self._attach(HOST_CONTEXT, number, top, stack, np.frombuffer(events, EVENT))
        for returns in scalars.places:
            lines = filter(None, (host.symbols.line_at(address - 1 - host.start) for address in returns))
            self._host_lines.append(next((Frame(str(file), line) for file, line in lines), None))
        for place, use, (own, *words) in scalars.faults:
            if self._host_lines[own] and (used := self._host_lines[place] or self._host_lines[own]):
                self._report(ScalarFault.from_words([~own, *words]), Use(use), "", used, 0)
        for offset, size_bytes, (own, *words) in scalars.passed_on:
            if tiling_address and self._host_lines[own]:
                self._runtime.calls.plant_fault(tiling_address + offset, size_bytes, [~own, *words])

    def _attach(self, context: int, number: int, top: int, stack: bytes, events: np.ndarray) -> None:
        chunk = scalar_log.chunk_bytes(context, number, top, stack, events, self._recorder.steps, self._compressor)
        self._recorder.attach(scalar_log.SCALAR_LOG, chunk)

    def _program_at(self, address: int) -> _Program | None:
        loaded = self._libraries.at(address)
        if loaded is None:
            return None
        return _Program(program_name(loaded.number), loaded.symbols.library, loaded.start, loaded.symbols)

    def _note_lines(self, addresses: Iterable[int], program_at: Callable[[int], _Program | None]) -> None:
        lines = []
        for address in addresses:
            program = program_at(address)
            if program and (found := program.symbols.line_at(offset := address - 1 - program.start)):
                function = self._function_name(program.symbols.function_at(offset)[1])
                file, is_library = str(found[0]), bool(library_folder(str(found[0])))
                lines.append(CodeLine(address % (1 << 32), program.name, offset, file, found[1], function, is_library))
                if not is_library:
                    self._recorder.add_source(file)
        if lines:
            self._trails.learn(line for line in lines if line.program != HOST_PROGRAM)
            self._recorder.attach(scalar_log.CODE_LINES, scalar_log.lines_bytes(lines))

    def _report(self, fault: ScalarFault, use: Use, call: str, used: Frame, steps_back: int) -> int:
        """One for each line. A division by zero that turns out to decide something is no longer a warning."""
        recorder = self._recorder
        where = self._places[fault.place].where if fault.place >= 0 else self._host_lines[~fault.place]
        assert where
        key = fault.kind, where.file, where.line
        known = self._findings.get(key)
        if known is not None and (use is Use.NOTHING or recorder.catalog.findings[known].severity == "error"):
            return known
        finding = Finding(
            fault.kind,
            "warning" if use is Use.NOTHING else "error",
            fault.message(use, call, line_from(where, used), self._name_of(fault)),
            where.file,
            where.line,
            recorder.machine.core if recorder.catalog.contexts else None,
            recorder.steps - steps_back,
        )
        if known is None:
            self._findings[key] = len(recorder.catalog.findings)
            recorder.add_finding(finding)
        else:
            recorder.amend(known, finding)
        return self._findings[key]

    def _name_of(self, fault: ScalarFault) -> str:
        program = self._host if fault.place < 0 else self._program_at(fault.owner)
        if fault.cause != Cause.UNSET or not (program and fault.owner):
            return ""
        from simulator.inspection.debug_info import DebugInfo

        return DebugInfo(program.path.read_bytes()).name_at(fault.owner - 1 - program.start, fault.offset)
