"""What shipped operators do and the chip allows."""

import numpy as np

import npuviz
from tests.frontends.ascendc.marked import PROGRAMS, line_of


def test_queues_and_pipes_do_as_the_chips_do_and_each_habit_is_reported():
    run = npuviz.run(PROGRAMS / "habits.cpp", args=["out float32[4,64]"])
    np.testing.assert_array_equal(run.outputs["y"], np.repeat([[1], [2], [3], [6]], 64, axis=1))
    severities = {"twice": "warning", "freed": "warning", "plain": "warning", "retaken": "error", "overlap": "warning"}
    found = {(one.kind, one.line, one.severity) for one in run.findings if one.severity != "advice"}
    assert found == {("queue-misuse", line_of("habits.cpp", mark), severity) for mark, severity in severities.items()}


def test_reductions_take_their_strides_and_counts_as_given():
    x = np.arange(1, 1025, dtype="float32")
    y = npuviz.run(PROGRAMS / "reductions.cpp", args=[x, "out float32[24]"]).outputs["y"]
    assert y[0] == 8 * x[:8].sum()
    assert y[8:10].tolist() == [x[:64].sum(), x[512:576].sum()]
    assert y[16] == x[0]


VOID_POINTERS = """#include "kernel_operator.h"
#include "acl/acl.h"
struct Pair { float first, second; };
extern "C" __global__ __aicore__ void store(GM_ADDR y, GM_ADDR unused, Pair pair) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    *(__gm__ float*)y = pair.first + pair.second + (unused != nullptr);
}
int main() {
    void* y;
    aclrtMalloc(&y, 4, ACL_MEM_MALLOC_HUGE_FIRST);
    store<<<1, nullptr, nullptr>>>(y, NULL, {2, 3});
    return aclrtSynchronizeDevice();
}
"""


def test_a_launch_takes_a_void_pointer_for_a_tensor(tmp_path):
    (tmp_path / "store.asc").write_text(VOID_POINTERS)
    run = npuviz.run(tmp_path / "store.asc")
    assert run.outputs["y"].view("float32").tolist() == [5]
    assert set(run.table()["line"]) == {6}


def test_a_vector_kernel_has_tables_in_global_memory_and_a_load_data_of_its_own():
    """As a mixed kernel, its 48 blocks could not meet."""
    run = npuviz.run(PROGRAMS / "own_names.asc")
    assert run.outputs["y"].tolist() == [number**2 for number in range(4, 12)]
    found = {one.kind: one for one in run.findings if one.severity != "advice"}
    marks = {"out-of-bounds": "past", "crash": "host"}
    assert {kind: one.line for kind, one in found.items()} == {
        kind: line_of("own_names.asc", mark) for kind, mark in marks.items()
    }
    assert "of squares, which has 64" in found["out-of-bounds"].message
