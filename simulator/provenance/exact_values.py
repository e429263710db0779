"""What the hops of an origin would hold, had nothing been rounded."""

from collections.abc import Sequence

from simulator.precision.analysis import Place, Precision
from simulator.provenance.cells import Hop


def exact_values(precision: Precision, hops: Sequence[Hop]) -> list[float]:
    return precision.exact_each([_place(hop) for hop in hops], [hop.value for hop in hops])


def _place(hop: Hop) -> Place | None:
    """What no instruction wrote is exact."""
    cell = hop.cell
    return None if hop.step is None else Place(cell.tensor, cell.core, cell.offset, cell.dtype, hop.step + 1)
