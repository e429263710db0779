import numpy as np
import pytest

from simulator.errors import LoadError
from tests.frontends.tik.conftest import GM, UB, last_line, normal


def test_branches(k):
    marks = k.zeros(8, "int32")
    with k.t.for_range(0, 8) as i:
        with k.t.if_scope(i < 2):
            marks[i] = 1
        with k.t.elif_scope(i % 2), k.t.if_scope(i == 5):
            marks[i] = 2
        with k.t.elif_scope(False):
            marks[i] = 3
        with k.t.else_scope():
            marks[i] = 4
    assert k.result(marks).tolist() == [1, 1, 4, 0, 4, 2, 4, 0]


def test_break_continue_and_run_time_bounds(k):
    marks = k.zeros(8, "int32")
    with k.t.for_range(k.scalar_input("int32", 1), k.scalar_input("int64", 8)) as i:
        with k.t.if_scope(i == 3):
            k.t.tik_continue()
        with k.t.if_scope(i == 6):
            k.t.tik_break()
        with k.t.for_range(2, i):
            marks[i] = marks[i] + 1
    assert k.result(marks).tolist() == [0, 0, 0, 0, 2, 3, 0, 0]


def test_each_block_runs_what_is_outside_the_loop_and_may_return(k):
    y, private = k.output("int32", (10, 8), is_atomic_add=True), k.zeros(8, "int32")
    with k.t.for_range(0, 10, block_num=10) as block:
        with k.t.if_scope(block == 4):
            k.t.tik_return()
        private[0] = private[0] + block + 1
        k.t.data_move(y[block, 0], private, 0, 1, 1, 0, 0)
    assert k.run()[0][:, 0].tolist() == [1, 2, 3, 4, 0, 6, 7, 8, 9, 10]
    assert len(k.trace.cores) == 8


def test_shapes_and_blocks_from_the_kernels_arguments(k):
    rows, data = k.scalar_input("int32", 3), normal(3, 32)
    x, y = k.input(data, (2**31 - 1,)), k.output("float16", (2**63 - 1,))
    sized = k.output("float16", (rows, 32))
    with k.t.for_range(0, rows, block_num=rows) as row:
        padding = k.t.Tensor("float16", (16 * row + 1,), UB, "padding")
        local = k.t.Tensor("float16", (32,), UB, "local")
        k.t.data_move(local, x[row * 32], 0, 1, 2, 0, 0)
        k.t.vec_dup(16 * row + 1, padding, 0, 1, 8)
        k.t.data_move(y[row * 32], local, 0, 1, 2, 0, 0)
        k.t.data_move(sized[row, 0], local, 0, 1, 2, 0, 0)
    flat, shaped = k.result()
    assert np.array_equal(flat, data.ravel()) and np.array_equal(shaped, data)
    assert {tensor.address for tensor in k.trace.recording.tensors if tensor.name == "local"} == {32, 64, 96}


def test_space_is_reused_after_a_scope_and_doubled_under_thread_num(k):
    with k.t.new_stmt_scope():
        k.t.Tensor("float16", (100,), UB, "early")
    k.t.Tensor("float16", (17,), UB, "kept")
    with k.t.for_range(0, 3, thread_num=2):
        k.t.vec_dup(16, k.t.Tensor("float16", (16,), UB, "doubled"), 0, 1, 8)
    k.result()
    placed = [(tensor.name, tensor.address) for tensor in k.trace.recording.tensors]
    assert placed == [("early", 0), ("kept", 0), ("doubled", 64), ("doubled", 96)]
    assert [k.trace.instruction(step).accesses[0].tensor.copy for step in range(3)] == [0, 1, 0]


def test_too_much_live_memory(k):
    with k.t.for_range(0, 2, thread_num=2):
        big = k.t.Tensor("uint8", (129 * 1024,), UB, "big")
        line = last_line()
        big[0] = 1
    assert k.faults() == [("buffer-overflow", "error", line)]


def test_variables_have_their_python_names(k):
    def make():
        return k.t.Scalar("float32", init_value=1.5)

    factor = make()
    with k.t.for_range(0, 2) as tile:
        rows = k.t.Tensor("float32", (8,), UB, "ub")
        rows[tile] = factor
    k.result()
    assert [variable.name for variable in k.trace.recording.catalog.variables] == ["factor", "tile"]
    assert k.trace.recording.tensors[0].alias == "rows"


def rotate_through_workspace(k, blocks, has_barrier=True):
    shared = k.t.Tensor("int32", (blocks, 8), GM, "shared", is_workspace=True)
    sync = k.t.Tensor("int64", (4 * blocks,), GM, "sync", is_workspace=True, is_atomic_add=True)
    y = k.output("int32", (blocks, 8))
    with k.t.for_range(0, blocks, block_num=blocks) as block:
        local = k.t.Tensor("int32", (8,), UB, "local")
        k.t.vec_dup(8, local, block, 1, 8)
        k.t.data_move(shared[block, 0], local, 0, 1, 1, 0, 0)
        with k.t.if_scope((block > 0) | has_barrier):
            k.t.block_barrier(sync)
        k.t.data_move(local, shared[(block + 1) % blocks, 0], 0, 1, 1, 0, 0)
        k.t.data_move(y[block, 0], local, 0, 1, 1, 0, 0)


def test_block_barrier(k):
    rotate_through_workspace(k, 3)
    assert k.result()[:, 0].tolist() == [1, 2, 0]


@pytest.mark.parametrize(("blocks", "has_barrier", "words"), [(9, True, "at once"), (3, False, "without reaching")])
def test_a_barrier_that_not_all_can_reach(k, blocks, has_barrier, words):
    rotate_through_workspace(k, blocks, has_barrier)
    k.run()
    assert any(finding.kind == "deadlock" and words in finding.message for finding in k.findings)


@pytest.mark.parametrize("depends", [False, True])
def test_disable_sync_races_only_where_statements_depend(k, depends):
    x, rows = k.input(normal(128)), k.zeros((2, 128))
    with k.t.new_stmt_scope(disable_sync=True):
        k.t.data_move(rows, x, 0, 1, 8, 0, 0)
        k.t.vec_adds(128, rows[1, 0], rows[int(not depends), 0], 1, 1, 8, 8)
    k.run(rows)
    assert [finding.kind for finding in k.findings] == ["pipe-race"] * depends


def test_an_endless_scalar_loop_meets_the_timeout(on):
    k = on("910", timeout=0.05)
    with k.t.for_range(0, 2**31 - 1), k.t.for_range(0, 2**31 - 1):
        k.t.Scalar(init_value=1)
    assert [kind for kind, _, _ in k.faults()] == ["limit"]


def test_printing(k):
    x, half = k.holding(np.arange(16, dtype=np.int32).reshape(2, 8)), k.t.Scalar("float32", init_value=0.5)
    with k.t.for_range(0, 2) as i:
        k.t.printf("row %d: %ld, %.1f%%\n", i, x[i, 2:4], half)
        k.t.tikdb.debug_print("i + 1, x[0:2, 1:2].tolist()")
    k.result()
    texts = ["row 0: 2 3, 0.5%", "(1, [[1], [9]])", "row 1: 10 11, 0.5%", "(2, [[1], [9]])"]
    assert [printed.text for printed in k.trace.prints] == texts


def enter(scope):
    with scope:
        pass


def use_too_late(t, make):
    with t.new_stmt_scope():
        thing = make()
    t.Scalar().set_as(thing)


@pytest.mark.parametrize(
    ("misuse", "words"),
    [
        (lambda t: enter(t.else_scope()), "directly follow"),
        (lambda t: t.tik_break(), "inside a for_range"),
        (lambda t: t.for_range(0, 1, thread_num=2), "too few"),
        (lambda t: t.for_range(0, 4, thread_num=2, block_num=4), "both"),
        (lambda t: t.for_range(0, 4, block_num=2), "one iteration a block"),
        (lambda t: t.for_range(0, 70000, block_num=70000), "65,535"),
        (lambda t: t.for_range(0, "4"), "endt must be a number"),
        (lambda t: t.pipe_barrier("MTE3"), "'PIPE_MTE3'"),
        (lambda t: use_too_late(t, t.Scalar), "after the end"),
        (lambda t: use_too_late(t, lambda: t.Tensor("int64", (4,), UB, "gone")), "gone is used after"),
        (lambda t: t.Scalar().set_as(type(t)().Scalar()), "another Tik"),
        (lambda t: t.printf("%d %d", 1), "takes 2 values"),
        (lambda t: t.tikdb.start_debug({}), "after BuildCCE"),
        (lambda t: t.vec_addd, "did you mean 'vec_add'"),
    ],
)
def test_misuse_is_named(k, misuse, words):
    with pytest.raises(LoadError, match=words):
        misuse(k.t)
