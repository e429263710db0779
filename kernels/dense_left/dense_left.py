"""y = g @ x, reading only g's 128 × 128 diagonal blocks.

The THOR optimiser multiplies a dense layer's gradient x by such a g.
A core keeps one block in L0A and streams x past it, 64 columns at a
time. The last block may be short. Sizes count 16 × 16 NZ fractals.
"""

from math import gcd

from tbe import tik

BLOCK = 8


def dense_left(g: dict, x: dict, y: dict) -> None:
    m1, n1 = sizes(g, x, y)
    whole, tail = divmod(m1, BLOCK)
    cores = whole + (tail > 0)
    tn = gcd(n1, 4)
    tiles = n1 // tn

    t = tik.Tik()
    g_gm = t.Tensor("float16", g["shape"], tik.scope_gm, "g")
    x_gm = t.Tensor("float16", x["shape"], tik.scope_gm, "x")
    y_gm = t.Tensor("float16", y["shape"], tik.scope_gm, "y")

    def fractals(name, scope, outer, inner, dtype="float16"):
        return t.Tensor(dtype, (outer, inner, 16, 16), scope, name)

    def multiply(top, side):
        burst, gap = side * 16, (m1 - side) * 16
        g_l1 = fractals("g_l1", tik.scope_cbuf, side, side)
        g_l0 = fractals("g_l0", tik.scope_ca, side, side)
        t.data_move(g_l1, g_gm[top, top, 0, 0], 0, side, burst, gap, 0)
        with t.for_range(0, side) as i:
            t.load2dv1(g_l0[i, 0, 0, 0], g_l1, i, side, side, 0)

        with t.for_range(0, tiles, thread_num=min(tiles, 2)) as tile:
            x_l1 = fractals("x_l1", tik.scope_cbuf, tn, side)
            x_l0 = fractals("x_l0", tik.scope_cb, side, tn)
            y_l0 = fractals("y_l0", tik.scope_cc, tn, side, "float32")
            y_ub = fractals("y_ub", tik.scope_ubuf, tn, side)
            here = (tile * tn, top, 0, 0)

            t.data_move(x_l1, x_gm[here], 0, tn, burst, gap, 0)
            with t.for_range(0, side) as j:
                t.load2dv1(x_l0[j, 0, 0, 0], x_l1, j, tn, side, 0, True)
            t.mmad(y_l0, g_l0, x_l0, side * 16, side * 16, tn * 16, 0)
            t.data_move(y_ub, y_l0, 0, 1, tn * side, 0, 0)
            t.data_move(y_gm[here], y_ub, 0, tn, burst, 0, gap)

    # Every core runs the same program, so which kind of block
    # it has is decided on the chip, by if_scope.
    with t.for_range(0, cores, block_num=cores) as core:
        if whole:
            with t.if_scope(core < whole):
                multiply(core * BLOCK, BLOCK)
        if tail:
            with t.if_scope(core == whole):
                multiply(m1 - tail, tail)

    t.BuildCCE("dense_left", [g_gm, x_gm], [y_gm])


def sizes(*specs: dict) -> tuple[int, int]:
    """M and N, in fractals."""
    match [(spec["dtype"], *spec["shape"]) for spec in specs]:
        case [g, ("float16", n1, m1, 16, 16) as x, y] if (
            g == ("float16", m1, m1, 16, 16) and y == x and m1 <= 4096
        ):
            return m1, n1
    raise ValueError(
        "needs float16 g[M/16,M/16,16,16], and x and y[N/16,M/16,16,16], "
        "with M up to 65536"
    )
