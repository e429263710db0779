"""The report's memory map: where each local tensor lies, and when it is alive."""

from dataclasses import dataclass

import numpy as np

from npuviz.export.selection import Selection
from simulator.recording.records import Tensor
from simulator.replay.lifetimes import BufferUse

_BINS = 200
_MOST_BLOCKS = 400  # of one buffer
_MOST_IN_THE_KEY = 8


@dataclass(frozen=True)
class Block:
    """Its edges are shares of the range of time and of the addresses in use."""

    tensor: Tensor
    left: float
    width: float
    bottom: float
    height: float


@dataclass(frozen=True)
class BufferMap:
    name: str
    capacity_bytes: int
    peak_bytes: int
    lowest_address: int
    highest_address: int
    rows: int
    blocks: list[Block]
    largest: list[Tensor]  # one of each declaration, for the key


def memory_maps(selection: Selection) -> dict[str, list[BufferMap]]:
    """By the core's name, for the first chosen core of each kind."""
    cores, edges = selection.trace.cores, selection.edges(_BINS)
    first_of_kind = {cores[core].kind: core for core in reversed(selection.cores)}
    uses = {core: selection.buffer_uses(core, edges) for core in sorted(first_of_kind.values())}
    return {cores[core].name: [_map(selection, use) for use in used] for core, used in uses.items() if used}


def _map(selection: Selection, use: BufferUse) -> BufferMap:
    lowest, blocks = min(life.tensor.address for life in use.lives), []
    span = max(use.highest_address - lowest, 1)
    for life in use.lives:
        tensor, turns = life.tensor, np.flatnonzero(np.diff(life.alive, prepend=False, append=False)) / len(life.alive)
        blocks += [
            Block(tensor, begins, ends - begins, (tensor.address - lowest) / span, tensor.size_bytes / span)
            for begins, ends in turns.reshape(-1, 2).tolist()
        ]
    blocks.sort(key=lambda block: -block.width * block.height)
    return BufferMap(
        name=use.buffer.name,
        capacity_bytes=selection.trace.chip.capacity.get(use.buffer, 0),
        peak_bytes=int(use.live_bytes.max()),
        lowest_address=lowest,
        highest_address=use.highest_address,
        rows=len({block.bottom for block in blocks}),
        blocks=blocks[:_MOST_BLOCKS],
        largest=list({block.tensor.declaration: block.tensor for block in blocks}.values())[:_MOST_IN_THE_KEY],
    )
