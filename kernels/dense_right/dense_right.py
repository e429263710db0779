"""y = x @ w × scale, reading only w's 128 × 128 diagonal blocks.

The THOR optimiser multiplies a dense layer's gradient x by such a w.
A core keeps one block in L0B and streams x past it, 64 rows at a
time. Sizes count 16 × 16 NZ fractals.
"""

from tbe import tik

BLOCK, TILE = 8, 4


def dense_right(x: dict, w: dict, scale: dict, y: dict) -> None:
    m1, k1 = sizes(x, w, scale, y)
    cores = k1 // BLOCK
    tiles, tail = divmod(m1, TILE)

    t = tik.Tik()
    x_gm = t.Tensor("float16", x["shape"], tik.scope_gm, "x")
    w_gm = t.Tensor("float16", w["shape"], tik.scope_gm, "w")
    scale_gm = t.Tensor("float32", (1,), tik.scope_gm, "scale")
    y_gm = t.Tensor("float32", y["shape"], tik.scope_gm, "y")

    def fractals(name, scope, outer, inner, dtype="float16"):
        return t.Tensor(dtype, (outer, inner, 16, 16), scope, name)

    def multiply(top, rows):
        x_l1 = fractals("x_l1", tik.scope_cbuf, BLOCK, rows)
        x_l0 = fractals("x_l0", tik.scope_ca, rows, BLOCK)
        y_l0 = fractals("y_l0", tik.scope_cc, BLOCK, rows, "float32")
        y_ub = fractals("y_ub", tik.scope_ubuf, BLOCK, rows, "float32")
        here, skipped = (left, top, 0, 0), m1 - rows

        t.data_move(x_l1, x_gm[here], 0, BLOCK, rows * 16, skipped * 16, 0)
        with t.for_range(0, rows) as i:
            t.load2dv1(x_l0[i, 0, 0, 0], x_l1, i, BLOCK, rows, 0)
        t.mmad(y_l0, x_l0, w_l0, rows * 16, 128, 128, 0)
        t.data_move(y_ub, y_l0, 0, 1, BLOCK * rows, 0, 0)
        t.vec_muls(64, y_ub, y_ub, factor, BLOCK * rows * 4, 8, 8)
        t.data_move(y_gm[here], y_ub, 0, BLOCK, rows * 32, 0, skipped * 32)

    with t.for_range(0, cores, block_num=cores) as core:
        left = core * BLOCK
        w_l1 = fractals("w_l1", tik.scope_cbuf, BLOCK, BLOCK)
        w_l0 = fractals("w_l0", tik.scope_cb, BLOCK, BLOCK)
        corner, gap = w_gm[left, left, 0, 0], (k1 - BLOCK) * 16
        t.data_move(w_l1, corner, 0, BLOCK, BLOCK * 16, gap, 0)
        with t.for_range(0, BLOCK) as j:
            t.load2dv1(w_l0[j, 0, 0, 0], w_l1, j, BLOCK, BLOCK, 0, True)
        factor = t.Scalar("float32", "factor")
        factor.set_as(scale_gm[0])

        if tiles:
            with t.for_range(0, tiles, thread_num=min(tiles, 2)) as tile:
                multiply(tile * TILE, TILE)
        # Python's `if` runs while the kernel is built, so the tail
        # gets instructions and tensors of its own size.
        if tail:
            multiply(m1 - tail, tail)

    t.BuildCCE("dense_right", [x_gm, w_gm, scale_gm], [y_gm])


def sizes(*specs: dict) -> tuple[int, int]:
    """M and K, in fractals."""
    match [(spec["dtype"], *spec["shape"]) for spec in specs]:
        case [("float16", k1, m1, 16, 16), w, ("float32", 1), y] if (
            w == ("float16", k1, k1, 16, 16)
            and y == ("float32", k1, m1, 16, 16)
            and k1 % BLOCK == 0
            and max(m1, k1) <= 2048
        ):
            return m1, k1
    raise ValueError(
        "needs float16 x[K/16,M/16,16,16] and w[K/16,K/16,16,16], and "
        "float32 scale[1] and y[K/16,M/16,16,16], with K a multiple of "
        "128, and M and K up to 32768"
    )
