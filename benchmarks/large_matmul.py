"""A 2048 × 2048 × 2048 float16 product in Ascend C, to a finished run with timing and every check."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import npuviz
from benchmarks.harness import SECONDS_TO_EDIT, Result, seconds

_SIDE = 2048
_TILING = dict.fromkeys(("M", "N", "Ka", "Kb", "singleCoreK"), _SIDE) | {
    "singleCoreM": 128,
    "singleCoreN": 256,
    "baseM": 128,
    "baseN": 256,
    "baseK": 64,
}


def measure() -> Iterator[Result]:
    a, b = np.random.default_rng(0).normal(size=(2, _SIDE, _SIDE)).astype(np.float16)
    wide_a, wide_b = a.astype(np.float32), b.astype(np.float32)

    def finished() -> npuviz.Run:
        args = [a, b, f"out float16[{_SIDE},{_SIDE}]", _TILING]
        run = npuviz.run(Path(__file__).with_suffix(".asc"), args=args, blocks=24)
        run.summary()
        return run

    def when_warm() -> float:
        time.sleep(SECONDS_TO_EDIT)
        return seconds(finished, repeats=1)

    np.testing.assert_allclose(finished().outputs["c"], wide_a @ wide_b, 1e-3, 1e-3)  # and that compiled it
    ours, plain = min(when_warm() for _ in range(3)), seconds(lambda: wide_a @ wide_b, repeats=5)
    yield Result("a 2048³ float16 matmul in Ascend C", ours, "NumPy's float32 matmul", plain, "within", 12)
