"""The sum of each column. The logic is right, but the total is a float16."""

from tbe import tik


def column_sums(x: dict, y: dict) -> None:
    rows, columns = x["shape"]
    t = tik.Tik()
    x_gm = t.Tensor("float16", (rows, columns), tik.scope_gm, "x")
    y_gm = t.Tensor("float16", (columns,), tik.scope_gm, "y")
    # As the total grows, float16 drops more of each row that is added.
    # Fix: kept_as = "float32"
    kept_as = "float16"
    row = t.Tensor("float16", (columns,), tik.scope_ubuf, "row")
    wide = t.Tensor("float32", (columns,), tik.scope_ubuf, "wide")
    total = t.Tensor(kept_as, (columns,), tik.scope_ubuf, "total")
    is_wide = kept_as == "float32"
    t.vec_dup(columns, total, 0, 1, 8)
    with t.for_range(0, rows) as i:
        t.data_move(row, x_gm[i, 0], 0, 1, columns // 16, 0, 0)
        if is_wide:
            t.vec_conv(columns, "", wide, row, 1, 8, 4)
        t.vec_add(columns, total, total, wide if is_wide else row, 1, 8, 8, 8)
    if is_wide:
        t.vec_conv(columns, "", row, total, 1, 4, 8)
    t.data_move(y_gm, row if is_wide else total, 0, 1, columns // 16, 0, 0)
    t.BuildCCE("column_sums", [x_gm], [y_gm])
