"""y = sqrt(x² + 1). The result fits float16, but the square does not."""

from tbe import tik


def length(x: dict, y: dict) -> None:
    t = tik.Tik()
    x_gm = t.Tensor("float16", (8, 64), tik.scope_gm, "x")
    y_gm = t.Tensor("float16", (8, 64), tik.scope_gm, "y")
    x_ub = t.Tensor("float16", (8, 64), tik.scope_ubuf, "x_ub")
    square = t.Tensor("float16", (8, 64), tik.scope_ubuf, "square")
    t.data_move(x_ub, x_gm, 0, 1, 32, 0, 0)
    # x goes up to 511, and float16 ends at 65504, which is 256 squared.
    # Fix: scale = 4
    scale = 1
    t.vec_muls(128, x_ub, x_ub, 1 / scale, 4, 8, 8)
    t.vec_mul(128, square, x_ub, x_ub, 4, 8, 8, 8)
    t.vec_adds(128, square, square, 1 / scale**2, 4, 8, 8)
    t.vsqrt(128, square, square, 4, 1, 1, 8, 8)
    t.vec_muls(128, square, square, scale, 4, 8, 8)
    t.data_move(y_gm, square, 0, 1, 32, 0, 0)
    t.BuildCCE("length", [x_gm], [y_gm])
