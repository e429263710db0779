"""Which struct a kernel takes its tiling in, and the C++ that fills it from a dict."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from simulator.errors import LoadError
from simulator.frontends.ascendc.cpp_text import closing, scope_at
from simulator.frontends.ascendc.mirror import UserFile

_NAMED = re.compile(r"\b(?:REGISTER_TILING_DEFAULT|GET_TILING_DATA_WITH_STRUCT)\s*\(\s*([\w:]+)")
_DEFAULT = re.compile(r"\bREGISTER_TILING_DEFAULT\s*\(\s*([\w:]+)")
_REGISTERED = re.compile(r"\bREGISTER_TILING_DATA_CLASS\s*\(\s*(\w+)\s*,\s*(\w+)")
_HOST_STRUCT = re.compile(r"\bBEGIN_TILING_DATA_DEF\s*\(\s*(\w+)\s*\).*?\bEND_TILING_DATA_DEF\b", re.DOTALL)
_CONSTANT = re.compile(
    r"^[ \t]*(?:(?:static\s+)?const(?:expr)?\s[\w\s:]*?\b(\w+)\s*=[^;]*;|#\s*define\s+(\w+)\s.*)", re.MULTILINE
)
_STRUCT = re.compile(r"\b(?:struct|class)\s+(?:alignas\s*\(\w+\)\s*)?(\w+)\s*(?=\{)")
_CUBE_FIELDS = {"singleCoreM", "singleCoreN", "baseM", "baseN", "baseK", "Ka", "Kb"}
_MADE_UP = "Tiling"


def tiling_preamble(unit: Sequence[UserFile], hosts: Sequence[UserFile], chosen: str = "") -> str:
    """What the vendor's build writes ahead of a kernel: the host's tiling structs, and which GET_TILING_DATA reads."""
    code = "\n".join(file.code for file in unit)
    own = {*_STRUCT.findall(code), *_HOST_STRUCT.findall(code)}
    structs = {
        found[1]: found[0] for file in hosts for found in _HOST_STRUCT.finditer(file.code) if found[1] not in own
    }
    lines = []
    if structs:
        lines += [
            "namespace npuviz_tiling {",
            *_constants(hosts, " ".join(structs.values())),
            *(f"{text};" for text in structs.values()),
            "}",
        ]
        lines += [f"using npuviz_tiling::{name};" for name in structs]
    registered = [pair for file in hosts for pair in _REGISTERED.findall(file.code)]
    plain = [struct for operator, struct in registered if not re.search(r"(_\d+|Op)$", operator)]
    names = [
        chosen,
        *_DEFAULT.findall(code),
        *plain,
        *(struct for _, struct in registered),
        *_HOST_STRUCT.findall(code),
    ]
    if name := next(filter(None, names), None):
        lines.append(f"#define NPUVIZ_TILING_STRUCT {name}")
    return "\n".join(lines)


def struct_for(values: Mapping[str, Any], unit: Sequence[UserFile]) -> tuple[str, str]:
    """The struct of the sources that has these fields, or else one made from them: its name, and any definition."""
    code = "\n".join(file.code for file in unit)
    bodies = {
        scope_at(code, found.start()) + found[1]: code[found.end() : closing(code, found.end())]
        for found in _STRUCT.finditer(code)
    }
    bodies |= {scope_at(code, found.start()) + found[1]: found[0] for found in _HOST_STRUCT.finditer(code)}
    shared = {name: len(set(values) & set(re.findall(r"\w+", body))) for name, body in bodies.items()}
    plausible = [name for name, body in bodies.items() if "tiling" in name.lower() or not re.search(r"\)\s*\{", body)]
    fitting = sorted(
        (name for name in plausible if shared[name]),
        key=lambda name: (-shared[name], "tiling" not in name.lower(), len(bodies[name])),
    )
    if name := next(
        iter(
            [
                *_NAMED.findall(code),
                *(name for name in fitting if shared[name] == len(values) or "tiling" in name.lower()),
            ]
        ),
        None,
    ):
        return name, ""
    if _CUBE_FIELDS & set(values) and "TCubeTiling" in code:
        return "TCubeTiling", ""
    aliases = sorted(
        set(re.findall(r"\b[A-Z]\w*TilingData\b(?!\s*\()", code)) - {name.rpartition(":")[2] for name in bodies}
    )
    definition = f"namespace npuviz_tiling {{ struct {_MADE_UP} {_fields(values)}; }}"
    return f"npuviz_tiling::{_MADE_UP}", "\n".join(
        [definition, *(f"using {alias} = npuviz_tiling::{_MADE_UP};" for alias in aliases)]
    )


def assignments(target: str, value: Any) -> Iterator[str]:
    if isinstance(value, Mapping):
        for field, inner in value.items():
            yield from assignments(f"{target}.{_field_name(field)}", inner)
    elif isinstance(value, list | tuple | np.ndarray):
        yield f'static_assert(std::extent_v<decltype({target})> >= {len(value)}, "{target} is given too many values");'
        for position, inner in enumerate(value):
            yield from assignments(f"{target}[{position}]", inner)
    else:
        kind, name = f"std::decay_t<decltype({target})>", target.partition(".")[2]
        number = literal(value, name)
        fits = f"!std::is_integral_v<{kind}> || decltype({number})({kind}({number})) == {number}"
        yield f'static_assert({fits}, "the tiling field {name} cannot hold {value}");'
        yield f"{target} = static_cast<{kind}>({number});"


def literal(value: Any, name: str) -> str:
    if isinstance(value, bool | int | np.integer | np.bool_) and -(1 << 63) <= int(value) < 1 << 64:
        return f"int64_t({int(value) % (1 << 64)}ull)"
    if isinstance(value, float | np.floating):
        return (
            float(value).hex()
            if np.isfinite(value)
            else {"nan": "NAN", "inf": "INFINITY", "-inf": "-INFINITY"}[str(value)]
        )
    raise LoadError(f"{name} must be a number of at most 64 bits, not {value!r}")


def _field_name(field: Any) -> str:
    if not (isinstance(field, str) and field.isidentifier()):
        raise LoadError(f"{field!r} cannot be the name of a tiling field")
    return field


def _fields(values: Mapping[str, Any]) -> str:
    members = []
    for name, value in values.items():
        items = list(value) if isinstance(value, list | tuple | np.ndarray) else None
        length = "" if items is None else f"[{max(len(items), 1)}]"
        members.append(f"{_type_of([value] if items is None else items)} {_field_name(name)}{length};")
    return f"{{ {' '.join(members)} }}"


def _type_of(values: list[Any]) -> str:
    if values and isinstance(values[0], Mapping):
        return "TCubeTiling" if _CUBE_FIELDS & set(values[0]) else f"struct {_fields(values[0])}"
    if not all(isinstance(value, int | np.integer) for value in values):
        return "float"
    low, high = min(values, default=0), max(values, default=0)
    return "uint32_t" if low >= 0 and high < 1 << 32 else "int32_t" if max(-low, high) < 1 << 31 else "int64_t"


def _constants(hosts: Sequence[UserFile], used_by: str) -> list[str]:
    """The definitions that give arrays their lengths, in the order of the source."""
    defined = {found[1] or found[2]: found[0] for file in hosts for found in _CONSTANT.finditer(file.code)}
    needed: set[str] = set()
    waiting = set(re.findall(r"\w+", " ".join(re.findall(r"_ARR\s*\([^,]*,([^,]*),", used_by))))
    while waiting := (waiting & set(defined)) - needed:
        needed |= waiting
        waiting = set(re.findall(r"\w+", " ".join(defined[name] for name in waiting)))
    return [text for name, text in defined.items() if name in needed]
