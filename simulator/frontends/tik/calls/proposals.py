"""Region proposals, sorting and non-maximum suppression."""

from functools import cached_property
from typing import Any

from simulator.chip import Buffer
from simulator.dtypes import DType
from simulator.frontends.tik.allocation import declare
from simulator.frontends.tik.calls.base import Calls, call
from simulator.frontends.tik.expressions import Register, Whole, cast
from simulator.frontends.tik.scalars import settable
from simulator.frontends.tik.spelling import COMMON_SPELLING
from simulator.frontends.tik.tensors import Tensor
from simulator.isa.numbers import ONE

_FIELD_SPELLING = COMMON_SPELLING | {"src0": "src", "field": "mode_number"}
_MERGE_SPELLING = COMMON_SPELLING | {
    f"{field}{index}": f"{parameter}[{index}]"
    for field, parameter in (("src", "src_list"), ("length", "element_count_list"))
    for index in range(4)
}


class ProposalCalls(Calls):
    @call
    def vconcat(self, dst: Tensor, src: Tensor, repeat_times: Whole, mode_number: Whole) -> None:
        self._proposals("concat", repeat_times, dst, src, field=mode_number)

    @call
    def vextract(self, dst: Tensor, src: Tensor, repeat_times: Whole, mode_number: Whole) -> None:
        self._proposals("extract", repeat_times, dst, src, field=mode_number)

    @call
    def vrpac(self, dst: Tensor, src: Tensor, repeat_times: Whole) -> None:
        self._proposals("box_area", repeat_times, dst, src, edge=self._rpn_offset)

    @call
    def viou(self, dst: Tensor, src0: Tensor, src1: Tensor, repeat_times: Whole) -> None:
        self._proposals("box_overlap", repeat_times, dst, src0, src1, edge=self._rpn_offset)

    @call
    def vaadd(self, dst: Tensor, src0: Tensor, src1: Tensor, repeat_times: Whole) -> None:
        self._proposals("outer_add", repeat_times, dst, src0, src1)

    @call
    def set_rpn_offset(self, offset: Any) -> None:
        self._program.assign(self._rpn_offset, self._scalar(offset, DType.float32, "offset"))

    @call
    def set_rpn_cor_ir(self, number: Any) -> Tensor:
        self._program.issue("store", dst=self._suppressed, value=self._scalar(number, DType.uint16, "number"))
        return self._suppressed

    @call
    def rpn_cor(
        self, src0: Tensor, src1: Tensor, src0_rep_stride: Whole, src1_rep_stride: Whole, repeat_times: Whole
    ) -> Tensor:
        strides = {"rows_rep": src0_rep_stride, "flags_rep": src1_rep_stride, "repeat": repeat_times}
        self._program.issue("suppress", dst=self._suppressed, rows=src0, flags=src1, **strides)
        return self._suppressed

    @call
    def rpn_cor_diag(self, dst: Tensor, src: Tensor, src_register: Tensor) -> None:
        self._program.issue("suppress_diagonal", dst=dst, register=src_register, rows=src)

    @call
    def vrpsort16(self, dst: Tensor, src: Tensor, repeat_times: Whole) -> None:
        self._check_types(dst, src)
        self._program.issue("sort16", dst=dst, src=src, repeat=repeat_times)

    @call
    def vsort32(self, dst: Tensor, src0: Tensor, src1: Tensor, repeat_times: Whole) -> None:
        self._check_types(dst, src0)
        self._program.issue("sort32", dst=dst, src=src0, indices=src1, repeat=repeat_times)

    @call
    def vmrgsort4(
        self, dst: Tensor, src_list: Any, element_count_list: Any, if_exhausted_suspension: Whole, valid_bit: Any,
        repeat_times: Whole = 1, vms4_sr_scalar_array: Any = None,
    ) -> list[Register]:  # fmt: skip
        valid = int(valid_bit, 2) if isinstance(valid_bit, str) else self._program.whole(valid_bit, "valid_bit")
        lengths = self._lengths(element_count_list, 4)
        lists = [*self._lists(src_list), None, None][:4]
        if isinstance(valid, int):
            lists = [each if valid >> index & 1 else None for index, each in enumerate(lists)]
        else:
            lengths = [length * (valid >> index & 1) for index, length in enumerate(lengths)]
        self._merge("merge_proposals", dst, lists, lengths, if_exhausted_suspension, repeat_times, vms4_sr_scalar_array)
        return self._taken

    @call
    def vmrgsort(
        self, dst: Tensor, src_list: Any, element_count_list: Any, if_exhausted_suspension: Whole,
        repeat_times: Whole = 1, vms4_sr_scalar_array: Any = None,
    ) -> list[Register]:  # fmt: skip
        lists = self._lists(src_list)
        lengths = self._lengths(element_count_list, len(lists))
        self._merge("merge", dst, lists, lengths, if_exhausted_suspension, repeat_times, vms4_sr_scalar_array)
        return self._taken

    @call
    def mov_vmrgsort4_sr_to_scalar(self, scalar_list: Any, vms4_sr: Any = None) -> None:
        self._give_taken(scalar_list)

    @cached_property
    def _rpn_offset(self) -> Register:
        return self._program.new_register(value=ONE)

    @cached_property
    def _suppressed(self) -> Tensor:
        return Tensor(self._program, declare(self._program, "RPN_COR_IR", Buffer.REG, DType.uint16, [1]))

    @cached_property
    def _taken(self) -> list[Register]:
        """How many records the last merge took from each list."""
        return [self._program.new_register() for _ in range(4)]

    def _proposals(
        self, op: str, repeat: Whole, dst: Tensor, src0: Tensor, src1: Tensor | None = None, **fields: Whole
    ) -> None:
        self._check_types(dst, src0, src1)
        spelling = _FIELD_SPELLING if src1 is None else COMMON_SPELLING
        self._program.issue(op, spelling, dst=dst, src0=src0, src1=src1, repeat=repeat, **fields)

    def _lists(self, src_list: Any) -> list[Any]:
        is_list = isinstance(src_list, list | tuple) and 2 <= len(src_list) <= 4
        if not is_list or not all(isinstance(each, Tensor) for each in src_list):
            raise self._refuse(f"'s src_list must be a list of two to four Tensors, not {src_list!r}")
        return list(src_list)

    def _lengths(self, counts: Any, lists: int) -> list[Whole]:
        each = list(counts) if hasattr(counts, "__len__") else [counts] * lists
        return [self._program.whole(count, "element_count_list") for count in [*each, 0, 0, 0][:lists]]

    def _merge(
        self, op: str, dst: Tensor, lists: list[Any], lengths: list[Whole], stops: Whole, repeat: Whole, counters: Any
    ) -> None:
        self._check_types(dst, *lists)
        fields: dict[str, Any] = {}
        for index, (source, length) in enumerate(zip(lists, lengths, strict=True)):
            if source is not None:
                fields |= {f"src{index}": source, f"length{index}": length}
        self._program.issue(op, _MERGE_SPELLING, dst=dst, stops=stops, repeat=repeat, **fields)
        for index, register in enumerate(self._taken):
            self._program.assign(register, self._program.result(op, f"taken{index}"))
        if counters is not None:
            self._give_taken(counters)

    def _give_taken(self, scalars: Any) -> None:
        for each, taken in zip(scalars, self._taken, strict=False):
            counter = settable(each, f"each counter of {self._program.call_name}")
            counter.store(cast(taken, counter.element_type))
