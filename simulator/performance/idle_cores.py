"""What a launch would gain if every core of the chip took an even share of its work."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from simulator.chip import Buffer, CoreKind
from simulator.isa.wording import counted
from simulator.performance.sampling import Sampler
from simulator.performance.what_if import with_bandwidth
from simulator.recording.recording import Recording
from simulator.timing.passes import Change
from simulator.timing.schedule import Schedule

_LEAST_SPREAD = 1.15
_LEAST_ROUND_TRIPS = 4  # a launch that is shorter than this many has too little work to divide


@dataclass(frozen=True)
class Imbalance:
    """`spread` is how many times the slowest core's work exceeds an even share among all that the chip has."""

    kind: CoreKind
    cycles: int
    used: int
    available: int
    spread: float
    slowest: int  # a core
    step: int  # its first

    def describe(self, recording: Recording) -> tuple[str, str]:
        noun = "core" if self.kind == "coupled" else f"{self.kind} core"
        unevenness = self.spread * self.used / self.available
        if self.available / self.used >= unevenness:
            words = f"The kernel uses {self.used} of the {counted(self.available, noun)}"
            return "Idle cores", f"{words}. Divide the work into {self.available} blocks"
        name = recording.catalog.cores[self.slowest].name
        words = f"{name} works {unevenness:.2g} times as long as the average {noun}, while the others wait"
        return "Unbalanced cores", f"{words}. Divide the work evenly among {counted(self.available, 'block')}"


def worst_imbalance(recording: Recording, schedule: Schedule) -> Imbalance | None:
    least_cycles = _LEAST_ROUND_TRIPS * _round_trip(recording)
    found = (
        one for one in _imbalances(recording, schedule) if one.spread >= _LEAST_SPREAD and one.cycles >= least_cycles
    )
    return max(found, key=lambda one: one.cycles * (1 - 1 / one.spread), default=None)


def saving(recording: Recording, sampler: Sampler, imbalance: Imbalance) -> int:
    """Each core that ran stands for several, so it is timed with that much less of the shared bandwidth."""
    crowded = with_bandwidth(recording.chip, imbalance.used / imbalance.available)
    slowdown = sampler.slowdown(Change(crowded), imbalance.step) if imbalance.used < imbalance.available else 1
    fixed = _round_trip(recording)
    return round(imbalance.cycles - fixed - (imbalance.cycles * slowdown - fixed) / imbalance.spread)


def _round_trip(recording: Recording) -> int:
    """The latency of a load and a store, which no division of the work shortens."""
    chip = recording.chip
    routes = chip.route(Buffer.GM, Buffer.UB), chip.route(Buffer.UB, Buffer.GM)
    return (
        sum(route.latency for route in routes if route) + chip.costs.read_miss_latency + chip.costs.write_miss_latency
    )


def _imbalances(recording: Recording, schedule: Schedule) -> Iterator[Imbalance]:
    """One for each launch. Where cube cores work, the vector cores follow their blocks."""
    cores, began = recording.catalog.cores, 0
    edges = np.array([*(launch.first_step for launch in recording.catalog.launches), recording.steps], np.int32)
    positions = np.array([steps.searchsorted(edges) for steps in recording.core_steps])
    for launch in range(len(edges) - 1):
        working = np.flatnonzero(positions[:, launch + 1] > positions[:, launch]).tolist()
        if not working:
            continue
        spent = {core: schedule.finish(core, positions[core, launch + 1]) - began for core in working}
        began += max(spent.values())
        kind = min(cores[core].kind for core in working)
        spent = {core: cycles for core, cycles in spent.items() if cores[core].kind == kind}
        available = recording.chip.core_count(kind) * len({cores[core].device for core in spent})
        slowest = max(spent, key=spent.__getitem__)
        spread = available * spent[slowest] / max(sum(spent.values()), 1)
        step = int(recording.core_steps[slowest][positions[slowest, launch]])
        yield Imbalance(kind, spent[slowest], len(spent), available, spread, slowest, step)
