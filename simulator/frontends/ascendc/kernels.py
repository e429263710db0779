"""The `__global__` functions of a program, read from its text: their parameters, and which cores they run on."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from simulator.dtypes import DType
from simulator.frontends.ascendc.cpp_text import closing, line_at, scope_at, split_list
from simulator.frontends.ascendc.mirror import UserFile, is_in_c_library
from simulator.recording.records import Frame

CPP_TYPES = {dtype: f"{dtype.name}_t" for dtype in DType} | {DType.float16: "half", DType.float32: "float"}
_DTYPES = {name: dtype for dtype, name in CPP_TYPES.items()} | {"int": DType.int32}

_DEFINITION = re.compile(r"\b__global__\b[^;{}]*?\b(?!__)(\w+)\s*\(")
_TASK_TYPE = re.compile(r"\bKERNEL_TASK_TYPE(?:_DEFAULT\s*\(|\s*\(\s*(\w+)\s*,)\s*KERNEL_TYPE_(\w+)")
_MIX = re.compile(r"__mix__\s*\(\s*(\d)\s*,\s*(\d)")
_USES_CUBE = re.compile(r"\b(Mmad\w*|LoadData\w*|Fixpipe|Position::(A1|B1|A2|B2|CO1))\b|\bMatmul(Impl)?\s*<")
_MAYBE_CUBE_ONLY = re.compile(r"#\s*(if|el).*\s*#\s*define\s+ASCENDC_CUBE_ONLY")  # idle vector cores do no harm
_USES_VECTOR = re.compile(r"\b(VECIN|VECOUT|VECCALC|Hardware::UB|TBuf\s*<\s*>)")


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


_TASK_TYPES = {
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

    @property
    def is_pointer(self) -> bool:
        return "*" in self.type or "GM_ADDR" in self.type

    @property
    def is_workspace(self) -> bool:
        return "__kfc_workspace__" in self.type or "workspace" in self.name.lower()

    @property
    def is_tiling(self) -> bool:
        return "tiling" in self.name.lower()

    @property
    def dtype(self) -> DType:
        return next((_DTYPES[word] for word in re.findall(r"\w+", self.type) if word in _DTYPES), DType.uint8)


@dataclass(frozen=True)
class Kernel:
    name: str
    qualified_name: str
    file: UserFile
    lines: range
    parameters: tuple[Parameter, ...]
    head: str
    body: str
    unit: tuple[UserFile, ...]  # the files that are compiled with it

    @property
    def where(self) -> Frame:
        return Frame(str(self.file.path), self.lines.start, self.name)

    def address(self, template: str = "") -> str:
        """The C++ for a pointer to it."""
        if not is_in_c_library(self.name):
            return self.qualified_name + template
        types = ", ".join(parameter.type for parameter in self.parameters)
        return f"static_cast<void (*)({types})>({self.qualified_name}{template})"

    def type(self, tiling_key: int) -> KernelType:
        stated = {key: _TASK_TYPES[name] for key, name in _TASK_TYPE.findall(self.body) if name in _TASK_TYPES}
        if chosen := stated.get(str(tiling_key)) or stated.get(""):
            return chosen
        if mix := _MIX.search(self.head):
            return KernelType(int(mix[1]), int(mix[2]))
        if only := re.search(r"__(vector|cube)__", self.head):
            return _TASK_TYPES["AIV_ONLY" if only[1] == "vector" else "AIC_ONLY"]
        return inferred_type(self.unit)


def inferred_type(files: Iterable[UserFile]) -> KernelType:
    code = "\n".join(file.code for file in files)
    if not _USES_CUBE.search(code):
        return KernelType(0, 1, is_inferred=True)
    is_client = "REGIST_MATMUL_OBJ" in code and "ASCENDC_CUBE_ONLY" not in _MAYBE_CUBE_ONLY.sub("", code)
    return KernelType(1, 2 if is_client or _USES_VECTOR.search(code) else 0, is_inferred=True)


def find_kernels(unit: list[UserFile]) -> Iterator[Kernel]:
    for file in unit:
        code = file.code
        for found in _DEFINITION.finditer(code):
            end = closing(code, found.end() - 1)
            if not (opening := re.compile(r"[\s\\]*(#\s*endif\s*)*\{").match(code, end + 1)):
                continue
            last = closing(code, opening.end() - 1)
            start = max(code.rfind(mark, 0, found.start()) for mark in (";", "{", "}", "#else")) + 1
            listed = split_list(re.sub(r"(?m)^\s*#.*$|\\$", "", code[found.end() : end]))
            parameters = tuple(_parameter(text, position) for position, text in enumerate(listed) if text != "void")
            lines = range(line_at(code, found.start()), line_at(code, last) + 1)
            name, head = found[1], code[start : found.end()]
            yield Kernel(
                name,
                scope_at(code, start + len(head)) + name,
                file,
                lines,
                parameters,
                head,
                code[end:last],
                tuple(unit),
            )


def _parameter(text: str, position: int) -> Parameter:
    named = re.fullmatch(r"(.*[\s*&])(\w+)\s*(=.*)?", text, re.DOTALL)
    return Parameter(named[2], named[1].strip()) if named else Parameter(f"arg{position}", text)
