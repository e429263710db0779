"""The `__global__` functions of a preprocessed source: their parameters, and which cores they run on.

The qualifiers and the kernel-type macros of npuviz/language.h expand to the markers that are read here.
"""

import re
from collections.abc import Iterator, Mapping
from ctypes import CDLL
from dataclasses import dataclass, replace
from pathlib import Path

from simulator.dtypes import DType
from simulator.frontends.ascendc.build.cpp_text import closing, integer, marked, scopes, split_list
from simulator.frontends.ascendc.build.graph_types import GRAPH_DTYPES, KERNEL_TYPES
from simulator.frontends.ascendc.build.preprocessed import Preprocessed
from simulator.recording.records import Frame

_DTYPES = {KERNEL_TYPES[GRAPH_DTYPES[dtype.name]]: dtype for dtype in DType} | {"int": DType.int32}

_GLOBAL = "__npuviz_global__"
_SYSTEM_WORKSPACE = "__npuviz_workspace__()"
_CALLED = re.compile(r"(\w+)\s*(?:<[^;{}()]*>\s*)?\(|[;{}]")
_NAMED = re.compile(r"(?P<type>.*[\s*&.])(?P<name>\w+)\s*(?P<lengths>\[.*\])?", re.DOTALL)
_TYPE_WORDS = {"int", "char", "short", "long", "float", "double", "unsigned", "const", "__restrict", "__restrict__"}
_USES_MATMUL = re.compile(r"\bMatmul(Impl)?\s*<")
_CUBE_CALL = re.compile(r"\b(Mmad|LoadData|Fixpipe)(Impl|With[A-Z]\w+)?\b")
_USES_VECTOR = re.compile(r"\b(VECIN|VECOUT|VECCALC|Hardware::UB|TBuf\s*<\s*>)")
_SERVES_MATMUL = 'register_matmuls((sizeof("ASCENDC_CUBE_ONLY") !='  # REGIST_MATMUL_OBJ, where that is not defined


@dataclass(frozen=True)
class KernelType:
    """The cores of one block."""

    cube_cores: int
    vector_cores: int
    meets: bool = True  # it has cross-core flags
    is_inferred: bool = False

    def __str__(self) -> str:
        kinds = {(0, 1): "vector cores only", (1, 0): "cube cores only", (1, 1): "a cube and a vector core a block"}
        text = kinds.get((self.cube_cores, self.vector_cores), "a cube and two vector cores a block")
        return f"{text} (inferred)" if self.is_inferred else text

    @property
    def kinds(self) -> set[str]:
        return {kind for kind, count in (("cube", self.cube_cores), ("vector", self.vector_cores)) if count}


TASK_TYPES = {
    "AIV_ONLY": KernelType(0, 1, meets=False),
    "AIC_ONLY": KernelType(1, 0, meets=False),
    "MIX_AIV_1_0": KernelType(0, 1),
    "MIX_AIC_1_0": KernelType(1, 0),
    "MIX_AIC_1_1": KernelType(1, 1),
    "MIX_AIC_1_2": KernelType(1, 2),
}


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    is_system_workspace: bool = False

    @property
    def is_pointer(self) -> bool:
        return "*" in self.type

    @property
    def is_workspace(self) -> bool:
        return self.is_system_workspace or "workspace" in self.name.lower()

    @property
    def is_tiling(self) -> bool:
        return "tiling" in self.name.lower()

    @property
    def dtype(self) -> DType:
        return next((_DTYPES[word] for word in re.findall(r"\w+", self.type) if word in _DTYPES), DType.uint8)


@dataclass(frozen=True)
class Kernel:
    name: str
    scope: str
    source: Path  # the file that is compiled
    file: Path  # the one that defines it
    lines: range
    parameters: tuple[Parameter, ...]
    is_template: bool
    types: Mapping[int | None, KernelType]  # by tiling key; None stands for any other

    @property
    def where(self) -> Frame:
        return Frame(str(self.file), self.lines.start, self.name)

    def address(self, template: str = "") -> str:
        """The C++ for a pointer to it."""
        if self.is_template or not is_in_c_library(self.name):
            return self.scope + self.name + template
        types = ", ".join(parameter.type for parameter in self.parameters)
        return f"static_cast<void (*)({types})>({self.scope}{self.name})"

    def type(self, tiling_key: int) -> KernelType:
        return self.types.get(tiling_key) or self.types[None]


@dataclass(frozen=True)
class Declaration:
    """The positions of a kernel's parts in the text."""

    name: str
    head: range  # from the end of what comes before, up to the parameters
    parameters: range
    body: range | None  # between the braces of a definition


def declarations(code: str) -> Iterator[Declaration]:
    for marker in re.finditer(_GLOBAL, code):
        name = _next_call(code, marker.end())
        if name and name[1]:
            end = closing(code, name.end() - 1)
            after = _next_call(code, end)
            start = max(code.rfind(mark, 0, marker.start()) for mark in ";{}") + 1
            body = range(after.end(), closing(code, after.start())) if after and after[0] == "{" else None
            yield Declaration(name[1], range(start, name.end()), range(name.end(), end), body)


def parameters_of(code: str, declaration: Declaration) -> Iterator[tuple[Parameter, int | None]]:
    """Each with the position at which its name belongs, if it has none."""
    position = declaration.parameters.start
    for number, text in enumerate(split_list(code[position : declaration.parameters.stop])):
        start = code.index(text, position)
        position, declared = start + len(text), text.partition("=")[0].rstrip()
        plain = re.sub(r"__npuviz_\w+\(\)|__attribute__\s*\(\(.*?\)\)|\[\[.*?\]\]", "", declared).strip()
        named, is_marked = _NAMED.fullmatch(plain), _SYSTEM_WORKSPACE in declared
        if named and named["name"] not in _TYPE_WORDS and named["type"].strip() not in ("const", "struct", "typename"):
            yield Parameter(named["name"], named["type"].strip() + "*" * bool(named["lengths"]), is_marked), None
        elif plain != "void":
            yield Parameter(f"arg{number}", plain, is_marked), start + len(declared)


def find_kernels(source: Path, views: list[Preprocessed], usual: KernelType | None = None) -> list[Kernel]:
    """`views` are the source as each kind of core sees it. Where they disagree, the first holds."""
    found: dict[tuple[str, str, tuple[Parameter, ...]], Kernel] = {}
    for view in views:
        for kernel in _kernels_in(source, view):
            first = found.get(key := (kernel.scope, kernel.name, kernel.parameters), kernel)
            found[key] = replace(first, types={**kernel.types, **first.types})
    if all(None in kernel.types for kernel in found.values()):
        return list(found.values())
    inferred = usual or _inferred_type(views)
    return [replace(kernel, types={None: inferred, **kernel.types}) for kernel in found.values()]


def is_in_c_library(name: str) -> bool:
    return hasattr(CDLL("libm.so.6"), name)


def _next_call(code: str, position: int) -> re.Match[str] | None:
    """The next name with parentheses that is no attribute, or else what ends the declaration."""
    while (found := _CALLED.search(code, position)) and (found[1] or "").startswith(("__", "noexcept")):
        position = closing(code, found.end() - 1)
    return found


def _kernels_in(source: Path, view: Preprocessed) -> Iterator[Kernel]:
    code = view.code
    bodies = {declaration: declaration.body for declaration in declarations(code) if declaration.body is not None}
    if not bodies:
        return
    stated = [
        (start, integer(key), TASK_TYPES[name])
        for start, _, (key, *names) in marked(code, "__npuviz_task_type__")
        if (name := "".join(names).rpartition("KERNEL_TYPE_")[2]) in TASK_TYPES
        and (key == "default" or integer(key) is not None)
    ]
    outside = [one for one in stated if not any(one[0] in body for body in bodies.values())]
    scope_at = scopes(code)
    for declaration, body in bodies.items():
        head = code[declaration.head.start : declaration.head.stop]
        # Of the types stated outside any kernel, the nearest above this one holds.
        above, below = ([one for one in outside if (one[0] < body.start) == side] for side in (True, False))
        types = {key: kind for _, key, kind in (*below, *above)} | _qualified_type(head)
        types |= {key: kind for start, key, kind in stated if start in body}
        file, first = view.place_of(declaration.head.start + head.index(_GLOBAL))
        yield Kernel(
            declaration.name,
            scope_at(body.start),
            source,
            file or source,
            range(first, view.place_of(body.stop)[1] + 1),
            tuple(parameter for parameter, _ in parameters_of(code, declaration)),
            bool(re.search(r"\btemplate\b", head)),
            types,
        )


def _qualified_type(head: str) -> dict[int | None, KernelType]:
    for _, _, counts in marked(head, "__npuviz_mix__"):
        cube_cores, vector_cores, *_ = (*map(integer, counts), None, None)
        if cube_cores is not None and vector_cores is not None:
            return {None: KernelType(cube_cores, vector_cores)}
    for _, _, (name,) in marked(head, "__npuviz_only__"):
        return {None: TASK_TYPES[name]}
    return {}


def _uses_cube(code: str) -> bool:
    """A vector kernel may declare a `LoadData` of its own."""
    return bool(_USES_MATMUL.search(code)) or any(
        f"AscendC::{name}" in code or not re.search(rf"\b(?!return\b|else\b|do\b)\w+[\s&*]+{name}\s*\(", code)
        for name in {call[0] for call in _CUBE_CALL.finditer(code)}
    )


def _inferred_type(views: list[Preprocessed]) -> KernelType:
    if not any(_uses_cube(view.code) for view in views):
        return KernelType(0, 1, is_inferred=True)
    is_mixed = any(_SERVES_MATMUL in view.text or _USES_VECTOR.search(view.code) for view in views)
    return KernelType(1, 2 if is_mixed else 0, is_inferred=True)
