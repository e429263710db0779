"""The named things in a recording. There are few of each; what there are millions of lives in `tables`."""

from dataclasses import dataclass

from simulator.chip import Buffer, CoreKind
from simulator.dtypes import DType
from simulator.findings import Severity


@dataclass(frozen=True)
class Frame:
    file: str
    line: int
    function: str = ""


@dataclass(frozen=True)
class Core:
    name: str
    kind: CoreKind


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


@dataclass(frozen=True)
class Note:
    """A fault that a front end saw in a call. It becomes a finding if that call runs."""

    kind: str
    severity: Severity
    message: str


@dataclass(frozen=True)
class Site:
    """A place in the source that issues one kind of instruction."""

    op: str
    call: str  # the API function, in the user's spelling
    stack: tuple[Frame, ...]  # the user's frames, innermost first
    spelling: dict[str, str]  # the API's names for the instruction's fields, where they differ
    notes: tuple[Note, ...] = ()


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
