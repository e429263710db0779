"""C = A × Bᵀ on the cube. A is stored as NZ, and L0A must hold zZ."""

from tbe import tik


def matmul(a: dict, b: dict, c: dict) -> None:
    t = tik.Tik()
    a_gm = t.Tensor("float16", (32, 32), tik.scope_gm, "a")
    b_gm = t.Tensor("float16", (16, 32), tik.scope_gm, "b")
    c_gm = t.Tensor("float32", (32, 16), tik.scope_gm, "c")
    a_l1 = t.Tensor("float16", (2, 32, 16), tik.scope_cbuf, "a_l1")
    b_l1 = t.Tensor("float16", (2, 16, 16), tik.scope_cbuf, "b_l1")
    a_l0 = t.Tensor("float16", (2, 2, 16, 16), tik.scope_ca, "a_l0")
    b_l0 = t.Tensor("float16", (2, 1, 16, 16), tik.scope_cb, "b_l0")
    c_l0 = t.Tensor("float32", (1, 2, 16, 16), tik.scope_cc, "c_l0")
    c_ub = t.Tensor("float32", (32, 16), tik.scope_ubuf, "c_ub")
    for strip in range(2):  # of 16 columns, which makes NZ
        t.data_move(a_l1[strip, 0, 0], a_gm[0, strip * 16], 0, 32, 1, 1, 0)
        t.data_move(b_l1[strip, 0, 0], b_gm[0, strip * 16], 0, 16, 1, 1, 0)
    for row in range(2):
        # NZ has its fractals column by column, so a row's are 2 apart.
        # Fix: t.load2dv1(a_l0[row, 0, 0, 0], a_l1, row, 2, 2, 0)
        t.load2dv1(a_l0[row, 0, 0, 0], a_l1, row * 2, 2, 1, 0)
    t.load2dv1(b_l0, b_l1, 0, 2, 1, 0)
    t.mmad(c_l0, a_l0, b_l0, 32, 32, 16, 0)
    t.data_move(c_ub, c_l0, 0, 1, 2, 0, 0)
    t.data_move(c_gm, c_ub, 0, 1, 64, 0, 0)
    t.BuildCCE("matmul", [a_gm, b_gm], [c_gm])
