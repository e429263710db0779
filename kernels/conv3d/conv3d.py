"""A 3 × 3 × 3 convolution with a bias, in PyPTO.

x is [images][channels][depth][height][width]. Vector cores put the
channels last, and the cube does one product for each of the taps.
"""

import pypto
from pypto import pypto_impl

Half = pypto.Tensor([...], pypto.DT_FP16)


@pypto.jit
def conv3d(x: Half, w: Half, bias: Half, y: Half):
    pypto.set_vec_tile_shapes(1, 16, 1, 16, 16)
    pypto.set_conv_tile_shapes(
        pypto_impl.TileL1Info(
            tileHin=6,
            tileHout=4,
            tileWin=16,
            tileWout=16,
            tileCinFmap=16,
            tileCinWeight=16,
            tileN=32,
            tileBatch=1,
        )
    )
    features = pypto.conv(
        x,
        w,
        pypto.DT_FP16,
        strides=[1, 1, 1],
        paddings=[1] * 6,
        dilations=[1, 1, 1],
        extend_params={"bias_tensor": bias},
    )
    y[:] = pypto.relu(features)
