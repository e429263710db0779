"""Exact values against float64 NumPy, which agree far more closely than any rounding of the chip's would let them."""

import numpy as np
import pytest

import npuviz


def softmax(x):
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def attention(q, k, v, *_slots):
    return softmax(q @ k.mT * float(np.float32(0.08838835))) @ v  # its constant for 1 / sqrt(128)


def gradient_below(gradients, x, low, high):
    scale = (high - low) / 255
    return gradients[x < -np.floor(np.clip(-low / scale, 0, 255) + 0.5) * scale].sum()


CASES = {
    "tiled_matmul": ("TIK", "y", lambda a, b: np.einsum("KMmk,NKkn->NMmn", a, b)),
    "batch_matmul": ("TIK", "y", lambda a, b: a @ b.mT),
    "fake_quant_grad": ("DSL", "dlow", gradient_below),
    "softmax_dynamic": ("PyPTO", "y", softmax),
    "split_k_matmul": ("PyPTO", "y", np.matmul),
    "flash_attention": ("Ascend C", "out", attention),
}


@pytest.mark.parametrize("kernel", CASES)
def test_exact_values_are_those_of_float64(kernel):
    (language, name, reference), run = CASES[kernel], npuviz.run(kernel)
    assert language in run.summary()["language"]
    expected = np.ravel(reference(*(array.astype("float64") for array in run.inputs.values())))
    found, allowed = run.result.trace.precision.output(name), 1e-12 * np.abs(expected).max()
    np.testing.assert_array_equal(found.rounded, run.outputs[name].ravel())
    np.testing.assert_allclose(found.exact, expected, rtol=0, atol=allowed)
    assert np.abs(found.rounded - expected).max() > 1000 * allowed
    assert run.at(run.steps).origin(name, 0, limit=1)[0].exact == pytest.approx(expected[0], abs=allowed)
    assert all(line.followed for line in run.rounding(name))
