"""Comparing lanes into bits, and choosing lanes by bits."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from simulator.chip import Buffer
from simulator.dtypes import DType
from simulator.frontends.tik.allocation import declare
from simulator.frontends.tik.calls.base import call
from simulator.frontends.tik.calls.lanes import LaneCalls, Strided
from simulator.frontends.tik.expressions import Expr, Whole, cast, choose
from simulator.frontends.tik.scalars import settable
from simulator.frontends.tik.tensors import Tensor
from simulator.isa.definition import BLOCK
from simulator.isa.selection import Relation

_MASK_BYTES = 16


def _comparisons(relation: Relation) -> tuple[Callable[..., Any], ...]:
    def tensors(
        self: "SelectionCalls", dst: Tensor, src0: Tensor, src1: Tensor, repeat_times: Whole, src0_blk_stride: Whole,
        src1_blk_stride: Whole, src0_rep_stride: Whole, src1_rep_stride: Whole,
    ) -> None:  # fmt: skip
        sources = (src0, src0_blk_stride, src0_rep_stride), (src1, src1_blk_stride, src1_rep_stride)
        self._compare(relation, None, repeat_times, dst, *sources)

    def dense(
        self: "SelectionCalls", dst: Tensor, src0: Tensor, src1: Tensor, repeat_times: Whole, src0_rep_stride: Whole,
        src1_rep_stride: Whole,
    ) -> None:  # fmt: skip
        self._compare(relation, None, repeat_times, dst, (src0, 1, src0_rep_stride), (src1, 1, src1_rep_stride))

    def with_scalar(
        self: "SelectionCalls", dst: Tensor, src: Tensor, scalar: Any, repeat_times: Whole, src_blk_stride: Whole,
        src_rep_stride: Whole,
    ) -> None:  # fmt: skip
        self._check_types(src)
        source, bits = (src, src_blk_stride, src_rep_stride), self._scalar(scalar, src.element_type)
        self._lanes("compare", None, repeat_times, dst=dst, src0=source, scalar=bits, mode=relation)

    def into_register(
        self: "SelectionCalls", mask: Any, src0: Tensor, src1: Tensor, src0_stride: Whole, src1_stride: Whole
    ) -> Tensor:
        self._compare(relation, mask, 1, self._cmpmask, (src0, src0_stride, 0), (src1, src1_stride, 0))
        return self._cmpmask

    forms: dict[str, Any] = {"vcmpv": tensors, "vec_cmpv": dense, "vcmpvs": with_scalar, "vcmp": into_register}
    return tuple(call(method, f"{prefix}_{relation.name.lower()}") for prefix, method in forms.items())


class SelectionCalls(LaneCalls):
    vcmpv_lt, vec_cmpv_lt, vcmpvs_lt, vcmp_lt = _comparisons(Relation.LT)
    vcmpv_le, vec_cmpv_le, vcmpvs_le, vcmp_le = _comparisons(Relation.LE)
    vcmpv_gt, vec_cmpv_gt, vcmpvs_gt, vcmp_gt = _comparisons(Relation.GT)
    vcmpv_ge, vec_cmpv_ge, vcmpvs_ge, vcmp_ge = _comparisons(Relation.GE)
    vcmpv_eq, vec_cmpv_eq, vcmpvs_eq, vcmp_eq = _comparisons(Relation.EQ)
    vcmpv_ne, vec_cmpv_ne, vcmpvs_ne, vcmp_ne = _comparisons(Relation.NE)

    @call
    def vreduce(
        self, mask: Any, dst: Tensor, src0: Tensor, src1_pattern: Any, repeat_times: Whole, src0_blk_stride: Whole,
        src0_rep_stride: Whole, src1_rep_stride: Whole, stride_unit: int = 0, rsvd_scalar: Any = None,
        mask_mode: str = "normal",
    ) -> None:  # fmt: skip
        source = self._in_blocks((src0, src0_blk_stride, src0_rep_stride), stride_unit)
        pattern_bytes = choose(src1_rep_stride, BLOCK // src0.element_type.size, 0)
        self._pack(mask, mask_mode, repeat_times, dst, source, src1_pattern, pattern_bytes, rsvd_scalar)

    @call
    def vreducev2(
        self, mask: Any, dst: Tensor, src0: Tensor, src1_pattern: Any, repeat_times: Whole, src0_blk_stride: Whole,
        src0_rep_stride: Whole, src1_rep_stride: Whole, rsvd_scalar: Any = None, mask_mode: str = "normal",
    ) -> None:  # fmt: skip
        if mask_mode == "counter":
            if isinstance(repeat_times, Expr) or repeat_times != 1:
                raise self._refuse(": npuviz supports counter mode only with a repeat_times of 1")
            source, pattern_bytes = (src0, src0_blk_stride, 8 * src0_blk_stride), BLOCK // src0.element_type.size
        else:
            source, pattern_bytes = (src0, src0_blk_stride, src0_rep_stride), src1_rep_stride * BLOCK
        self._pack(mask, mask_mode, repeat_times, dst, source, src1_pattern, pattern_bytes, rsvd_scalar)

    @call
    def mov_tensor_to_cmpmask(self, src: Tensor) -> Tensor:
        self._program.issue("move_register", dst=self._cmpmask, src=src, size_bytes=_MASK_BYTES)
        return self._cmpmask

    @call
    def mov_cmpmask_to_tensor(self, dst: Tensor, src_cmpmask: Tensor) -> None:
        self._program.issue("move_register", dst=dst, src=src_cmpmask, size_bytes=_MASK_BYTES)

    @call
    def vsel(
        self, mask: Any, mode: int, dst: Tensor, sel: Tensor, src0: Tensor, src1: Any, repeat_times: Whole,
        dst_blk_stride: Whole, src0_blk_stride: Whole, src1_blk_stride: Whole, dst_rep_stride: Whole = 0,
        src0_rep_stride: Whole = 0, src1_rep_stride: Whole = 0,
    ) -> None:  # fmt: skip
        sources = (src0, src0_blk_stride, src0_rep_stride), (src1, src1_blk_stride, src1_rep_stride)
        self._select(mask, mode, repeat_times, sel, (dst, dst_blk_stride, dst_rep_stride), *sources)

    @call
    def vec_sel(
        self, mask: Any, mode: int, dst: Tensor, sel: Tensor, src0: Tensor, src1: Any, repeat_times: Whole,
        dst_rep_stride: Whole = 0, src0_rep_stride: Whole = 0, src1_rep_stride: Whole = 0,
    ) -> None:  # fmt: skip
        sources = (src0, 1, src0_rep_stride), (src1, 1, src1_rep_stride)
        self._select(mask, mode, repeat_times, sel, (dst, 1, dst_rep_stride), *sources)

    @cached_property
    def _cmpmask(self) -> Tensor:
        return Tensor(self._program, declare(self._program, "CMPMASK", Buffer.REG, DType.uint16, [_MASK_BYTES // 2]))

    def _compare(self, relation: Relation, mask: Any, repeat: Whole, dst: Tensor, src0: Strided, src1: Strided) -> None:
        self._check_types(src0[0], src1[0])
        self._lanes("compare", mask, repeat, dst=dst, src0=src0, src1=src1, mode=relation)

    def _select(
        self, mask: Any, mode: int, repeat: Whole, sel: Tensor, dst: Strided, src0: Strided, src1: Strided
    ) -> None:
        other: dict[str, Any] = {"src1": src1}
        if self._constant(mode, "mode", (0, 1, 2)) == 1:
            other = {"scalar": self._scalar(src1[0], dst[0].element_type, "src1")}
        elif not isinstance(src1[0], Tensor):
            raise self._refuse(f"'s src1 must be a Tensor in mode {mode}; only mode 1 takes a scalar")
        self._check_types(dst[0], src0[0], None if mode == 1 else src1[0])
        if mode == 0 and sel.buffer is Buffer.UB:  # this mode reads its bits from the register
            size_bytes = min(BLOCK // dst[0].element_type.size, _MASK_BYTES)
            self._program.issue("move_register", dst=self._cmpmask, src=sel, size_bytes=size_bytes)
            sel = self._cmpmask
        self._lanes("select", mask, repeat, dst=dst, src0=src0, extra=sel, mode=int(mode > 0), **other)

    def _pack(
        self, mask: Any, mask_mode: str, repeat: Whole, dst: Tensor, source: Strided, pattern: Any,
        pattern_bytes: Whole, counter: Any,
    ) -> None:  # fmt: skip
        """`pattern_bytes` is how far a pattern in a tensor moves on in each repeat."""
        self._check_types(dst, source[0])
        fields: dict[str, Any] = {"dst": dst, "src0": source, "mask_mode": mask_mode}
        if isinstance(pattern, Tensor):
            fields |= {"extra": pattern, "src1_rep": pattern_bytes}
        else:
            fields["mode"] = self._program.whole(pattern, "src1_pattern")
        self._lanes("pack", mask if mask_mode == "counter" else None, repeat, **fields)
        if counter is not None:
            count = settable(counter, f"{self._program.call_name}'s rsvd_scalar")
            count.store(cast(self._program.result("pack", "kept"), count.element_type))
