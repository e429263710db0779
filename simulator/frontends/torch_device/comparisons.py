"""Watches a program's own comparisons, and keeps the latest."""

import inspect
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.frontends.torch_device.library import torch
from simulator.frontends.torch_device.memory import arena
from simulator.frontends.torch_device.tensors import Origin, dtype_name, host_view, is_on_device, origin_of

# What `assert_close` allows unless it is told: the relative and the absolute limit.
_TORCHS_LIMITS = {
    "float16": (1e-3, 1e-5),
    "bfloat16": (1.6e-2, 1e-5),
    "float32": (1.3e-6, 1e-5),
    "float64": (1e-7, 1e-7),
}


@dataclass(frozen=True)
class Compared:
    values: tuple[NDArray[Any], NDArray[Any]]
    origins: tuple[Origin | None, Origin | None]
    rtol: float
    atol: float
    error: BaseException | None  # what the comparison raised; None if it gave a verdict


failed: deque[Compared] = deque(maxlen=1)
passed: deque[Compared] = deque(maxlen=4)


def as_array(value: Any) -> NDArray[Any]:
    """A copy, in a type that NumPy has."""
    if not torch().is_tensor(value):
        return np.array(value)
    tensor = (host_view(value) if is_on_device(value) else value).detach()
    is_foreign = tensor.is_floating_point() and tensor.element_size() < 4
    return np.array((tensor.float() if is_foreign else tensor).numpy())


def remember(first: Any, second: Any, rtol: float, atol: float, verdict: bool | BaseException) -> None:
    if all(isinstance(each, torch().Tensor | np.ndarray) for each in (first, second)) and arena().has_recorded:
        try:
            origins = [origin_of(each) if torch().is_tensor(each) else None for each in (first, second)]
            values = as_array(first), as_array(second)
        except (TypeError, RuntimeError):  # a sparse tensor, say, which no kernel wrote
            return
        error = None if isinstance(verdict, bool) else verdict
        (passed if verdict is True else failed).append(Compared(values, (origins[0], origins[1]), rtol, atol, error))


def watch() -> None:
    for owner, name, limits in (
        (torch().testing, "assert_close", None),
        (torch(), "allclose", (1e-5, 1e-8)),
        (torch().Tensor, "allclose", (1e-5, 1e-8)),
        (torch(), "equal", (0, 0)),
        (torch().Tensor, "equal", (0, 0)),
        (np.testing, "assert_allclose", (1e-7, 0)),
        (np.testing, "assert_array_equal", (0, 0)),
    ):
        setattr(owner, name, _watched(getattr(owner, name), limits))


def _watched(compare: Callable[..., Any], default_limits: tuple[float, float] | None) -> Callable[..., Any]:
    operands = list(inspect.signature(compare).parameters)[:2] if inspect.isfunction(compare) else ["input", "other"]

    def note(args: tuple[Any, ...], kwargs: dict[str, Any], verdict: bool | BaseException) -> None:
        names = [*operands, *(() if default_limits == (0, 0) else ("rtol", "atol"))]
        given = dict(zip(names, args, strict=False)) | kwargs
        first, second = map(given.get, operands)
        defaults = default_limits or _TORCHS_LIMITS.get(dtype_name(getattr(first, "dtype", "")), (0, 0))
        rtol, atol = (
            each if given.get(name) is None else given[name]
            for name, each in zip(("rtol", "atol"), defaults, strict=True)
        )
        if np.ndim(rtol) == np.ndim(atol) == 0:
            remember(first, second, float(rtol), float(atol), verdict)

    @wraps(compare)
    def watched(*args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        try:
            verdict = compare(*args, **kwargs)
        except AssertionError as error:
            note(args, kwargs, error)
            raise
        note(args, kwargs, verdict is not False)
        return verdict

    return watched
