"""The value of an expression, for Python: shapes and printing."""

from collections.abc import Callable

import numpy as np

from simulator.dtypes import DType
from simulator.frontends.tik.assembler import Assembler
from simulator.frontends.tik.expressions import Expr, Operation, Register, Whole
from simulator.frontends.tik.processor import Code, Pause, Processor, run


class _Snippet(Assembler):
    def __init__(self, read: Callable[[Expr], int]) -> None:
        super().__init__()
        self._read = read

    def lower(self, value: Whole) -> int:
        if isinstance(value, Operation) and value.code is Code.GET:
            value = Register(value.element_type, int(evaluate(value.operands[0], self._read)))
        return super().lower(value)

    def lower_leaf(self, leaf: Expr) -> int:
        return self.lower(self._read(leaf))


def evaluate(value: Whole, read: Callable[[Expr], int]) -> float:
    """`read` gives the bits of a Register or an Element."""
    if isinstance(value, int):
        return value
    snippet = _Snippet(read)
    result = snippet.lower(value)
    processor = Processor(steps=snippet.step_table(), registers=np.array(snippet.registers, np.int64))
    while (pause := run(processor)) != Pause.END:
        processor.position += pause == Pause.DOUBT
    kind, bits = value.element_type, int(processor.registers[result])
    return kind.from_bits(bits) if kind.is_float or kind is DType.uint64 else bits
