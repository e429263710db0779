import pytest

from simulator.engine.machine import Ordering
from tests.checks.manual import Manual


@pytest.mark.parametrize(
    ("target", "source", "fields", "severity"),
    [
        (0, 0, {"repeat": 2}, None),
        (0, 64, {}, None),
        (0, 0, {"repeat": 3, "dst_rep": 0, "src0_rep": 0}, None),
        (0, 0, {"mask": 32, "repeat": 2, "dst_rep": 4, "src0_rep": 8}, None),
        (8, 0, {"mask": 8, "repeat": 4, "dst_rep": 2, "src0_rep": 2}, None),
        (0, 8, {"mask_mode": 1, "mask": 0x0FF0}, None),
        (0, 8, {}, "warning"),
        (8, 0, {}, "error"),
        (8, 0, {"mask": 8, "repeat": 4, "dst_rep": 1, "src0_rep": 1}, "error"),
        (0, 0, {"repeat": 2, "dst_rep": 3, "src0_rep": 3}, "error"),
    ],
)
def test_lanes(target, source, fields, severity):
    kernel = Manual(Ordering.ALL)
    kernel.do("abs", dst=(kernel.a, target), src0=(kernel.a, source), **{"mask": 64} | fields)
    assert kernel.kinds() == ([("overlap", severity)] if severity else [])


@pytest.mark.parametrize(("target", "source", "expected"), [(0, 8, []), (32, 0, []), (8, 0, [("overlap", "error")])])
def test_a_copy_may_overlap_only_downwards(target, source, expected):
    kernel = Manual(Ordering.ALL)
    kernel.copy((kernel.a, target), (kernel.a, source), 4)
    assert kernel.kinds() == expected
