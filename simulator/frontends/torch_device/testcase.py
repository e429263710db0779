"""Stands in for `torch_npu.testing.testcase`."""

import os
import random
import unittest
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.frontends.torch_device.comparisons import as_array, remember
from simulator.frontends.torch_device.library import torch

__all__ = ["TestCase", "run_tests"]

_VENDORS_SEED = 666


def run_tests() -> None:
    unittest.main()


class TestCase(unittest.TestCase):
    precision, npu_device = 1e-5, "npu:0"

    def setUp(self) -> None:
        seed = int(os.environ.get("SEED", _VENDORS_SEED))
        torch().manual_seed(seed)
        random.seed(seed)

    def assertRtolEqual(
        self,
        x: Any,
        y: Any,
        prec: float = 1e-4,
        prec16: float = 1e-3,
        auto_trans_dtype: bool = False,
        message: str | None = None,
    ) -> None:
        """The precision is the absolute limit, the relative one, and the share of elements that may miss either."""
        __tracebackhide__ = True
        if isinstance(x, Sequence) and isinstance(y, Sequence):
            self.assertEqual(len(x), len(y))
            for pair in zip(x, y, strict=True):
                self.assertRtolEqual(*pair, prec, prec16, auto_trans_dtype, message)
            return
        like = next((each.dtype for each in (x, y) if torch().is_tensor(each)), None)
        first, second = (torch().as_tensor(each, dtype=like if isinstance(each, Sequence) else None) for each in (x, y))
        first = first.to(second.dtype) if auto_trans_dtype else first
        if (first.shape, first.dtype) != (second.shape, second.dtype):
            self.fail(
                message or f"{first.dtype}{list(first.shape)} is compared with {second.dtype}{list(second.shape)}"
            )
        limit = 0 if first.dtype == torch().bool else prec16 if first.dtype == torch().float16 else prec
        ours, theirs = as_array(first).astype(np.float64), as_array(second).astype(np.float64)
        with np.errstate(all="ignore"):
            errors = np.abs(ours - theirs)
            limits = limit, limit * np.maximum(np.abs(ours), np.abs(theirs))
            missed = min(int(np.count_nonzero(~(errors <= each))) for each in limits)
        if missed > limit * ours.size:
            self._fail_on(first, second, limit, limit, message or f"{missed:,} of {ours.size:,} elements differ")
        remember(first, second, limit, limit, True)

    def assertEqual(  # type: ignore[override]
        self, first: Any, second: Any, prec: Any = None, message: Any = None, **options: Any
    ) -> None:
        """Numbers and tensors may differ by `prec`."""
        prec, message = (None, prec) if isinstance(prec, str) else (prec, message or options.get("msg"))
        limit = self.precision if prec is None else prec
        numeric = torch().Tensor | np.ndarray | float
        if isinstance(first, numeric) or isinstance(second, numeric):
            ours, theirs = (as_array(each).astype(np.float64) for each in (first, second))
            if ours.ndim and theirs.ndim:
                super().assertEqual(ours.shape, theirs.shape, message)
            if not _is_within(ours, theirs, limit):
                self._fail_on(first, second, 0, limit, message or f"the values differ by more than {limit}")
        elif isinstance(first, list | tuple) and isinstance(second, list | tuple):
            super().assertEqual(len(first), len(second), message)
            for pair in zip(first, second, strict=True):
                self.assertEqual(*pair, prec, message)
        else:
            super().assertEqual(first, second, message)

    def _fail_on(self, first: Any, second: Any, rtol: float, atol: float, message: str) -> None:
        __tracebackhide__ = True
        error = self.failureException(message)
        remember(first, second, rtol, atol, error)
        raise error


def _is_within(first: NDArray[Any], second: NDArray[Any], limit: float) -> bool:
    return bool(np.isclose(first, second, rtol=0, atol=limit, equal_nan=True).all())
