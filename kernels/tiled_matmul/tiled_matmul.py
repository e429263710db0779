"""y = a @ b on the cube, with loads hidden by double buffering.

The matrices are NZ: [columns / 16][rows / 16] fractals of 16 × 16.
Sizes count fractals here. A float16 fractal is 16 blocks of 32 bytes.
"""

from math import gcd

from tbe import tik


def tiled_matmul(a: dict, b: dict, y: dict, thread_num: int = 2) -> None:
    m1, k1, n1 = sizes(a, b, y)
    tm, tk, tn = gcd(m1, 4), gcd(k1, 4), gcd(n1, 4)  # a tile
    cores, slices = m1 // tm, k1 // tk
    copies = min(thread_num, slices)

    t = tik.Tik()
    a_gm = t.Tensor("float16", a["shape"], tik.scope_gm, "a")
    b_gm = t.Tensor("float16", b["shape"], tik.scope_gm, "b")
    y_gm = t.Tensor("float16", y["shape"], tik.scope_gm, "y")

    def fractals(name, scope, outer, inner, dtype="float16"):
        return t.Tensor(dtype, (outer, inner, 16, 16), scope, name)

    # A core owns a band of rows of y, and makes it a tile at a time.
    with t.for_range(0, cores, block_num=cores) as core:
        with t.for_range(0, n1 // tn) as n:
            c_l0 = fractals("c_l0", tik.scope_cc, tn, tm, "float32")

            # With two copies of these tensors, the next slice of K
            # loads while the cube still multiplies this one.
            with t.for_range(0, slices, thread_num=copies) as k:
                a_l1 = fractals("a_l1", tik.scope_cbuf, tk, tm)
                b_l1 = fractals("b_l1", tik.scope_cbuf, tn, tk)
                a_l0 = fractals("a_l0", tik.scope_ca, tm, tk)
                b_l0 = fractals("b_l0", tik.scope_cb, tk, tn)

                a_tile = a_gm[k * tk, core * tm, 0, 0]
                b_tile = b_gm[n * tn, k * tk, 0, 0]
                a_gap, b_gap = (m1 - tm) * 16, (k1 - tk) * 16
                t.data_move(a_l1, a_tile, 0, tk, tm * 16, a_gap, 0)
                t.data_move(b_l1, b_tile, 0, tn, tk * 16, b_gap, 0)

                # The cube reads fractals row by row (zZ and nZ),
                # and wants each fractal of b transposed.
                with t.for_range(0, tm) as i:
                    t.load2dv1(a_l0[i, 0, 0, 0], a_l1, i, tk, tm, 0)
                with t.for_range(0, tk) as j:
                    t.load2dv1(b_l0[j, 0, 0, 0], b_l1, j, tn, tk, 0, True)
                t.mmad(c_l0, a_l0, b_l0, tm * 16, tk * 16, tn * 16, k > 0)

            # Narrow the float32 sums and store them.
            c_ub = fractals("c_ub", tik.scope_ubuf, tn, tm, "float32")
            y_ub = fractals("y_ub", tik.scope_ubuf, tn, tm)
            t.data_move(c_ub, c_l0, 0, 1, tn * tm, 0, 0)
            t.vec_conv(64, "", y_ub, c_ub, tn * tm * 4, 4, 8)
            y_tile = y_gm[n * tn, core * tm, 0, 0]
            t.data_move(y_tile, y_ub, 0, tn, tm * 16, 0, (m1 - tm) * 16)

    t.BuildCCE("tiled_matmul", [a_gm, b_gm], [y_gm])


def sizes(*specs: dict) -> tuple[int, int, int]:
    """M, K and N, in fractals."""
    match [(spec["dtype"], *spec["shape"]) for spec in specs]:
        case [("float16", k1, m1, 16, 16), ("float16", n1, *b), y] if (
            b == [k1, 16, 16]
            and y == ("float16", n1, m1, 16, 16)
            and max(m1, k1) <= 4096
        ):
            return m1, k1, n1
    raise ValueError(
        "needs float16 a[K/16,M/16,16,16], b[N/16,K/16,16,16] and "
        "y[N/16,M/16,16,16], with M and K up to 65536"
    )
