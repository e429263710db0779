"""Cases in gtest programs: a kernel test's call of gen_data.py, and a tiling test's shapes and attributes.

These programs need the vendor's test framework to compile, so only what they spell out as literals is read.
"""

import ast
import re
import shlex
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from math import prod
from pathlib import Path
from typing import Any

from simulator.frontends.ascendc.build.cache import Progress
from simulator.frontends.ascendc.build.cpp_text import closing, code_only, split_list
from simulator.frontends.ascendc.project.cases.generated import files_material, generated_files
from simulator.frontends.ascendc.project.cases.launched_files import launched_files
from simulator.frontends.ascendc.project.cases.model import (
    UNKNOWN_SIZE,
    Argument,
    Case,
    Material,
    Operand,
    Order,
    Unreadable,
    dtype_name,
    stated_case,
)
from simulator.frontends.ascendc.project.cases.script_calls import command_in, helpers_of, with_helper
from simulator.frontends.ascendc.project.samples.generator import Generator
from simulator.frontends.job import Job
from simulator.messages import Message
from simulator.text import read_text

_TEST = re.compile(r"\bTEST(?:_F)?\s*\(\s*\w+\s*,\s*(\w+)\s*\)")
_TYPE_VARIABLE = re.compile(r"\+\s*\w*[tT]ype\w*")
_SHAPE_VARIABLE = re.compile(r"\bStorageShape\s+(\w+)\s*=?\s*\(?\s*(\{[\d\s,{}]*\})")
_TENSOR = re.compile(
    r"\{\s*\{\s*\{[\d\s,]*\}\s*,\s*\{([\d\s,]*)\}\s*\}\s*,\s*(?:ge::)?(\w+)\s*,\s*(?:ge::)?FORMAT_(\w+)\s*\}"
)
_ATTRIBUTE = re.compile(r'"(\w+)"\s*,\s*[\w:]*CreateFrom<[^(]*>\s*(?=\()')
_TAKES_ARGUMENTS = re.compile(r"\bargv\b|add_argument\(\s*[\"']\w")
_EXAMPLE = re.compile(r"(?:\bpython3? +\w+|\bgen_data)\.py( +['( ]*\d[^<\[\"\n]*)(?:\"\)?)?$", re.MULTILINE)
_HAS_DEFAULTS = re.compile(r"argv\[1\]\)? if len\(")
_TAKES_SHAPE_AND_TYPE = re.compile(r"shape\w*, *d_?type\w*(\b[^,]*)?(, *\w+ *=[^,]*)*\):|add_argument\(.shape")
_USUAL_ARGUMENTS = {
    "float32": "'(32, 64)' float32",
    "float16": "'(32, 64)' float16",
    "float": "'(32, 64)' float",
    "images": "'(2, 8, 16, 16)' float32",
}
_GOLDEN_FILE = re.compile(r"golden|expect|output_", re.IGNORECASE)


def kernel_test_cases(file: Path, _: Path) -> Iterator[Callable[[], Case]]:
    scripts, text = sorted(file.parent.glob("**/gen_data.py")), read_text(file)
    seen, helpers = set(), helpers_of(text) if scripts else {}
    for name, own in _tests(text) if scripts else ():
        body = with_helper(own, helpers)
        if found := command_in(body):
            folder, command = found
            script = next((each for each in scripts if each.parent.name in folder), scripts[0])
            is_checked = re.search(r"^[^/\n]*\"[^\"\n]*\b(compare|verify)\w*\.py", body, re.MULTILINE)
            is_whole = command.strip() or not _TAKES_ARGUMENTS.search(read_text(script))
            if is_whole and (script, command) not in seen:
                seen.add((script, command))
                yield partial(_kernel_case, name, file, script, command, bool(is_checked), body)


def script_cases(script: Path, _: Path) -> Iterator[Callable[[], Case]]:
    """As a gen_data.py's own example says. If no test calls it in plain words, also for float32 or on a usual shape."""
    text = read_text(script)
    tests = sorted(test for folder in script.parents[:2] for test in folder.glob("*.cpp"))
    if not _GOLDEN_FILE.search(text):
        return
    case = partial(_kernel_case, file=script, script=script, is_checked=False, test="\n".join(map(read_text, tests)))
    if example := _EXAMPLE.search(text):
        yield partial(case, script.parent.name, command_line=example[1])
    if any(any(kernel_test_cases(test, _)) for test in tests):
        return
    commands = (command_in(_TYPE_VARIABLE.sub('+ "float32"', read_text(test))) for test in tests)
    if command := next((found[1] for found in commands if found and found[1].strip()), None):
        yield partial(case, script.parent.name, command_line=command)
    elif example:
        return
    elif not _TAKES_ARGUMENTS.search(text) or _HAS_DEFAULTS.search(text):
        yield partial(case, script.parent.name, command_line="")
    elif _TAKES_SHAPE_AND_TYPE.search(text):
        for name, arguments in _USUAL_ARGUMENTS.items():
            yield partial(case, f"{script.parent.name}-{name}", command_line=arguments)


def _kernel_case(name: str, file: Path, script: Path, command_line: str, is_checked: bool, test: str) -> Case:
    generator = Generator(script, script.parent, tuple(shlex.split(re.split(r"&&|;|>", command_line)[0])))
    doubts = () if is_checked else (Message("cases.doubt-unchecked", file=file.name),)

    def load(job: Job, progress: Progress) -> Material:
        material = files_material(generated_files(generator, job, progress), script.parent, doubts)
        return replace(material, places=launched_files(test))

    shapes = [re.findall(r"\b\d+\b", shape) for shape in re.split(r"[)}\]]", command_line)]
    size = sum(prod(max(int(length), 1) for length in shape) for shape in shapes if shape)
    return Case(name, file, size or UNKNOWN_SIZE, load, bool(_GOLDEN_FILE.search(read_text(script))))


def tiling_test_cases(file: Path, _: Path) -> Iterator[Callable[[], Case]]:
    text = read_text(file)
    live = set(_TEST.findall(code_only(text)))
    for name, body in _tests(text):
        if name in live and not re.search(r"GRAPH_FAILED|GRAPH_PARAM_INVALID|ConstInput", body):
            yield partial(_tiling_case, name, file, body)


def _tiling_case(name: str, file: Path, body: str) -> Case:
    code = code_only(body)
    for variable, shape in _SHAPE_VARIABLE.findall(code):
        code = re.sub(rf"&?\b{variable}\b", shape, code)
    if parameters := re.search(r"\bTilingContextPara\s*\w*\s*(?=\()", code):
        lists = [part for part in split_list(_inside(code, parameters.end())) if part.strip().startswith("{")]
        inputs, results = map(_described, lists[:2])
    else:
        inputs, results = _faked(code, "Input"), _faked(code, "Output")
    attributes = {found[1]: _literal(_inside(body, found.end())) for found in _ATTRIBUTE.finditer(body)}
    material = Material(Order.DEFINITION, inputs, results, attributes, has_attributes_in_order=True, has_blanks=True)
    return stated_case(name, file, material)


def _described(listed: str) -> list[Argument]:
    tensors = _TENSOR.findall(listed)
    if not tensors or len(tensors) != listed.count("FORMAT_"):
        raise Unreadable(listed)
    return [Argument("", _operand(*tensor)) for tensor in tensors]


def _faked(code: str, side: str) -> list[Argument]:
    """As a TilingContextFaker is told them."""
    listed = re.search(rf"\.{side}Shapes\s*\(\s*(?=\{{)", code)
    if not listed:
        raise Unreadable(side)
    described = re.findall(rf"\.Node{side}Td\s*\(\s*(\d+)\s*,\s*(?:ge::)?(\w+)\s*,[^,]*,\s*(?:ge::)?FORMAT_(\w+)", code)
    types = {int(position): rest for position, *rest in described}
    values: list[Any] = [
        None if "nullptr" in shape else _operand(re.findall(r"\{([\d\s,]*)\}", shape)[-1], *types[position])
        for position, shape in enumerate(split_list(_inside(code, listed.end())))
        if shape.strip()
    ]
    counts = re.search(r"\.IrInstanceNum\s*\(\s*(\{[\d\s,]*\})", code)
    for position, count in enumerate(_literal(counts[1]) if counts and side == "Input" else ()):
        if count > 1:
            values[position : position + count] = [values[position : position + count]]
        elif not count and values[position : position + 1] != [None]:
            values.insert(position, None)
    return [Argument("", value) for value in values]


def _operand(shape: str, dtype: str, format_name: str) -> Operand:
    return Operand(dtype_name(dtype), tuple(map(int, re.findall(r"\d+", shape))), format_name)


def _tests(text: str) -> Iterator[tuple[str, str]]:
    parts = _TEST.split(text)
    return zip(parts[1::2], parts[2::2], strict=True)


def _inside(code: str, start: int) -> str:
    return code[start + 1 : closing(code, start)]


def _literal(text: str) -> Any:
    python = re.sub(r"(?<=[\d.])(?:f|[uUlL]+)\b", "", text.strip()).translate(str.maketrans("{}", "[]"))
    if python.startswith('"'):
        python = text.strip()
    try:
        return ast.literal_eval(re.sub(r"(?<![\w\"])(true|false)\b", lambda found: found[0].title(), python))
    except SyntaxError:
        raise Unreadable(text) from None
