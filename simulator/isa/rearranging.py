"""Vector instructions that move elements between lanes: transposes, gather and scatter."""

from typing import Annotated

from simulator.dtypes import DType
from simulator.isa.definition import (
    BLOCK,
    FRACTAL,
    READ,
    UPDATE,
    WRITE,
    Bench,
    Fields,
    Op,
    Operand,
    elements,
    touch,
    touch_grid,
    touch_runs,
)
from simulator.isa.fractal_loads import transpose_tile
from simulator.isa.lanes import (
    DENSE,
    Transfer,
    Vector,
    describe_extent,
    int_vector,
    lane_end,
    lanes_cost,
    lanes_for,
    read_mask,
    store_result,
    stride_limits,
    touch_lanes,
    transfer_lanes,
)
from simulator.isa.numbers import load_bits, size_of, store_bits, wrap
from simulator.isa.wording import counted
from simulator.native.marks import export, native
from simulator.native.primitives import address_of, copy_bytes
from simulator.native.structs import Table


class Transpose(Fields):
    """Tiles of 16 x 16 elements of 16 bits. Strides are in tiles."""

    dst: Operand
    src: Operand
    repeat: int
    dst_rep: int
    src_rep: int


class BlockTranspose(Fields):
    """Transposes 16 blocks S into 16 blocks D. Strides are in blocks; with one repeat they are added to the start.

    16 bits: D[i][j] = S[j][i]. 32 bits: D[2i + j // 8][j % 8] = S[j][i].
    8 bits: D[i][16 dst_high + j] = S[j][16 src_high + i], and the other half of D[i] is kept.
    """

    dst: Annotated[Table[Operand], 16]
    src: Annotated[Table[Operand], 16]
    repeat: int
    dst_rep: int
    src_rep: int
    dst_high: int
    src_high: int


class MatrixTranspose(Fields):
    """A dense [rows][columns] matrix to [columns][rows]."""

    dst: Operand
    src: Operand
    rows: int
    columns: int


class Indexed(Vector):
    """`src1` holds a byte offset for each lane, densely, to which `scalar` is added.

    A gather reads src0 at those offsets; a scatter writes dst there, the last lane winning.
    """

    lowest: int  # the results: the bytes that the offsets reached
    highest: int


@export
def _transpose_regions(tiles: Transpose, bench: Bench) -> None:
    touch_runs(bench, tiles.dst, WRITE, FRACTAL, tiles.repeat, tiles.dst_rep * FRACTAL)
    touch_runs(bench, tiles.src, READ, FRACTAL, tiles.repeat, tiles.src_rep * FRACTAL)


@export
def _transpose(tiles: Transpose, bench: Bench) -> None:
    for repeat in range(tiles.repeat):
        target = tiles.dst.pointer + repeat * tiles.dst_rep * FRACTAL
        transpose_tile(target, tiles.src.pointer + repeat * tiles.src_rep * FRACTAL, bench)


@export
def _transpose_cost(tiles: Transpose, bench: Bench) -> int:
    return tiles.repeat * bench.op.cycles_16


@native
def _first_byte(blocks: BlockTranspose, rep: int, high: int) -> int:
    return (rep * BLOCK if blocks.repeat == 1 else 0) + (16 * high if size_of(blocks.dst[0].dtype) == 1 else 0)


@export
def _blocks_regions(blocks: BlockTranspose, bench: Bench) -> None:
    length = 16 if size_of(blocks.dst[0].dtype) == 1 else BLOCK
    dst_start, src_start = (
        _first_byte(blocks, blocks.dst_rep, blocks.dst_high),
        _first_byte(blocks, blocks.src_rep, blocks.src_high),
    )
    for index in range(16):
        touch_grid(bench, blocks.dst[index], WRITE, dst_start, length, blocks.repeat, blocks.dst_rep * BLOCK, 1, 0)
        touch_grid(bench, blocks.src[index], READ, src_start, length, blocks.repeat, blocks.src_rep * BLOCK, 1, 0)


@export
def _transpose_blocks(blocks: BlockTranspose, bench: Bench) -> None:
    size = size_of(blocks.dst[0].dtype)
    length, held, turned = 16 if size == 1 else BLOCK, bench.scratch + FRACTAL, bench.scratch + 2 * FRACTAL
    dst_start, src_start = (
        _first_byte(blocks, blocks.dst_rep, blocks.dst_high),
        _first_byte(blocks, blocks.src_rep, blocks.src_high),
    )
    for repeat in range(blocks.repeat):
        for index in range(16):
            source = blocks.src[index].pointer + src_start + repeat * blocks.src_rep * BLOCK
            copy_bytes(held + index * length, source, length)
        if size == 2:
            transpose_tile(turned, held, bench)
        else:
            _turn(turned, held, 16, length // size, size)
        for index in range(16):
            target = blocks.dst[index].pointer + dst_start + repeat * blocks.dst_rep * BLOCK
            copy_bytes(target, turned + index * length, length)


@native
def _turn(target: int, source: int, rows: int, columns: int, size: int) -> None:
    for column in range(columns):
        for row in range(rows):
            store_bits(
                target + (column * rows + row) * size, size, load_bits(source + (row * columns + column) * size, size)
            )


@export
def _blocks_cost(blocks: BlockTranspose, bench: Bench) -> int:
    return blocks.repeat * bench.op.cycles_16


@export
def _matrix_regions(matrix: MatrixTranspose, bench: Bench) -> None:
    length = matrix.rows * matrix.columns * size_of(matrix.dst.dtype)
    touch(bench, matrix.dst, WRITE, length)
    touch(bench, matrix.src, READ, length)


@export
def _transpose_matrix(matrix: MatrixTranspose, bench: Bench) -> None:
    _turn(matrix.dst.pointer, matrix.src.pointer, matrix.rows, matrix.columns, size_of(matrix.dst.dtype))


@export
def _matrix_cost(matrix: MatrixTranspose, bench: Bench) -> int:
    return matrix.rows * matrix.columns * size_of(matrix.dst.dtype) // BLOCK


_GATHER, _SCATTER = 0, 1


@export
def _indexed_regions(indexed: Indexed, bench: Bench) -> None:
    lanes = lanes_for(size_of(indexed.dst.dtype))
    read_mask(indexed, bench, lanes, 255)
    indexed.src1_blk, indexed.src1_rep = 1, lanes * size_of(indexed.src1.dtype) // BLOCK
    touch_lanes(indexed, bench, indexed.src1, READ, 1, indexed.src1_rep)
    span = indexed.highest - indexed.lowest
    if bench.op.variant == _GATHER:
        touch_lanes(indexed, bench, indexed.dst, WRITE, indexed.dst_blk, indexed.dst_rep)
        touch_grid(bench, indexed.src0, READ, indexed.lowest, span, 1, 0, 1, 0)
    else:
        touch_lanes(indexed, bench, indexed.src0, READ, indexed.src0_blk, indexed.src0_rep)
        touch_grid(bench, indexed.dst, UPDATE, indexed.lowest, span, 1, 0, 1, 0)


@export
def _move_indexed(indexed: Indexed, bench: Bench) -> None:
    gathers, size = bench.op.variant == _GATHER, size_of(indexed.dst.dtype)
    table, offsets, values = indexed.src0 if gathers else indexed.dst, int_vector(bench, 1), int_vector(bench, 2)
    lowest, highest = 1 << 60, -(1 << 60)
    for repeat in range(indexed.repeat):
        end = lane_end(indexed, bench, repeat)
        transfer_lanes(bench, Transfer.LOAD_INTS, address_of(offsets), indexed.src1, 1, repeat * indexed.src1_rep, end)
        if not gathers:
            blocks = repeat * indexed.src0_rep
            transfer_lanes(bench, Transfer.LOAD_INTS, address_of(values), indexed.src0, indexed.src0_blk, blocks, end)
        for run in range(bench.lane_run_count):
            for lane in range(bench.lane_runs[2 * run], min(bench.lane_runs[2 * run + 1], end)):
                offset = wrap(indexed.scalar + offsets[lane], DType.uint32)
                lowest, highest = min(lowest, offset), max(highest, offset + size)
                if gathers:
                    values[lane] = load_bits(table.pointer + offset, size) if offset + size <= table.room else 0
                elif offset + size <= table.room:
                    store_bits(table.pointer + offset, size, values[lane])
        if gathers:
            store_result(indexed, bench, False, repeat, end)
    indexed.lowest, indexed.highest = lowest, highest


@export
def _indexed_cost(indexed: Indexed, bench: Bench) -> int:
    return lanes_cost(indexed, bench)


def _indexed(name: str, variant: int, text: str, explanation: str) -> Op:
    return Op(
        name,
        Indexed,
        _indexed_regions,
        _move_indexed,
        text,
        lambda indexed: f"{explanation}, over {describe_extent(indexed)}.",
        cost=_indexed_cost,
        cycles=(24, 12),
        limits=stride_limits(blk=65535, rep=65535),
        defaults=DENSE,
        results=("lowest", "highest"),
        alignments={"src0" if variant == _GATHER else "dst": elements(1)},
        variant=variant,
    )


_STRIDES = {"dst_rep": (0, 65535), "src_rep": (0, 65535)}
OPS = [
    Op(
        "transpose",
        Transpose,
        _transpose_regions,
        _transpose,
        "{dst} ← {src}ᵀ",
        lambda tiles: f"Transposes {counted(tiles.repeat, 'tile')} of 16 × 16 from {{src}} into {{dst}}.",
        cost=_transpose_cost,
        cycles=(4, 4),
        limits=_STRIDES | {"repeat": (0, 4095)},
        defaults={"repeat": 1, "dst_rep": 1, "src_rep": 1},
    ),
    Op(
        "transpose_blocks",
        BlockTranspose,
        _blocks_regions,
        _transpose_blocks,
        "{dst0}, … ← ({src0}, …)ᵀ",
        lambda blocks: (
            f"Transposes 16 blocks from {{src0}} on into 16 from {{dst0}} on, {counted(blocks.repeat, 'time')}."
        ),
        cost=_blocks_cost,
        cycles=(4, 4),
        limits=_STRIDES | {"repeat": (0, 255), "dst_high": (0, 1), "src_high": (0, 1)},
        defaults={"repeat": 1},
    ),
    Op(
        "transpose_matrix",
        MatrixTranspose,
        _matrix_regions,
        _transpose_matrix,
        "{dst} ← {src}ᵀ",
        "Transposes the {rows} × {columns} matrix {src} into {dst}.",
        cost=_matrix_cost,
        limits={"rows": (0, 4095), "columns": (0, 4095)},
    ),
    _indexed("gather", _GATHER, "{dst} ← {src0} at {src1}", "Fills {dst} from {src0}, at the byte offsets in {src1}"),
    _indexed(
        "scatter", _SCATTER, "{dst} at {src1} ← {src0}", "Spreads {src0} into {dst}, at the byte offsets in {src1}"
    ),
]
