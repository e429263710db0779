"""y[i] = a[i] @ b[i].T in float32, on the vector unit.

This chip's cube multiplies only float16 and int8. To keep float32,
multiply a row of a by every row of b, and sum each product's lanes.
"""

from math import gcd

from tbe import tik

UB = tik.scope_ubuf


def batch_matmul(a: dict, b: dict, y: dict) -> None:
    batch, m, k, n = sizes(a, b, y)
    shares = gcd(m, 4)  # cores for each matrix
    cores, rows = batch * shares, m // shares
    lanes = gcd(k, 64)
    row_blocks, lane_blocks = k // 8, lanes // 8

    t = tik.Tik()
    a_gm = t.Tensor("float32", a["shape"], tik.scope_gm, "a")
    b_gm = t.Tensor("float32", b["shape"], tik.scope_gm, "b")
    y_gm = t.Tensor("float32", y["shape"], tik.scope_gm, "y")

    with t.for_range(0, cores, block_num=cores) as core:
        matrix = core // shares
        b_ub = t.Tensor("float32", (n, k), UB, "b_ub")
        t.data_move(b_ub, b_gm[matrix, 0, 0], 0, 1, n * row_blocks, 0, 0)

        with t.for_range(0, rows, thread_num=min(rows, 2)) as i:
            a_row = t.Tensor("float32", (k,), UB, "a_row")
            products = t.Tensor("float32", (n, lanes), UB, "products")
            y_row = t.Tensor("float32", (n,), UB, "y_row")
            here = (matrix, core % shares * rows + i, 0)
            t.data_move(a_row, a_gm[here], 0, 1, row_blocks, 0, 0)

            # A repeat for each row of b. The stride of 0 gives
            # every repeat the same piece of a's row.
            strides = (1, 1, 1, lane_blocks, 0, row_blocks)
            t.vmul(lanes, products, a_row, b_ub, n, *strides)
            with t.for_range(1, k // lanes) as piece:
                left, right = a_row[piece * lanes], b_ub[0, piece * lanes]
                t.vmla(lanes, products, left, right, n, *strides)

            t.vcadd(lanes, y_row, products, n, 1, 1, lane_blocks)
            t.data_move(y_gm[here], y_row, 0, 1, n // 8, 0, 0)

    t.BuildCCE("batch_matmul", [a_gm, b_gm], [y_gm])


def sizes(*specs: dict) -> tuple[int, int, int, int]:
    """The batch, M, K and N."""
    match [(spec["dtype"], *spec["shape"]) for spec in specs]:
        case [("float32", batch, m, k), b, (*y, n)] if (
            b == ("float32", batch, n, k)
            and y == ["float32", batch, m]
            and k % 8 == n % 8 == 0
            and k <= 256
            and n <= 128
        ):
            return batch, m, k, n
    raise ValueError(
        "needs float32 a[B,M,K], b[B,N,K] and y[B,M,N], with K and N "
        "multiples of 8, K up to 256 and N up to 128"
    )
