"""TIK kernels that are sound but for one chosen flaw. A comment names each line that a test looks for."""

from tbe import tik

ROWS, COLUMNS = 64, 64


class Kernel:
    """From x, of ROWS by COLUMNS, to y."""

    def __init__(self, x, y):
        self.t = t = tik.Tik()
        self.x_gm = t.Tensor(x["dtype"], x["shape"], tik.scope_gm, "x")
        self.y_gm = t.Tensor(y["dtype"], y["shape"], tik.scope_gm, "y")
        self.x = self.local(x["dtype"], "x_ub")
        t.data_move(self.x, self.x_gm, 0, 1, ROWS * pitch(self.x), 0, 0)

    def local(self, dtype, name):
        return self.t.Tensor(dtype, (ROWS, COLUMNS), tik.scope_ubuf, name)

    def finish(self, result):
        rows = self.y_gm.shape[0]
        self.t.data_move(self.y_gm, result, 0, 1, rows * pitch(result), 0, 0)
        self.t.BuildCCE("lossy", [self.x_gm], [self.y_gm])


def pitch(tensor):
    return 8 if tensor.dtype == "float32" else 4


def sum_of_squares(x, y, flaw):
    """Of each column of a float32 x, as float16."""
    k = Kernel(x, y)
    t, short, result = k.t, k.local("float16", "short"), k.local("float16", "result")
    t.vec_mul(64, k.x, k.x, k.x, ROWS, 8, 8, 8)
    if flaw == "half accumulator":
        t.vec_conv(64, "", short, k.x, ROWS, 4, 8)
        t.vec_dup(64, result, 0, 1, 4)
        t.vec_add(64, result, result, short, ROWS, 0, 0, 4)  # half accumulator
    else:
        total = k.local("float32", "total")
        t.vec_dup(64, total, 0, 1, 8)
        t.vec_add(64, total, total, k.x, ROWS - (flaw == "a row short"), 0, 0, 8)
        t.vec_conv(64, "", result, total, 1, 4, 8)  # last cast
    k.finish(result)


def exponential(x, y, flaw):
    """exp(8 x), from float32 to float16."""
    k = Kernel(x, y)
    t, short = k.t, k.local("float16", "short")
    t.vec_muls(64, k.x, k.x, 8, ROWS, 8, 8)
    if flaw == "early cast":
        t.vec_conv(64, "", short, k.x, ROWS, 4, 8)  # early cast
        t.vec_exp(64, short, short, ROWS, 4, 4)
    else:
        t.vec_exp(64, k.x, k.x, ROWS, 8, 8)
        t.vec_conv(64, "", short, k.x, ROWS, 4, 8)
    k.finish(short)


def variance(x, y, flaw):
    """Of each row of a float32 x."""
    k = Kernel(x, y)
    t, mean, result = k.t, k.local("float32", "mean"), k.local("float32", "result")
    t.vcadd(64, mean, k.x, ROWS, 1, 1, 8)  # one pass
    t.vec_muls(64, mean, mean, 1 / COLUMNS, 1, 8, 8)
    if flaw == "one pass":
        t.vec_mul(64, k.x, k.x, k.x, ROWS, 8, 8, 8)  # one pass
        t.vcadd(64, result, k.x, ROWS, 1, 1, 8)  # one pass
        t.vec_muls(64, result, result, 1 / COLUMNS, 1, 8, 8)
        t.vec_mul(64, mean, mean, mean, 1, 8, 8, 8)  # one pass
        t.vec_sub(64, result, result, mean, 1, 8, 8, 8)  # difference
    else:
        with t.for_range(0, ROWS) as row:
            centre = t.Scalar("float32", init_value=mean[0, row])
            t.vec_adds(64, k.x[row, 0], k.x[row, 0], -centre, 1, 8, 8)
        t.vec_mul(64, k.x, k.x, k.x, ROWS, 8, 8, 8)
        t.vcadd(64, result, k.x, ROWS, 1, 1, 8)
        t.vec_muls(64, result, result, 1 / COLUMNS, 1, 8, 8)
    k.finish(result)


def reciprocal(x, y, flaw):
    """1 / x in float32, from the estimate; two Newton steps mend that."""
    k = Kernel(x, y)
    t, guess, step = k.t, k.local("float32", "guess"), k.local("float32", "step")
    t.vec_rec(64, guess, k.x, ROWS, 8, 8)  # estimate
    for _ in range(0 if flaw == "estimate" else 2):
        t.vec_mul(64, step, k.x, guess, ROWS, 8, 8, 8)
        t.vec_muls(64, step, step, -1, ROWS, 8, 8)
        t.vec_adds(64, step, step, 2, ROWS, 8, 8)
        t.vec_mul(64, guess, guess, step, ROWS, 8, 8, 8)
    k.finish(guess)


def scaled_by_first(x, y, flaw):
    """x times x[0, 0]², which passes through the scalar unit."""
    k = Kernel(x, y)
    t, squares = k.t, k.local("float16", "squares")
    t.vec_mul(64, squares, k.x, k.x, 1, 4, 4, 4)  # square
    scale = t.Scalar("float16", init_value=squares[0, 0])
    t.vec_muls(64, k.x, k.x, scale, ROWS, 4, 4)
    k.finish(k.x)


def through_integers(x, y, flaw):
    """rint(999 x²), by way of int32."""
    k = Kernel(x, y)
    t, whole, result = k.t, k.local("int32", "whole"), k.local("float32", "result")
    t.vec_mul(64, k.x, k.x, k.x, ROWS, 4, 4, 4)
    t.vec_muls(64, k.x, k.x, 999, ROWS, 4, 4)
    t.vec_conv(64, "round", whole, k.x, ROWS, 8, 4)  # to integers
    t.vec_conv(64, "", result, whole, ROWS, 8, 8)
    k.finish(result)
