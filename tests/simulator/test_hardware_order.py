"""Each step reads when it starts and writes when it is complete."""

import numpy as np
import pytest

from simulator.checks.hardware import hardware_findings
from simulator.chip import Pipe
from simulator.dtypes import DType
from simulator.engine.machine import Ordering
from simulator.provenance.cells import Cell, Kind
from simulator.replay.hardware import HardwareRun
from tests.simulator.programs import Program

X = np.arange(1, 4097, dtype=np.float32)
TILE = 2048


def doubling(missing=None):
    """y = 2 x in two tiles that share buffers, with the flags that it needs but one."""
    program = Program("910")
    x, y = program.gm("x", X), program.gm("y", size=X.size)
    a, b = program.local("a", 0, (TILE,)), program.local("b", 4 * TILE, (TILE,))
    program.launch([x], [y])
    steps = []

    def flag(source, target):
        if (source, target) != missing:
            for op in ("set_flag", "wait_flag"):
                program.do(op, Ordering.NONE, source_pipe=source, target_pipe=target)

    for first in (0, TILE):
        program.copy((a, 0), (x, first), TILE // 8, ordering=Ordering.NONE)
        flag(Pipe.MTE2, Pipe.V)
        two = DType.float32.to_bits(2)
        steps.append(program.do("muls", Ordering.NONE, dst=(b, 0), src0=(a, 0), mask=64, repeat=TILE // 64, scalar=two))
        flag(Pipe.V, Pipe.MTE3)
        flag(Pipe.V, Pipe.MTE2)
        program.copy((y, first), (b, 0), TILE // 8, ordering=Ordering.NONE)
        flag(Pipe.MTE3, Pipe.V)
    program.recorder.expect("y", 2 * X)
    return program.finish(), steps


def rerun(trace):
    return HardwareRun(trace.recording, trace.schedule.start, trace.schedule.end)


def final_bytes(recording):
    return [
        recording.image(number, recording.final_memory).tobytes()
        for number in range(len(recording.catalog.allocations))
    ]


def test_with_every_flag_the_pass_changes_nothing():
    trace, _ = doubling()
    assert final_bytes(rerun(trace).replay.recording) == final_bytes(trace.recording)
    assert np.array_equal(trace.in_order("hardware").outputs["y"], 2 * X)


@pytest.mark.parametrize("missing", [(Pipe.MTE2, Pipe.V), (Pipe.V, Pipe.MTE3)])
def test_a_missing_flag_corrupts_the_output_only_in_hardware_order(missing):
    trace, _ = doubling(missing)
    hardware = trace.in_order("hardware")
    assert np.array_equal(trace.outputs["y"], 2 * X)
    assert not np.array_equal(hardware.outputs["y"], 2 * X)
    assert np.array_equal(hardware.at(trace.steps).read(trace.tensors[1], 0), hardware.outputs["y"], equal_nan=True)
    assert np.array_equal(hardware.inputs["x"], X)
    assert "mismatch" in {finding.kind for finding in hardware.findings} - {finding.kind for finding in trace.findings}
    assert np.array_equal(hardware.in_order("program").outputs["y"], 2 * X)


def test_states_and_origins_show_the_stale_read():
    trace, (first, _) = doubling((Pipe.MTE2, Pipe.V))
    hardware, (_, y, a, b) = trace.in_order("hardware"), trace.tensors
    assert not hardware.at(first).bytes(a, 0)[1].any()
    with np.errstate(all="ignore"):
        assert np.array_equal(hardware.around(first, True).read(b, 0), 2 * trace.at(0).read(a, 0), equal_nan=True)
    hops = hardware.tracer.origin(hardware.tracer.hop(Cell.of(y, 5, 0), hardware.at(trace.steps)), 10)
    assert [(hop.cell.tensor.name, hop.kind) for hop in hops[1:]] == [("b", Kind.COMPUTED), ("a", Kind.UNWRITTEN)]
    assert hops[1].step == first


def overtaken():
    """A long instruction whose source is replaced while it runs."""
    program = Program("910")
    x, y = program.gm("x", X), program.gm("y", size=X.size)
    a, b = program.local("a", 0, (64,)), program.local("b", 256, (64,))
    program.launch([x], [y])
    program.copy((a, 0), (x, 0), 8)
    program.do("barrier")
    slow = program.do(
        "div",
        Ordering.NONE,
        dst=(b, 0),
        src0=(a, 0),
        mask=64,
        repeat=255,
        dst_rep=0,
        src0_rep=0,
        scalar=DType.float32.to_bits(2),
    )
    quick = program.copy((a, 0), (x, 64), 8, ordering=Ordering.NONE)
    program.do("barrier")
    program.copy((y, 0), (b, 0), 8)
    return program.finish(), slow, quick


def test_an_instruction_keeps_what_it_read_at_its_start():
    trace, slow, quick = overtaken()
    assert trace.schedule.start[slow] < trace.schedule.end[quick] < trace.schedule.end[slow]
    replay, (_, y, a, b) = rerun(trace).replay, trace.tensors
    for tensor, expected in ((y, X[:64] / 2), (b, X[:64] / 2), (a, X[64:128])):
        assert np.array_equal(replay.peek(tensor, 0, 0, 256, trace.steps).view(np.float32), expected)


def test_it_stops_where_the_scalar_unit_reads_another_value():
    program = Program("910")
    x, a = program.gm("x", X), program.local("a", 0, (64,))
    program.launch([x], [])
    program.copy((a, 0), (x, 0), 8, ordering=Ordering.NONE)
    load = program.do("load", Ordering.NONE, src=(a, 3))
    trace = program.finish()
    [stop] = hardware_findings(trace.recording, rerun(trace), [])
    assert (stop.kind, stop.step) == ("limit", load)
    assert not trace.in_order("hardware").at(trace.steps).bytes(trace.tensors[a], 0)[1].any()


def test_host_writes_between_launches_are_repeated():
    program = Program("910")
    x, y, a = program.gm("x", X), program.gm("y", size=X.size), program.local("a", 0, (64,))
    for launch in range(2):
        program.recorder.write_from_host(0, 0, (X + launch).view(np.uint8))
        program.launch([x], [y])
        program.copy((a, 0), (x, 0), 8)
        program.copy((y, 64 * launch), (a, 0), 8)
    trace = program.finish()
    assert final_bytes(rerun(trace).replay.recording) == final_bytes(trace.recording)


@pytest.mark.parametrize("seed", range(4))
def test_random_unsynchronised_copies_agree_with_a_plain_list_of_events(seed):
    """Every element is a different number, so its value also says which element of the input it came from."""
    rng, program = np.random.default_rng(seed), Program("910")
    shared, a = program.gm("shared", X[:1024]), program.local("a", 0, (1024,))
    program.launch([shared], [shared])
    memory, copies = {(shared, 0): X[:1024].copy()}, []
    for core in range(2):
        program.on(core)
        program.copy((a, 0), (shared, 0), 128)
        program.do("barrier")
        copies += [(((a, core), 0), ((shared, 0), 0), 1024), None]
        memory[a, core] = np.zeros(1024, np.float32)
        for _ in range(300):
            target, source = [(a, shared), (shared, a), (a, a)][rng.integers(3)]
            blocks, half = int(rng.integers(1, 33)), int(rng.integers(2))
            into, start = (8 * int(rng.integers(32)) + 512 * side for side in (half, 1 - half))
            program.copy((target, into), (source, start), blocks, ordering=Ordering.NONE)
            copies.append((((target, core * (target == a)), into), ((source, core * (source == a)), start), 8 * blocks))
    trace = program.finish()
    hardware, held = trace.in_order("hardware"), {}
    ends, starts = (
        [(cycle, reads, step) for step, cycle in enumerate(cycles.tolist()) if copies[step]]
        for reads, cycles in enumerate((trace.schedule.end, trace.schedule.start))
    )
    for _, reads, step in sorted(ends + starts):
        (target, into), (source, start), count = copies[step]
        if reads:
            held[step] = memory[source][start : start + count].copy()
            continue
        memory[target][into : into + count] = held.pop(step)
        if step % 7 == 0:
            state, tensor = hardware.around(step, done=True), trace.tensors[target[0]]
            assert np.array_equal(state.read(tensor, target[1]), memory[target])
            hops = hardware.tracer.origin(hardware.tracer.hop(Cell.of(tensor, into, target[1]), state), 1000)
            assert (hops[0].step, hops[-1].kind, X[hops[-1].cell.flat]) == (step, Kind.INPUT, memory[target][into])
            assert {hop.value for hop in hops} == {memory[target][into]}
    assert np.array_equal(hardware.outputs["shared"], memory[shared, 0])
    assert not np.array_equal(trace.outputs["shared"], memory[shared, 0])
