"""What a front end talks to: it names tensors and sites here, then issues instructions."""

import shutil
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from simulator.chip import Chip, CoreKind
from simulator.engine.assembly import new_machine
from simulator.engine.issuing import issue, set_variable
from simulator.engine.journal import toggle
from simulator.engine.machine import BEGAN, RESUMED, Counts, Machine, Ordering, Status, TensorEntry
from simulator.errors import LoadError
from simulator.findings import Finding, Severity
from simulator.isa.definition import ABSENT
from simulator.isa.table import OP_NUMBERS, OPS
from simulator.messages import Message
from simulator.recording import files
from simulator.recording.annotations import Annotation
from simulator.recording.catalog import Catalog, size_to_hold, to_line
from simulator.recording.dialect import Dialect
from simulator.recording.gate import await_release, changing, gate_of
from simulator.recording.memories import Memories, with_room
from simulator.recording.records import (
    Context,
    Core,
    Declaration,
    Expectation,
    Frame,
    Header,
    Launch,
    Placement,
    Print,
    Scope,
    Site,
    Source,
    Tensor,
    Variable,
)
from simulator.recording.stopping import STOPPED_BY_USER
from simulator.text import read_text

_MAX_ENTRIES = (1 << 31) - 1  # rows point into the tables with 32 bits
_MAX_JOURNAL_BYTES = 16 << 30
_CORE_PREFIXES = {"coupled": "core", "cube": "cube", "vector": "vector"}


class RunStopped(BaseException):
    """The run must end, and its finding is recorded. Not an Exception, so that the user's code does not catch it."""


class Recorder:
    """Everything is written through to `folder` as it happens."""

    chip: Chip
    machine: Machine
    memories: Memories

    def __init__(self, folder: Path, *, seed: int = 0, max_steps: int = 1 << 30, timeout: float | None = None) -> None:
        self.catalog = Catalog()
        self.folder, self._seed, self._max_steps, self._timeout = folder, seed, min(max_steps, (1 << 30) - 1), timeout
        self._started = time.monotonic()
        self._log = files.Log(folder / files.CATALOG)
        self._header = files.map_to_write(folder / files.COUNTS, 8 * files.HEADER_WORDS).view(np.int64)
        self._counts = Counts.over(self._header)
        self._gate = gate_of(folder)
        self.while_held: Callable[[], AbstractContextManager[None]] = nullcontext  # pauses other clocks of the run
        self._cores: dict[tuple[CoreKind, int, int], int] = {}
        self._source_paths: set[str] = set()
        self._pool_used = self._channels = 0
        self._last_site = -1

    @property
    def steps(self) -> int:
        return self._counts.rows

    @property
    def launches(self) -> list[Launch]:
        return self.catalog.launches

    def begin(self, chip: Chip, language: str, dialect: Dialect | None = None) -> None:
        if self.catalog.headers:
            if chip != self.chip:
                raise LoadError(f"one run has one chip, but this one asks for {self.chip.name} and then {chip.name}")
            return
        self.chip, self.machine = chip, new_machine(chip, self._seed)
        self.machine.assign(
            counts=self._counts,
            extents=self._header[files.COUNT_WORDS :],
            capacity=Counts(),
            wanted=Counts(),
            gate=self._gate,
            max_steps=self._max_steps,
            context=-1,
            tensors=TensorEntry.new_table(0),
            change_slots=np.zeros(0, np.int32),
            issue=issue.address,
            set_variable=set_variable.address,
        )
        self.memories = Memories(self.machine, self.folder / files.MEMORY)
        for name in files.TABLES:
            self._table(name, 1)
        self._add(Header(language, chip.description, self.machine.seed, dialect or Dialect()))

    def branch(self, folder: Path, max_steps: int) -> None:
        """For a fork, before any global memory is allocated: goes on in a copy, and leaves the first folder alone."""
        shutil.copytree(self.folder, folder, ignore=shutil.ignore_patterns(files.ATTACHMENTS), dirs_exist_ok=True)
        self._log = files.Log(folder / files.CATALOG)
        self._log.write((self.folder / files.CATALOG).read_bytes())
        self.folder, self.memories.file = folder, folder / files.MEMORY
        self._header = files.map_to_write(folder / files.COUNTS, self._header.nbytes).view(np.int64)
        self._counts = Counts.over(self._header)
        self.machine.assign(counts=self._counts, extents=self._header[files.COUNT_WORDS :])
        self.machine.max_steps = min(max_steps, self._max_steps)
        for name, dtype in files.TABLES.items():
            self.machine.assign(**{name: files.map_to_write(folder / name, self._table(name, 0).nbytes).view(dtype)})

    def close(self) -> None:
        self._log.close()

    # Tensors and variables

    def declare(self, declaration: Declaration) -> int:
        self._see(declaration.where)
        return self._add(declaration)

    def place(self, declaration: int, address: int, size_bytes: int, copy: int = 0) -> int:
        """A local tensor. Past the capacity, the buffer grows and the checks report `buffer-overflow`."""
        return self._place(Placement(len(self.catalog.placements), declaration, address, size_bytes, copy))

    def resize(self, tensor_id: int, size_bytes: int) -> None:
        self._place(replace(self.catalog.placements[tensor_id], size_bytes=size_bytes))

    def allocate(self, size_bytes: int, contents: NDArray[Any] | None = None, *, zeros: bool = False) -> int:
        """Global memory. With no contents it holds garbage, or zeros, which cost nothing until they are touched."""
        return self._add(self.memories.allocate(size_bytes, contents, zeros))

    def place_global(self, declaration: int, memory: int, address: int = 0, size_bytes: int | None = None) -> int:
        if size_bytes is None:
            size_bytes = self.catalog.allocations[memory].size_bytes - address
        return self._place(Placement(len(self.catalog.placements), declaration, address, size_bytes, memory=memory))

    def trim(self, tensor_id: int) -> None:
        """Shrinks an output of unknown size to the last element that was written."""
        tensor = self.tensor(tensor_id)
        writes = self._writes_to(tensor.memory)
        ends = writes["start"] + np.maximum((writes["count"] - 1) * writes["stride"], 0) + writes["length"]
        elements = -(-(int(ends.max(initial=tensor.address)) - tensor.address) // tensor.dtype.size)
        self.resize(tensor_id, min(elements * tensor.dtype.size, tensor.size_bytes))

    def tensor(self, tensor_id: int) -> Tensor:
        return self.catalog.tensor(tensor_id)

    def array(self, tensor_id: int) -> NDArray[Any]:
        """A global tensor, live."""
        tensor = self.tensor(tensor_id)
        return tensor.view(self.memories.images[tensor.memory])

    def initial_array(self, tensor_id: int) -> NDArray[Any]:
        """A global tensor as it was when the last launch that takes it began."""
        tensor = self.tensor(tensor_id)
        step = max((launch.first_step for launch in self.launches if tensor_id in launch.inputs), default=0)
        writes, image = self._writes_to(tensor.memory), self.memories.images[tensor.memory]
        later = writes[writes["order"] > 2 * step]
        if later.size:
            image = image.copy()
            for position in range(later.size):
                toggle(self.machine, later[position:], image)
        return tensor.view(image)

    def write_from_host(self, memory: int, address: int, data: NDArray[np.uint8]) -> None:
        """Changes global memory between launches, in a way that replay can undo."""
        counts, target = self._counts, self.memories.images[memory][address : address + data.size]
        start, end = counts.deltas, counts.deltas + data.size
        np.bitwise_xor(target, data, out=self._table("deltas", end)[start:end])
        write = (2 * self.steps, memory, 1, -1, 0, address, data.size, 0, start)
        self._table("writes", counts.writes + 1)[counts.writes] = write
        self._await_release()
        with changing(self._gate):
            counts.assign(deltas=end, writes=counts.writes + 1)
            target[:] = data

    def add_variable(self, variable: Variable) -> int:
        self.machine.change_slots = with_room(self.machine.change_slots, len(self.catalog.variables) + 1)
        return self._add(variable)

    def enter(self, parent: int, *, declaration: int | None = None, variable: int | None = None) -> int:
        """The scope in which one more thing is alive than in `parent`; -1 is the empty scope."""
        return self._add(Scope(parent, declaration, variable))

    # Instructions

    def add_site(
        self, site: Site, fields: Mapping[str, int], varying: Sequence[str] = (), ordering: Ordering = Ordering.ALL
    ) -> int:
        """Fields are named like `repeat` and `dst.offset`. Those in `varying` get a value, in that order, each time."""
        op, position = OPS[site.op], len(self.catalog.sites)
        words = [0] * (op.fields.record_dtype.itemsize // 8)
        absent = {f"{operand}.tensor": ABSENT for operand in op.operands}
        for name, value in {"scope": -1, **absent, **op.defaults, **fields}.items():
            words[op.words[name]] = (int(value) + (1 << 63)) % (1 << 64) - (1 << 63)
        words += [op.words[name] for name in (*varying, *op.results)]
        start, self._pool_used = self._pool_used, self._pool_used + len(words)
        self._table("pool", self._pool_used)[start : self._pool_used] = words
        self._table("sites", position + 1)[position] = (OP_NUMBERS[op.name], start, len(varying), ordering, 0)
        for frame in site.frames:
            self._see(frame)
        return self._add(site)

    def begin_launch(
        self, name: str, inputs: Sequence[int], outputs: Sequence[int], made_up: Sequence[str] = ()
    ) -> None:
        self._add(Launch(name, self.steps, tuple(inputs), tuple(outputs), tuple(made_up)))

    def core(self, kind: CoreKind, index: int, device: int | None = None) -> int:
        """The position of a core among those that this run uses. Only a run on several devices names the device."""
        key = kind, index, device or 0
        if key not in self._cores:
            self.memories.add_core()
            prefix = "" if device is None else f"npu{device}."
            self._cores[key] = self._add(Core(f"{prefix}{_CORE_PREFIXES[kind]}{index}", kind, device or 0))
        return self._cores[key]

    def begin_block(self, core: int, block: int) -> int:
        context = self._add(Context(len(self.launches) - 1, block, core))
        self._switch(context, BEGAN)
        return context

    def resume(self, context: int) -> None:
        self._switch(context, RESUMED)

    def new_channel(self) -> int:
        self._channels += 1
        return self._channels - 1

    def issue(self, site: int, *values: int) -> None:
        words, self._last_site = np.array(values, np.int64), site
        while status := issue(self.machine, site, words):
            self.attend(status)

    def result(self, name: str) -> int:
        """A field that the instruction just passed to `issue` has set."""
        return int(self.machine.words[OPS[self.catalog.sites[self._last_site].op].words[name]])

    def attend(self, status: int) -> None:
        """Deals with what the engine returned instead of Status.DONE. If this returns, try again."""
        if status == Status.HALTED:
            raise RunStopped
        if status == Status.HELD:
            self._await_release()
            self.stop_if_asked()
        if status == Status.LIMIT:
            self.stop("limit", Message("stopping.too-many-steps", steps=self.steps))
        for name in files.COUNTED_TABLES:
            wanted = getattr(self.machine.wanted, name)
            if wanted > (_MAX_JOURNAL_BYTES if name == "deltas" else _MAX_ENTRIES):
                self.stop("limit", Message("stopping.recording-full", steps=self.steps))
            self._table(name, wanted)

    def stop_if_asked(self, where: Frame | None = None) -> None:
        if self._gate.stop:
            self.stop("limit", Message(STOPPED_BY_USER, steps=self.steps), where)

    def check_time(self, where: Frame | None = None) -> None:
        self.stop_if_asked(where)
        if self._timeout is not None and time.monotonic() - self._started > self._timeout:
            self.stop("limit", Message("stopping.overtime", seconds=self._timeout), where)

    # What the program says, and what is said about it

    def add_source(self, path: str | Path) -> None:
        if str(path) not in self._source_paths:
            self._source_paths.add(str(path))
            if Path(path).is_file():
                self._add(Source(str(path), read_text(path)))

    def add_print(self, printed: Print) -> None:
        self._add(printed)

    def add_finding(self, finding: Finding) -> None:
        if finding.file:
            self.add_source(finding.file)
        self._add(finding)

    def annotate(self, annotation: Annotation) -> None:
        self._add(annotation)

    def attach(self, name: str, data: bytes) -> None:
        """Appends to bytes that travel with the recording."""
        path = self.folder / files.ATTACHMENTS / name
        with files.writing(path):
            path.parent.mkdir(exist_ok=True)
            with path.open("ab") as file:
                file.write(data)

    def attached_bytes(self, name: str) -> int:
        path = self.folder / files.ATTACHMENTS / name
        return path.stat().st_size if path.exists() else 0

    def amend(self, position: int, record: Any) -> None:
        """Replaces a record of the catalog by one that says what was learnt since."""
        self._log.write(to_line(record, position))
        self.catalog.add(record, position)

    def report(self, kind: str, severity: Severity, message: Message, where: Frame | None) -> None:
        """A finding just before the next step of the current core."""
        core = self.machine.core if self.catalog.contexts else None
        file, line = (where.file, where.line) if where else (None, None)
        self.add_finding(Finding(kind, severity, message, file, line, core, self.steps))

    def stop(self, kind: str, message: Message, where: Frame | None = None) -> NoReturn:
        """Ends the run with an error, by default at the line of the last instruction."""
        if where is None and self.steps:
            where = self.catalog.sites[self._table("rows", 0)["site"][self.steps - 1]].stack[0]
        self.report(kind, "error", message, where)
        raise RunStopped

    def expect(
        self,
        name: str,
        array: NDArray[Any],
        rtol: float | None = None,
        atol: float | None = None,
        max_mismatch: float | None = None,
        near_misses_only: bool = False,
    ) -> None:
        storable = array if array.dtype.kind in "biuf" and array.dtype.isbuiltin == 1 else array.astype(np.float64)
        files.save_array(files.expected_file(self.folder, len(self.catalog.expectations)), storable)
        self._add(Expectation(name, rtol, atol, max_mismatch or 0.0, near_misses_only))

    def _await_release(self) -> None:
        """Time spent held is not the kernel's."""
        if self._gate.holds:
            began = time.monotonic()
            with self.while_held():
                await_release(self._gate)
            self._started += time.monotonic() - began

    def _add(self, record: Any) -> int:
        self._log.write(to_line(record))
        return self.catalog.add(record)

    def _see(self, frame: Frame | None) -> None:
        if frame:
            self.add_source(frame.file)

    def _place(self, placement: Placement) -> int:
        buffer = self.catalog.declarations[placement.declaration].buffer
        self.memories.reserve(buffer, size_to_hold(placement, buffer, self.chip))
        table: Any = with_room(self.machine.pointees["tensors"], placement.id + 1)
        table[placement.id] = placement.entry(buffer)
        self.machine.tensors = table
        return self._add(placement)

    def _writes_to(self, memory: int) -> NDArray[Any]:
        writes = self._table("writes", 0)[: self._counts.writes]
        return writes[writes["memory"] == memory]

    def _switch(self, context: int, marker: int) -> None:
        position = self._counts.changes
        self._table("changes", position + 1)[position] = (self.steps, marker, self.machine.context)
        self._counts.changes = position + 1
        self.machine.assign(settled_changes=position + 1, context=context, core=self.catalog.contexts[context].core)

    def _table(self, name: str, length: int) -> NDArray[Any]:
        """One of the machine's mapped tables, grown to at least this length."""
        table = self.machine.pointees.get(name)
        if table is None or len(table) < length:
            dtype = files.TABLES[name]
            length = max(2 * length, 1 << 14) if name == "deltas" else min(max(2 * length, 1 << 12), _MAX_ENTRIES)
            table = files.map_to_write(self.folder / name, length * dtype.itemsize).view(dtype)
            self.machine.assign(**{name: table})
            if name in files.COUNTED_TABLES:
                self.machine.capacity.assign(**{name: length})
        return table
