"""What the host does between launches is recorded only by its effect, so a copy is known by its bytes."""

import numpy as np

from simulator.chip import Buffer
from simulator.recording.records import Tensor
from simulator.replay.state import Replay


def copied_by_host(replay: Replay, tensor: Tensor, position: int) -> Tensor | None:
    """A tensor whose bytes, last written by a core, are those that the host left in this one before a position."""

    def contents(held: Tensor) -> np.ndarray:
        return replay.memories[held.memory].before(position)[held.address : held.address + held.size_bytes]

    for other in replay.recording.tensors:
        if other.buffer is Buffer.GM and other.memory != tensor.memory and other.size_bytes == tensor.size_bytes:
            writes = replay.memories[other.memory].writes
            cores = writes["core"][writes["order"] <= 2 * position]
            if cores.size and cores[-1] >= 0 and np.array_equal(contents(other), contents(tensor)):
                return other
    return None
