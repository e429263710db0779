"""Turns what is not C++ in a preprocessed text into C++. Every line stays where it was."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from simulator.frontends.ascendc.build.chip_assembly import assembly_edits
from simulator.frontends.ascendc.build.cpp_text import closing, marked, opening, quoted
from simulator.frontends.ascendc.build.kernels import declarations, is_in_c_library, parameters_of
from simulator.frontends.ascendc.build.local_pointers import pointer_edits
from simulator.frontends.ascendc.build.preprocessed import Preprocessed, on_one_line
from simulator.frontends.ascendc.build.pto import pto_edits

_Edit = tuple[int, int, str]  # replaces from one position up to another

LAUNCH = re.compile(r"<<\s?<(?P<configuration>[^;]*?)>\s?>\s?>\s*(?=\()")
_CALLEE_PART = re.compile(r"(?:(?:::|\.|->)\s*(?:template\s+)?)?(?:\w+|[)\]>])\s*$")
_KEYWORD = re.compile(r"(?:if|for|while|else|do|return)\s*$")
_CORE_ATTRIBUTE = re.compile(r"\[\s*(?:host\s*,\s*aicore|aicore(?:\s*,\s*host)?)\s*\](?=\s*[\w~{])")
_KIND_TEST = re.compile(r"(\bif\s+)?__npuviz_kind_test__")


def as_cpp(unit: Preprocessed) -> Preprocessed:
    code, pieces, position = unit.code, [], 0
    edits = [
        *_blanks(code),
        *pointer_edits(code),
        *pto_edits(code),
        *assembly_edits(unit),
        *_launches(unit),
        *_kernels(unit),
    ]
    for start, end, replacement in sorted(edits):
        if start >= position:  # else it lies in a marker that is gone
            pieces += [unit.text[position:start], replacement]
            position = end
    return replace(unit, text="".join([*pieces, unit.text[position:]]))


def with_member_deferred(text: str, member: str) -> str:
    """In a template, `this->member` is then looked up only when its statement is instantiated."""
    return re.sub(rf"\bthis(?=\s*->\s*{member}\b)", "(this + 0)", text) if member else text


def _blanks(code: str) -> Iterator[_Edit]:
    spans = [(start, end) for start, end, _ in marked(code, r"__npuviz_(?!kind_test)\w+__")]
    for start, end in [*spans, *(found.span() for found in _CORE_ATTRIBUTE.finditer(code))]:
        yield start, end, " " + "\n" * code.count("\n", start, end)
    # `if ASCEND_IS_AIV` is an `if constexpr`, and anywhere else the macro is a plain condition.
    for test in _KIND_TEST.finditer(code):
        yield test.start() + len(test[1] or ""), test.end(), "constexpr" if test[1] else ""


def _launches(unit: Preprocessed) -> Iterator[_Edit]:
    """`kernel<<<blocks, ...>>>(x)` becomes `(npuviz::configure(blocks, ...), kernel(x))`."""
    code = unit.code
    launches = list(LAUNCH.finditer(code))
    plain = _plain_kernels(code) if launches else set()
    for launch in launches:
        if not code[max(launch.start() - 20, 0) : launch.start()].rstrip().endswith("operator"):
            start, end = _callee_start(code, launch.start()), closing(code, launch.end()) + 1
            configuration = on_one_line(unit.text[slice(*launch.span("configuration"))])
            is_plain = code[start : launch.start()].rpartition(":")[2].strip() in plain
            yield start, start, f"(npuviz::configure({configuration}), " + "npuviz::taking_void(" * is_plain
            yield *launch.span(), ")" * is_plain + "\n" * launch[0].count("\n")
            yield end, end, ")"


def _plain_kernels(code: str) -> set[str]:
    """Those whose name stands for one function, with no default argument."""
    signatures = defaultdict(set)
    for declaration in declarations(code):
        parameters = code[slice(*_span(declaration.parameters))]
        is_plain = not re.search(r"\btemplate\b", code[slice(*_span(declaration.head))]) and "=" not in parameters
        types = tuple(parameter.type for parameter, _ in parameters_of(code, declaration))
        signatures[declaration.name].add(types if is_plain and not is_in_c_library(declaration.name) else None)
    return {name for name, found in signatures.items() if len(found) == 1 and None not in found}


def _callee_start(code: str, end: int) -> int:
    """Goes back over names, qualifiers, template arguments and subscripts."""
    start, wants_more = end, True
    while wants_more and (part := _CALLEE_PART.search(code, max(start - 300, 0), start)):
        last = part.start() + len(part[0].rstrip()) - 1
        if code[last] == ")" and code.startswith("::", start):  # it ends the condition of an `if`
            break
        if code[last] in ")]>":
            start, wants_more = opening(code, last), code[last] != ")"
        elif _KEYWORD.fullmatch(part[0]):
            break
        else:
            start, wants_more = part.start(), code[part.start()] in ":.-"
    return start


def _kernels(unit: Preprocessed) -> Iterator[_Edit]:
    """A kernel that the host calls starts its launch, and each core then calls the same kernel in its own build."""
    code = unit.code
    for declaration in declarations(code):
        if is_in_c_library(declaration.name):  # on the host, `sqrt` must be an overload of the C library's function
            for linkage in re.compile(r'\bextern\s*"C"').finditer(unit.text, *_span(declaration.head)):
                yield linkage.end() - 1, linkage.end() - 1, "++"
        if declaration.body is not None:
            types, values = [], [quoted(declaration.name)]
            for parameter, unnamed_at in parameters_of(code, declaration):
                if unnamed_at is not None:
                    yield unnamed_at, unnamed_at, f" {parameter.name}"
                dots = "..." if "..." in parameter.type else ""
                types.append(f"decltype({parameter.name}){dots}")
                values.append(parameter.name + dots)
            launch = f"npuviz::Launch<{', '.join(types)}>::start({', '.join(values)})"
            yield declaration.body.start, declaration.body.start, f" if (npuviz::is_on_host()) return {launch}; "


def _span(positions: range) -> tuple[int, int]:
    return positions.start, positions.stop
