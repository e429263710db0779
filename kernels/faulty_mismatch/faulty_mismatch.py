"""z = x + the left half of y. It breaks no rule, and is wrong all the same."""

from tbe import tik


def add_left_half(x: dict, y: dict, z: dict) -> None:
    t = tik.Tik()
    x_gm = t.Tensor("float16", (64, 64), tik.scope_gm, "x")
    y_gm = t.Tensor("float16", (64, 128), tik.scope_gm, "y")
    z_gm = t.Tensor("float16", (64, 64), tik.scope_gm, "z")
    with t.for_range(0, 4, block_num=4) as core:
        x_ub = t.Tensor("float16", (16, 64), tik.scope_ubuf, "x_ub")
        y_ub = t.Tensor("float16", (16, 64), tik.scope_ubuf, "y_ub")
        z_ub = t.Tensor("float16", (16, 64), tik.scope_ubuf, "z_ub")
        row = core * 16
        t.data_move(x_ub, x_gm[row, 0], 0, 1, 64, 0, 0)
        # A row of y is 8 blocks, of which 4 are wanted. This skips none.
        # Fix: t.data_move(y_ub, y_gm[row, 0], 0, 16, 4, 4, 0)
        t.data_move(y_ub, y_gm[row, 0], 0, 16, 4, 0, 0)
        t.vec_add(128, z_ub, x_ub, y_ub, 8, 8, 8, 8)
        t.data_move(z_gm[row, 0], z_ub, 0, 1, 64, 0, 0)
    t.BuildCCE("add_left_half", [x_gm, y_gm], [z_gm])
