"""y = float32(x), in place to save space. The result outgrows its source."""

from tbe import tik


def widen(x: dict, y: dict) -> None:
    t = tik.Tik()
    x_gm = t.Tensor("float16", (16, 64), tik.scope_gm, "x")
    y_gm = t.Tensor("float32", (16, 64), tik.scope_gm, "y")
    x_ub = t.Tensor("float16", (32, 64), tik.scope_ubuf, "x_ub")
    t.data_move(x_ub, x_gm, 0, 1, 64, 0, 0)
    # The first repeat writes 256 B, over the halves that the second reads.
    # Fix: y_ub = t.Tensor("float32", (16, 64), tik.scope_ubuf, "y_ub")
    y_ub = x_ub.reinterpret_cast_to("float32")
    t.vec_conv(64, "", y_ub, x_ub, 16, 8, 4)
    t.data_move(y_gm, y_ub, 0, 1, 128, 0, 0)
    t.BuildCCE("widen", [x_gm], [y_gm])
