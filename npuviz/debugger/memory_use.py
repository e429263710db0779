"""What one core keeps in each buffer over time."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from simulator.chip import Buffer
from simulator.replay.lifetimes import Lifetime, lifetimes
from simulator.trace import Trace


@dataclass(frozen=True, eq=False)
class BufferUse:
    """`live_bytes` has an entry for each stretch of time. Bytes that tensors share count once."""

    buffer: Buffer
    capacity: int
    lives: list[Lifetime]
    live_bytes: NDArray[np.int64]

    @property
    def highest_address(self) -> int:
        return max(life.tensor.address + life.tensor.size_bytes for life in self.lives)


def buffer_uses(trace: Trace, core: int, edges: NDArray[np.floating]) -> list[BufferUse]:
    """Of the buffers that hold anything between the first of these cycles and the last."""
    steps = trace.steps_of(core)
    lives = lifetimes(trace.recording, steps, trace.schedule.start[steps], edges) if len(steps) else []
    uses = []
    for buffer in trace.chip.buffers(trace.cores[core].kind):
        if inside := sorted(
            (life for life in lives if life.tensor.buffer is buffer), key=lambda life: life.tensor.address
        ):
            uses.append(BufferUse(buffer, trace.chip.capacity[buffer], inside, _live_bytes(inside)))
    return uses


def _live_bytes(by_address: list[Lifetime]) -> NDArray[np.int64]:
    total, reached = (np.zeros(len(by_address[0].alive), np.int64) for _ in range(2))
    for life in by_address:
        end = life.tensor.address + life.tensor.size_bytes
        total += life.alive * (end - np.maximum(reached, life.tensor.address)).clip(min=0)
        reached = np.maximum(reached, life.alive * end)
    return total
