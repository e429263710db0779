"""Transposes, gather and scatter."""

from collections.abc import Callable
from typing import Any

from simulator.frontends.tik.calls.base import call
from simulator.frontends.tik.calls.lanes import LaneCalls
from simulator.frontends.tik.expressions import Whole
from simulator.frontends.tik.tensors import Tensor


def _block_transpose(name: str) -> Callable[..., None]:
    def method(
        self: "RearrangingCalls", dst_high_half: Whole, src_high_half: Whole, dst_list: Any, src_list: Any,
        repeat_times: Whole, dst_rep_stride: Whole, src_rep_stride: Whole,
    ) -> None:  # fmt: skip
        blocks = {
            f"{side}{index}": block
            for side, listed in (("dst", dst_list), ("src", src_list))
            for index, block in enumerate(self._several(listed, 16, f"{side}_list"))
        }
        if not all(isinstance(block, Tensor) for block in blocks.values()):
            raise self._refuse("'s dst_list and src_list must hold Tensors")
        self._check_types(*blocks.values())
        strides = {"repeat": repeat_times, "dst_rep": dst_rep_stride, "src_rep": src_rep_stride}
        self._program.issue("transpose_blocks", **blocks, **strides, dst_high=dst_high_half, src_high=src_high_half)

    return call(method, name)


class RearrangingCalls(LaneCalls):
    vnchwconv, vec_trans_scatter = _block_transpose("vnchwconv"), _block_transpose("vec_trans_scatter")

    @call
    def vtranspose(self, dst: Tensor, src: Tensor) -> None:
        self._check_types(dst, src)
        self._program.issue("transpose", dst=dst, src=src)

    @call
    def vec_trans(
        self, dst: Tensor, src: Tensor, repeat_times: Whole, dst_rep_stride: Whole, src_rep_stride: Whole
    ) -> None:
        self._check_types(dst, src)
        self._check_positive(repeat_times=repeat_times)
        strides = {"dst_rep": dst_rep_stride, "src_rep": src_rep_stride}
        self._program.issue("transpose", dst=dst, src=src, repeat=repeat_times, **strides)

    @call
    def v4dtrans(self, chw2hwc: bool, dst: Tensor, src: Tensor, m_len: Whole, channels: Whole) -> None:
        self._check_types(dst, src)
        names = ("rows", "columns") if chw2hwc else ("columns", "rows")
        spelling, sizes = (dict(zip(names, pair, strict=True)) for pair in (("channels", "m_len"), (channels, m_len)))
        self._program.issue("transpose_matrix", spelling, dst=dst, src=src, **sizes)  # type: ignore[arg-type]

    @call
    def vgather(
        self, mask: Any, dst: Tensor, src: Tensor, src_offset: Tensor, repeat_times: Whole, dst_rep_stride: Whole,
        base_addr: Whole = 0, stride_unit: int = 0, mask_mode: str = "normal",
    ) -> None:  # fmt: skip
        self._check_types(dst, src)
        fields: dict[str, Any] = {"dst": (dst, 1 - stride_unit % 2, dst_rep_stride), "src0": src, "src1": src_offset}
        self._lanes("gather", mask, repeat_times, stride_unit, mask_mode, scalar=base_addr, **fields)

    @call
    def vgatherb(
        self, dst: Tensor, src: Tensor, src_offset: Tensor, repeat_times: Whole, dst_blk_stride: Whole,
        dst_rep_stride: Whole,
    ) -> None:  # fmt: skip
        self._check_types(dst, src)
        strides = {"repeat": repeat_times, "dst_blk": dst_blk_stride, "dst_rep": dst_rep_stride}
        self._program.issue("gather_blocks", dst=dst, src=src, offsets=src_offset, **strides)

    @call
    def vscatter(
        self, mask: Any, dst: Tensor, src: Tensor, dst_offset: Tensor, repeat_times: Whole, src_rep_stride: Whole,
        base_addr: Whole = 0, stride_unit: int = 0, mask_mode: str = "normal",
    ) -> None:  # fmt: skip
        self._check_types(dst, src)
        fields: dict[str, Any] = {"dst": dst, "src0": (src, 1 - stride_unit % 2, src_rep_stride), "src1": dst_offset}
        self._lanes("scatter", mask, repeat_times, stride_unit, mask_mode, scalar=base_addr, **fields)
