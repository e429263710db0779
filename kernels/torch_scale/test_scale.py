"""Written for a chip. npuviz builds the library from CMakeLists.txt."""

import pytest
import torch
import torch_npu  # noqa: F401 (it adds the device)

torch.ops.load_library("build/libscale_ops.so")


@pytest.mark.parametrize("rows", [1, 16])
def test_scale(rows):
    x = torch.randn(rows, 256)
    y = torch.ops.scale_ops.scale(x.npu(), 3.0)
    torch.testing.assert_close(y.cpu(), 3 * x)


def test_a_ragged_row_is_refused():
    with pytest.raises(RuntimeError, match="whole blocks"):
        torch.ops.scale_ops.scale(torch.ones(2, 5, device="npu"), 3.0)
