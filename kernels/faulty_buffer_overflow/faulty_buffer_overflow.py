"""z = x * y. The tiles fit in UB, but not twice, for double buffering."""

from tbe import tik


def multiply(x: dict, y: dict, z: dict) -> None:
    t = tik.Tik()
    x_gm = t.Tensor("float32", (768, 64), tik.scope_gm, "x")
    y_gm = t.Tensor("float32", (768, 64), tik.scope_gm, "y")
    z_gm = t.Tensor("float32", (768, 64), tik.scope_gm, "z")
    # Three tiles of 48 KiB, twice over, are 288 KiB. UB has 256.
    # Fix: rows = 96
    rows = 192
    with t.for_range(0, 768 // rows, thread_num=2) as tile:
        x_ub = t.Tensor("float32", (rows, 64), tik.scope_ubuf, "x_ub")
        y_ub = t.Tensor("float32", (rows, 64), tik.scope_ubuf, "y_ub")
        z_ub = t.Tensor("float32", (rows, 64), tik.scope_ubuf, "z_ub")
        t.data_move(x_ub, x_gm[tile * rows, 0], 0, 1, rows * 8, 0, 0)
        t.data_move(y_ub, y_gm[tile * rows, 0], 0, 1, rows * 8, 0, 0)
        t.vec_mul(64, z_ub, x_ub, y_ub, rows, 8, 8, 8)
        t.data_move(z_gm[tile * rows, 0], z_ub, 0, 1, rows * 8, 0, 0)
    t.BuildCCE("multiply", [x_gm, y_gm], [z_gm])
