"""`pypto.Tensor`: an annotation, an argument, a temporary or the result of an operation."""

from collections.abc import Callable, Sequence
from functools import partial, wraps
from typing import Any, NoReturn, ParamSpec, TypeVar

import numpy as np

from simulator.errors import LoadError
from simulator.frontends.pypto.enums import DataType, TileOpFormat, data_type, stored_as
from simulator.frontends.pypto.running import maybe_running, running
from simulator.frontends.pypto.scalars import Element, symbol
from simulator.frontends.pypto.tiles import check_vector_tile
from simulator.frontends.tiler.arithmetic import Operand
from simulator.frontends.tiler.graph import Traced, operation, tensors_in
from simulator.frontends.tiler.shaping import copied
from simulator.frontends.tiler.stages.rows import RowIndex
from simulator.frontends.tiler.values import Value, whole
from simulator.frontends.tiler.windows import Shape, Storage, Window, shape_text
from simulator.hints import did_you_mean
from simulator.recording.tiling import ARGUMENT

__all__ = ["Tensor", "tensor"]

P = ParamSpec("P")
R = TypeVar("R")

OPERATIONS: dict[str, Callable[..., Any]] = {}  # by name; each is also a method of its first argument


class NoSuchAttribute(LoadError, AttributeError):
    """Clear to the user, and still what `hasattr` expects."""


class Tensor(Traced):
    __array_priority__ = 1  # so that a NumPy number on the left does not take over
    is_argument = False  # `t[:] = v` then writes its memory, where otherwise t just becomes v
    in_place = False  # its memory may be written, where otherwise a write makes a copy first
    lies_in: tuple[Value, RowIndex] | None = None  # the rows of a table that a value of it was gathered from
    dynamic_axes: Sequence[int] = ()

    def __init__(self, shape: Any = None, dtype: Any = None, name: str = "", format: Any = None, **_: Any) -> None:
        if isinstance(shape, DataType):
            shape, dtype = None, shape
        self.declared_shape, self.dtype, self.name = shape, dtype, name
        self.format = format or TileOpFormat.TILEOP_ND
        if maybe_running():
            _make_temporary(into=self)
        elif isinstance(shape, list | tuple) and shape and all(isinstance(size, int) and size > 0 for size in shape):
            self._sizes = tuple(shape)  # its storage waits until it is used, as it may be just an annotation

    def __class_getitem__(cls, parameters: Any) -> "Tensor":
        parts = parameters if isinstance(parameters, tuple) else (parameters,)
        made = cls.__new__(cls)
        made.declared_shape = next((part for part in parts if isinstance(part, list | tuple)), None)
        made.dtype = next((part for part in parts if isinstance(part, DataType)), None)
        made.format = next((part for part in parts if isinstance(part, TileOpFormat)), TileOpFormat.TILEOP_ND)
        return made

    def __getattr__(self, name: str) -> Any:
        if name == "value":
            if "_sizes" not in vars(self):
                raise LoadError("this tensor has no shape and no contents yet: assign to it first, as in t[:] = x")
            storage = Storage(stored_as(self.dtype or DataType.DT_FP32), self._sizes, self.name, mutable=True)
            self.value, self.in_place = whole(storage.whole()), True
            return self.value
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in OPERATIONS:
            raise NoSuchAttribute(f"npuviz does not support Tensor.{name}{did_you_mean(name, OPERATIONS)}")
        return partial(OPERATIONS[name], self)

    def hold(self, value: Value, dtype: Any = None) -> "Tensor":
        self.value, self.dtype = value, dtype or data_type(value.dtype)
        if active := maybe_running():
            active.alive[id(self)] = self
        return self

    def writable(self) -> Window:
        if not self.in_place:
            self.value, self.in_place = copied(self.value, mutable=True), True
            self.value.window.storage.name = self.name
        return self.value.window

    def note_write(self) -> None:
        """Makes the operation being called one of those that gave this tensor its contents."""
        called = running().operation
        assert called
        earlier = [maker for maker in self.makers if maker is not called and maker.name != ARGUMENT]
        running().introduce(self, called, self.name or called.label)
        self.makers = (*earlier, called)

    @property
    def shape(self) -> list[int]:
        return [symbol(size) if axis in self.dynamic_axes else size for axis, size in enumerate(self.value.shape)]

    @property
    def valid_shape(self) -> list[int]:
        return [symbol(size) for size in self.value.valid]

    @property
    def dim(self) -> int:
        return self.value.rank

    @property
    def id(self) -> int:
        return id(self)

    def is_empty(self) -> bool:
        return not {"value", "_sizes"} & set(vars(self))

    def set_cache_policy(self, policy: Any, value: bool) -> None:
        vars(self).setdefault("policies", {})[policy] = value

    def get_cache_policy(self, policy: Any) -> bool:
        return bool(vars(self).get("policies", {}).get(policy))

    def __repr__(self) -> str:
        shape = self.declared_shape if self.is_empty() else shape_text(self.value.shape)
        return f"Tensor({self.name or '?'}, {shape}, {self.dtype.name if self.dtype else None})"

    def __getitem__(self, key: Any) -> Any:
        return OPERATIONS["getitem"](self, key)

    def __setitem__(self, key: Any, value: Any) -> None:
        OPERATIONS["setitem"](self, key, value)

    def __iter__(self) -> NoReturn:
        raise LoadError("a tensor cannot be iterated over: use pypto.loop and index it")

    def __bool__(self) -> bool:
        return True

    def __pos__(self) -> "Tensor":
        return self

    def __neg__(self) -> "Tensor":
        return self.neg()

    def __matmul__(self, other: "Tensor") -> "Tensor":
        return self.matmul(other, self.dtype if self.value.dtype.is_float else DataType.DT_INT32)

    __hash__ = object.__hash__


tensor = Tensor


def _operator(name: str, swaps: bool) -> Callable[[Tensor, Any], Any]:
    def method(self: Tensor, other: Any) -> Any:
        if other is None or maybe_running() is None:
            return NotImplemented
        return OPERATIONS[name](*((other, self) if swaps else (self, other)))

    return method


_SYMBOLS = {"add": "add", "sub": "sub", "mul": "mul", "truediv": "div", "floordiv": "floor_div", "mod": "remainder"}
for _symbol, _name in (_SYMBOLS | {"pow": "pow"}).items():
    setattr(Tensor, f"__{_symbol}__", _operator(_name, swaps=False))
    setattr(Tensor, f"__r{_symbol}__", _operator(_name, swaps=True))
for _name in ("eq", "ne", "lt", "le", "gt", "ge"):
    setattr(Tensor, f"__{_name}__", _operator(_name, swaps=False))


def _temporary(*, into: Tensor) -> None:
    if into.declared_shape:
        into.hold(
            running().new(stored_as(into.dtype or DataType.DT_FP32), sizes_of(into.declared_shape), mutable=True),
            into.dtype,
        )
        into.in_place = True
    called = running().operation
    assert called
    into.name = (called.variables[0] if called.variables else into.name) or called.label
    if into.declared_shape:
        into.note_write()


_make_temporary = operation(_temporary, "tensor")


def result(value: Value, dtype: Any = None) -> Tensor:
    made = Tensor.__new__(Tensor)
    made.format = TileOpFormat.TILEOP_ND
    return made.hold(value, dtype)


def like(source: Tensor, value: Value) -> Tensor:
    """With the dtype and format of another. If it shows the other's memory, writing to it writes there."""
    made = result(value, source.dtype)
    made.format, made.in_place = source.format, source.in_place and value.window.storage is source.value.window.storage
    return made


def value_of(given: Any) -> Value:
    if not isinstance(given, Tensor):
        raise LoadError(f"expected a pypto.Tensor, not {type(given).__name__}")
    return given.value


def operand(given: Any) -> Operand:
    if isinstance(given, Tensor | Element):
        return given.value
    if not isinstance(given, int | float | np.number):
        raise LoadError(f"expected a tensor or a number, not {type(given).__name__}")
    return given.item() if isinstance(given, np.number) else float(given) if isinstance(given, float) else int(given)


def sizes_of(given: Any, what: str = "a shape") -> Shape:
    if not isinstance(given, list | tuple) or not all(hasattr(size, "__index__") and size >= 0 for size in given):
        raise LoadError(f"{what} must be a list of whole numbers that are not negative, not {given!r}")
    return tuple(map(int, given))


def axis_of(given: Any, rank: int) -> int:
    if not hasattr(given, "__index__") or not -rank <= given < rank:
        raise LoadError(f"the axis must be from {-rank} to {rank - 1}, not {given!r}")
    return int(given) % rank


def valid_within(given: Any, shape: Shape) -> Shape:
    if given is None or given == []:
        return shape
    if len(given) != len(shape):
        raise LoadError(f"valid_shape {shape_text(given)} must have as many axes as the shape, {shape_text(shape)}")
    return tuple(min(max(int(valid), 0), size) for valid, size in zip(given, shape, strict=True))


def public(function: Callable[P, R], name: str = "") -> Callable[P, R]:
    """An operation of the API."""
    OPERATIONS[name or function.__name__] = traced = operation(function, name or function.__name__)
    return traced


def tiled(function: Callable[P, R], name: str = "") -> Callable[P, R]:
    """An operation that has its operands and its result in UB, a vector tile at a time."""

    @wraps(function)
    def checked(*args: P.args, **kwargs: P.kwargs) -> R:
        made = function(*args, **kwargs)
        check_vector_tile([each.value for each in tensors_in((args, kwargs, made))])
        return made

    return public(checked, name)
