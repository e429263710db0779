"""A convolution as a matrix product: load3d does the im2col.

x and y are NC1HWC0: [image][channels / 16][row][column][16].
w is FRACTAL_Z: [channels / 16 × taps][filters / 16][16][16].
The window is square, the stride is 1, and y is as large as x.
"""

from math import isqrt

from tbe import tik

L1_BYTES = 1 << 20


def conv2d(x: dict, w: dict, y: dict) -> None:
    images, c1, height, width, side, n1 = sizes(x, w, y)
    taps, plane, pad = side * side, height * width, side // 2
    # In fractals. Two copies of `taps` × `most` must fit L0A and L0B.
    most = min(4, 64 // taps)
    tn = max(n for n in range(1, most + 1) if n1 % n == 0)
    groups = n1 // tn
    if c1 * (plane * 32 + taps * tn * 512) > L1_BYTES:
        raise ValueError("an image and its filters must fit L1 (1 MiB)")

    t = tik.Tik()
    x_gm = t.Tensor("float16", x["shape"], tik.scope_gm, "x")
    w_gm = t.Tensor("float16", w["shape"], tik.scope_gm, "w")
    y_gm = t.Tensor("float16", y["shape"], tik.scope_gm, "y")

    def fractals(name, scope, outer, inner, dtype="float16"):
        return t.Tensor(dtype, (outer, inner, 16, 16), scope, name)

    def load_windows(target, pixel, c):
        """A fractal for each tap: 16 windows by 16 channels."""
        left, top = pixel % width - pad, pixel // width - pad
        t.load3dv1(
            target, x_l1, [pad] * 4, height, width,
            c, 0, 0,  # start at the first tap of these channels
            left, top,  # the corner of the first window
            1, 1, side, side, 1, 1,  # stride, window, dilation
            1, 0, taps,  # each repeat takes the next tap
        )  # fmt: skip

    def convolve(first, pixels):
        tm = (pixels + 15) // 16
        c_l0 = fractals("c_l0", tik.scope_cc, tn, tm, "float32")
        with t.for_range(0, c1, thread_num=min(c1, 2)) as c:
            x_l0 = fractals("x_l0", tik.scope_ca, tm, taps)
            w_l0 = fractals("w_l0", tik.scope_cb, taps, tn)
            with t.for_range(0, tm) as i:
                load_windows(x_l0[i, 0, 0, 0], first + i * 16, c)
            t.load2dv1(w_l0, w_l1, c * taps * tn, taps * tn, 1, 0)
            t.mmad(c_l0, x_l0, w_l0, tm * 16, taps * 16, tn * 16, c > 0)

        # NZ with a row for each pixel is already NC1HWC0.
        y_ub = fractals("y_ub", tik.scope_ubuf, tn, tm)
        t.data_move(y_ub, c_l0, 0, 1, tn * tm, 0, 0)
        y_tile = y_gm[image, group * tn, first // width, first % width, 0]
        ub_gap, gm_gap = tm * 16 - pixels, plane - pixels
        t.data_move(y_tile, y_ub, 0, tn, pixels, ub_gap, gm_gap)

    # A core takes one image and one group of filters.
    cores = images * groups
    with t.for_range(0, cores, block_num=cores) as core:
        image, group = core // groups, core % groups
        x_l1 = t.Tensor("float16", x["shape"][1:], tik.scope_cbuf, "x_l1")
        w_l1 = fractals("w_l1", tik.scope_cbuf, c1 * taps, tn)
        t.data_move(x_l1, x_gm[image, 0, 0, 0, 0], 0, 1, c1 * plane, 0, 0)
        filters, gap = w_gm[0, group * tn, 0, 0], (n1 - tn) * 16
        t.data_move(w_l1, filters, 0, c1 * taps, tn * 16, gap, 0)

        tiles, tail = divmod(plane, most * 16)
        if tiles:
            with t.for_range(0, tiles) as tile:
                convolve(tile * most * 16, most * 16)
        if tail:
            convolve(plane - tail, tail)

    t.BuildCCE("conv2d", [x_gm, w_gm], [y_gm])


def sizes(*specs: dict) -> tuple[int, ...]:
    """N, C / 16, H, W, the window's side, and filters / 16."""
    match [(spec["dtype"], *spec["shape"]) for spec in specs]:
        case [
            ("float16", n, c1, h, w, 16),
            ("float16", k1, n1, 16, 16),
            y,
        ] if k1 / c1 in (1, 9, 25, 49) and y == ("float16", n, n1, h, w, 16):
            return n, c1, h, w, isqrt(k1 // c1), n1
    raise ValueError(
        "needs float16 x[N,C/16,H,W,16], w[C/16·S·S,F/16,16,16] and "
        "y[N,F/16,H,W,16], where the window's side S is 1, 3, 5 or 7"
    )
