"""Where a NaN, an infinity or a saturated value began."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.dtypes import DType
from simulator.isa.numbers import HALF_MAX
from simulator.provenance.cells import Hop
from simulator.provenance.tracer import Tracer

_MAX_HOPS = 2000


def is_extreme(values: Any, dtype: DType) -> NDArray[np.bool_]:
    """Not finite, or at the end of float16's range, where a chip that saturates leaves an overflow."""
    if dtype is DType.float16:
        return np.asarray(values, np.float16).view(np.uint16) & 0x7FFF >= np.float16(HALF_MAX).view(np.uint16)
    with np.errstate(invalid="ignore"):
        return ~np.isfinite(values)


def first_extreme(tracer: Tracer, start: Hop) -> Hop:
    """The earliest extreme value among those that led to this one."""
    hops = tracer.origin(start, _MAX_HOPS, follow=lambda hop: bool(is_extreme(hop.value, hop.cell.dtype)))
    return min(hops, key=lambda hop: hop.settled)
