"""Softmax and normalisation. `few` is a scratch tensor too small for all rows at once."""

import numpy as np

from tests.frontends.ascendc.library.harness import Case, normal, padded, rng

FEW = "LocalTensor<uint8_t> few = tmp[tmp.GetSize() - 544];"
SOFTMAX = FEW + "SoftMaxTiling tiling; SoftMaxShapeInfo shape{6, 32, 6, 27};"


def spread(values, dtype="f4"):
    return values.astype(dtype).repeat(32 // np.dtype(dtype).itemsize, 1)


def parts(x):
    top = x.max(1, keepdims=True)
    powers = np.exp(x - top)
    return top, powers, powers.sum(1, keepdims=True)


def softmaxes():
    x, dy = normal(2, 6, 32)
    top, powers, total = parts(x[:, :27])
    y, statistics = padded(powers / total, 32), {"sum": spread(total), "max": spread(top)}
    yield Case("SoftMax", SOFTMAX + "SoftMax(x, sum, max, x, few, tiling, shape);", {"x": x}, {"x": y} | statistics)
    yield Case("bare SoftMax", SOFTMAX + "SoftMax<float>(y, x, tiling, shape);", {"x": x}, {"y": y})
    code = SOFTMAX + "LogSoftMax(y, sum, max, x, tmp, tiling, shape);"
    yield Case("LogSoftMax", code, {"x": x}, {"y": np.ma.log10(y)} | statistics)
    yield Case(
        "SimpleSoftMax", SOFTMAX + "SimpleSoftMax(y, sum, max, x, tiling, shape);", {"x": x} | statistics, {"y": y}
    )

    dot = (x * dy)[:, :27].sum(1, keepdims=True)
    code = SOFTMAX + "SoftmaxGrad(x, dy, x, few, tiling, false, shape);"
    yield Case("SoftmaxGrad", code, {"x": x, "dy": dy}, {"x": padded(((dy - dot) * x)[:, :27], 32)})
    yield Case(
        "GradFront", SOFTMAX + "SoftmaxGradFront(y, dy, x, tiling, shape);", {"x": x, "dy": dy}, {"y": spread(dot)}
    )

    marks = np.array([[0], [1], [0], [0], [1], [0]])
    code = SOFTMAX + "y.SetValue(0, AdjustSoftMaxRes(x, max, 0x3f800000, 7, shape));"
    yield Case("Adjust", code, {"x": x, "max": spread(marks)}, {"x": np.where(marks, 7, x), "y": np.ones(1, "i4")})

    halves = normal(16, 32, dtype="f2")
    top, powers, total = parts(halves.astype("f4"))
    code = """SoftMaxTiling tiling; SoftMaxTilingFunc(ge::Shape({16, 32}), 2, 999, tiling);
        SoftMax<half, false, false, true>(y, sum, max, x, tiling);"""
    x, y = (matrix.reshape(16, 2, 16).swapaxes(0, 1) for matrix in (halves, (powers / total).astype("f2")))
    yield Case("NZ SoftMax", code, {"x": x}, {"y": y, "sum": spread(total), "max": spread(top)})


def flash_softmaxes():
    """Two blocks of columns must give the statistics of both together."""
    a, b = normal(2, 6, 32)
    top, powers, total = parts(np.hstack([a[:, :27], b[:, :27]]))
    first_top, _, first_total = parts(a[:, :27])
    given, rescale = {"a": a, "b": b}, np.exp(first_top - top)
    expected = {"b": padded(powers[:, 27:], 32), "sum": total, "max": top, "e": rescale}
    blocks = {name: array if name == "b" else spread(array) for name, array in expected.items()}
    code = """SoftmaxFlashV2<float, false>(a, sum, max, a, e, sum, max, few, tiling, shape);
        SoftmaxFlashV2<float, true>(b, sum, max, b, e, sum, max, few, tiling, shape);"""
    yield Case("SoftmaxFlashV2", SOFTMAX + code, given, blocks)
    code = """static constexpr SoftmaxConfig config{false, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC};
        SoftmaxFlashV2<float, false, false, false, false, config>(a, sum, max, a, e, sum, max, tiling, shape);
        SoftmaxFlashV2<float, true, false, false, false, config>(b, own, sum, max, b, e, sum, max, tiling, shape);"""
    yield Case("compact SoftmaxFlashV2", SOFTMAX + code, given, expected | {"own": b[:, :27].max(1)})
    code = """SoftmaxFlash(a, sum, max, a, e, sum, max, tiling, false, shape);
        SoftmaxFlash(b, sum, max, b, e, sum, max, tiling, true, shape);"""
    divided = {"b": padded(powers[:, 27:] / total, 32), "e": spread(rescale * first_total / total)}
    yield Case("SoftmaxFlash", SOFTMAX + code, given, blocks | divided)

    x, (old_mean, old_max, old_sum) = normal(8, 512, dtype="f2"), rng.random((3, 8, 1))
    part_means = x.astype("f8").reshape(8, 8, 64).mean(2)
    row_mean = part_means.mean(1, keepdims=True)
    mean = (row_mean + 2 * old_mean) / 3
    shifted = x + 15 * (part_means.repeat(64, 1) - row_mean) + 15 * (row_mean - mean)
    earlier = old_max + 15 * (old_mean - mean)
    top = np.maximum(shifted.max(1, keepdims=True), earlier)
    powers, rescale = np.exp(shifted - top), np.exp(earlier - top)
    code = "SoftmaxFlashV3<half, float, true>(x, mean, sum, max, x, e, mean, sum, max, {}, {8, 512, 8, 512, 3});"
    given = {"x": x, "mean": spread(old_mean), "sum": spread(old_sum), "max": spread(old_max)}
    expected = {"x": powers.astype("f2"), "mean": spread(mean), "max": spread(top), "e": spread(rescale, "f2")}
    yield Case(
        "SoftmaxFlashV3", code, given, expected | {"sum": spread(rescale * old_sum + powers.sum(1, keepdims=True))}
    )


def standardised(x, axis):
    mean, variance = x.mean(axis, keepdims=True), x.var(axis, keepdims=True)
    return (x - mean) / np.sqrt(variance + 0.01), {"mean": mean, "var": variance}


def norms():
    (x, other), (gamma, beta) = normal(2, 6, 16), normal(2, 16)
    given = {"x": x, "other": other, "g": gamma, "b": beta}
    unit, moments = standardised(x[:, :13], 1)
    y, root = padded(unit * gamma[:13] + beta[:13], 16), 1 / np.sqrt(moments["var"] + 0.01)
    shapes = FEW + "ge::Shape shape({2, 3, 16, 13}), padded({2, 3, 16}), original({2, 3, 13});"
    code = """LayerNormTiling tiling; GetLayerNormNDTilingInfo(shape, 544, 4, false, tiling);
        LayerNorm(x, mean, var, x, g, b, few, 0.01, tiling);"""
    yield Case("LayerNorm", shapes + code, given, {"x": y} | moments)
    code = "LayerNorm(y, mean, rstd, x, g, b, 0.01f, {6, 13, 16}, LayerNormSeparateTiling{});"
    yield Case("LayerNorm with rstd", code, given, {"y": y, "mean": moments["mean"], "rstd": root})
    code = "Normalize<float, float, false, NLCFG_NOBETA>(y, rstd, mean, var, x, g, b, tmp, 0.01f, {6, 13, 16});"
    yield Case("Normalize", code, given | moments, {"y": y - beta, "rstd": root})
    code = """RmsNormTiling tiling; GetRmsNormTilingInfo(padded, original, 544, 4, tiling);
        RmsNorm(y, x, g, 0.01, tiling);"""
    y = x / np.sqrt((x[:, :13] ** 2).mean(1, keepdims=True) + 0.01) * gamma
    yield Case("RmsNorm", shapes + code, given, {"y": padded(y[:, :13], 16)})

    dy = other[:, :13] * gamma[:13]
    dx = root * (dy - dy.mean(1, keepdims=True) - unit * (dy * unit).mean(1, keepdims=True))
    code = """LayerNormGradTiling tiling; GetLayerNormGradNDTilingInfo(shape, 544, 4, false, tiling);
        LayerNormGrad(x, other, other, x, var, mean, g, 0.01, tiling);"""
    yield Case("LayerNormGrad", shapes + code, given | moments, {"x": padded(dx, 16), "other": padded(unit, 16)})
    code = """LayerNormGradBetaTiling tiling; GetLayerNormGradBetaNDTilingInfo(shape, 544, 4, false, tiling);
        LayerNormGradBeta(g, b, x, other, few, tiling);"""
    yield Case("LayerNormGradBeta", shapes + code, given, {"g": (x * other).sum(0), "b": other.sum(0)})

    unit, moments = standardised((3 * x + other)[:, :13], 1)
    code = """DeepNormTiling tiling; GetDeepNormTilingInfo(padded, original, 544, 4, false, false, tiling);
        DeepNorm(y, mean, var, x, other, b, g, 3, 0.01, tiling);"""
    yield Case("DeepNorm", shapes + code, given, {"y": padded(unit * gamma[:13] + beta[:13], 16)} | moments)
    unit, moments = standardised(x, 0)
    code = """ge::Shape shape({6, 2, 8}); BatchNormTiling tiling;
        GetBatchNormNDTilingInfo(shape, shape, 704, 4, 0, tiling);
        BatchNorm(y, mean, var, x, g, b, tmp, 0.01, tiling);"""
    yield Case("BatchNorm", code, given, {"y": unit * gamma[:6, None] + beta[:6, None]} | moments)
    unit, moments = standardised(x.reshape(2, 2, 3, 8)[..., :6], (2, 3))
    code = """GroupNormTiling tiling; GetGroupNormNDTilingInfo(ge::Shape({2, 6, 2, 3}), 544, 4, false, 2, tiling);
        GroupNorm(y, mean, var, x, g, b, 0.01, tiling);"""
    y = unit * gamma[:6].reshape(2, 3, 1) + beta[:6].reshape(2, 3, 1)
    yield Case("GroupNorm", code, given, {"y": padded(y, 8)} | moments)


def welford():
    x, zeros = normal(48), np.zeros(16, "f4")
    for name, count, finish in (
        ("whole", 48, "{3, 16, 3, 16, 0, 0, 1 / 16.f, 1 / 48.f}"),
        ("tail", 40, "{3, 16, 3, 8, 2, 8, 1 / 16.f, 1 / 40.f}"),
        ("counts", 40, "counts, tmp, {3, 16, 0, 0, 0, 0, 1 / 16.f, 1 / 40.f}"),
    ):
        code = f"""for (uint32_t piece = 0; piece < 3; ++piece) {{
            WelfordUpdate(m, v, m, v, x[16 * piece], {{1, 16, piece < 2 ? 16 : {count - 32}, 1.f / (piece + 1)}});
        }} WelfordFinalize(mean, var, m, v, {finish});"""
        given = {"x": x, "m": zeros, "v": zeros, "counts": np.repeat(np.array([3, 2], "i4"), 8)}
        yield Case(f"Welford {name}", code, given, standardised(x[:count], 0)[1])


CASES = [*softmaxes(), *flash_softmaxes(), *norms(), *welford()]
