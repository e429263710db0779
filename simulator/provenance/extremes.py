"""Where a NaN, an infinity or a saturated value began."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.dtypes import DType
from simulator.provenance.cells import Hop, are_extreme
from simulator.provenance.tracer import Tracer

_MAX_HOPS = 2000


def extreme_elements(values: NDArray[Any], dtype: DType) -> NDArray[np.intp]:
    return np.flatnonzero(are_extreme(values.view(f"u{dtype.size}"), dtype))


def first_extreme(tracer: Tracer, start: Hop) -> Hop:
    """The earliest extreme value among those that led to this one."""
    return min(tracer.origin(start, _MAX_HOPS, follow=lambda hop: hop.is_extreme), key=lambda hop: hop.settled)
