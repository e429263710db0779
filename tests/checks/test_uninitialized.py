import numpy as np
import pytest

from simulator.chip import Buffer
from simulator.dtypes import DType
from simulator.engine.machine import Ordering
from simulator.findings import Cells
from simulator.isa.moves import Atomic
from simulator.recording.records import Declaration
from tests.checks.manual import Manual


def with_padding(output_size):
    """`a` has 40 of the 64 lanes that are computed on."""
    kernel = Manual(Ordering.ALL, output_size)
    kernel.copy((kernel.a, 0), (kernel.x, 0), 5)
    return kernel, kernel.add(kernel.b, kernel.a)


def test_computing_on_padding_that_is_never_stored_is_no_finding():
    kernel, _ = with_padding(40)
    kernel.copy((kernel.y, 0), (kernel.b, 0), 5)
    assert kernel.findings() == []


@pytest.mark.parametrize("op", ["cadd", "cmax", "cmin"])
def test_padding_that_joins_a_reduction_is_traced_to_its_first_read(op):
    kernel, add = with_padding(1)
    kernel.do(op, dst=(kernel.a, 64), src0=(kernel.b, 0), mask=41, mode=2)
    store = kernel.do("copy_out", dst=(kernel.y, 0), src=(kernel.a, 64), burst_bytes=4)
    (finding,) = kernel.findings()
    assert (finding.kind, finding.severity, finding.step, finding.related) == ("uninitialized", "error", add, (store,))
    assert finding.cells == (Cells(kernel.a, 40, 64, 0), Cells(kernel.y, 0, 1))


def test_the_guilty_read_is_told_from_harmless_ones_before_it():
    kernel, _ = with_padding(8)
    for start in range(0, 64, 8):
        kernel.do("abs", dst=(kernel.b, 64 + start), src0=(kernel.a, 64 + start), mask=8)
    kernel.copy((kernel.y, 0), (kernel.b, 104), 1)
    assert [finding.step for finding in kernel.findings()] == [7]


def test_a_search_that_ends_before_the_guilty_read_says_so(monkeypatch):
    monkeypatch.setattr("simulator.checks.sweep.survey._MAX_JUNK_READS", 2)
    kernel, _ = with_padding(8)
    for start in range(0, 64, 8):
        kernel.do("abs", dst=(kernel.b, 64 + start), src0=(kernel.a, 64 + start), mask=8)
    kernel.copy((kernel.y, 0), (kernel.b, 104), 1)
    assert [finding.kind for finding in kernel.findings()] == ["unchecked"]


def test_junk_is_followed_through_global_memory_and_launches():
    kernel, add = with_padding(8)
    workspace = kernel.gm("workspace", size=64)
    kernel.copy((workspace, 0), (kernel.b, 0), 8)
    kernel.launch([workspace], [kernel.y])
    kernel.on(1)
    kernel.copy((kernel.a, 0), (workspace, 48), 1)
    kernel.copy((kernel.y, 0), (kernel.a, 0), 1)
    assert [(finding.kind, finding.step) for finding in kernel.findings()] == [("uninitialized", add)]


def test_what_the_host_writes_over_junk_is_clean():
    kernel, _ = with_padding(8)
    workspace = kernel.gm("workspace", size=64)
    kernel.copy((workspace, 0), (kernel.b, 0), 8)
    kernel.recorder.write_from_host(kernel.recorder.tensor(workspace).memory, 192, np.arange(32, dtype=np.uint8))
    kernel.launch([workspace], [kernel.y])
    kernel.copy((kernel.a, 0), (workspace, 48), 1)
    kernel.copy((kernel.y, 0), (kernel.a, 0), 1)
    assert kernel.findings() == []


def test_what_an_earlier_launch_left_in_a_buffer_is_junk():
    kernel = Manual(Ordering.ALL, 8)
    kernel.copy((kernel.a, 0), (kernel.x, 0), 1)
    kernel.launch([kernel.x], [kernel.y])
    kernel.copy((kernel.y, 0), (kernel.a, 0), 1)
    assert kernel.kinds() == [("uninitialized", "error")]


def test_junk_that_only_fills_the_last_block_of_a_result_is_a_warning():
    kernel = Manual(Ordering.ALL, 8)
    kernel.do("dup", dst=(kernel.a, 0), mask=2)
    kernel.copy((kernel.y, 0), (kernel.a, 0), 1)
    assert kernel.kinds() == [("uninitialized", "warning")]


def test_an_atomic_add_needs_its_target_cleared():
    kernel, _ = with_padding(8)
    kernel.copy((kernel.y, 0), (kernel.b, 0), 1, atomic=Atomic.ADD)
    (finding,) = kernel.findings()
    assert "accumulates into y[0:8]" in finding.message


def test_counting_on_new_device_memory_to_be_zero_is_a_warning():
    kernel, _ = with_padding(None)
    recorder = kernel.recorder
    declaration = recorder.declare(Declaration("z", Buffer.GM, DType.float32, (8,)))
    z = recorder.place_global(declaration, recorder.allocate(32, zeros=True))
    kernel.launch([kernel.x], [z])
    kernel.copy((kernel.a, 0), (kernel.x, 0), 1)
    kernel.copy((z, 0), (kernel.a, 0), 1, atomic=Atomic.ADD)
    assert kernel.kinds() == [("uninitialized", "warning")]


def test_junk_that_the_scalar_unit_reads_may_steer_the_kernel():
    kernel, add = with_padding(None)
    kernel.do("load", src=(kernel.b, 39))
    load = kernel.do("load", src=(kernel.b, 40))
    (finding,) = kernel.findings()
    assert (finding.kind, finding.step, finding.related) == ("uninitialized", add, (load,))


@pytest.mark.parametrize(("target", "expected"), [(20, []), (2, [("uninitialized", "error")])])
def test_junk_that_the_scalar_unit_only_copies_counts_where_it_lands(target, expected):
    kernel, _ = with_padding(8)
    kernel.do("load", src=(kernel.a, 100))
    kernel.do("store", dst=(kernel.b, target), value=kernel.recorder.result("value"))
    kernel.copy((kernel.y, 0), (kernel.b, 0), 1)
    assert kernel.kinds() == expected


def test_an_output_with_a_gap_points_at_the_store_beside_it():
    kernel, _ = with_padding(24)
    store = kernel.copy((kernel.y, 0), (kernel.b, 0), 1)
    kernel.do("copy_out", dst=(kernel.y, 11), src=(kernel.b, 0), burst_bytes=40)
    (finding,) = kernel.findings()
    assert (finding.kind, finding.severity, finding.step) == ("unwritten-output", "warning", store)
    assert finding.cells == (Cells(kernel.y, 8, 11), Cells(kernel.y, 21, 24))


def test_an_output_that_is_never_written_is_an_error():
    kernel, _ = with_padding(24)
    assert kernel.kinds() == [("unwritten-output", "error")]


def test_warnings_do_not_hide_a_later_error():
    kernel = Manual(Ordering.ALL, 48)
    fresh = kernel.recorder.place_global(
        kernel.recorder.declare(Declaration("fresh", Buffer.GM, DType.float32, (40,))),
        kernel.recorder.allocate(160, zeros=True),
    )
    for start in range(0, 40, 8):
        kernel.copy((kernel.a, 0), (fresh, start), 1)
        kernel.copy((kernel.y, start), (kernel.a, 0), 1)
    kernel.copy((kernel.y, 40), (kernel.b, 0), 1)
    assert kernel.kinds() == [("uninitialized", "error")] + [("uninitialized", "warning")] * 5


def test_junk_that_only_pads_one_output_is_an_error_if_it_fills_another():
    kernel = Manual(Ordering.ALL)
    padded, filled = kernel.gm("padded", size=8), kernel.gm("filled", size=8)
    kernel.launch([kernel.x], [padded, filled])
    kernel.do("dup", dst=(kernel.a, 0), mask=5)
    kernel.add(kernel.b, kernel.a)
    kernel.copy((padded, 0), (kernel.b, 0), 1)
    kernel.copy((filled, 0), (kernel.b, 8), 1)
    assert kernel.kinds() == [("uninitialized", "error")]
