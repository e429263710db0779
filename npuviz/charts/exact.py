"""A subject's values, had nothing been rounded."""

import numpy as np
from numpy.typing import NDArray

from npuviz.charts.subject import Subject
from simulator.chip import Buffer
from simulator.precision.analysis import Place
from simulator.replay.state import State
from simulator.trace import Trace


def has_exact(subject: Subject) -> bool:
    return subject.tensor is not None and subject.dtype.is_float


def exact_elements(trace: Trace, subject: Subject, state: State, core: int) -> NDArray[np.float64]:
    """Flat. The cores of a state are at different steps, so global memory is taken at the latest."""
    tensor = subject.tensor
    assert tensor is not None
    step = min(int(state.limits.max() if tensor.buffer is Buffer.GM else state.limits[core]), trace.steps)
    place = Place(tensor, core, subject.address - tensor.address, subject.dtype, step)
    with np.errstate(invalid="ignore"):
        return trace.precision.exact(place, subject.elements(state, core).values.astype(np.float64))
