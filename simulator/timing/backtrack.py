"""Follows the links of a timed run from its end back to its start."""

from simulator.native.marks import export
from simulator.native.structs import Int32, Ints, Struct, Table
from simulator.timing.model import Link, Moment


class Stretch(Struct):
    """Cycles of the critical path, spent in one step or in issuing it."""

    step: Int32
    issuing: Int32
    begins: int
    ends: int


@export
def backtrack(links: Table[Link], start: Ints, step: int, now: int, issue_cycles: int, path: Table[Stretch]) -> int:
    """From a step that ends `now`. Fills the path, latest first, and gives its length: two a step at most."""
    count, moment = 0, int(Moment.END)
    while step >= 0 and now > 0:
        if moment == Moment.END:
            step = links[step].ended_with
        link, issuing = links[step], moment == Moment.ISSUE
        if not issuing:
            begins, earlier, moment = start[step], link.started_after, link.started_at
        else:
            begins = now if link.issued_at == Moment.START else now - issue_cycles  # a full queue frees it at once
            earlier, moment = link.issued_after, link.issued_at
        if begins < now:
            stretch = path[count]
            stretch.step, stretch.issuing, stretch.begins, stretch.ends = step, issuing, begins, now
            count += 1
        step, now = earlier, begins
    return count
