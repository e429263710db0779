"""Turns a program's own comparison into expected values of the kernel's output that it compared."""

from dataclasses import replace
from itertools import count
from math import prod
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from simulator.frontends.torch_device import comparisons
from simulator.frontends.torch_device.comparisons import Compared
from simulator.frontends.torch_device.tensors import Origin, span_elems
from simulator.recording.recorder import Recorder
from simulator.recording.records import Tensor


def expect_as_compared(recorder: Recorder, error: BaseException) -> bool:
    """Whether the error is such a comparison's, and the checks will now report it as a `mismatch`."""
    return any(_is_behind(each, error) and _expect_an_output(recorder, each, False) for each in comparisons.failed)


def expect_as_passed(recorder: Recorder) -> None:
    """So that the run shows the margins. One that has a mismatch is left with that."""
    for each in () if recorder.catalog.expectations else comparisons.passed:
        _expect_an_output(recorder, each, True)


def _expect_an_output(recorder: Recorder, compared: Compared, passes: bool) -> bool:
    expected = {each.name for each in recorder.catalog.expectations}
    for tensor in (recorder.tensor(each) for launch in reversed(recorder.launches) for each in launch.outputs):
        for side in (0, 1):
            flats = _elements(recorder, tensor, compared.values[side], compared.origins[side])
            if flats is None or (passes and (tensor.name in expected or flats.size < prod(tensor.shape))):
                continue
            if _expect(recorder, tensor, flats, compared, side, passes):
                return True
    return False


def _is_behind(failure: Compared, error: BaseException | None) -> bool:
    """A test runner's exit hides which error it was, and a comparison that gave False raised none."""
    if isinstance(error, SystemExit) or failure.error is None:
        return isinstance(error, SystemExit | AssertionError)
    while error and error is not failure.error:
        error = error.__cause__ or error.__context__
    return error is not None


def _elements(recorder: Recorder, tensor: Tensor, values: NDArray[Any], origin: Origin | None) -> NDArray[Any] | None:
    """Those of the output that hold the values, if it still does. With no origin, it must be all of them."""
    held = recorder.array(tensor.id).reshape(-1)
    flats = np.arange(held.size)
    if origin and origin.block.memory != tensor.memory:
        return None
    for shape, strides, offset in origin.views if origin else ():
        if offset + span_elems(shape, strides) > flats.size:
            return None
        flats = as_strided(flats[offset:], shape, [stride * flats.itemsize for stride in strides]).reshape(-1)
    with np.errstate(all="ignore"):
        is_held = flats.size == values.size and np.array_equal(
            held[flats].astype(np.float64), values.reshape(-1).astype(np.float64), equal_nan=True
        )
    return flats if is_held and flats.size else None


def _expect(
    recorder: Recorder, tensor: Tensor, flats: NDArray[Any], compared: Compared, side: int, passes: bool
) -> bool:
    """Elements that were not compared are expected as they are."""
    got, wanted = compared.values[side], compared.values[1 - side]
    if got.shape != wanted.shape or "c" in (got.dtype.kind, wanted.dtype.kind):
        return False
    with np.errstate(all="ignore"):
        expected = (
            recorder.array(tensor.id)
            .reshape(-1)
            .astype(np.float64 if tensor.dtype.is_float or wanted.dtype.kind == "f" else np.int64)
        )
        expected[flats] = wanted.reshape(-1)
        if (
            np.isclose(got.astype(float), wanted.astype(float), compared.rtol, compared.atol, equal_nan=True).all()
            != passes
        ):
            return False  # it has other rules than ours, such as for a type or a NaN
    declared = replace(recorder.catalog.declarations[tensor.declaration], name=_free_name(recorder, tensor))
    recorder.amend(tensor.declaration, declared)
    recorder.expect(declared.name, expected.reshape(tensor.shape), compared.rtol, compared.atol)
    return True


def _free_name(recorder: Recorder, tensor: Tensor) -> str:
    """Expected values are for the last output of their name."""
    last = {each.name: each.id for launch in recorder.launches for each in map(recorder.tensor, launch.outputs)}
    if last[tensor.name] == tensor.id:
        return tensor.name
    return next(name for number in count(1) if (name := f"{tensor.name}_{number}") not in last)
