import pickle
from pathlib import Path

import numpy as np
import pytest

import npuviz
from simulator.precision.analysis import Precision
from simulator.precision.exact_run import TooLarge

LOSSY = Path(__file__).with_name("lossy.py")
X = np.random.default_rng(0).uniform(0.25, 1, (64, 64)).astype("float32")
WIDE = X.astype("float64")


def run_of(entry, x, out, flaw=None, **keywords):
    args = [f"{x.dtype}[64,64]", f"out {out}", flaw]
    return npuviz.run(LOSSY, entry=entry, args=args, inputs=[x], **keywords)


def label(line):
    return Path(line.file).read_text(encoding="utf-8").splitlines()[line.line - 1].partition("  # ")[2]


def line_labelled(name):
    return 1 + [text.partition("  # ")[2] for text in LOSSY.read_text(encoding="utf-8").splitlines()].index(name)


def mismatch(run):
    [finding] = [finding for finding in run.findings if finding.kind == "mismatch"]
    return finding.message


def exact_output(run):
    return run.result.trace.precision.output("y").exact.reshape(run.outputs["y"].shape)


@pytest.fixture(scope="module")
def half_sum():
    return run_of("sum_of_squares", X, "float16[1,64]", "half accumulator", expected=[(WIDE**2).sum(0)])


def test_a_half_accumulator_ranks_first(half_sum):
    worst, *others = lines = half_sum.rounding("y")
    assert (label(worst), worst.op, worst.dtype) == ("half accumulator", "add", "float16")
    assert worst.share > 0.9 and "accumulate in float" in worst.advice
    assert sum(line.share for line in lines) == pytest.approx(1)
    assert [line.share for line in others] == sorted((line.share for line in others), reverse=True)
    np.testing.assert_allclose(exact_output(half_sum)[0], (WIDE**2).sum(0), rtol=1e-14)


def test_shares_are_the_lines_own_errors_projected_on_the_whole(half_sum):
    squares, short = X * X, (X * X).astype("float16")
    own = {
        "mul": (squares - WIDE**2).sum(0),
        "conv": (short - squares.astype("float64")).sum(0),
        "add": half_sum.outputs["y"][0] - short.sum(0, "float64"),
    }
    parts = {op: abs(error @ sum(own.values())) for op, error in own.items()}
    for line in half_sum.rounding("y"):
        assert line.share == pytest.approx(parts[line.op] / sum(parts.values()), rel=1e-3)


def test_a_mismatch_says_rounding_and_the_line(half_sum):
    message = mismatch(half_sum)
    assert "the fault is rounding" in message and f"line {line_labelled('half accumulator')}." in message
    assert "logic" not in message


def test_a_mismatch_says_logic():
    message = mismatch(run_of("sum_of_squares", X, "float16[1,64]", "a row short", expected=[(WIDE**2).sum(0)]))
    assert "the fault is in the logic" in message and "rounding" not in message


def test_in_a_sound_kernel_only_the_last_cast_counts():
    worst = run_of("sum_of_squares", X, "float16[1,64]").rounding("y")[0]
    assert label(worst) == "last cast" and worst.share > 0.99 and "output's own" in worst.advice


def test_hops_have_types_and_exact_values(half_sum):
    hops = half_sum.at(half_sum.steps).origin("y", (0, 5))
    assert (hops[0].dtype, hops[0].value) == ("float16", half_sum.outputs["y"][0, 5])
    assert hops[0].exact == pytest.approx((WIDE[:, 5] ** 2).sum(), rel=1e-14)
    short = [hop for hop in hops if hop.tensor == "short"]
    assert len(short) == 64 and all(hop.exact == WIDE.flat[hop.index] ** 2 for hop in short)
    inputs = [hop for hop in hops if hop.kind == "input"]
    assert inputs and all(hop.dtype == "float32" and hop.exact == hop.value for hop in inputs)
    assert pickle.loads(pickle.dumps(hops))[0].exact == hops[0].exact


def test_a_saved_run_gives_the_same_answer(half_sum, tmp_path):
    half_sum.save(tmp_path / "run.npurun")
    assert npuviz.load(tmp_path / "run.npurun").rounding("y") == half_sum.rounding("y")


def test_an_early_cast_ranks_first():
    run = run_of("exponential", X, "float16[64,64]", "early cast")
    worst = run.rounding("y")[0]
    assert (label(worst), worst.op) == ("early cast", "conv") and "cast last" in worst.advice
    np.testing.assert_allclose(exact_output(run), np.exp(8 * WIDE), rtol=1e-14)


def test_a_one_pass_variance_ranks_first_and_the_subtraction_is_named():
    x = X + np.float32(300)
    run = run_of("variance", x, "float32[1,64]", "one pass", expected=[x.var(1, "float64")])
    worst = run.rounding("y")[0]
    assert label(worst) == "one pass"
    assert f"Line {line_labelled('difference')} then subtracts" in worst.advice and worst.advice in mismatch(run)
    np.testing.assert_allclose(exact_output(run)[0], x.var(1, "float64"), rtol=1e-8)


def test_a_negated_scalar_keeps_its_exact_value():
    x = X + np.float32(300)
    run = run_of("variance", x, "float32[1,64]")
    assert all(line.followed and "subtracts" not in line.advice for line in run.rounding("y")[:1])
    np.testing.assert_allclose(exact_output(run)[0], x.var(1, "float64"), rtol=1e-12)


def test_a_scalar_carries_its_error():
    x = X.astype("float16")
    run, wide = run_of("scaled_by_first", x, "float16[64,64]"), x.astype("float64")
    np.testing.assert_allclose(exact_output(run), wide * wide[0, 0] ** 2, rtol=1e-14)
    assert "square" in map(label, run.rounding("y"))


def test_an_estimate_is_blamed_only_until_it_is_refined():
    worst = run_of("reciprocal", X, "float32[64,64]", "estimate").rounding("y")[0]
    assert label(worst) == "estimate" and "Newton" in worst.advice
    assert sum(line.share for line in run_of("reciprocal", X, "float32[64,64]").rounding("y") if label(line)) < 0.05


def test_an_overflow_is_blamed_where_it_begins():
    run = npuviz.run("faulty_non_finite")
    worst = run.rounding("y")[0]
    assert worst.op == "mul" and "overflows float16" in worst.advice
    np.testing.assert_allclose(exact_output(run), np.hypot(run.inputs["x"].astype("float64"), 1), rtol=1e-14)


def test_what_cannot_be_followed_is_said():
    x = X.astype("float16")
    run = run_of("through_integers", x, "float32[64,64]", expected=[np.rint(999 * x.astype("float64") ** 2)])
    [line] = run.rounding("y")
    assert (label(line), line.followed, line.share) == ("to integers", False, 0)
    assert f"line {line.line} could not be computed exactly" in mismatch(run)


def test_an_exact_output_has_no_lines_and_an_unknown_one_is_refused():
    run = npuviz.run("vector_add", inputs={"x": "ones", "y": "ones"})
    assert run.rounding("z") == []
    with pytest.raises(KeyError, match="no output named 'x'; it has z"):
        run.rounding("x")


def test_a_run_that_outgrows_the_tape_is_refused(half_sum):
    with pytest.raises(TooLarge, match="more than 1,000 values"):
        Precision(half_sum.result.trace.recording, 1000).account("y")
