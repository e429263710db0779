"""y = g @ float16(x), where g is block diagonal and x is float32.

The THOR optimiser multiplies a convolution's gradient x by such a g.
Only g's 128 × 128 diagonal blocks are read. The cube cannot take
float32, so x goes by way of the vector unit: GM, UB, L1, L0B.
Sizes count 16 × 16 NZ fractals.
"""

from math import gcd

from tbe import tik

L1, UB = tik.scope_cbuf, tik.scope_ubuf


def fracz_left_cast(g: dict, x: dict, y: dict) -> None:
    m1, n1 = sizes(g, x, y)
    side, tn = min(m1, 8), gcd(n1, 4)
    cores, blocks = n1 // tn, m1 // side
    burst, gap = side * 16, (m1 - side) * 16  # twice these for float32

    t = tik.Tik()
    g_gm = t.Tensor("float16", g["shape"], tik.scope_gm, "g")
    x_gm = t.Tensor("float32", x["shape"], tik.scope_gm, "x")
    y_gm = t.Tensor("float16", y["shape"], tik.scope_gm, "y")

    def fractals(name, scope, outer, inner, dtype="float16"):
        return t.Tensor(dtype, (outer, inner, 16, 16), scope, name)

    # A core owns a band of columns, and walks down the diagonal.
    with t.for_range(0, cores, block_num=cores) as core:
        with t.for_range(0, blocks, thread_num=min(blocks, 2)) as block:
            top = block * side
            here = (core * tn, top, 0, 0)

            x_wide = fractals("x_wide", UB, tn, side, "float32")
            x_half = fractals("x_half", UB, tn, side)
            x_l1 = fractals("x_l1", L1, tn, side)
            t.data_move(x_wide, x_gm[here], 0, tn, 2 * burst, 2 * gap, 0)
            t.vec_conv(64, "", x_half, x_wide, tn * side * 4, 4, 8)
            t.data_move(x_l1, x_half, 0, 1, tn * burst, 0, 0)

            g_l1 = fractals("g_l1", L1, side, side)
            t.data_move(g_l1, g_gm[top, top, 0, 0], 0, side, burst, gap, 0)

            g_l0 = fractals("g_l0", tik.scope_ca, side, side)
            x_l0 = fractals("x_l0", tik.scope_cb, side, tn)
            y_l0 = fractals("y_l0", tik.scope_cc, tn, side, "float32")
            with t.for_range(0, side) as i:
                t.load2dv1(g_l0[i, 0, 0, 0], g_l1, i, side, side, 0)
                t.load2dv1(x_l0[i, 0, 0, 0], x_l1, i, tn, side, 0, True)
            t.mmad(y_l0, g_l0, x_l0, side * 16, side * 16, tn * 16, 0)

            # Leaving L0C for a float16 tensor narrows on the way.
            y_ub = fractals("y_ub", UB, tn, side)
            t.data_move(y_ub, y_l0, 0, 1, tn * side, 0, 0)
            t.data_move(y_gm[here], y_ub, 0, tn, burst, 0, gap)

    t.BuildCCE("fracz_left_cast", [g_gm, x_gm], [y_gm])


def sizes(*specs: dict) -> tuple[int, int]:
    """M and N, in fractals."""
    match [(spec["dtype"], *spec["shape"]) for spec in specs]:
        case [g, ("float32", n1, m1, 16, 16), y] if (
            g == ("float16", m1, m1, 16, 16)
            and y == ("float16", n1, m1, 16, 16)
            and (m1 < 8 or m1 % 8 == 0)
            and m1 <= 2048
        ):
            return m1, n1
    raise ValueError(
        "needs float16 g[M/16,M/16,16,16], float32 x[N/16,M/16,16,16] and "
        "float16 y of that shape, with M below 128, or a multiple of 128 "
        "up to 32768"
    )
