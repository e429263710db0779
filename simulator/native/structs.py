"""C-like records that compiled code and Python share, declared by annotations."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Generic, Self, TypeVar, get_args, get_origin

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Kind:
    """How a field or parameter is held: by `value`, as a `pointer`, or `inline` as `length` items in place."""

    item: Any  # a NumPy scalar type or a Struct class
    held: str = "value"
    length: int = 1

    @property
    def dtype(self) -> np.dtype[Any]:
        if self.held == "pointer":
            return np.dtype(np.int64)
        item = self.item.record_dtype if issubclass(self.item, Struct) else np.dtype(self.item)
        return item if self.length == 1 else np.dtype((item, self.length))


Int16 = Annotated[int, Kind(np.int16)]
Int32 = Annotated[int, Kind(np.int32)]
Float32 = Annotated[float, Kind(np.float32)]
Bytes = Annotated[NDArray[np.uint8], Kind(np.uint8, "pointer")]
Int16s = Annotated[NDArray[np.int16], Kind(np.int16, "pointer")]
Int32s = Annotated[NDArray[np.int32], Kind(np.int32, "pointer")]
Ints = Annotated[NDArray[np.int64], Kind(np.int64, "pointer")]
Floats = Annotated[NDArray[np.float32], Kind(np.float32, "pointer")]

S = TypeVar("S", bound="Struct")
Ref = Annotated[S, "pointer"]  # a field that points at a struct; a bare struct field is held in place


class Table(Generic[S]):
    """The annotation for a pointer to consecutive structs. Python holds them as an array of `record_dtype`."""

    def __getitem__(self, index: int) -> S:
        raise TypeError("only compiled code indexes a Table")


def kind_of(annotation: Any) -> Kind:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        inner, note = arguments[0], arguments[-1]
        if isinstance(note, Kind):
            return note
        return Kind(inner, "pointer") if note == "pointer" else Kind(kind_of(inner).item, "inline", note)
    if origin is Table:
        return Kind(arguments[0], "pointer")
    if issubclass(annotation, Struct):
        return Kind(annotation, "inline")
    return Kind({int: np.int64, bool: np.int64, float: np.float64}[annotation])


class Struct:
    """Fields are laid out in order, a base class's first. `Annotated[Table[X], n]` holds n items in place.

    From Python, a pointer field takes an array or a struct, keeps it alive, and gives it back.
    """

    field_kinds: ClassVar[dict[str, Kind]] = {}
    record_dtype: ClassVar[np.dtype[Any]]

    def __init_subclass__(cls) -> None:
        own = {name: kind_of(annotation) for name, annotation in cls.__annotations__.items()}
        cls.field_kinds = cls.field_kinds | own
        cls.record_dtype = np.dtype([(name, kind.dtype) for name, kind in cls.field_kinds.items()], align=True)
        for name, kind in own.items():
            setattr(cls, name, _field(name, kind))

    def __init__(self, **fields: Any) -> None:
        self.storage: NDArray[Any] = np.zeros(1, self.record_dtype)
        self.pointees: dict[str, Any] = {}
        self.assign(**fields)

    def assign(self, **fields: Any) -> None:
        for name, value in fields.items():
            getattr(type(self), name).fset(self, value)

    @classmethod
    def over(cls, memory: NDArray[Any]) -> Self:
        """The struct that lies at the start of `memory`."""
        struct = cls.__new__(cls)
        struct.storage = memory.reshape(-1).view(np.uint8)[: cls.record_dtype.itemsize].view(cls.record_dtype)
        struct.pointees = {}
        return struct

    @classmethod
    def new_table(cls, length: int) -> NDArray[Any]:
        return np.zeros(length, cls.record_dtype)


def raw_address(value: Any) -> int:
    """What compiled code is given for an array, a struct or an integer."""
    if isinstance(value, Struct):
        value = value.storage
    return value.ctypes.data if isinstance(value, np.ndarray) else int(value)


def _field(name: str, kind: Kind) -> property:
    def read(struct: Struct) -> Any:
        if kind.held == "pointer":
            return struct.pointees[name]
        if kind.held == "value":
            return struct.storage[name].item()
        return kind.item.over(struct.storage[name]) if kind.length == 1 else struct.storage[name][0]

    def write(struct: Struct, value: Any) -> None:
        if kind.held == "pointer":
            struct.pointees[name] = value
            value = raw_address(value)
        struct.storage[name] = value

    return property(read, write)
