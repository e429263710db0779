"""The sum of each column. Half of the sums start from whatever UB held."""

from tbe import tik


def column_sums(x: dict, y: dict) -> None:
    t = tik.Tik()
    x_gm = t.Tensor("float32", (16, 128), tik.scope_gm, "x")
    y_gm = t.Tensor("float32", (128,), tik.scope_gm, "y")
    x_ub = t.Tensor("float32", (16, 128), tik.scope_ubuf, "x_ub")
    sums = t.Tensor("float32", (128,), tik.scope_ubuf, "sums")
    t.data_move(x_ub, x_gm, 0, 1, 256, 0, 0)
    # A repeat is 64 floats, so 128 take two.
    # Fix: t.vec_dup(64, sums, 0, 2, 8)
    t.vec_dup(64, sums, 0, 1, 8)
    with t.for_range(0, 16) as row:
        t.vec_add(64, sums, x_ub[row, 0], sums, 2, 8, 8, 8)
    t.data_move(y_gm, sums, 0, 1, 16, 0, 0)
    t.BuildCCE("column_sums", [x_gm], [y_gm])
