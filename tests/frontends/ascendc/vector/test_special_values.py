"""NaN, infinity, overflow and the sign of zero, against the tables in the vendor's reference."""

import numpy as np
import pytest

from tests.frontends.ascendc.vector.bench import BF16, F16, F32, I8, I16, I32, U8, Bench, Piece, cases, packed

NAN, INF, MAX = np.nan, np.inf, 65504


def row(code, dtypes, want, finding=None, **given):
    """`given` has the first elements of d, a and b. In `code`, N is their number."""

    def prepare(*arrays):
        for name, array in zip("dabc", arrays, strict=True):
            array[: len(given.get(name, ()))] = given.get(name, ())

    return Piece(code.replace(", N)", f", {len(want)})"), dtypes, lambda *_: want, finding, prepare)


def saturating(mode, code, on=True):
    flag = f"SetSaturationFlag<SaturationMode::{mode}>"
    return f"{flag}({str(on).lower()}); {code}; {flag}({str(not on).lower()})"


OVERFLOWS = ("non-finite", "")
PIECES = [
    row("Compare(d, a, b, CMPMODE::NE, 64)", (U8, F32), packed(np.arange(64) > 2), a=[NAN, 1, NAN], b=[NAN, NAN, 1]),
    row("CompareScalar(d, a, 1, CMPMODE::NE, 64)", (U8, F32), packed(np.arange(64) > 1), a=[NAN, 1]),
    row("Min(d, a, b, N)", (F32,), [-0.0, -0.0, 0.0], a=[0.0, -0.0, 0.0], b=[-0.0, 0.0, 0.0]),
    row("Max(d, a, b, N)", (F16,), [0.0, 0.0, -0.0], a=[0.0, -0.0, -0.0], b=[-0.0, 0.0, -0.0]),
    row("Cast(d, a, RoundMode::CAST_RINT, N)", (F32,), [0.0], a=[-0.0]),
    row("LeakyRelu(d, a, -2, N)", (F32,), [0.0, 0.0], a=[-0.0, 0.0]),
    # The product of halves is a half before the sum: 47² is 2209, which rounds to 2208.
    row("Axpy(d, a, 47, N)", (F16,), [0], a=[47], d=[-2208]),
    row("MulAddDst(d, a, a, N)", (F16,), [0], a=[47], d=[-2208]),
    row("MulAddDst(d, a, a, N)", (F32, F16), [1], a=[47], d=[-2208]),
    row("FusedMulAdd(d, a, b, N)", (F16,), [0], a=[47], d=[47], b=[-2208]),
    row("MulAddRelu(d, a, b, N)", (F16,), [0], a=[47], d=[47], b=[-2208]),
    row("Axpy(d, a, 2, N)", (F16,), [INF], OVERFLOWS, a=[MAX], d=[-MAX]),
    row(saturating("FLOAT", "Axpy(d, a, 2, N)"), (F16,), [0], a=[MAX], d=[-MAX]),
    row(saturating("FLOAT", "Add(d, a, a, N)"), (F16,), [MAX, -MAX, 0], a=[60000, -INF, NAN]),
    row("AscendCUtils::SetOverflow(0); Add(d, a, a, N); AscendCUtils::SetOverflow(1)", (F16,), [MAX], a=[60000]),
    row(saturating("FLOAT", "Abs(d, a, N)"), (F32,), [INF], a=[-INF]),
    row(saturating("FLOAT", "Cast(d, a, RoundMode::CAST_NONE, N)"), (F16, F32), [MAX, 0], a=[1e9, NAN]),
    row(saturating("FLOAT", "Cast(d, a, RoundMode::CAST_ROUND, N)"), (BF16, F32), [-255 * 2.0**120, 0], a=[-INF, NAN]),
    row(saturating("FLOAT", "WholeReduceSum(d, a, 16, 1, 1, 1, 8)"), (F16,), [14], a=[1] * 15 + [NAN]),
    row("Add(d, a, a, N)", (I16,), [-2], a=[32767]),
    row(saturating("INT", "Mul(d, a, b, N)"), (I16,), [32767, -32768], a=[-32768, 32767], b=[-32768, -2]),
    row(saturating("INT", "ShiftLeft(d, a, 1, N)"), (I16,), [-2], a=[32767]),
    row("Cast(d, a, RoundMode::CAST_NONE, N)", (I16, I32), [32767], a=[65537]),
    row(saturating("CAST", "Cast(d, a, RoundMode::CAST_NONE, N)", on=False), (I16, I32), [1], a=[65537]),
    row(saturating("CAST", "Cast(d, a, RoundMode::CAST_RINT, N)", on=False), (I8, F16), [44], a=[300]),
    row(
        "d.SetValue(0, GetSaturationFlag<SaturationMode::FLOAT>()); "
        "d.SetValue(1, GetSaturationFlag<SaturationMode::CAST>())",
        (I32,),
        [0, 1],
    ),
]


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    return Bench(tmp_path_factory.mktemp("special_values"), PIECES)


@pytest.mark.parametrize(**cases(PIECES))
def test_call(bench, piece):
    bench.check(piece)
