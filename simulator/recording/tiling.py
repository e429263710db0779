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
    operands: list[str]  # the names of those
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

    def places(self, indices: NDArray[np.integer], element_bytes: int) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
        """For flat indices of the tensor: their tile's place on each axis, and whether they are in this part at all."""
        rest = indices.astype(np.int64) * element_bytes // self.element_bytes - self.offset
        places, inside = np.zeros((len(self.shape), *rest.shape), np.int64), rest >= 0
        for axis in np.argsort(self.strides)[::-1]:
            if self.shape[axis] > 1:
                along, rest = np.divmod(rest, self.strides[axis])
                places[axis], inside = along // self.tile[axis], inside & (along < self.shape[axis])
        return places, inside & (rest == 0)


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

    def extents(self, tile: int) -> tuple[int, ...]:
        """A tile's shape, which at the grid's far edges may be less than `tile`."""
        places = zip(map(int, np.unravel_index(tile, self.grid)), self.tile, self.domain, strict=True)
        return tuple(min(step, size - at * step) for at, step, size in places)

    def steps_of(self, tile: int) -> range:
        """The last tile of a core also gets the sync that follows it."""
        position = int(np.flatnonzero(self.tile_order() == tile)[0])
        return range(*(*self.starts, self.end_step)[position : position + 2])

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

    @cached_property
    def uses(self) -> dict[int, list[tuple[int, TiledTensor]]]:
        """For each global tensor, the numbers of the stages that touch it, with the part that they do."""
        uses: dict[int, list[tuple[int, TiledTensor]]] = {}
        for number, stage in enumerate(self.stages):
            for part in stage.tensors:
                uses.setdefault(part.tensor, []).append((number, part))
        return uses

    def operation_at(self, step: int) -> TensorOperation | None:
        if not 0 <= step < self._recording.steps:
            return None
        return self.operations.get(int(self.operation_of_site[self._recording.rows["site"][step]]))

    def stage_number(self, step: int) -> int:
        """That of a step, or else of the last before it; -1 if there is none."""
        return bisect_right(self.stages, step, key=lambda stage: stage.first_step) - 1

    def tile_at(self, stage: TiledStage, step: int) -> int:
        """The number of the tile that a step of this stage works on, or that its core is waiting to begin."""
        position = max(bisect_right(stage.starts, step) - 1, 0)
        cores = self._recording.rows["core"]
        if position + 1 < len(stage.starts) and cores[stage.starts[position]] != cores[min(step, len(cores) - 1)]:
            position += 1
        return int(stage.tile_order()[position])
