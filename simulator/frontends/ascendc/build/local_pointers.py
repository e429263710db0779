"""What qualifiers such as `__ubuf__` mean: the edits that make arrays and pointers lead to a core's buffers."""

import re
from collections.abc import Iterator

from simulator.frontends.ascendc.build.cpp_text import closing, quoted, without_template_arguments

_MARK = r"__npuviz_in_ub__\(\)"
_QUALIFIED = rf"\s*(?:(?:const|volatile)\s+)*{_MARK}"
_ARRAY = re.compile(
    r"__npuviz_in_(?P<buffer>\w+)__\(\)\s+(?P<type>[\w:]+)\s+(?P<name>\w+)\s*(?P<sizes>\[[^;=]*\])(?=\s*;)"
)
_BRACKETED_TYPE = re.compile(rf"\({_QUALIFIED}")
_NAMED_CAST = re.compile(rf"reinterpret_cast\s*(?P<type><){_QUALIFIED}")
_CALLED = re.compile(r"(?:\b(?!return\b|else\b)\w+|[>\]])\s*$")
_OPERAND = re.compile(r"\s*(?!(?:const|noexcept|nullptr|__null)\b)[\w(&*:]")
_INTO_UB = "npuviz::intrinsic::IntoUb"


def pointer_edits(code: str) -> Iterator[tuple[int, int, str]]:
    """Each replaces from one position up to another."""
    yield from _arrays(code)
    yield from _casts(code)


def _arrays(code: str) -> Iterator[tuple[int, int, str]]:
    """An array that is declared with such a qualifier lies in that buffer, not on the stack."""
    for array in _ARRAY.finditer(code):
        yield *array.span("type"), "auto&"
        yield array.start("sizes"), array.start("sizes"), f" = npuviz::intrinsic::local_array<{array['type']}"
        yield array.end(), array.end(), f">(npuviz::Buffer::{array['buffer'].upper()}, {quoted(array['name'])})"


def _casts(code: str) -> Iterator[tuple[int, int, str]]:
    """A number that is cast to a `__ubuf__` pointer is an offset in UB."""
    for found in _BRACKETED_TYPE.finditer(code):
        end = closing(code, found.start())
        is_cast = not _CALLED.search(code[max(found.start() - 80, 0) : found.start()]) and _OPERAND.match(code, end + 1)
        if is_cast and _is_plain_pointer(code[found.end() : end]):
            yield end + 1, end + 1, f"({_INTO_UB})"
    for found in _NAMED_CAST.finditer(code):
        end = closing(code, found.start("type"))
        start = code.find("(", end)
        if start > 0 and _OPERAND.match(code, start + 1) and _is_plain_pointer(code[found.end() : end]):
            yield start + 1, start + 1, f"(void*){_INTO_UB}("
            yield closing(code, start), closing(code, start), ")"


def _is_plain_pointer(type_text: str) -> bool:
    return bool(re.fullmatch(r"[\w:\s]+\*\s*", without_template_arguments(type_text)))
