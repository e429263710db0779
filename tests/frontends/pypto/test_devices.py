"""Several devices in one recording."""

import numpy as np
import pytest

from simulator.errors import LoadError
from tests.frontends.tiler.rig import faults, launch, line_of, pypto, whole

shmem, extra, ADD = pypto.distributed, pypto.experimental, pypto.AtomicType.ADD
X = whole(-9, 9, 3, 8, 40, dtype="float32")


def begin(shape=(8, 40)):
    pypto.set_vec_tile_shapes(4, 32)
    return shmem.create_shmem_tensor("world", 3, pypto.DT_FP32, shape), shmem.my_symbolic_pe("world")


def ring(put, get, waits=True):
    def kernel(x, y):
        inbox, me = begin()
        sent = put(x * 2, [0, 0], inbox, (me + 1) % 3)
        shmem.shmem_signal(inbox, 0, 7, target_pe=(me + 1) % 3, pred=[sent])
        ready = [shmem.shmem_wait_until(inbox, 0, 7)] if waits else None
        y[:] = get(inbox, me, pred=ready) + 1

    return kernel


@pytest.mark.parametrize("calls", [(shmem.shmem_put, shmem.shmem_get), (extra.shmem_store, extra.shmem_load)])
def test_a_ring_passes_data_on(calls):
    y = np.zeros_like(X)
    trace = launch(ring(*calls), X, y, devices=3)
    assert faults(trace) == []
    np.testing.assert_array_equal(y, np.roll(X, 1, 0) * 2 + 1)
    assert {core.name.split(".")[0] for core in trace.cores} == {"npu0", "npu1", "npu2"}
    sites = [trace.sites[site] for site in trace.site_of]
    signals, waits = (
        [at for at, site in enumerate(sites) if site.call == call] for call in ("shmem_signal", "shmem_wait_until")
    )
    assert trace.schedule.end[waits].min() >= trace.schedule.end[signals].min() > 300


def test_a_missing_wait_is_a_race():
    trace = launch(ring(shmem.shmem_put, shmem.shmem_get, waits=False), X, np.zeros_like(X), devices=3)
    assert "core-race" in {found.kind for found in trace.findings}


@pytest.mark.parametrize("careless", ["shmem_signal", "shmem_get"])
def test_a_missing_token_is_a_race_at_the_call_that_lacks_it(careless):
    def kernel(x, y):
        inbox, me = begin()
        sent = shmem.shmem_put(x, [0, 0], inbox, (me + 1) % 3)
        shmem.shmem_signal(inbox, 0, 7, target_pe=(me + 1) % 3, pred=[x if careless == "shmem_signal" else sent])
        ready = shmem.shmem_wait_until(inbox, 0, 7)
        y[:] = shmem.shmem_get(inbox, me, pred=[sent if careless == "shmem_get" else ready])

    trace = launch(kernel, X, np.zeros_like(X), devices=3)
    [found] = [each for each in trace.findings if each.severity != "advice"]
    assert found.kind == "core-race" and f"shmem.{careless}(" in line_of(trace, found)


def test_memory_and_signals_serve_again_once_cleared():
    def kernel(x, y):
        sums, me = begin((16, 40))
        half, gate = shmem.shmem_view(sums, [8, 40], [8, 0]), shmem.create_shmem_signal("world", 3)
        for turn in pypto.loop(2):
            shmem.shmem_clear_data(half)
            shmem.shmem_clear_signal(half)
            shmem.shmem_barrier_all(gate)
            sent = [shmem.shmem_put(x * (turn + 1), [0, 0], half, pe, put_op=ADD) for pe in range(3)]
            shmem.shmem_signal(half, 0, 1, target_pe=-1, sig_op=ADD, pred=[extra.nop(sent)])
            ready = shmem.shmem_wait_until(half, 0, 3)
            y[:] = shmem.shmem_get(sums, me, [8, 40], [8, 0], pred=[ready])

    y = np.zeros_like(X)
    assert faults(launch(kernel, X, y, devices=3)) == []
    np.testing.assert_array_equal(y, np.broadcast_to(2 * X.sum(0), X.shape))


@pytest.mark.parametrize("devices", [None, 3])
def test_a_wait_that_never_ends_is_reported_at_its_line(devices):
    def kernel(x, y):
        inbox, _ = begin()
        shmem.shmem_signal(inbox, 0, 1, target_pe=-1, sig_op=ADD)
        shmem.shmem_wait_until(inbox, 0, 4)
        y[:] = x

    x = X if devices else X[0]
    trace = launch(kernel, x, np.zeros_like(x), devices=devices)
    [found] = trace.findings
    assert (found.kind, line_of(trace, found)) == ("deadlock", "shmem.shmem_wait_until(inbox, 0, 4)")
    assert f"to be 4, and it is {devices or 1}" in found.message


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda x, inbox: shmem.create_shmem_tensor("", 3, x.dtype, [8]), "group's name"),
        (lambda x, inbox: shmem.create_shmem_tensor("world", 4, x.dtype, [8]), "has 3 devices"),
        (
            lambda x, inbox: shmem.create_shmem_tensor("world", 3, x.dtype, [8 + shmem.my_symbolic_pe("world")]),
            "same order",
        ),
        (lambda x, inbox: shmem.shmem_put(x, [0, 0], inbox, 3), "0 to 2"),
        (lambda x, inbox: shmem.shmem_put(x.cast(pypto.DT_INT32), [0, 0], inbox, 0), "is given int32"),
        (lambda x, inbox: shmem.shmem_get(inbox, 0, [8, 40], [1, 0]), "no part of"),
        (lambda x, inbox: shmem.shmem_signal(inbox, 0, 1, target_pe=5), "0 to 2"),
        (lambda x, inbox: shmem.shmem_wait_until(inbox, 0, 1, cmp=pypto.OpType.GE), "only cmp"),
        (lambda x, inbox: shmem.shmem_clear_data(x), "create_shmem_tensor gives"),
        (lambda x, inbox: extra.moe_dispatch(x, x.cast(pypto.DT_INT32), "world", 3, 4), "do not divide"),
        (lambda x, inbox: extra.moe_combine(x, x.cast(pypto.DT_INT32), x, "world", 3), "origins from moe_dispatch"),
    ],
)
def test_checks(mistake, message):
    with pytest.raises(LoadError, match=message) as caught:
        launch(lambda x: mistake(x, begin()[0]) and None, X, devices=3)
    assert caught.value.file == __file__


@pytest.mark.parametrize("shared", [0, 1])
def test_tokens_reach_their_experts_and_return(shared):
    choices, weights = whole(shared, 4, 3, 8, 2), whole(1, 4, 3, 8, 2, dtype="float32")  # the last device gets none

    def kernel(x, choices, weights, y, counts):
        pypto.set_vec_tile_shapes(8, 64)
        rows, origins, received = extra.moe_dispatch(x, choices, "world", 3, 6, shared)
        answers, start = pypto.tensor(rows.shape, rows.dtype), 0
        for expert in pypto.loop(2):
            own = pypto.view(rows, rows.shape, [start, 0], valid_shape=[received[expert], 40])
            answers[start:] = own * (2 * shmem.my_symbolic_pe("world") + expert + 1)
            start += own.valid_shape[0]
        y[:], counts[:] = extra.moe_combine(answers, origins, weights, "world", 3, shared), received

    y, counts = np.zeros_like(X), np.zeros((3, 2), "int32")
    assert faults(launch(kernel, X, choices, weights, y, counts, devices=3)) == []
    np.testing.assert_array_equal(y, X * (((choices + 1) * weights).sum(-1, keepdims=True) + shared))
    np.testing.assert_array_equal(counts.ravel(), np.bincount([*choices.ravel(), *[0] * 24 * shared], minlength=6))
