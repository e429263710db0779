"""How the timing pass keeps count of lost time, and leaves it out when asked to."""

from simulator.native.marks import native
from simulator.timing.model import FLAWS, Timing


@native
def is_mended(timing: Timing, flaw: int, lost_cycles: float) -> bool:
    """Tallies a flaw of the current step. True if the step is to be timed without it."""
    tally = timing.tallies[timing.site * FLAWS + flaw]
    if tally.count == 0 or timing.step < tally.step:
        tally.step = timing.step
    tally.count += 1
    tally.cycles += lost_cycles
    return timing.mended == flaw and timing.treated[timing.site] != 0


@native
def portion(timing: Timing, cycles: float) -> int:
    """Whole cycles, rounded so that many small portions add up to their sum."""
    whole = int(cycles + timing.carry)
    timing.carry += cycles - whole
    return whole
