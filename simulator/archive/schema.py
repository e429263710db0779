"""Records as JSON, with fields and enums by name so that releases can add to them; and back, with types checked."""

from dataclasses import fields, is_dataclass
from enum import IntEnum
from functools import cache
from types import UnionType
from typing import Any, Literal, get_args, get_origin

import numpy as np

from simulator.archive.container import require

_LARGEST = 1 << 63


def encoded(value: Any) -> Any:
    if is_dataclass(value):
        return {name: encoded(field) for name, field in vars(value).items()}
    if isinstance(value, IntEnum):
        return value.name
    if isinstance(value, list | tuple):
        return [encoded(item) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def decoded(kind: Any, value: Any) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if kind is Any:
        return value
    if origin is UnionType:
        return None if value is None else decoded(arguments[0], value)
    if origin is Literal:
        require(value in arguments, f"{value!r:.40} is none of {arguments}")
        return value
    if origin in (tuple, list):
        return origin(decoded(arguments[0], item) for item in decoded(list, value))
    if origin is dict:
        return {name: decoded(arguments[1], item) for name, item in value.items()}
    if isinstance(kind, type) and is_dataclass(kind):
        return kind(**{name: decoded(_field_types(kind)[name], item) for name, item in value.items()})
    if issubclass(kind, IntEnum):
        return kind[value]
    fits = isinstance(value, int | float if kind is float else kind) and (
        kind is not int or -_LARGEST <= value < _LARGEST
    )
    require(fits, f"{value!r:.40} is no {kind.__name__}")
    return value


@cache
def _field_types(kind: Any) -> dict[str, Any]:
    return {field.name: field.type for field in fields(kind)}
