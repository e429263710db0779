"""What a program declares: its tensors' memory, and how long things live."""

from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from simulator.chip import Buffer
from simulator.dtypes import DType
from simulator.frontends.tik.expressions import Expr, Register, Whole
from simulator.recording.records import Declaration

SCOPES = {
    "global": Buffer.GM,
    "local.UB": Buffer.UB,
    "local.L1": Buffer.L1,
    "local.L0A": Buffer.L0A,
    "local.L0B": Buffer.L0B,
    "local.L0C": Buffer.L0C,
}


@dataclass(eq=False)
class Lifetime:
    """The body of a loop, a branch or a `new_stmt_scope`."""

    program: object
    link: int = -1  # the last entry of the program's chain of what is alive
    used_bytes: dict[Buffer, Whole] = field(default_factory=dict)
    copies: int = 1  # of each tensor declared here, under `thread_num`
    copy: Whole = 0  # the one that this iteration uses
    is_open: bool = True

    def inner(self) -> "Lifetime":
        return Lifetime(self.program, self.link, dict(self.used_bytes), self.copies, self.copy)


@dataclass(eq=False)
class Storage:
    """The memory behind a tensor and all of its views."""

    declaration: Declaration
    shape: list[Whole]
    first_id: Register  # of its copies in the recording
    lifetime: Lifetime
    address: Whole = 0
    size_bytes: Whole = 0
    pitch_bytes: Whole = 0  # from one copy to the next
    link: int = -1  # its own entry in the chain of what is alive
    is_workspace: bool = False
    starts_zeroed: bool = False
    contents: NDArray[Any] | None = None
    flat_from_start: bool = False  # see Tensor.offset
    is_used: bool = False

    @property
    def is_placed_late(self) -> bool:
        return isinstance(self.address, Expr) or isinstance(self.size_bytes, Expr)


class View:
    """A place in a Storage: all that an instruction takes of a tensor."""

    storage: Storage
    element_type: DType
    offset_bytes: Whole

    @property
    def buffer(self) -> Buffer:
        return self.storage.declaration.buffer


class Element(Expr):
    """Each evaluation is a load by the scalar unit."""

    def __init__(self, view: View) -> None:
        self.view, self.element_type = view, view.element_type
