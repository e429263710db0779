"""Factor each diagonal block of x as U.T @ U, and invert U.

The blocks are 128 × 128, or all of a smaller x. They must be
symmetric and positive definite. Each step needs a number from
the one before, so the scalar and vector units take turns.
"""

from math import gcd

from tbe import tik


def cholesky_trsm(x: dict, y: dict) -> None:
    count, side = sizes(x, y)
    # A row is `repeats` repeats of `lanes` lanes.
    lanes = gcd(side, 64)
    repeats, stride = side // lanes, lanes // 8

    t = tik.Tik()
    x_gm = t.Tensor("float32", x["shape"], tik.scope_gm, "x")
    y_gm = t.Tensor("float32", y["shape"], tik.scope_gm, "y")

    def scale(target, row, factor):
        t.vec_muls(lanes, target, row, factor, repeats, stride, stride)

    def add_multiple(target, row, element):
        factor = t.Scalar("float32", "factor")
        factor.set_as(element)
        t.vec_axpy(lanes, target, row, factor, repeats, stride, stride)

    with t.for_range(0, count, block_num=count) as block:
        u = t.Tensor("float32", (side, side), tik.scope_ubuf, "u")
        inverse = t.Tensor("float32", u.shape, tik.scope_ubuf, "inverse")
        negated = t.Tensor("float32", (side,), tik.scope_ubuf, "negated")
        pivot = t.Scalar("float32", "pivot")

        corner = x_gm[block * side, block * side]
        gap = (count - 1) * side // 8
        t.data_move(u, corner, 0, side, side // 8, gap, 0)

        # Cholesky: finish row i, then take it out of the rows below.
        with t.for_range(0, side) as i:
            pivot.set_as(u[i, i])
            t.scalar_sqrt(pivot, pivot)
            pivot.set_as(1.0 / pivot)
            scale(u[i, 0], u[i, 0], pivot)
            scale(negated, u[i, 0], -1.0)
            with t.for_range(i + 1, side) as j:
                add_multiple(u[j, 0], negated, u[i, j])

        with t.for_range(0, side) as i:
            t.vec_dup(lanes, inverse[i, 0], 0.0, repeats, stride)
            inverse[i, i].set_as(1.0)

        # Solve U @ inverse = I the same way, from the last row up.
        with t.for_range(0, side) as step:
            i = side - 1 - step
            pivot.set_as(u[i, i])
            pivot.set_as(1.0 / pivot)
            scale(inverse[i, 0], inverse[i, 0], pivot)
            scale(negated, inverse[i, 0], -1.0)
            with t.for_range(0, i) as j:
                add_multiple(inverse[j, 0], negated, u[j, i])

        t.data_move(y_gm[block, 0, 0], inverse, 0, 1, side * side // 8, 0, 0)

    t.BuildCCE("cholesky_trsm", [x_gm], [y_gm])


def sizes(*specs: dict) -> tuple[int, int]:
    """The number of blocks, and their side."""
    match [(spec["dtype"], *spec["shape"]) for spec in specs]:
        case [x, ("float32", count, side, columns)] if (
            side == columns == min(count * side, 128)
            and side % 8 == 0
            and x == ("float32", count * side, count * side)
        ):
            return count, side
    raise ValueError(
        "needs float32 x[128·B,128·B] and y[B,128,128], or x[S,S] and "
        "y[1,S,S] with S a multiple of 8 below 128"
    )
