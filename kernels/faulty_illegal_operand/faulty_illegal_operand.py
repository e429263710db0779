"""y = relu(x), in one instruction of more repeats than its field holds."""

from tbe import tik


def relu(x: dict, y: dict) -> None:
    t = tik.Tik()
    x_gm = t.Tensor("float16", (256, 128), tik.scope_gm, "x")
    y_gm = t.Tensor("float16", (256, 128), tik.scope_gm, "y")
    x_ub = t.Tensor("float16", (256, 128), tik.scope_ubuf, "x_ub")
    t.data_move(x_ub, x_gm, 0, 1, 2048, 0, 0)
    # The repeat count has 8 bits, so 256 acts as 0 and nothing happens.
    # Fix: repeats = 128
    repeats = 256
    for row in range(0, 256, repeats):
        t.vec_relu(128, x_ub[row, 0], x_ub[row, 0], repeats, 8, 8)
    t.data_move(y_gm, x_ub, 0, 1, 2048, 0, 0)
    t.BuildCCE("relu", [x_gm], [y_gm])
