"""z = 2x + y. Doubling x runs on into y, which lies next to it in UB."""

from tbe import tik


def double_and_add(x: dict, y: dict, z: dict) -> None:
    t = tik.Tik()
    x_gm = t.Tensor("float16", (16, 64), tik.scope_gm, "x")
    y_gm = t.Tensor("float16", (16, 64), tik.scope_gm, "y")
    z_gm = t.Tensor("float16", (16, 64), tik.scope_gm, "z")
    x_ub = t.Tensor("float16", (16, 64), tik.scope_ubuf, "x_ub")
    y_ub = t.Tensor("float16", (16, 64), tik.scope_ubuf, "y_ub")
    t.data_move(x_ub, x_gm, 0, 1, 64, 0, 0)
    t.data_move(y_ub, y_gm, 0, 1, 64, 0, 0)
    # A repeat is 128 halves, so 16 of them are twice the tensor.
    # Fix: t.vec_muls(128, x_ub, x_ub, 2, 8, 8, 8)
    t.vec_muls(128, x_ub, x_ub, 2, 16, 8, 8)
    t.vec_add(128, y_ub, x_ub, y_ub, 8, 8, 8, 8)
    t.data_move(z_gm, y_ub, 0, 1, 64, 0, 0)
    t.BuildCCE("double_and_add", [x_gm, y_gm], [z_gm])
