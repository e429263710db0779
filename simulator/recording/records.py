"""The named things in a recording. There are few of each; what there are millions of lives in the engine's tables."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.chip import Buffer, CoreKind
from simulator.dtypes import DType
from simulator.findings import Severity
from simulator.messages import Message
from simulator.recording.dialect import Dialect

_FAR = 1 << 48


@dataclass(frozen=True)
class Frame:
    file: str
    line: int
    function: str = ""


@dataclass(frozen=True)
class Core:
    name: str
    kind: CoreKind
    device: int = 0


@dataclass(frozen=True)
class Declaration:
    """A tensor as the source declares it. A -1 in `shape` is an axis known only at run time."""

    name: str
    buffer: Buffer
    dtype: DType
    shape: tuple[int, ...]
    where: Frame | None = None
    format: str = ""  # the framework's name for the layout of a kernel argument, such as FRACTAL_NZ
    alias: str = ""  # the source's variable for it, if that differs from `name`


@dataclass(frozen=True)
class Tensor:
    """A declaration placed in memory. Double buffering places one twice. Every core uses the same addresses."""

    id: int
    declaration: int
    name: str  # as declared; several tensors may share it
    unique_name: str  # `name`, or `name#2` where declarations share it; the copies of one declaration agree
    alias: str
    buffer: Buffer
    address: int
    size_bytes: int
    dtype: DType
    shape: tuple[int, ...]
    copy: int
    where: Frame | None
    format: str
    memory: int  # for a global tensor, its allocation

    def view(self, image: NDArray[np.uint8]) -> NDArray[Any]:
        """Its elements in an image of its buffer or allocation."""
        size_bytes = self.size_bytes - self.size_bytes % self.dtype.size
        return image[self.address : self.address + size_bytes].view(self.dtype.numpy).reshape(self.shape)


@dataclass(frozen=True)
class Note:
    """A fault that a front end saw in a call. It becomes a finding if that call runs."""

    kind: str
    severity: Severity
    message: Message


@dataclass(frozen=True)
class Site:
    """A place in the source that issues one kind of instruction."""

    op: str
    call: str  # the API function, in the user's spelling
    stack: tuple[Frame, ...]  # the user's frames, innermost first
    spelling: dict[str, str]  # the API's names for the instruction's fields, where they differ
    notes: tuple[Note, ...] = ()
    library: tuple[Frame, ...] = ()  # the frames of a header library inside `stack[0]`, innermost first
    may_poll: bool = False  # it lies in a loop that only a change in memory can end

    @property
    def frames(self) -> tuple[Frame, ...]:
        """All that a user can step into."""
        return self.library + self.stack


@dataclass(frozen=True)
class Variable:
    """A loop index or scalar of the kernel."""

    name: str
    dtype: DType
    where: Frame | None = None
    is_loop_index: bool = False


@dataclass(frozen=True)
class Launch:
    """`inputs` and `outputs` are tensor ids, in declaration order."""

    name: str
    first_step: int
    inputs: tuple[int, ...]
    outputs: tuple[int, ...]
    made_up: tuple[str, ...] = ()  # the inputs that nobody supplied


@dataclass(frozen=True)
class Print:
    """Text that the program printed just before `step`. `core` is None for host code."""

    text: str
    step: int
    core: int | None = None
    where: Frame | None = None


@dataclass(frozen=True)
class Placement:
    """What makes a `Tensor` of a declaration. A later placement with the same id replaces an earlier one."""

    id: int
    declaration: int
    address: int
    size_bytes: int
    copy: int = 0
    memory: int = -1

    def entry(self, buffer: Buffer) -> tuple[int, int, int, int]:
        """As the engine's TensorEntry."""
        return buffer, min(self.address, _FAR), min(self.size_bytes, _FAR), self.memory


@dataclass(frozen=True)
class Allocation:
    """A piece of global memory, at `offset` in the recording's file of them."""

    offset: int
    size_bytes: int
    defined: bool  # it had contents from the start


@dataclass(frozen=True)
class Scope:
    """A link in a chain of what is alive: one declaration or one variable, and then all of `parent`."""

    parent: int
    declaration: int | None = None
    variable: int | None = None


@dataclass(frozen=True)
class Context:
    """One block of a launch, on its core."""

    launch: int
    block: int
    core: int


@dataclass(frozen=True)
class Expectation:
    name: str
    rtol: float | None
    atol: float | None
    max_mismatch: float
    near_misses_only: bool = False  # the share that may miss is a sample's allowance, not the user's choice


@dataclass(frozen=True)
class Source:
    path: str
    text: str


@dataclass(frozen=True)
class Header:
    language: str
    chip: dict[str, Any]
    seed: int
    dialect: Dialect = field(default_factory=Dialect)
