"""Moves into and out of L0C, which work on rows of 16 elements and can convert them on the way."""

from collections.abc import Iterator

from simulator.chip import Buffer
from simulator.dtypes import DType
from simulator.isa.definition import (
    ABSENT,
    READ,
    UPDATE,
    WRITE,
    Bench,
    Fields,
    Op,
    Operand,
    ceil_div,
    touch,
    touch_grid,
)
from simulator.isa.lanes import float_vector
from simulator.isa.moves import deliver, move_text
from simulator.isa.numbers import (
    ONE,
    Rounding,
    convert,
    is_float,
    load_bits,
    load_float,
    load_floats,
    size_of,
    store_bits,
    store_floats,
    to_float,
    wrap,
)
from simulator.isa.sources import Copied, Scalar, Source, Target, Used, last_run, old_value
from simulator.isa.wording import counted
from simulator.native.marks import export, native
from simulator.native.primitives import float_bits, float_from_bits
from simulator.native.structs import Float32, Floats


class ResultMove(Fields):
    """Columns come in strips of 16; the last strip may be short. Pitches are in bytes, start to start.

    In order, an element gets its bias, its addend, its scale, dst's type (to nearest, saturating), and relu. In an
    8-bit dst it is held to 9 bits instead, and gets relu and its zero point before it saturates.
    """

    dst: Operand
    src: Operand
    bias: Operand  # a value of src's type for each column
    addend: Operand  # laid out like src
    scales: Operand  # 16 values, one for each column of a strip: floats, or uint64 as `_scale` and `_zero_point` read
    rows: int
    columns: int
    src_row_pitch: int
    src_strip_pitch: int
    dst_row_pitch: int
    dst_strip_pitch: int
    scales_strip_pitch: int  # 0 if every strip has the same
    scale: int  # the bits of a float32, where there are no `scales`
    relu: bool
    early_relu: bool  # before the scale instead, as on the 910B
    atomic: int
    zero_point: int  # where there are no uint64 `scales`
    dst_strip_columns: int  # 16, or 8 or 32 to split or merge strips
    shift: int  # if not 0, integers are shifted right by so many bits, or by those of uint64 `scales`, and not scaled


@native
def _dst_width(move: ResultMove) -> int:
    return 8 if move.dst_strip_columns < 16 else move.dst_strip_columns // 16 * 16


@native
def _touch_strips(
    move: ResultMove, bench: Bench, operand: Operand, access: int, size: int, rows: int, row_pitch: int,
    strip_pitch: int,
) -> None:  # fmt: skip
    width = _dst_width(move) if access != READ else 16
    strips, rest = divmod(move.columns, width)
    if strip_pitch == width * size:
        touch_grid(bench, operand, access, 0, move.columns * size, rows, row_pitch, 1, 0)
    else:
        touch_grid(bench, operand, access, 0, width * size, rows, row_pitch, strips, strip_pitch)
        touch_grid(bench, operand, access, strips * strip_pitch, rest * size, rows, row_pitch, 1, 0)


@export
def _regions(move: ResultMove, bench: Bench) -> None:
    rows, size, access = move.rows, size_of(move.src.dtype), UPDATE if move.atomic else WRITE
    if rows == 0:
        return
    _touch_strips(
        move, bench, move.dst, access, size_of(move.dst.dtype), rows, move.dst_row_pitch, move.dst_strip_pitch
    )
    _touch_strips(move, bench, move.src, READ, size, rows, move.src_row_pitch, move.src_strip_pitch)
    _touch_strips(move, bench, move.addend, READ, size, rows, move.src_row_pitch, move.src_strip_pitch)
    _touch_strips(move, bench, move.scales, READ, size_of(move.scales.dtype), 1, 0, move.scales_strip_pitch)
    touch(bench, move.bias, READ, move.columns * size)


@native
def _scale(move: ResultMove, strip: int, lane: int) -> float:
    if move.scales.tensor == ABSENT:
        return float_from_bits(move.scale)
    address = move.scales.pointer + strip * move.scales_strip_pitch + lane * size_of(move.scales.dtype)
    if move.scales.dtype == DType.uint64:  # a float32 of which the chip keeps 10 bits of fraction
        return float_from_bits(load_bits(address, 4) & 0xFFFFE000)
    return load_float(address, move.scales.dtype)


@native
def _zero_point(move: ResultMove, strip: int, lane: int) -> int:
    if move.scales.tensor == ABSENT or move.scales.dtype != DType.uint64:
        return move.zero_point
    word = load_bits(move.scales.pointer + strip * move.scales_strip_pitch + 8 * lane, 8)
    return ((word >> 37 & 0x1FF) ^ 0x100) - 0x100


@native
def _shift(move: ResultMove, strip: int, lane: int) -> int:
    if move.scales.tensor == ABSENT or move.scales.dtype != DType.uint64:
        return move.shift
    return (load_bits(move.scales.pointer + strip * move.scales_strip_pitch + 8 * lane, 8) >> 32 & 15) + 1


@native
def _whole(bits: int, dtype: int, scale: Float32, move: ResultMove, strip: int, lane: int) -> int:
    """An element for a dst of integers."""
    short = size_of(move.dst.dtype) == 1
    value = convert(bits, dtype, DType.int64 if short else move.dst.dtype, Rounding.NEAREST_EVEN, scale, True)
    value = max(value, 0) if move.relu else value
    if not short:
        return value
    lowest = -128 if move.dst.dtype == DType.int8 else 0
    return max(lowest, min(max(-256, min(value, 255)) + _zero_point(move, strip, lane), lowest + 255))


@native
def _rectify(values: Floats, count: int) -> None:
    for lane in range(count):
        values[lane] = 0 if values[lane] <= 0 else values[lane]


@native
def _float_row(move: ResultMove, bench: Bench, strip: int, offset: int, count: int) -> None:
    values, others, dtype = float_vector(bench, 0), float_vector(bench, 1), move.src.dtype
    load_floats(values, move.src.pointer + offset, dtype, count)
    for operand, start in ((move.bias, 16 * strip * size_of(dtype)), (move.addend, offset)):
        if operand.tensor != ABSENT:
            load_floats(others, operand.pointer + start, dtype, count)
            for lane in range(count):
                values[lane] += others[lane]
    if move.early_relu:
        _rectify(values, count)
    if move.scales.tensor != ABSENT or move.scale != ONE:
        for lane in range(count):
            values[lane] *= _scale(move, strip, lane)
    if move.relu:
        _rectify(values, count)
    if is_float(move.dst.dtype):
        store_floats(bench.scratch, move.dst.dtype, values, count, bench.saturates)
        return
    size = size_of(move.dst.dtype)
    for lane in range(count):
        whole = _whole(float_bits(values[lane]), DType.float32, 1, move, strip, lane)
        store_bits(bench.scratch + lane * size, size, whole)


@native
def _int_row(move: ResultMove, bench: Bench, strip: int, offset: int, count: int) -> None:
    dtype, size, target = move.src.dtype, size_of(move.src.dtype), move.dst.dtype
    for lane in range(count):
        value = load_bits(move.src.pointer + offset + lane * size, size)
        if move.bias.tensor != ABSENT:
            value += load_bits(move.bias.pointer + (16 * strip + lane) * size, size)
        if move.addend.tensor != ABSENT:
            value += load_bits(move.addend.pointer + offset + lane * size, size)
        value = max(wrap(value, dtype), 0) if move.early_relu else value
        if is_float(target):
            bits = convert(value, dtype, target, Rounding.NEAREST_EVEN, _scale(move, strip, lane), True)
            bits = 0 if move.relu and to_float(bits, target) <= 0 else bits
        elif move.shift:
            bits = _whole(wrap(value, dtype) >> _shift(move, strip, lane), dtype, 1, move, strip, lane)
        else:
            bits = _whole(value, dtype, _scale(move, strip, lane), move, strip, lane)
        store_bits(bench.scratch + lane * size_of(target), size_of(target), bits)


@export
def _execute(move: ResultMove, bench: Bench) -> None:
    for strip in range(ceil_div(move.columns, 16)):
        count, size, width = min(16, move.columns - 16 * strip), size_of(move.dst.dtype), _dst_width(move)
        start = move.dst.pointer + 16 * strip // width * move.dst_strip_pitch + 16 * strip % width * size
        for row in range(move.rows):
            offset = strip * move.src_strip_pitch + row * move.src_row_pitch
            if is_float(move.src.dtype):
                _float_row(move, bench, strip, offset, count)
            else:
                _int_row(move, bench, strip, offset, count)
            target = start + row * move.dst_row_pitch
            for lane in range(0, count, width):
                deliver(
                    target,
                    bench.scratch + lane * size,
                    min(width, count - lane) * size,
                    move.atomic,
                    move.dst.dtype,
                    bench,
                )
                target += move.dst_strip_pitch


def _sources(move: ResultMove, target: Target) -> Iterator[Source]:
    width = _dst_width(move)
    for strip in reversed(range(ceil_div(move.columns, width))):
        length = min(width, move.columns - width * strip) * target.size
        if found := last_run(target.offset - strip * move.dst_strip_pitch, length, move.rows, move.dst_row_pitch):
            yield from _element_sources(move, target, found[0], strip * width + found[1] // target.size)
            return


def _element_sources(move: ResultMove, target: Target, row: int, column: int) -> list[Source]:
    size, (strip, lane) = size_of(move.src.dtype), divmod(column, 16)
    offset = strip * move.src_strip_pitch + row * move.src_row_pitch + lane * size
    others: list[Source] = [old_value(target)] if move.atomic else []
    if move.bias.tensor != ABSENT:
        others.append(Used("bias", column * size, size=size))
    if move.addend.tensor != ABSENT:
        others.append(Used("addend", offset, size=size))
    if move.scales.tensor != ABSENT:
        others.append(Used("scales", strip * move.scales_strip_pitch + lane * size_of(move.scales.dtype)))
    elif move.scale != ONE:
        others.append(Scalar("scale", DType.float32))
    changed = (
        others or move.relu or move.early_relu or move.zero_point or move.shift or move.src.dtype != move.dst.dtype
    )
    return [Used("src", offset), *others] if changed else [Copied("src", offset)]


def _explain(move: ResultMove) -> str:
    steps = [f"adding {{{name}}}" for name in ("bias", "addend") if getattr(move, name).tensor != ABSENT]
    if move.early_relu:
        steps.append("applying relu")
    if move.shift:
        steps.append(f"shifting right by {'{scales}' if move.scales.tensor != ABSENT else counted(move.shift, 'bit')}")
    elif move.scales.tensor != ABSENT:
        steps.append("scaling by {scales}")
    elif move.scale != ONE:
        steps.append(f"scaling by {DType.float32.from_bits(move.scale):g}")
    if move.src.dtype != move.dst.dtype:
        steps.append(f"converting to {DType(move.dst.dtype).name}")
    if move.relu:
        steps.append("applying relu")
    extent = f"{counted(move.rows, 'row')} of {counted(move.columns, 'column')}"
    return ", ".join([f"Moves {extent} from {{src}} to {{dst}}", *steps]) + "."


def _op(name: str, targets: tuple[Buffer, ...], sources: tuple[Buffer, ...]) -> Op:
    pitches = [field for field in ResultMove.field_kinds if field.endswith("pitch")]
    tables = dict.fromkeys(("bias", "addend", "scales"), (Buffer.L1, Buffer.UB, Buffer.FB))
    return Op(
        name,
        ResultMove,
        _regions,
        _execute,
        move_text,
        _explain,
        optional=("bias", "addend", "scales"),
        pipe=None,
        limits={
            "rows": (0, 65535),
            "columns": (0, 65535),
            "atomic": (0, 3),
            "dst_strip_columns": (8, 32),
            "zero_point": (-256, 255),
            "shift": (0, 16),
        }
        | dict.fromkeys(pitches, (0, (1 << 36) - 1)),
        defaults={"scale": ONE, "dst_strip_columns": 16},
        homes={"dst": targets, "src": sources} | tables,
        sources=_sources,
    )


OPS = [
    _op("copy_l0c", targets=(Buffer.UB, Buffer.L0C), sources=(Buffer.UB, Buffer.L0C)),
    _op("fixpipe", targets=(Buffer.GM, Buffer.L1), sources=(Buffer.L0C,)),
    _op("load_bias", targets=(Buffer.BT,), sources=(Buffer.L1,)),
]
