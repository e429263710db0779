"""[N, C1, H, W, 16] to [N, H, W, C1, 16]: channels become innermost.

The 16 halves of the last axis are one 32-byte block, so this only
moves whole blocks, and the gaps of data_move do the work.
"""

from tbe import tik

TILE_BLOCKS = 512


def transpose_02314(x: dict, y: dict) -> None:
    images, c1, plane = sizes(x, y)
    most = min(plane, TILE_BLOCKS // c1)  # pixels in a tile
    tiles = (plane + most - 1) // most

    t = tik.Tik()
    x_gm = t.Tensor("float16", x["shape"], tik.scope_gm, "x")
    y_gm = t.Tensor("float16", y["shape"], tik.scope_gm, "y")

    with t.for_range(0, images, block_num=images) as image:
        with t.for_range(0, tiles, thread_num=min(tiles, 2)) as tile:
            x_ub = t.Tensor("float16", (c1, most, 16), tik.scope_ubuf, "x_ub")
            y_ub = t.Tensor("float16", (most, c1, 16), tik.scope_ubuf, "y_ub")

            # The last tile may be short, so its size is a Scalar.
            first = tile * most
            pixels = t.Scalar("int32", "pixels")
            pixels.set_as(plane - first)
            t.scalar_min(pixels, pixels, most)

            # The same pixels from each plane of 16 channels.
            source = x_gm[(image * c1 * plane + first) * 16]
            gm_gap, ub_gap = plane - pixels, most - pixels
            t.data_move(x_ub, source, 0, c1, pixels, gm_gap, ub_gap)

            # Deal each plane out to every c1-th block.
            with t.for_range(0, c1) as c:
                spread, packed = y_ub[0, c, 0], x_ub[c, 0, 0]
                t.data_move(spread, packed, 0, pixels, 1, 0, c1 - 1)

            target = y_gm[(image * plane + first) * c1 * 16]
            t.data_move(target, y_ub, 0, 1, pixels * c1, 0, 0)

    t.BuildCCE("transpose_02314", [x_gm], [y_gm])


def sizes(*specs: dict) -> tuple[int, int, int]:
    """N, C1, and the pixels of an image."""
    match [(spec["dtype"], *spec["shape"]) for spec in specs]:
        case [("float16", n, c1, h, w, 16), y] if (
            y == ("float16", n, h, w, c1, 16)
            and c1 <= TILE_BLOCKS
            and h * w <= 65536
        ):
            return n, c1, h * w
    raise ValueError(
        "needs float16 x[N,C1,H,W,16] and y[N,H,W,C1,16], with C1 up to "
        f"{TILE_BLOCKS} and H·W up to 65536"
    )
