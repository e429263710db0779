"""Run by test_plugin.py, which knows by its name how each test must end."""

import copy
import ctypes
import os
import subprocess
import unittest

import pytest
import shift_ops
import torch
import torch_npu
from torch_npu.testing.testcase import TestCase

X = torch.arange(64.0).reshape(4, 16)
KEPT = X.npu()


def shift(x, y=None):
    y = torch.empty(4, 16, device="npu") if y is None else y
    shift_ops.shift(x.data_ptr(), y.data_ptr())
    return y


@pytest.fixture
def library(tmp_path):
    source = os.path.join(os.path.dirname(__file__), "kernels.cpp")  # noqa: PTH118, PTH120
    flags = ["-shared", "-xcce", "--npu-arch=dav-2201", "-DOFFSET=1"]
    subprocess.run(["bisheng", *flags, source, "-o", tmp_path / "jit.so"], check=True)
    return ctypes.CDLL(tmp_path / "jit.so")


def on_stream(library, x, y):
    library.call_shift(torch.npu.current_stream(), *(ctypes.c_void_p(each.data_ptr()) for each in (x, y)))


def test_passes_with_torchs_own_operators():
    def work(x):
        y = x.clone()
        y[1, ::2], y[y > 60] = 7, -1
        parts = y % 5, y.t() @ y, torch.cat([y, x]).topk(3, 0)[0], y.half().view(torch.int16) & 255, y.nonzero()
        return [*parts, torch.nn.functional.conv1d(y[None], x[:2].reshape(2, 4, 4)), copy.deepcopy(y)]

    assert X.pin_memory().is_pinned() and torch.ones(2, pin_memory=True)[1:].is_pinned() and not X.is_pinned()
    assert not X.t().npu().is_contiguous() and torch.empty_like(X.t().npu()).is_contiguous()
    for got, expected in zip(work(X.to("npu:1")), work(X), strict=True):
        assert got.device.type == "npu" and torch.equal(got.cpu(), expected)


def test_passes_with_products_summed_in_order():
    a, b = torch.randn(2, 5, 600).half(), torch.randn(2, 600, 7).half()
    sums = (a.float()[..., None] * b.float()[:, None]).numpy().cumsum(2, dtype="f")[:, :, -1]
    assert (torch.bmm(a.npu(), b.npu()).cpu().numpy() == sums.astype("e")).all()
    assert ((a[0].npu() @ b[0].npu()).cpu().numpy() == sums[0].astype("e")).all()


def test_passes_through_kernels_and_torch_in_turn():
    y = shift(KEPT)
    y[:, ::2] *= 2
    expected = X + 1
    expected[:, ::2] *= 2
    assert not torch.allclose(y.cpu(), X)
    torch.testing.assert_close(shift(y).cpu(), expected + 1)


def test_passes_on_a_tensor_that_is_filled_in_parts():
    x = torch.empty(4, 16, device="npu")
    x[:, :8], x[:, 8:] = 1, 2
    assert shift(x).sum().item() == 64 + 96


def test_passes_with_fractals_in_memory():
    rows = torch.arange(512.0).reshape(16, 32)
    x = torch_npu.npu_format_cast(rows.npu(), 29)
    assert torch.equal(shift(x).cpu(), rows[:4, :16] + 1) and torch.equal(x.cpu(), rows)


def test_passes_through_ctypes_with_streams_in_order(library):
    x, y, side = X.npu(), torch.empty(4, 16, device="npu"), torch.npu.Stream()
    with torch.npu.stream(side):
        on_stream(library, x, y)
    torch.npu.current_stream().wait_stream(side)
    assert torch.equal(y.cpu(), X + 1)


def test_streams_out_of_order(library):
    x, y = X.npu(), torch.empty(4, 16, device="npu")
    with torch.npu.stream(torch.npu.Stream()):
        on_stream(library, x, y)
    assert torch.equal(y.cpu(), X + 1)


def test_empty():
    shift(torch.empty(4, 16, device="npu"))


def test_half_filled():
    x = torch.empty(4, 16, device="npu")
    x[:, :8] = 1
    shift(x)


def test_overrun():
    shift(KEPT, torch.empty(2, 16, device="npu"))


def wrong():
    expected = X + 1
    expected[2, 5] = 0
    return expected


def test_assert_close():
    source = X.npu()
    result = shift(source)
    shift(result)
    torch.testing.assert_close(result[1:3].cpu(), wrong()[1:3])


def test_allclose():
    assert torch.allclose(wrong().double(), shift(KEPT).cpu().double())


class Vendors(TestCase):
    def test_rtol(self):
        self.assertRtolEqual(shift(KEPT).cpu(), wrong())

    def test_passes_within_rtol(self):
        self.assertRtolEqual(shift(KEPT).cpu(), (X + 1) * 1.00005)


class Parts(unittest.TestCase):
    def test_subtests(self):
        for number in range(2):
            with self.subTest(number):
                self.assertEqual(shift(KEPT)[0, 0].item(), number)


def test_other_assertion():
    with pytest.raises(AssertionError):
        torch.testing.assert_close(shift(KEPT).cpu(), wrong())
    assert X.dim() == 3


def test_kernel_falls(library):
    library.call_fall()


def test_process_ends():
    os._exit(0)


def test_does_not_compile():
    with pytest.raises(RuntimeError):
        shift_ops.broken()


def test_built_in():
    torch_npu.npu_swiglu(KEPT)


@pytest.mark.skip
def test_skipped(): ...


@pytest.mark.xfail(strict=True)
def test_known_fault():
    test_empty()
