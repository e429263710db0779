import numpy as np
import pytest

from simulator.layouts import Layout, layout_of_shape


@pytest.mark.parametrize(("name", "offset"), [("ND", 834), ("NZ", 786), ("zZ", 1042), ("nZ", 1057)])
def test_a_worked_example(name, offset):
    layout = Layout(name, (32, 48))
    assert layout.offset_of((17, 18)) == offset
    assert layout.index_of(offset) == (17, 18)
    assert layout.to_logical(np.arange(layout.size))[17, 18] == offset


def test_nc1hwc0_keeps_sixteen_channels_side_by_side():
    stored = np.arange(2 * 3 * 4 * 5 * 16).reshape(2, 3, 4, 5, 16)
    layout = layout_of_shape("NC1HWC0", stored.shape)
    logical = layout.to_logical(stored)
    assert logical[1, 2 * 16 + 7, 3, 4] == stored[1, 2, 3, 4, 7]
    np.testing.assert_array_equal(layout.to_stored(logical), stored.ravel())


def test_a_shape_of_partial_fractals_is_refused():
    with pytest.raises(ValueError, match="whole number"):
        Layout("NZ", (20, 16))
    assert layout_of_shape("NZ", (2, 20, 16)) is None
