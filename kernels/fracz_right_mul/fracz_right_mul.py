"""y = x @ w × scale, where w is block diagonal.

The THOR optimiser multiplies a convolution's gradient x by such a w.
If 128 divides K, only w's 128 × 128 diagonal blocks are read;
otherwise all of w is one block. Sizes count 16 × 16 NZ fractals.
"""

from math import gcd

from tbe import tik


def fracz_right_mul(x: dict, w: dict, scale: dict, y: dict) -> None:
    m1, k1 = sizes(x, w, scale, y)
    block = k1 if k1 % 8 else 8
    tm, tk = gcd(m1, 4), gcd(k1, 4)  # a tile of w is tk × tk
    cores, slices = k1 // tk, block // tk

    t = tik.Tik()
    x_gm = t.Tensor("float16", x["shape"], tik.scope_gm, "x")
    w_gm = t.Tensor("float16", w["shape"], tik.scope_gm, "w")
    scale_gm = t.Tensor("float32", (1,), tik.scope_gm, "scale")
    y_gm = t.Tensor("float32", y["shape"], tik.scope_gm, "y")

    def fractals(name, scope, outer, inner, dtype="float16"):
        return t.Tensor(dtype, (outer, inner, 16, 16), scope, name)

    # A core owns a band of columns of y. In those columns, w is
    # zero but for `block` rows from `top`, which stay in L1.
    with t.for_range(0, cores, block_num=cores) as core:
        top = core // slices * block
        w_l1 = fractals("w_l1", tik.scope_cbuf, tk, block)
        w_band, w_gap = w_gm[core * tk, top, 0, 0], (k1 - block) * 16
        t.data_move(w_l1, w_band, 0, tk, block * 16, w_gap, 0)
        factor = t.Scalar("float32", "factor")
        factor.set_as(scale_gm[0])

        with t.for_range(0, m1 // tm) as m:
            y_l0 = fractals("y_l0", tik.scope_cc, tk, tm, "float32")
            with t.for_range(0, slices, thread_num=min(slices, 2)) as k:
                x_l1 = fractals("x_l1", tik.scope_cbuf, tk, tm)
                x_l0 = fractals("x_l0", tik.scope_ca, tm, tk)
                w_l0 = fractals("w_l0", tik.scope_cb, tk, tk)
                x_tile = x_gm[top + k * tk, m * tm, 0, 0]
                t.data_move(x_l1, x_tile, 0, tk, tm * 16, (m1 - tm) * 16, 0)
                with t.for_range(0, tm) as i:
                    t.load2dv1(x_l0[i, 0, 0, 0], x_l1, i, tk, tm, 0)
                with t.for_range(0, tk) as j:
                    row = w_l0[j, 0, 0, 0]
                    t.load2dv1(row, w_l1, k * tk + j, tk, block, 0, True)
                t.mmad(y_l0, x_l0, w_l0, tm * 16, tk * 16, tk * 16, k > 0)

            # A float32 fractal is 4 repeats, or 32 blocks.
            y_ub = fractals("y_ub", tik.scope_ubuf, tk, tm, "float32")
            t.data_move(y_ub, y_l0, 0, 1, tk * tm, 0, 0)
            t.vec_muls(64, y_ub, y_ub, factor, tk * tm * 4, 8, 8)
            y_tile = y_gm[core * tk, m * tm, 0, 0]
            t.data_move(y_tile, y_ub, 0, tk, tm * 32, 0, (m1 - tm) * 32)

    t.BuildCCE("fracz_right_mul", [x_gm, w_gm, scale_gm], [y_gm])


def sizes(*specs: dict) -> tuple[int, int]:
    """M and K, in fractals."""
    match [(spec["dtype"], *spec["shape"]) for spec in specs]:
        case [("float16", k1, m1, 16, 16), w, ("float32", 1), y] if (
            w == ("float16", k1, k1, 16, 16)
            and y == ("float32", k1, m1, 16, 16)
            and m1 <= 2048
            and k1 <= 384
        ):
            return m1, k1
    raise ValueError(
        "needs float16 x[K/16,M/16,16,16] and w[K/16,K/16,16,16], and "
        "float32 scale[1] and y[K/16,M/16,16,16], with M up to 32768 "
        "and K up to 6144"
    )
