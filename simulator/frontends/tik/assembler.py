"""From expressions to the processor's steps."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.dtypes import DType
from simulator.frontends.tik.expressions import Expr, Operation, Register, Whole
from simulator.frontends.tik.processor import Code, Step

_CAN_OVERFLOW = (Code.ADD, Code.SUB, Code.MUL)
_ALWAYS_WATCHED = (Code.DIV, Code.MOD, Code.INDEX)


class Assembler:
    def __init__(self) -> None:
        self.steps: list[list[int]] = []  # the fields of Step
        self.registers = [0]  # as a block finds them
        self._constants = {0: 0}
        self._temporaries: list[int] = []
        self._temporaries_used = 0
        self._lowered: dict[int, tuple[Expr, int]] = {}  # holding the Expr keeps its id from being reused

    def new_register(self, kind: DType = DType.int64, value: int = 0) -> Register:
        self.registers.append((value + (1 << 63)) % (1 << 64) - (1 << 63))
        return Register(kind, len(self.registers) - 1)

    def emit(self, code: Code, target: int = 0, a: int = 0, b: int = 0, c: int = 0, watched: bool = False) -> int:
        """Gives the step's position."""
        self.steps.append([code, target, a, b, c, watched])
        return len(self.steps) - 1

    def lower(self, value: Whole) -> int:
        """The register that holds a value until `release`."""
        if isinstance(value, int):
            if value not in self._constants:
                self._constants[value] = self.new_register(value=value).number
            return self._constants[value]
        if id(value) not in self._lowered:
            register = self._lower_operation(value) if isinstance(value, Operation) else self.lower_leaf(value)
            self._lowered[id(value)] = value, register
        return self._lowered[id(value)][1]

    def lower_leaf(self, leaf: Expr) -> int:
        """Registers and tensors' elements: what a value depends on."""
        raise NotImplementedError

    def release(self) -> None:
        self._temporaries_used = 0
        self._lowered.clear()

    def step_table(self) -> NDArray[Any]:
        return np.array([*self.steps, [Code.END, 0, 0, 0, 0, 0]], np.int32).reshape(-1).view(Step.record_dtype)

    def _lower_operation(self, operation: Operation) -> int:
        a, b, c = [*map(self.lower, operation.operands), 0, 0][:3]
        if self._temporaries_used == len(self._temporaries):
            self._temporaries.append(self.new_register().number)
        target = self._temporaries[self._temporaries_used]
        self._temporaries_used += 1
        overflows = operation.code in _CAN_OVERFLOW and operation.element_type is DType.int32
        self.emit(operation.code, target, a, b, c, watched=overflows or operation.code in _ALWAYS_WATCHED)
        return target
