"""Origins and hardware order in Ascend C, where every scalar is the host's work."""

from pathlib import Path

import numpy as np
import pytest

import npuviz

X = np.random.default_rng(0).uniform(1, 2, (4, 64)).astype(np.float32)


def normalise(**keywords):
    args = ["float32[4,64]", "out float32[4,64]", "out float32[4]"]
    return npuviz.run(Path(__file__).with_name("normalise.asc"), args=args, inputs={"x": X}, blocks=2, **keywords)


@pytest.fixture(scope="module")
def correct():
    return normalise(order="hardware")


@pytest.mark.parametrize("row", range(4))
def test_a_sum_and_what_it_scales_come_from_exactly_their_row(correct, row):
    state = correct.at(correct.steps)
    for hops in (state.origin("sums", row), state.origin("y", (row, 9))):
        assert {(hop.tensor, hop.index) for hop in hops if hop.step is None} == {
            ("x", 64 * row + at) for at in range(64)
        }
    roles = [hop.role for hop in state.origin("y", (row, 9))]
    assert "scalar" in roles
    assert "guessed" not in roles


def test_a_correct_kernel_is_right_in_hardware_order(correct):
    assert correct.ok
    np.testing.assert_allclose(correct.outputs["y"], X / X.sum(axis=1, keepdims=True) / 2, rtol=1e-5)


def test_a_missing_flag_corrupts_only_in_hardware_order():
    expected = {"sums": X.sum(axis=1)}
    program, hardware = (
        normalise(defines={"RACE": 1}, expected=expected, order=order) for order in ("program", "hardware")
    )
    assert {finding.kind for finding in program.findings if finding.severity == "error"} == {"pipe-race"}
    assert "mismatch" in {finding.kind for finding in hardware.findings}
    assert (program.steps, program.cycles) == (hardware.steps, hardware.cycles)
    assert hardware.at(hardware.steps).origin("sums", 0)[-1].kind == "unwritten"
