"""A read past the end of a tensor is a warning if it cannot fault and brings only junk that nothing uses."""

import numpy as np
import pytest

from simulator.engine.machine import Ordering
from tests.checks.manual import Manual


def overruns(kernel):
    return [severity for kind, severity in kernel.kinds() if kind == "out-of-bounds"]


def loading(count, stored):
    """Loads so many elements of an input of 16, for an output of `stored`."""
    kernel = Manual(Ordering.ALL, output_size=stored)
    short, tile = kernel.gm("short", np.arange(16, dtype=np.float32)), kernel.local("tile", 1024, (256,))
    kernel.do("copy_in", dst=(tile, 0), src=(short, 0), burst_bytes=4 * count)
    return kernel, tile


@pytest.mark.parametrize(
    ("count", "stored", "severity"), [(128, 16, "warning"), (128, 24, "error"), (136, 16, "error")]
)
def test_global_memory_is_there_up_to_a_multiple_of_512_bytes(count, stored, severity):
    kernel, tile = loading(count, stored=stored)
    kernel.do("copy_out", dst=(kernel.y, 0), src=(tile, 0), burst_bytes=4 * stored)
    assert overruns(kernel) == [severity]


@pytest.mark.parametrize("op", ["max", "min"])
def test_junk_counts_though_only_some_values_of_it_would_show(op):
    kernel, tile = loading(64, stored=16)
    kernel.do(op, dst=(kernel.a, 0), src0=(tile, 0), src1=(tile, 16), mask=16)
    kernel.do("copy_out", dst=(kernel.y, 0), src=(kernel.a, 0), burst_bytes=64)
    assert overruns(kernel) == ["error"]


def test_a_write_within_those_bytes_is_still_an_error():
    kernel, tile = loading(16, stored=16)
    kernel.do("copy_out", dst=(kernel.y, 0), src=(tile, 0), burst_bytes=256)
    assert overruns(kernel) == ["error"]


@pytest.mark.parametrize(("stored", "severity"), [(128, "warning"), (136, "error")])
def test_a_local_read_that_runs_into_the_next_tensor(stored, severity):
    kernel = Manual(Ordering.ALL, output_size=stored)
    tile = kernel.local("tile", 1024, (256,))
    for target in (kernel.a, kernel.b):
        kernel.do("copy_in", dst=(target, 0), src=(kernel.x, 0), burst_bytes=512)
    kernel.do("abs", dst=(tile, 0), src0=(kernel.a, 0), mask=64, repeat=3)
    kernel.do("copy_out", dst=(kernel.y, 0), src=(tile, 0), burst_bytes=4 * stored)
    assert overruns(kernel) == [severity]


def test_unused_bytes_past_the_end_do_not_race_with_their_owners_next_load():
    kernel = Manual(output_size=64)
    tile = kernel.local("tile", 1024, (256,))
    kernel.do("copy_in", dst=(kernel.a, 0), src=(kernel.x, 0), burst_bytes=512)
    kernel.do("barrier")
    kernel.do("abs", dst=(tile, 0), src0=(kernel.a, 0), mask=64, repeat=3)
    kernel.do("copy_in", dst=(kernel.b, 0), src=(kernel.x, 0), burst_bytes=512)
    kernel.do("barrier")
    kernel.do("copy_out", dst=(kernel.y, 0), src=(tile, 0), burst_bytes=256)
    assert kernel.kinds() == [("out-of-bounds", "warning")]
