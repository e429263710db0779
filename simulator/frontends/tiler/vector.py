"""Vector instructions over windows in UB, of any shape and with any broadcasting."""

from collections.abc import Iterator, Sequence
from typing import Any

from simulator.frontends.tiler.emitter import Emitter
from simulator.frontends.tiler.windows import Shape, Window, ceil_div, merge_axes, offsets, per_block, round_up
from simulator.isa.lanes import MAX_LANES, REPEAT
from simulator.isa.reduction import Report

MAX_REPEATS = 255
BITS_BYTES = round_up(MAX_REPEATS * MAX_LANES // 8, 32)  # what one comparison can write
ACROSS_LANES = {"add": "cadd", "max": "cmax", "min": "cmin"}

_MAX_STRIDE_BLOCKS = 255
Addressing = tuple[Window, int, int]  # an operand, with the strides of its blocks and of its repeats


def lane_count(*windows: Window) -> int:
    return min(REPEAT // max([window.dtype.size for window in windows]), MAX_LANES)


def instructions(windows: Sequence[Window]) -> Iterator[tuple[int, int, list[Addressing]]]:
    """The mask, repeat count and operands of each instruction that it takes to cover the first window's shape."""
    first, lanes = windows[0], lane_count(*windows)
    columns, blks = first.shape[-1], [window.strides[-1] for window in windows]
    axes = merge_axes(first.shape[:-1], [window.strides for window in windows])
    if blks[0] == 0:
        columns = per_block(first.dtype)
    if axes and axes[-1][1:] == tuple([columns * blk for blk in blks]):
        columns *= axes.pop()[0]
    full, rest = divmod(columns, lanes)
    if full:
        yield from _batches(windows, lanes, [*axes, (full, *[lanes * blk for blk in blks])])
    if rest:
        yield from _batches([window.shifted(full * lanes * window.strides[-1]) for window in windows], rest, axes)


def _batches(windows: Sequence[Window], mask: int, axes: list[Shape]) -> Iterator[tuple[int, int, list[Addressing]]]:
    """The longest axis whose strides the instruction can hold becomes its repeats."""
    units = [per_block(window.dtype) for window in windows]
    count, reps, outer = 1, [8] * len(windows), axes
    for position, (size, *strides) in enumerate(axes):
        blocks = [stride // unit for stride, unit in zip(strides, units, strict=True)]
        if size > count and max(blocks) <= _MAX_STRIDE_BLOCKS:
            count, reps, outer = size, blocks, axes[:position] + axes[position + 1 :]
    for shifts in offsets(outer, len(windows)):
        for done in range(0, count, MAX_REPEATS):
            operands = []
            for window, rep, unit, shift in zip(windows, reps, units, shifts, strict=True):
                shift += done * rep * unit
                operands.append((window.shifted(shift) if shift else window, window.strides[-1], rep))
            yield mask, min(count - done, MAX_REPEATS), operands


def _fields(names: Sequence[str], operands: Sequence[Addressing]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, (window, blk, rep) in zip(names, operands, strict=False):
        fields[name], fields[name + "_blk"], fields[name + "_rep"] = window, blk if name != "dst" else 1, rep
    return fields


def lanewise(emitter: Emitter, op: str, target: Window, *sources: Window, **fields: int) -> None:
    for mask, repeat, operands in instructions((target, *sources)):
        emitter.emit(op, mask=mask, repeat=repeat, **_fields(("dst", "src0", "src1"), operands), **fields)


def formula(emitter: Emitter, which: int, target: Window, *sources: Window) -> None:
    """One of the library's routines, which take rows of any length."""
    windows = (target, *sources)
    columns = target.shape[-1] if target.strides[-1] else per_block(target.dtype)
    axes = merge_axes(target.shape[:-1], [window.strides for window in windows])
    *outer, rows, groups = [(1, *[0] * len(windows))] * (2 - len(axes)) + axes
    steps = [(rows[place], groups[place], window.strides[-1]) for place, window in enumerate(windows, 1)]
    fields = {f"dst_step{axis}": step for axis, step in enumerate((*steps[0][:2], 1))}
    fields |= {f"src_step{place}": step for place, step in enumerate(sum(steps[1:], ()))}
    for shifts in offsets(outer, len(windows)):
        operands = dict(zip(("dst", "src0", "src1"), map(Window.shifted, windows, shifts), strict=False))
        emitter.emit("formula", formula=which, rows=rows[0], groups=groups[0], columns=columns, **operands, **fields)


def choose(emitter: Emitter, relation: int, target: Window, operands: Sequence[Window | int], bits: Window) -> None:
    """`target` gets the third operand where the first two compare as asked, else the fourth.

    The second and fourth may be the bits of scalars. All have elements of one size.
    """
    windows = [operand for operand in operands if isinstance(operand, Window)]
    for mask, repeat, (into, *addressed) in instructions((target, *windows)):
        pairs = []
        for second in operands[1::2]:
            count = 2 if isinstance(second, Window) else 1
            pairs.append(_fields(("src0", "src1"), addressed[:count]) | ({} if count == 2 else {"scalar": second}))
            addressed = addressed[count:]
        emitter.emit("compare", dst=bits, mask_mode=0, mask=mask, repeat=repeat, mode=relation, **pairs[0])
        emitter.emit("select", extra=bits, mask=mask, repeat=repeat, mode=1, **_fields(["dst"], [into]), **pairs[1])


def halve(emitter: Emitter, op: str, source: Window, scratch: Window, axis: int, until: int = 1) -> Window:
    """Combines halves along an axis until at most `until` elements are left. Gives where they are."""
    while (size := source.shape[axis]) > until:
        kept = round_up(ceil_div(size, 2), until)
        folded = scratch.crop(source.shape).along(axis, 0, kept)
        pairs = size - kept
        if pairs < kept and source.storage is not scratch.storage:
            first = pairs // until * until  # an instruction starts on a block
            lanewise(emitter, "move", *(each.along(axis, first, kept - first) for each in (folded, source)))
        low, high = (source.along(axis, start, pairs) for start in (0, kept))
        lanewise(emitter, op, folded.along(axis, 0, pairs), low, high)
        source = folded
    return source


def fold_rows(emitter: Emitter, op: str, target: Window, source: Window, packed: Window) -> None:
    """Reduces rows of at most one repeat into a column, which must have room for a multiple of 8 rows.

    `packed` takes the results first, side by side.
    """
    unit = per_block(target.dtype)
    rows = [stride // unit for stride in target.strides[:-1]]
    axes = merge_axes(source.shape[:-1], [source.strides, rows]) or [(1, 0, 0)]
    (count, stride, spacing), outer = axes[-1], axes[:-1]
    report = {} if op == "add" else {"mode": Report.VALUE}
    for start, row in offsets(outer, 2):
        for done in range(0, count, MAX_REPEATS):
            repeat = min(count - done, MAX_REPEATS)
            emitter.emit(
                ACROSS_LANES[op],
                dst=packed.shifted(row + done * spacing),
                src0=source.shifted(start + done * stride),
                mask=source.shape[-1],
                repeat=repeat,
                src0_rep=stride // unit,
                dst_rep=spacing or 1,
                **report,
            )
    groups = ceil_div(1 + sum([(size - 1) * row for size, row in zip(source.shape, rows, strict=False)]), 8)
    for done in range(0, groups, 240):
        repeat = min(groups - done, 240)
        emitter.emit("brcb", dst=target.shifted(8 * done * unit), src=packed.shifted(8 * done), repeat=repeat)
