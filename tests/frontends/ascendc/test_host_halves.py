"""The host's `fp16_t` rounds after each operation, as a reference that is computed in it relies on."""

import numpy as np

import npuviz
from tests.frontends.ascendc.marked import PROGRAMS

# Ties that go down and up to an even number, a subnormal, and an overflow.
EDGES = [[2049, 1], [2051, 1], [1e-7, 0.1], [60000, 7000]]


def test_it_gives_what_numpy_does():
    pairs = np.vstack([EDGES, np.random.default_rng(0).uniform(-8, 8, (20, 2))])
    run = npuviz.run(PROGRAMS / "host_halves.asc", args=list(map(str, pairs.flat)))
    *rows, from_integers = run.summary()["prints"]
    a, b = pairs.astype("float16").T
    with np.errstate(over="ignore"):
        wanted = np.column_stack([a, a + b, a - b, a * b, a / b, (a + b) * b, a + b])
    np.testing.assert_array_equal(np.loadtxt(rows, "float32"), wanted)
    assert from_integers == "1 15360"
