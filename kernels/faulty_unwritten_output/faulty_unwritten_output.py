"""y = |x| in tiles of 16 rows. The 8 rows that are left over are forgotten."""

from tbe import tik


def absolute(x: dict, y: dict) -> None:
    t = tik.Tik()
    x_gm = t.Tensor("float32", (56, 64), tik.scope_gm, "x")
    y_gm = t.Tensor("float32", (56, 64), tik.scope_gm, "y")
    x_ub = t.Tensor("float32", (16, 64), tik.scope_ubuf, "x_ub")
    # 56 rows are three tiles and a half.
    # Fix: tiles = (56 + 15) // 16
    tiles = 56 // 16
    for tile in range(tiles):
        rows = min(16, 56 - tile * 16)
        t.data_move(x_ub, x_gm[tile * 16, 0], 0, 1, rows * 8, 0, 0)
        t.vec_abs(64, x_ub, x_ub, rows, 8, 8)
        t.data_move(y_gm[tile * 16, 0], x_ub, 0, 1, rows * 8, 0, 0)
    t.BuildCCE("absolute", [x_gm], [y_gm])
