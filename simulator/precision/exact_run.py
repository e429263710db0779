"""A recording's rows, executed again in program order with an exact value beside each rounded one."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from simulator.chip import Buffer
from simulator.dtypes import DType
from simulator.engine.garbage import fill_local
from simulator.engine.machine import BUFFERS, Memory
from simulator.messages import Message
from simulator.native.structs import raw_address
from simulator.precision.plans import plans_for
from simulator.precision.shadows.loops import Blame, advance, read_elements, share_out, undo_journal
from simulator.precision.shadows.tape import MAX_RESULTS, WORK_DOUBLES, Draft, Node, Tape
from simulator.recording.recording import Recording
from simulator.recording.records import Tensor
from simulator.recording.scalar_log import SOURCES, pairs_in

MAX_VALUES = 1 << 26  # each takes 40 bytes
_MARGIN_BYTES = 512  # between two memories
_HASHES = 1 << 20


class TooLarge(MemoryError):
    """The run computes more values than the tape has room for."""


class Elements(NamedTuple):
    nodes: NDArray[np.int64]  # 0 for those that are exact
    rounded: NDArray[np.float64]
    exact: NDArray[np.float64]


class ExactRun:
    """It only goes forwards. Its large tables take memory as they fill."""

    def __init__(self, recording: Recording, max_values: int = MAX_VALUES) -> None:
        self._recording, self._plans, self.step = recording, plans_for(recording), 0
        machine, steps = recording.new_machine(), recording.steps
        images = [recording.image(each, recording.final_memory) for each in range(len(recording.catalog.allocations))]
        used = [
            (buffer, int(extent) + 8 - int(extent) % 8) for buffer, extent in enumerate(recording.extents) if extent
        ]
        sizes = {(buffer, core): size for core in range(len(recording.catalog.cores)) for buffer, size in used}
        sizes |= {(Buffer.GM, memory): image.size for memory, image in enumerate(images)}
        self._spans: dict[tuple[int, int], tuple[int, int]] = {}  # by buffer, and core or allocation: start and size
        end = _MARGIN_BYTES
        for place, size in sizes.items():
            self._spans[place] = end, size
            end += size + 2 * _MARGIN_BYTES - size % _MARGIN_BYTES
        end += int(recording.buffer_sizes.max(initial=0))  # the engine bounds a gather only by its buffer's size
        self._planes = np.zeros((3, end), np.uint8)
        base, memories = raw_address(self._planes), Memory.new_table(len(images))
        machine.assign(memories=memories, local=np.full(len(recording.catalog.cores) * BUFFERS, base, np.int64))
        for (buffer, owner), (start, size) in self._spans.items():
            if buffer == Buffer.GM:
                self._planes[0, start : start + size] = images[owner]
                memories["pointer"][owner], memories["size"][owner] = base + start, size
            else:
                fill_local(self._planes[0, start : start + size], recording.seed, owner, buffer)
                machine.local[owner * BUFFERS + buffer] = base + start
        sources, traced = np.zeros(steps + 1, np.int64), pairs_in(recording.attachments, SOURCES)
        sources[np.minimum(traced[:, 0], steps)] = traced[:, 1]
        self._tape = Tape(
            machine=machine,
            plane_bytes=end,
            nodes=Node.new_table(max_values),
            count=1,
            capacity=max_values,
            products=np.empty(2 * max_values),
            product_capacity=2 * max_values,
            drafts=Draft.new_table(MAX_RESULTS + 1),
            work=np.empty(WORK_DOUBLES),
            by_value=np.zeros(_HASHES, np.int32),
            first_nodes=np.zeros(steps + 1, np.int32),
            notes=np.zeros(steps, np.int64),
            scalar_sources=sources,
            unfollowed=np.zeros(len(self._plans) + 1, np.uint8),
        )
        undo_journal(self._tape)

    def go_to(self, step: int) -> None:
        """Just before a step that is not behind it."""
        advance(self._tape, self._plans, self.step, step)
        self.step = step
        if self._tape.is_full:
            raise TooLarge(Message("precision.too-large", count=self._tape.capacity))

    def read(self, tensor: Tensor, core: int, offset_bytes: int, dtype: DType, count: int) -> Elements:
        """Those that lie outside what the run touched are NaN."""
        owner = tensor.memory if tensor.buffer is Buffer.GM else core
        (start, size), address = self._spans.get((tensor.buffer, owner), (0, 0)), tensor.address + offset_bytes
        inside = max(min(count, (size - address) // dtype.size), 0) if address >= 0 else 0
        nodes, values = np.zeros(count, np.int64), np.empty((2, inside))
        read_elements(self._tape, raw_address(self._planes) + start + address, dtype, inside, nodes, values)
        if inside < count:
            values = np.pad(values, ((0, 0), (0, count - inside)), constant_values=np.nan)
        return Elements(nodes, *values)

    @property
    def node_count(self) -> int:
        return self._tape.count

    def blames(self, weights: NDArray[np.float64]) -> NDArray[Any]:
        """A Blame for each site, for the nodes' errors times their weights. Those are used up."""
        blames = Blame.new_table(len(self._plans))
        share_out(self._tape, self._plans, self.step, weights, blames)
        return blames

    def node(self, number: int) -> Node:
        return Node.over(self._tape.pointees["nodes"][number : number + 1])

    def step_of(self, node: int) -> int:
        return int(self._tape.first_nodes[: self.step].searchsorted(np.int32(node), side="right")) - 1

    @property
    def unfollowed_sites(self) -> list[int]:
        """Those that took a rounded value for exact."""
        return np.flatnonzero(self._tape.unfollowed[1:]).tolist()

    @property
    def host_wrote(self) -> bool:
        """After the first rounding, and so perhaps from rounded values."""
        return bool(self._tape.unfollowed[0])
