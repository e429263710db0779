"""The library's formulas in an instruction's precision. Each method has its formula's name."""

import numpy as np

from simulator.dtypes import DType
from tests.isa.memory import narrow
from tests.isa.twins.elementwise import reciprocal_estimate


class Steps:
    def __init__(self, instruction):
        self.dtype, self.estimates = DType(instruction.precision), instruction.estimates
        self.saturates = instruction.dst.memory.saturates

    def rounded(self, values):
        return narrow(np.asarray(values, np.float64).astype(np.float32), self.dtype, self.saturates).astype("f8")

    def chain(self, values, *steps):
        """A number multiplies; a function is applied."""
        for step in steps:
            values = self.rounded(step(values) if callable(step) else values * self.rounded(step))
        return values

    def plus(self, constant):
        return lambda values: values + self.rounded(constant)

    def ratio(self, top, bottom):
        return self.rounded(top * self.rounded(reciprocal_estimate(bottom)) if self.estimates else top / bottom)

    def damped(self, top, exponent):
        return self.ratio(top, self.chain(exponent, np.exp, self.plus(1)))

    def tree_sum(self, values):
        while values.shape[1] > 1:
            values = self.rounded(np.pad(values, [(0, 0), (0, values.shape[1] % 2)], constant_values=-0.0))
            values = values[:, ::2] + values[:, 1::2]
        return self.rounded(values)

    def multiply_add(self, a, b, c):
        return self.rounded(a * b) + c

    def fmod(self, a, b):
        return a - self.rounded(np.trunc(self.rounded(a / b)) * b)

    def log2(self, a):
        return self.chain(a, np.log, np.log2(np.e))

    def log10(self, a):
        return self.chain(a, np.log, np.log10(np.e))

    def half_exp(self, a):
        return self.chain(a, self.plus(-np.log(2)), np.exp)

    def sinh(self, a):
        return self.half_exp(a) - self.half_exp(-a)

    def cosh(self, a):
        return self.half_exp(a) + self.rounded(0.25 / self.half_exp(a))

    def tanh(self, a):
        power = self.rounded(np.exp(2 * np.where(abs(a) > 8.8, np.sign(a) * self.rounded(8.8), a)))
        return self.rounded(power - 1) / self.rounded(power + 1)

    def asinh(self, a):
        return np.copysign(self.chain(a, np.square, self.plus(1), np.sqrt, lambda root: root + abs(a), np.log), a)

    def acosh(self, a):
        return np.log(self.chain(a, np.square, self.plus(-1), np.sqrt, lambda root: root + a))

    def atanh(self, a):
        return self.chain(self.rounded(self.rounded(1 + a) / self.rounded(1 - a)), np.log) / 2

    def sigmoid(self, a):
        return self.damped(1, -a)

    def swish(self, a, b):
        return self.damped(a, self.chain(a, -b))

    def gelu(self, a):
        inner = self.chain(a, np.square, lambda x: x * a, 0.044715, lambda x: x + a, np.sqrt(8 / np.pi))
        return self.damped(a, -abs(inner)) * self.rounded(np.exp(np.minimum(inner, 0)))

    def parabolic_gelu(self, a):
        below = np.minimum(abs(self.chain(a, 0.7071)), self.rounded(1.769))
        height = self.chain(below, self.plus(-1.769), np.square, -0.1444, self.plus(0.5))
        nudged = self.chain(a, self.plus(1e-12))
        return a * self.chain(self.rounded(height * self.ratio(nudged, abs(nudged))), self.plus(0.5))

    def swiglu(self, a, b, c):
        return a * self.swish(b, c)

    def geglu(self, a, b):
        return a * self.damped(b, self.chain(b, np.square, self.plus(1 / 0.044715), lambda x: x * b, -0.0713548162726))

    def shifted_exp(self, a, b):
        return np.exp(self.rounded(a - b))

    def softmax(self, a, b, c):
        return self.rounded(self.shifted_exp(a, b)) / c

    def log_softmax(self, a, b, c):
        return self.log10(self.rounded(self.softmax(a, b, c)))

    def scaled_difference(self, a, b, c):
        return self.rounded(a - b) * c

    def scaled_sum(self, a, b, c):
        return self.rounded(a + b) * c

    def deviation(self, a, b):
        return np.square(self.rounded(a - b))

    def weighted_deviation(self, a, b, c, d):
        return self.multiply_add(self.rounded(self.deviation(a, b)), c, d)

    def inverse_root(self, a, b):
        return 1 / self.chain(self.rounded(a + b), np.sqrt)

    def normalise(self, a, b, c, d, e):
        return self.multiply_add(self.rounded(self.scaled_difference(a, b, c)), d, e)
