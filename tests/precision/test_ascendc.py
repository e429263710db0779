from pathlib import Path

import numpy as np
import pytest

import npuviz

SOURCE = Path(__file__).with_name("casts.asc")
X = np.random.default_rng(0).normal(size=(4, 64)).astype("float32")
SIGMOIDS = 1 / (1 + np.exp(-X.astype("float64")))
SHARES = SIGMOIDS / SIGMOIDS.sum(1, keepdims=True)


@pytest.fixture(scope="module")
def run():
    args = ["float32[4,64]", "out float16[4,64]", "out float16[4,64]", "out float32[4,64]"]
    return npuviz.run(SOURCE, args=args, inputs=[X], expected={"down": SHARES, "nearest": SHARES}, rtol=5e-4, atol=0)


def label(line):
    return SOURCE.read_text(encoding="utf-8").splitlines()[line.line - 1].partition("  // ")[2]


def test_a_directed_cast_ranks_first_and_the_mismatch_names_it(run):
    worst = run.rounding("down")[0]
    assert (label(worst), worst.op, worst.dtype) == ("directed cast", "conv", "float16") and worst.share > 0.99
    [message] = [finding.message for finding in run.findings if finding.kind == "mismatch"]
    assert f"line {worst.line}. The errors share a sign: the values are too low." in message
    assert "always rounds down" in message


def test_exact_values_pass_through_the_library_and_the_scalar_unit(run):
    for name in ("down", "nearest"):
        np.testing.assert_allclose(run.result.trace.precision.output(name).exact, SHARES.ravel(), rtol=1e-14)


def test_other_scalar_arithmetic_is_said_not_to_be_followed(run):
    assert [label(line) for line in run.rounding("shifted") if not line.followed] == ["scalar arithmetic"]
