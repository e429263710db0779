"""Sums, maxima and minima across lanes."""

from collections.abc import Callable
from typing import Any

from simulator.frontends.tik.calls.base import call
from simulator.frontends.tik.calls.lanes import LaneCalls
from simulator.frontends.tik.expressions import Whole
from simulator.frontends.tik.tensors import Tensor
from simulator.isa.reduction import Report


def _in_groups(op: str) -> Callable[..., None]:
    def method(
        self: "ReductionCalls", mask: Any, dst: Tensor, src: Tensor, repeat_times: Whole, dst_rep_stride: Whole,
        src_blk_stride: Whole, src_rep_stride: Whole, stride_unit: int = 0, *, index_low: bool = False,
        order: bool = False, mask_mode: str = "normal",
    ) -> None:  # fmt: skip
        self._check_types(dst, src)
        report = Report.INDEX_VALUE if index_low or order else Report.VALUE_INDEX
        fields: dict[str, Any] = {"dst": dst, "dst_rep": dst_rep_stride, "src0": (src, src_blk_stride, src_rep_stride)}
        self._lanes(op, mask, repeat_times, stride_unit, mask_mode, mode=report, **fields)

    return call(method, f"v{op}")


def _of_all(op: str) -> Callable[..., None]:
    def method(
        self: "ReductionCalls", mask: Any, dst: Tensor, src: Tensor, work_tensor: Tensor, repeat_times: Whole,
        src_rep_stride: Whole, cal_index: bool = False,
    ) -> None:  # fmt: skip
        self._check_types(dst, src, work_tensor)
        report = Report.VALUE_INDEX if cal_index else Report.VALUE
        self._lanes(op, mask, repeat_times, dst=dst, src0=(src, 1, src_rep_stride), extra=work_tensor, mode=report)

    return call(method, f"vec_{op}")


class ReductionCalls(LaneCalls):
    vcadd, vcmax, vcmin = _in_groups("cadd"), _in_groups("cmax"), _in_groups("cmin")
    vcgadd, vcgmax, vcgmin = _in_groups("cgadd"), _in_groups("cgmax"), _in_groups("cgmin")
    vcpadd = _in_groups("cpadd")
    vec_reduce_add, vec_reduce_max, vec_reduce_min = _of_all("reduce_add"), _of_all("reduce_max"), _of_all("reduce_min")

    @call
    def vec_cpadd(
        self, mask: Any, dst: Tensor, src: Tensor, repeat_times: Whole, dst_rep_stride: Whole, src_rep_stride: Whole
    ) -> None:
        self._check_types(dst, src)
        self._lanes("cpadd", mask, repeat_times, dst=dst, dst_rep=dst_rep_stride, src0=(src, 1, src_rep_stride))
