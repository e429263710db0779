"""Random programs of copies, vector work and sync, on several cores and over several launches."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from simulator.chip import Pipe
from simulator.engine.machine import Ordering
from simulator.timing.memory import PERIOD
from tests.simulator.programs import Program

PIPES = st.sampled_from([Pipe.S, Pipe.V, Pipe.MTE2, Pipe.MTE3])
KINDS = st.sampled_from(["in", "in", "out", "abs", "load", "flag", "barrier", "meet", "flood", "launch"])
ACTIONS = st.tuples(KINDS, st.integers(0, 3), st.integers(0, 63), st.integers(1, 256), PIPES, PIPES, st.booleans())
PROGRAMS = st.tuples(st.sampled_from(["310", "310P", "910B1"]), st.lists(ACTIONS, min_size=1, max_size=30))
examples = settings(max_examples=40, deadline=None, derandomize=True)


def record(chip, actions):
    """The trace, and pairs of steps of which the second must wait for the first."""
    program, waits = Program(chip), []
    x, ub = program.gm("x", np.zeros(1 << 18, np.float32)), program.local("ub", 0, (1 << 14,))
    program.launch([x])
    for kind, core, place, size, source, target, synced in actions:
        program.on(core % 2 if chip == "310" else core)
        ordering, local, far = Ordering.ALL if synced else Ordering.NONE, (ub, place * 64), (x, place * 4000)
        if kind in ("in", "out"):
            program.copy(*((local, far) if kind == "in" else (far, local)), size, ordering=ordering)
        elif kind == "abs":
            program.do("abs", ordering, dst=(ub, 8192), src0=local, mask=64, repeat=size % 64)
        elif kind == "load":
            program.do("load", ordering, src=far if synced else local)
        elif kind == "flag":
            flag = {"source_pipe": source, "target_pipe": target}
            waits.append((program.do("set_flag", **flag), program.do("wait_flag", **flag)))
        elif kind == "barrier":
            program.do("barrier", pipe=7 if synced else source)
        elif kind == "meet":
            channel = program.recorder.new_channel()
            signal = program.do("signal", channel=channel, pipe=source)
            program.on(place % 2)
            waits.append((signal, program.do("await", channel=channel)))
        elif kind == "flood":  # more than a queue holds
            for piece in range(40):
                program.copy(local, (x, place * 1000 + piece * 4096), size, ordering=Ordering.NONE)
        else:
            program.launch([x])
    return program.finish(), waits


@examples
@given(PROGRAMS)
def test_a_pipe_keeps_its_order_and_nothing_starts_before_what_it_waits_for(program):
    trace, waits = record(*program)
    schedule = trace.schedule
    for core in range(len(trace.cores)):
        for lane in (schedule.lane(core, pipe) for pipe in Pipe):
            assert (schedule.start[lane][1:] >= (schedule.start + schedule.busy)[lane][:-1]).all()
            assert (np.diff(schedule.end[lane]) >= 0).all()
    held = np.flatnonzero(schedule.waited_for >= 0)
    assert (schedule.start[held] == schedule.end[schedule.waited_for[held]]).all()
    assert all(schedule.start[later] >= schedule.end[earlier] for earlier, later in waits)
    for first in (launch.first_step for launch in trace.launches):
        assert schedule.start[first:].min(initial=trace.cycles) >= schedule.end[:first].max(initial=0)


@examples
@given(PROGRAMS)
def test_no_stretch_moves_more_than_the_shared_bandwidths_allow(program):
    trace, _ = record(*program)
    timed, costs = trace.schedule.timer.time(traced=True), trace.chip.costs
    copies = np.isin(trace.pipe_of, [Pipe.MTE2, Pipe.MTE3]) & (timed.links["work"] > 0)
    begins, ends = timed.start[copies] // PERIOD * PERIOD, -(-(timed.start + timed.busy)[copies] // PERIOD) * PERIOD
    for column, limit in (("work", costs.l2_bytes_per_cycle), ("memory_bytes", costs.global_bytes_per_cycle)):
        moved = (begins >= begins[:, None]) * timed.links[column][copies] @ (ends[:, None] <= ends)
        assert (moved <= limit * np.maximum(ends - begins[:, None], 0)).all()


@examples
@given(PROGRAMS)
def test_the_critical_path_is_unbroken_and_adds_up_to_the_run(program):
    trace, _ = record(*program)
    path, schedule = trace.performance.critical_path(), trace.schedule
    steps, issuing, begins, ends = (path.stretches[name] for name in ("step", "issuing", "begins", "ends"))
    assert np.append(0, ends).tolist() == np.append(begins, trace.cycles).tolist()
    assert sum(line.cycles for line in path.lines) == sum(path.pipes.values()) == trace.cycles
    running = issuing == 0
    assert (begins[running] == schedule.start[steps[running]]).all()
    assert (ends <= np.where(running, schedule.end[steps], schedule.start[steps])).all()
    half = trace.performance.critical_path((0, trace.cycles // 2)).cycles.sum()
    assert half == trace.cycles // 2
