"""The smallest forms of faults that users have reported, in TIK."""

from tbe import tik


def tensors(x, y):
    t = tik.Tik()
    x_gm, y_gm = (t.Tensor("float16", spec["shape"], tik.scope_gm, name) for spec, name in ((x, "x"), (y, "y")))
    return t, x_gm, y_gm, t.Tensor("float16", (128,), tik.scope_ubuf, "a")


def whole_blocks(x, y):
    t, x_gm, y_gm, a = tensors(x, y)
    # Fix: t.data_move(a, x_gm, 0, 1, 6, 0, 0)
    t.data_move(a, x_gm, 0, 1, 7, 0, 0)  # whole_blocks
    t.data_move(y_gm, a, 0, 1, 6, 0, 0)
    t.BuildCCE("whole_blocks", [x_gm], [y_gm])


def repeat_too_wide(x, y):
    t, x_gm, y_gm, a = tensors(x, y)
    t.data_move(a, x_gm, 0, 1, 2, 0, 0)
    # Fix: repeats = t.Scalar(init_value=255)
    repeats = t.Scalar(init_value=256)
    t.vec_add(16, a, a[16], a, repeats, 0, 0, 0)  # repeat_too_wide
    t.data_move(y_gm, a, 0, 1, 1, 0, 0)
    t.BuildCCE("repeat_too_wide", [x_gm], [y_gm])


def gap_too_wide(x, y):
    t, x_gm, y_gm, a = tensors(x, y)
    # Fix: [t.data_move(a[16 * burst], x_gm[16 * 65537 * burst], 0, 1, 1, 0, 0) for burst in range(2)]
    t.data_move(a, x_gm, 0, 2, 1, 65536, 0)  # gap_too_wide
    t.data_move(y_gm, a, 0, 1, 2, 0, 0)
    t.BuildCCE("gap_too_wide", [x_gm], [y_gm])


def saturation(x, y):
    t, x_gm, y_gm, a = tensors(x, y)
    t.vec_dup(16, a, 300, 1, 8)
    # Fix: add t.vec_muls(16, a, a, 0.5, 1, 8, 8)
    t.vec_mul(16, a, a, a, 1, 8, 8, 8)  # saturation
    t.data_move(y_gm, a, 0, 1, 1, 0, 0)
    t.BuildCCE("saturation", [x_gm], [y_gm])


def sync_turned_off(x, y):
    t, x_gm, y_gm, a = tensors(x, y)
    t.data_move(a[16], x_gm, 0, 1, 1, 0, 0)
    # Fix: with t.new_stmt_scope():
    with t.new_stmt_scope(disable_sync=True):
        t.data_move(a, x_gm, 0, 1, 1, 0, 0)
        t.vec_abs(16, a[16], a[16], 1, 8, 8)
        t.vec_abs(16, a, a, 1, 8, 8)  # sync_turned_off
    t.data_move(y_gm, a, 0, 1, 2, 0, 0)
    t.BuildCCE("sync_turned_off", [x_gm], [y_gm])


def left_over(x, y):
    t, x_gm, y_gm, _ = tensors(x, y)
    with t.new_stmt_scope():
        t.data_move(t.Tensor("float16", (16,), tik.scope_ubuf, "gone"), x_gm, 0, 1, 1, 0, 0)
    fresh = t.Tensor("float16", (16,), tik.scope_ubuf, "fresh")
    # Fix: add t.vec_dup(16, fresh, 0, 1, 8)
    t.data_move(y_gm, fresh, 0, 1, 1, 0, 0)  # left_over
    t.BuildCCE("left_over", [x_gm], [y_gm])
