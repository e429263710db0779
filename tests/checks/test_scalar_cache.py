import pytest

from simulator.chip import Pipe
from tests.checks.manual import Manual


def test_a_store_that_is_never_flushed_is_a_warning():
    kernel = Manual()
    kernel.do("store", dst=(kernel.y, 0))
    forgotten = kernel.do("store", dst=(kernel.y, 16))
    kernel.do("flush_cache", line=(kernel.y, 15))
    (finding,) = kernel.findings()
    assert (finding.kind, finding.severity, finding.step) == ("scalar-cache", "warning", forgotten)


@pytest.mark.parametrize(("spacing", "expected"), [(1, 1), (8, 1), (16, 0)])
def test_cores_must_not_share_a_line(spacing, expected):
    kernel = Manual()
    for core in range(2):
        kernel.on(core)
        kernel.do("store", dst=(kernel.y, core * spacing))
        kernel.do("flush_cache", entire=1)
    assert kernel.kinds() == [("scalar-cache", "warning")] * expected


@pytest.mark.parametrize(("writer_flushes", "expected"), [(True, []), (False, [("scalar-cache", "error")])])
def test_another_core_sees_a_store_only_once_its_writer_has_flushed(writer_flushes, expected):
    kernel = Manual()
    kernel.do("store", dst=(kernel.y, 0), value=42)
    if writer_flushes:
        kernel.do("flush_cache", line=(kernel.y, 0))
    kernel.do("signal", channel=0, pipe=Pipe.S)
    kernel.on(1)
    kernel.do("await", channel=0)
    kernel.do("flush_cache", line=(kernel.y, 0))
    kernel.do("load", src=(kernel.y, 0))
    assert kernel.kinds() == expected


@pytest.mark.parametrize(("own", "is_stale"), [(42, False), (7, True)])
def test_a_core_that_has_stored_the_same_finds_it_in_its_own_cache(own, is_stale):
    kernel = Manual()
    kernel.do("store", dst=(kernel.y, 0), value=own)
    kernel.do("signal", channel=0, pipe=Pipe.S)
    kernel.on(1)
    kernel.do("await", channel=0)
    kernel.do("store", dst=(kernel.y, 0), value=42)
    kernel.do("signal", channel=1, pipe=Pipe.S)
    kernel.on(0)
    kernel.do("await", channel=1)
    kernel.do("load", src=(kernel.y, 0))
    assert (("scalar-cache", "error") in kernel.kinds()) == is_stale
