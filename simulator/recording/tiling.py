"""What a recording says about a tensor program: its operations, and the stages of tiles that they became."""

from bisect import bisect_right
from functools import cached_property
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simulator.recording.recording import Recording

OPERATIONS, STAGES = "operations", "stages"
ARGUMENT = "argument"  # the name of the operation that stands for a tensor given to the kernel


class TensorOperation(NamedTuple):
    """One call in the source, however often a loop repeats it."""

    number: int
    launch: int
    name: str
    file: str
    line: int
    calls: int
    sources: list[int]  # the operations whose results it takes
    results: list[tuple[str, str]]  # the name and type of each
    sites: list[int]
    declarations: list[int]  # the tensors that hold its results and its tiles


class TiledTensor(NamedTuple):
    """The part of a global tensor that a stage reads or writes. All but `tensor` count elements of `element_bytes`."""

    tensor: int
    element_bytes: int
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    tile: tuple[int, ...]
    numbering: tuple[int, ...]  # what one tile further along each axis adds to the tile's number


class TiledStage(NamedTuple):
    """Operations that run together on each tile of a grid. Core i takes tile i, then i + len(cores), and so on."""

    first_step: int
    end_step: int
    operations: tuple[int, ...]
    domain: tuple[int, ...]
    tile: tuple[int, ...]
    cores: tuple[int, ...]
    starts: tuple[int, ...]  # the first step of each tile, in the order of the steps
    tensors: tuple[TiledTensor, ...]

    @property
    def grid(self) -> tuple[int, ...]:
        return tuple(-(-size // step) for size, step in zip(self.domain, self.tile, strict=True))

    def tile_order(self) -> NDArray[np.intp]:
        """The number of the tile that begins at each of `starts`."""
        return np.argsort(np.arange(prod(self.grid)) % len(self.cores), kind="stable")


class Tiling:
    """Empty for a run that no tiler made."""

    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        listed = (TensorOperation(*fields) for part in recording.catalog.annotated(OPERATIONS) for fields in part)
        self.operations = {operation.number: operation for operation in listed}

    @cached_property
    def operation_of_site(self) -> NDArray[np.int32]:
        """-1 for a site of no operation."""
        numbers = np.full(len(self._recording.catalog.sites), -1, np.int32)
        for operation in self.operations.values():
            numbers[operation.sites] = operation.number
        return numbers

    @cached_property
    def stages(self) -> list[TiledStage]:
        stages = (TiledStage(*fields) for fields in self._recording.catalog.annotated(STAGES))
        return [stage._replace(tensors=tuple(TiledTensor(*fields) for fields in stage.tensors)) for stage in stages]

    def operation_at(self, step: int) -> TensorOperation | None:
        if not 0 <= step < self._recording.steps:
            return None
        return self.operations.get(int(self.operation_of_site[self._recording.rows["site"][step]]))

    def stage_at(self, step: int) -> TiledStage | None:
        """That of a step, or else the last before it."""
        position = bisect_right(self.stages, step, key=lambda stage: stage.first_step)
        return self.stages[position - 1] if position else None

    def tile_at(self, stage: TiledStage, step: int) -> int:
        """The number of the tile that a step of this stage works on, or that its core is waiting to begin."""
        position = max(bisect_right(stage.starts, step) - 1, 0)
        cores = self._recording.rows["core"]
        if position + 1 < len(stage.starts) and cores[stage.starts[position]] != cores[min(step, len(cores) - 1)]:
            position += 1
        return int(stage.tile_order()[position])
