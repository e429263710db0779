"""A kernel with as many small instructions as one likes, on tensors of a fixed size."""

from tbe import tik  # type: ignore[import-not-found]

CORES, ROWS = 32, 64


def many_moves(instructions: int) -> None:
    t = tik.Tik()
    x = t.Tensor("float16", (CORES, ROWS, 16), tik.scope_gm, "x")
    y = t.Tensor("float16", (CORES, ROWS, 16), tik.scope_gm, "y")
    with t.for_range(0, CORES, block_num=CORES) as core:
        rows = t.Tensor("float16", (ROWS, 16), tik.scope_ubuf, "rows")
        flipped = t.Tensor("float16", (ROWS, 16), tik.scope_ubuf, "flipped")
        with t.for_range(0, instructions // (CORES * (ROWS + 2))):
            t.data_move(rows, x[core, 0, 0], 0, 1, ROWS, 0, 0)
            with t.for_range(0, ROWS) as row:
                t.vec_adds(16, flipped[ROWS - 1 - row, 0], rows[row, 0], 1.0, 1, 0, 0)
            t.data_move(y[core, 0, 0], flipped, 0, 1, ROWS, 0, 0)
    t.BuildCCE("many_moves", [x], [y])
