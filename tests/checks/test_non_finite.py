import numpy as np
import pytest

from simulator.dtypes import DType
from tests.simulator.programs import Program


def findings_of(chip, values, steps):
    """Each step is an op, and its scalar if it has one; all work in place."""
    program = Program(chip)
    dtype = DType[values.dtype.name]
    x, y = program.gm("x", np.resize(values, 16)), program.gm("y", dtype=dtype.name, size=16)
    a = program.local("a", 0, (128,), dtype.name)
    program.launch([x], [y])
    program.copy((a, 0), (x, 0), dtype.size // 2)
    for op, *scalar in steps:
        second = {"scalar": dtype.to_bits(scalar[0])} if scalar else {"src1": (a, 0)} if op in ("mul", "sub") else {}
        program.do(op, dst=(a, 0), src0=(a, 0), mask=64, **second)
    program.copy((y, 0), (a, 0), dtype.size // 2)
    return [finding for finding in program.finish().findings if finding.severity != "advice"]


@pytest.mark.parametrize(("chip", "outcome"), [("910", "saturates at 65504"), ("910B1", "gives inf")])
def test_the_first_overflow_is_named_with_its_lane_and_operands(chip, outcome):
    steps = [("adds", 1), ("mul",), ("muls", 4), ("sqrt",)]
    (finding,) = findings_of(chip, np.array([1, 2, 299] + [1] * 13, np.float16), steps)
    assert (finding.kind, finding.step) == ("non-finite", 2)
    assert f"overflows float16 and {outcome} in a[2], from a[2] = 300." in finding.message


def test_an_infinity_counts_even_if_the_output_is_finite():
    steps = [("mul",), ("rsqrt_exact",)]
    (finding,) = findings_of("910B1", np.array([300], np.float16), steps)
    assert finding.step == 1
    assert "y[0] is 0." in finding.message


def test_a_nan_is_traced_to_where_it_was_made():
    (finding,) = findings_of("910", np.array([4, -1], np.float32), [("sqrt",), ("adds", 1)])
    assert finding.step == 1
    assert "makes a NaN in a[1], from a[1] = -1" in finding.message


@pytest.mark.parametrize("chip", ["910", "910B1"])
@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_a_sigmoid_may_overflow_on_the_way(chip, dtype):
    assert findings_of(chip, np.array([1, 100], dtype), [("exp",), ("adds", 1), ("rec_exact",)]) == []


@pytest.mark.parametrize("chip", ["910", "910B1"])
@pytest.mark.parametrize("given", [np.nan, -np.inf, -65504])
def test_what_the_kernel_was_given_is_not_its_fault(chip, given):
    assert findings_of(chip, np.array([1, given], np.float16), [("adds", 1), ("muls", 1)]) == []
