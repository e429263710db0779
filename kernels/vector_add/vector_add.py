"""z = x + y on eight cores, each adding 2048 halves at a time."""

from tbe import tik


def vector_add(x: dict, y: dict, z: dict) -> None:
    t = tik.Tik()
    x_gm = t.Tensor("float16", x["shape"], tik.scope_gm, "x")
    y_gm = t.Tensor("float16", y["shape"], tik.scope_gm, "y")
    z_gm = t.Tensor("float16", z["shape"], tik.scope_gm, "z")
    tiles, rest = divmod(x_gm.size, 8 * 2048)
    if rest or x["dtype"] != "float16" or not x == y == z:
        raise ValueError("x, y and z must be alike: float16, 16384·n elements")
    with t.for_range(0, 8, block_num=8) as core:
        with t.for_range(0, tiles, thread_num=min(tiles, 2)) as tile:
            x_ub = t.Tensor("float16", (16, 128), tik.scope_ubuf, "x_ub")
            y_ub = t.Tensor("float16", (16, 128), tik.scope_ubuf, "y_ub")
            z_ub = t.Tensor("float16", (16, 128), tik.scope_ubuf, "z_ub")
            start = (core * tiles + tile) * 2048
            t.data_move(x_ub, x_gm[start], 0, 1, 128, 0, 0)  # 128 × 32 bytes
            t.data_move(y_ub, y_gm[start], 0, 1, 128, 0, 0)
            t.vec_add(128, z_ub, x_ub, y_ub, 16, 8, 8, 8)  # 16 × 128 lanes
            t.data_move(z_gm[start], z_ub, 0, 1, 128, 0, 0)
    t.BuildCCE("vector_add", [x_gm, y_gm], [z_gm])
