"""Matrices that are written in one fractal layout and read as another.

Moves carry no layout, so this follows the fractals of a product's operands back to global memory, and asks whether
they fit together as a matrix there. That is a heuristic: it runs only if the outputs are not known to be right.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from simulator.checks.evidence import Evidence, element
from simulator.checks.ranges import touched
from simulator.chip import Buffer
from simulator.findings import Finding, Severity
from simulator.isa.definition import BLOCK
from simulator.isa.results import ResultMove
from simulator.isa.table import OPS
from simulator.layouts import FRACTAL_ROWS, Layout, layout_of_shape
from simulator.provenance.cells import Cell
from simulator.provenance.recipe import Maker, Role
from simulator.provenance.writers import NEVER, Writers
from simulator.recording.instruction import Access, Instruction
from simulator.recording.records import Tensor

_MAX_SAMPLES = 24  # executions that are looked at
_MAX_FRACTALS = 8  # along each edge of a matrix
_MAX_MOVES = 4


def layout_findings(evidence: Evidence, outputs_are_wrong: bool) -> Iterator[Finding]:
    inspector = _Inspector(evidence, outputs_are_wrong)
    for step in _samples(evidence):
        instruction = evidence.instruction(step)
        for access in instruction.accesses:
            if access.reads and access.tensor.buffer is Buffer.L0C:
                yield from inspector.check_strips(step, instruction, access)
            elif access.layout and access.tensor.buffer in (Buffer.L0A, Buffer.L0B):
                yield from inspector.check_fractals(step, instruction, access, access.layout)


def _samples(evidence: Evidence) -> list[int]:
    """The first product of each shape at each site, and the move out of L0C that follows it."""
    recording = evidence.recording
    ops = [OPS[site.op] for site in recording.catalog.sites]
    multiplies = np.array([op.layouts is not None and op.homes.get("dst") == (Buffer.L0C,) for op in ops], np.bool_)
    if not multiplies.any():
        return []
    sites = recording.rows["site"][: evidence.survey.steps]
    products = np.flatnonzero(multiplies[sites])
    unloads = np.flatnonzero(np.array([op.fields is ResultMove for op in ops])[sites])
    chosen: list[int] = []
    for site in np.unique(sites[products])[:_MAX_SAMPLES]:
        chosen += _first_of_each_shape(evidence, site, products[sites[products] == site])
    chosen = chosen[:_MAX_SAMPLES]
    contexts = recording.rows["context"]
    following = [unloads[(unloads > step) & (contexts[unloads] == contexts[step])][:1] for step in chosen]
    return sorted({*chosen, *(int(step) for steps in following for step in steps)})


def _first_of_each_shape(evidence: Evidence, site: int, steps: NDArray[np.intp]) -> list[int]:
    tables, op = evidence.recording.tables, OPS[evidence.recording.catalog.sites[site].op]
    entry, plain = tables["sites"][site], [word for name, word in op.words.items() if "." not in name and word]
    varying = tables["pool"][entry["template"] + op.fields.record_dtype.itemsize // 8 :][: entry["varying_count"]]
    columns = np.flatnonzero(np.isin(varying, plain))
    if not columns.size:
        return [int(steps[0])]
    shapes = tables["values"][evidence.recording.rows["values"][steps, None] + columns]
    return steps[np.sort(np.unique(shapes, axis=0, return_index=True)[1])].tolist()


class _Inspector:
    def __init__(self, evidence: Evidence, outputs_are_wrong: bool) -> None:
        self._evidence, self._outputs_are_wrong = evidence, outputs_are_wrong
        self._severity: Severity = "error" if outputs_are_wrong else "warning"

    def check_strips(self, step: int, instruction: Instruction, access: Access) -> Iterator[Finding]:
        """L0C holds strips of 16 columns, as far apart as the product that wrote them had rows."""
        evidence, row_bytes = self._evidence, FRACTAL_ROWS * access.dtype.size
        if access.layout:
            pitch, columns = access.layout.shape[0] * row_bytes, access.layout.shape[1]
        else:
            pitch, columns = instruction.fields.get("src_strip_pitch", 0), instruction.fields.get("columns", 0)
        first = Cell(access.tensor, access.offset_bytes, access.dtype, evidence.core(step))
        writer = self._writer(first, step) if columns > FRACTAL_ROWS else None
        written = None if writer is None else evidence.instruction(writer).accesses[0].layout
        if writer is None or written is None or written.shape[1] <= FRACTAL_ROWS:
            return
        # TIK moves L0C as raw bursts, which may be cut anywhere, so there it takes a strip that nothing wrote.
        is_raw = evidence.recording.language == "TIK" and access.layout is None
        second = first._replace(offset=first.offset + pitch)
        if written.shape[0] * row_bytes == pitch or (is_raw and self._writer(second, step) is not None):
            return
        field = instruction.site.spelling.get("src_strip_pitch", "source stride")
        message = (
            f"{evidence.instruction(writer).site.call} at {evidence.line(writer, step)} writes {access.tensor.name} as "
            f"NZ with {written.shape[0]} rows, and {instruction.site.call} reads it as NZ with {pitch // row_bytes}, so "
            "from column 16 on it gets the wrong fractals. "
            + ("Give both the same m." if access.layout else f"Make its {field} match the {written.shape[0]} rows.")
        )
        cells = evidence.cells(access.tensor, touched([access]), step)
        yield evidence.finding("layout-mismatch", self._severity, message, step, related=[writer], cells=cells)

    def check_fractals(self, step: int, instruction: Instruction, access: Access, layout: Layout) -> Iterator[Finding]:
        evidence, core, (height, width) = self._evidence, self._evidence.core(step), layout.fractal

        def trace(row: int, column: int) -> tuple[Cell, list[int]] | None:
            offset = access.offset_bytes + int(layout.offset_of((row, column))) * access.dtype.size
            return self._in_global(Cell(access.tensor, offset, access.dtype, core), step)

        rows, columns = range(0, layout.shape[0], height), range(0, layout.shape[1], width)
        corner = trace(0, 0) if len(rows) > 1 and len(columns) > 1 else None
        if corner is None:
            return
        source, moves = corner[0].tensor, corner[1]

        def distance(row: int, column: int) -> int | None:
            found = trace(row, column)
            same = found is not None and found[0].tensor.memory == source.memory
            return _row_major(source, found[0]) - _row_major(source, corner[0]) if found and same else None

        down, across = distance(1, 0), distance(0, 1)
        if down is None or across is None or access.dtype.size not in (down, across):
            return
        pitch, edges = down + across - access.dtype.size, [[(row, 0) for row in rows], [(0, k) for k in columns]]
        # Fractals along one edge must come from the same columns of the source, and along the other from the same rows.
        same_columns, same_rows = edges if across == access.dtype.size else edges[::-1]
        if pitch > BLOCK:
            strays = [
                next((index for index in _spread(edge) if is_stray(distance(*index) or 0)), None)
                for edge, is_stray in (
                    (same_columns, lambda gap: gap % pitch),
                    (same_rows, lambda gap: abs(gap) >= pitch),
                )
            ]
            stray = trace(*strays[1]) if strays[0] and strays[1] else None
            if stray is None:
                return
            index, cell = strays[1], stray[0]
            detail = (
                f"its fractals are in another order: element {list(index or ())} comes from {element(cell.tensor, cell.flat)}, "
                f"though element [0, 0] comes from {element(source, corner[0].flat)}. Check the strides of"
            )
        elif pitch == BLOCK and self._outputs_are_wrong and _is_plain_matrix(source):
            detail = f"it is a plain copy of {source.name}, which is ND. Convert to fractals on the way, at"
        else:
            return
        places = " and ".join(
            dict.fromkeys(
                f"{evidence.instruction(move).site.call} at {evidence.line(move, step)}" for move in moves[::-1]
            )
        )
        shape = " × ".join(map(str, layout.shape))
        message = (
            f"{instruction.site.call} reads {access.tensor.name} as {layout.name}, {shape}, but {detail} {places}."
        )
        cells = evidence.cells(access.tensor, touched([access]), step)
        yield evidence.finding("layout-mismatch", self._severity, message, step, related=moves, cells=cells)

    @cached_property
    def _writers(self) -> Writers:
        return Writers(self._evidence.replay)

    def _writer(self, cell: Cell, step: int) -> int | None:
        [write] = self._writers.last(cell.place, [(cell.address, cell.address + cell.dtype.size)], step)
        return None if write == NEVER else write // 2

    def _in_global(self, cell: Cell, step: int) -> tuple[Cell, list[int]] | None:
        """Where plain moves brought an element from, and their steps."""
        moves: list[int] = []
        while cell.tensor.buffer is not Buffer.GM:
            writer = self._writer(cell, moves[-1] if moves else step)
            if writer is None or len(moves) == _MAX_MOVES:
                return None
            move = self._evidence.instruction(writer)
            if move.definition.pipe is not None or any(_is_image(access) for access in move.accesses):
                return None
            maker = Maker(move, lambda tensor, offset, count: np.zeros(count, np.uint8))
            parts = list(maker.recipe(cell.tensor, cell.offset, cell.dtype.size).ingredients)
            if len(parts) != 1 or parts[0].role is not Role.COPIED:
                return None
            cell = cell._replace(tensor=move.operands[parts[0].operand].tensor, offset=parts[0].offset)
            moves.append(writer)
        return cell, moves


def _spread(edge: list[tuple[int, int]]) -> list[tuple[int, int]]:
    return edge[1:_MAX_FRACTALS] + edge[_MAX_FRACTALS:][-1:]


def _is_image(access: Access) -> bool:
    return access.layout is not None and access.layout.name == "NC1HWC0"


def _is_plain_matrix(tensor: Tensor) -> bool:
    return tensor.format in ("", "ND") and len(tensor.shape) == 2 and tensor.shape[1] * tensor.dtype.size > BLOCK


def _row_major(source: Tensor, cell: Cell) -> int:
    """Where a cell would lie, in bytes, if its tensor were not declared to be in fractals."""
    layout = layout_of_shape(source.format, source.shape)
    flat = (cell.address - source.address) // source.dtype.size
    if layout is None or layout.name != "NZ" or not 0 <= flat < layout.size:
        return cell.address - source.address
    return int(np.ravel_multi_index(layout.index_of(flat), layout.shape)) * source.dtype.size
