"""Lay square blocks along the diagonal of a matrix of zeros."""

from tbe import tik

BAND_FLOATS = 30 * 1024  # two bands of this size fit UB


def matrix_combine(x: dict, y: dict) -> None:
    count, side = sizes(x, y)
    width = count * side
    rows = next(n for n in (16, 8, 4) if n * width <= BAND_FLOATS)
    bands = side // rows

    t = tik.Tik()
    x_gm = t.Tensor("float32", x["shape"], tik.scope_gm, "x")
    y_gm = t.Tensor("float32", y["shape"], tik.scope_gm, "y")

    # A core owns the rows of y that cross one block.
    with t.for_range(0, count, block_num=count) as block:
        with t.for_range(0, bands, thread_num=min(bands, 2)) as band:
            y_ub = t.Tensor("float32", (rows, width), tik.scope_ubuf, "y_ub")

            # One instruction repeats at most 255 times.
            repeats = rows * width // 64
            for done in range(0, repeats, 255):
                now = min(repeats - done, 255)
                t.vec_dup(64, y_ub[done * 64], 0.0, now, 8)

            # A burst for each row; the gap skips the zeros.
            source = x_gm[block, band * rows, 0]
            place, gap = y_ub[0, block * side], (width - side) // 8
            t.data_move(place, source, 0, rows, side // 8, 0, gap)

            target = y_gm[block * side + band * rows, 0]
            t.data_move(target, y_ub, 0, 1, rows * width // 8, 0, 0)

    t.BuildCCE("matrix_combine", [x_gm], [y_gm])


def sizes(*specs: dict) -> tuple[int, int]:
    """The number of blocks, and their side."""
    match [(spec["dtype"], *spec["shape"]) for spec in specs]:
        case [("float32", count, side, columns), y] if (
            side == columns
            and side % 16 == 0
            and y == ("float32", count * side, count * side)
            and 4 * count * side <= BAND_FLOATS
        ):
            return count, side
    raise ValueError(
        "needs float32 x[B,S,S] and y[B·S,B·S], with S a multiple of 16 "
        f"and B·S up to {BAND_FLOATS // 4}"
    )
