"""Element-wise calls, reductions and quantisation."""

import math

import numpy as np
from ml_dtypes import bfloat16

from tests.frontends.ascendc.library.harness import Case, normal, padded, rng


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def gelu(x):
    return 0.5 * x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))


lgamma = np.vectorize(math.lgamma)
UNARY = {
    name: getattr(np, name.lower())
    for name in ["Sin", "Cos", "Tan", "Atan", "Sinh", "Cosh", "Tanh", "Asinh", "Floor", "Ceil", "Trunc"]
}
UNARY |= {"Round": np.rint, "Sign": np.sign, "Frac": lambda x: np.modf(x)[0], "Sigmoid": sigmoid, "Gelu": gelu}
UNARY |= {"Erf": np.vectorize(math.erf), "Erfc": np.vectorize(math.erfc), "Silu": lambda x: x * sigmoid(x)}
UNARY |= {"FasterGelu": lambda x: x * sigmoid(1.702 * x), "Exp<float, 10>": np.exp}
UNARY["FasterGeluV2"] = lambda x: (
    x * (np.sign(x) * (0.5 - 0.1444 * (np.minimum(abs(0.7071 * x), 1.769) - 1.769) ** 2) + 0.5)
)
BELOW_ONE = {name: getattr(np, name.lower()) for name in ["Asin", "Acos", "Atanh"]}
ABOVE_ONE = {name: getattr(np, name.lower()) for name in ["Acosh", "Log", "Log2", "Log10"]} | {"Lgamma": lgamma}
ABOVE_ONE["Digamma"] = lambda x: (lgamma(x + 1e-5) - lgamma(x - 1e-5)) / 2e-5
BINARY = {
    "Fmod(y, a, b)": np.fmod,
    "GeGLU(y, a, b, tmp)": lambda a, b: a * gelu(b),
    "ReGlu(y, a, b, 70)": lambda a, b: a * np.maximum(b, 0),
    "SwiGLU(y, a, b, 0.5f, tmp, 70)": lambda a, b: a * b * sigmoid(0.5 * b),
    "Swish(y, a, 70, 2)": lambda a, b: a * sigmoid(2 * a),
    "ClampMax(y, a, tmp, 1, 70)": lambda a, b: np.minimum(a, 1),
    "ClampMin(y, a, -1, 70)": lambda a, b: np.maximum(a, -1),
    "Power(y, 2, b)": lambda a, b: 2**b,
    "Power(y, a, 3, tmp, 70)": lambda a, b: a**3,
    "Axpy(y, a, 3, tmp, 70)": lambda a, b: 3 * a,
    "Arange(y, 5, 0.5, 70)": lambda a, b: 5 + np.arange(70) / 2,
}


def elementwise():
    for functions, low, high in ((UNARY, -6, 6), (BELOW_ONE, -1, 1), (ABOVE_ONE, 1, 40)):
        for name, function in functions.items():
            x = rng.uniform(low, high, 80).astype("f4")
            y = np.append(function(x[:70].astype("f8")), [0] * 10).astype("f4")
            yield Case(name, f"{name}(y, x, 70);", {"x": x}, {"y": y})
    for call, function in BINARY.items():
        a, b = normal(2, 70, dtype="f2")
        yield Case(call, f"{call};", {"a": a, "b": b}, {"y": function(a.astype("f8"), b.astype("f8")).astype("f2")})
    a, b = rng.integers(-99, 99, (2, 48), np.int16)
    yield Case("Xor", "Xor(y, a, b, tmp);", {"a": a, "b": b}, {"y": a ^ b})
    yield Case("XorSum", "ReduceXorSum(y, a, b, 48);", {"a": a, "b": b}, {"y": (a ^ b).sum(keepdims=True, dtype="i2")})
    a, b = rng.integers(0, 10, (2, 24), np.int32)
    yield Case("integer Power", "Power(y, a, b);", {"a": a, "b": b}, {"y": a**b})


def reductions():
    x, bits = normal(5, 16), (rng.random((5, 32)) < 0.5).astype("u1")
    bits[0], bits[1] = 0, 1
    for name in ["Sum", "Mean", "Prod", "Max", "Min", "Any", "All"]:
        data, kind = (bits, "uint8_t") if name in ("Any", "All") else (x, "float")
        for pattern, axis in (("AR", 1), ("RA", 0)):
            code = f"uint32_t shape[] = {{5, 11}}; Reduce{name}<{kind}, Pattern::Reduce::{pattern}>(y, x, shape, true);"
            y = getattr(np, name.lower())(data[:, :11], axis).astype(data.dtype)
            yield Case(f"Reduce{name} {pattern}", code, {"x": data}, {"y": y})
    yield Case("Sum", "Sum(y, x, tmp, {5, 16, 13});", {"x": x}, {"y": x[:, :13].sum(1)})
    yield Case("Mean", "Mean(y, x, {5, 16, 13});", {"x": x}, {"y": x[:, :13].mean(1)})
    for axis in (0, 1):
        code = f"static constexpr CumSumConfig config{{{axis}, 0, 1}}; CumSum<float, config>(y, last, x, {{5, 16}});"
        yield Case(f"CumSum {axis}", code, {"x": x}, {"y": x.cumsum(axis), "last": x.cumsum(axis)[-1]})


def quantisation():
    x, scale, offset = normal(4, 32, dtype="f2"), 20 * normal(32, dtype="f2"), normal(32, dtype="f2")
    for arguments, exact in (
        ("tmp, 40.0f, 0.5f", x * 40 + 0.5),
        ("scale, 3", x * scale + 3),
        ("tmp, scale, offset, 32, 32, 128", x * scale + offset),
    ):
        y = np.clip(np.rint(exact), -128, 127).astype("i1")
        given = {"x": x, "scale": scale, "offset": offset}
        yield Case(f"AscendQuant {arguments}", f"AscendQuant(y, x, {arguments});", given, {"y": y})

    x, scale = rng.integers(-999, 999, (4, 8), np.int32), normal(8)
    y = padded((x * scale)[:, :5].astype("f2"), 16)
    packed = scale.view("u4").astype("u8") | 1 << 46
    yield Case("packed AscendDequant", "AscendDequant(y, x, s, {4, 8, 5});", {"x": x, "s": packed}, {"y": y})
    yield Case("AscendDequant", "AscendDequant(y, x, s, tmp);", {"x": x, "s": scale}, {"y": (x * scale).astype("f4")})
    yield Case("scalar AscendDequant", "AscendDequant(y, x, 0.5f, {4, 8, 8});", {"x": x}, {"y": (x / 2).astype("f4")})

    x = rng.integers(-8, 8, (64, 32), np.int8)
    nibbles = (x.ravel()[::2] & 15 | x.ravel()[1::2] << 4).view("u1")
    for dtype, kind in ((np.float16, "half"), (bfloat16, "bfloat16_t")):
        scale, offset = normal(2, 2, 32, dtype=dtype)
        y = ((x + offset.astype("f4").repeat(32, 0)) * scale.astype("f4").repeat(32, 0)).astype(dtype)
        for name, source, flip, given in (
            ("int8_t", "x", False, {"x": x, "o": offset, "s": scale}),
            ("int8_t", "x", True, {"x": x.T, "o": offset.T, "s": scale.T}),
            ("int4b_t", "x.ReinterpretCast<int4b_t>()", False, {"x": nibbles, "o": offset, "s": scale}),
        ):
            call = f"AscendAntiQuant<{name}, {kind}, {flip:d}>"
            yield Case(call, f"{call}(y, {source}, o, s, tmp, 64);", given, {"y": y.T if flip else y})
    code = "AscendAntiQuant<int8_t, half, false>(y, x, 1.5, 2, 64);"
    yield Case("scalar AscendAntiQuant", code, {"x": x}, {"y": ((x + 1.5) * 2).astype("f2")})


CASES = [*elementwise(), *reductions(), *quantisation()]
