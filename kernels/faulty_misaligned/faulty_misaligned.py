"""y[i] = x[i + 1] - x[i]. A vector operand cannot start inside a block."""

from tbe import tik


def differences(x: dict, y: dict) -> None:
    t = tik.Tik()
    x_gm = t.Tensor("float32", (520,), tik.scope_gm, "x")
    y_gm = t.Tensor("float32", (512,), tik.scope_gm, "y")
    x_ub = t.Tensor("float32", (520,), tik.scope_ubuf, "x_ub")
    next_ub = t.Tensor("float32", (512,), tik.scope_ubuf, "next_ub")
    t.data_move(x_ub, x_gm, 0, 1, 65, 0, 0)
    # x_ub[1] is byte 4, and UB needs a multiple of 32. GM takes any element.
    # Fix: t.data_move(next_ub, x_gm[1], 0, 1, 64, 0, 0)
    t.data_move(next_ub, x_ub[1], 0, 1, 64, 0, 0)
    t.vec_sub(64, next_ub, next_ub, x_ub, 8, 8, 8, 8)
    t.data_move(y_gm, next_ub, 0, 1, 64, 0, 0)
    t.BuildCCE("differences", [x_gm], [y_gm])
