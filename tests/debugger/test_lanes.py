import numpy as np

from npuviz.debugger.lanes import Lane, lanes_of
from simulator.chip import Pipe


def test_a_core_has_the_lanes_that_it_uses_in_the_order_of_the_data(trace):
    assert [lane.pipe for lane in lanes_of(trace, 0)] == [Pipe.MTE2, Pipe.V, Pipe.MTE3]


def test_a_lane_agrees_with_a_count_of_each_cycle(trace):
    lane, schedule = Lane(trace, 1, Pipe.V), trace.schedule
    holder = np.full(trace.cycles, -1)
    for step in lane.steps:
        holder[schedule.start[step] : schedule.start[step] + schedule.busy[step]] = step
    for cycle in range(trace.cycles):
        assert lane.step_near(cycle + 0.5, 0) == (holder[cycle] if holder[cycle] >= 0 else None)
    for first, last in np.sort(np.random.default_rng(0).integers(trace.cycles, size=(50, 2))).tolist():
        assert set(holder[first:last]) - {-1} <= set(lane.between(first, last))
        assert round(lane.share(first, last) * (last - first)) == np.count_nonzero(holder[first:last] >= 0)
        assert lane.count(first, last) == sum(first <= schedule.start[step] < last for step in lane.steps)


def test_the_first_add_waits_for_its_load(trace):
    gap = Lane(trace, 0, Pipe.V).gap_at(1)
    assert (gap.step, gap.cause, gap.begins, gap.ends) == (1, 0, 0, trace.schedule.end[0])
