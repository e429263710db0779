"""Cases of the vendor's ttk tool: rows of a CSV file in the definition's order, with tests/assets/golden.py."""

import ast
import csv
import io
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from simulator.frontends.ascendc.project.cases.model import (
    Argument,
    Case,
    Limits,
    Material,
    Operand,
    Order,
    Script,
    Tensors,
    Unreadable,
    dtype_name,
    spread_of,
    stated_case,
)
from simulator.text import read_text

_FORMATS = {"NZ": "FRACTAL_NZ"}
_OTHER_GOLDENS = ("tests/assets/*kernel_golden.py", "tests/**/*golden.py", "tests/assets/*.py")


def golden_script(folder: Path) -> Script | None:
    """It takes the inputs in the definition's order, so it serves a case from any source."""
    others = (path for pattern in _OTHER_GOLDENS for path in sorted(folder.glob(pattern)))
    marked = (path for path in others if re.search(r"^__(golden|spec)__\b", read_text(path), re.MULTILINE))
    usual = folder / "tests/assets/golden.py"
    if not (golden := usual if usual.is_file() else next(marked, None)):
        return None
    inputs = golden.with_name("input.py")
    return Script("golden", (golden, *[inputs][: inputs.is_file()]), {})


def table_cases(file: Path, folder: Path) -> Iterator[Callable[[], Case]]:
    script = golden_script(folder)
    for position, row in enumerate(csv.DictReader(io.StringIO(read_text(file)))):
        if "input_shapes" not in row:
            return
        if (row.get("is_enabled") or "1").strip().lower() not in ("0", "false"):
            yield partial(_case, row.get("testcase_name") or f"{file.stem}-{position}", file, row, script)


def _case(name: str, file: Path, row: dict[str, str], script: Script | None) -> Case:
    def cell(column: str) -> Any:
        text = (row.get(column) or "").strip()
        return _Constants().literal(text) if text else ()

    def tensors(side: str) -> list[Argument]:
        columns = [cell(f"{side}_{column}") for column in ("dtypes", "formats", "data_ranges")]
        return [
            Argument("", _tensors(shape, *(_at(column, position) for column in columns)))
            for position, shape in enumerate(cell(f"{side}_shapes"))
        ]

    results, pairs, atols = tensors("output"), cell("precision_tolerances"), cell("absolute_precision")
    limits: dict[int | str, Limits] = {}
    for position in range(len(results)):
        rtol, share = _pair(_at(pairs, position)) or (None, None)
        limits[position] = Limits(rtol, _at(_at(atols, position), 0), share)
    attributes = dict(cell("attributes"))
    material = Material(Order.DEFINITION, tensors("input"), results, attributes, script=script, limits=limits)
    return stated_case(name, file, material)


def _tensors(shape: Any, dtype: Any, format_name: Any, bounds: Any) -> Tensors:
    if shape is None:
        return None
    if shape and isinstance(shape[0], list | tuple):
        ranges = bounds if bounds and isinstance(bounds[0], list | tuple) else [bounds]
        return [_operand(own, _at(dtype, at), _at(format_name, at), _at(ranges, at)) for at, own in enumerate(shape)]
    return _operand(shape, _at(dtype, 0), _at(format_name, 0), bounds)


def _operand(shape: Any, dtype: str, format_name: str | None, bounds: Any) -> Operand:
    format_name = (format_name or "ND").upper()
    return Operand(dtype_name(dtype), tuple(shape), _FORMATS.get(format_name, format_name), spread_of(_pair(bounds)))


def _at(cell: Any, position: int) -> Any:
    """A list that is too short repeats its last item, and one value stands for all."""
    if not isinstance(cell, list | tuple):
        return cell
    return cell[min(position, len(cell) - 1)] if cell else None


def _pair(nested: Any) -> Any:
    while isinstance(nested, list | tuple) and nested and isinstance(nested[0], list | tuple):
        nested = nested[0]
    return nested


class _Constants(ast.NodeTransformer):
    """Cells are Python literals, with `inf`, `nan` and `float('inf')` besides."""

    def literal(self, text: str) -> Any:
        try:
            return ast.literal_eval(self.visit(ast.parse(text, mode="eval")))
        except SyntaxError:
            raise Unreadable(text) from None

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Constant(float(node.id))

    def visit_Call(self, node: ast.Call) -> ast.AST:
        return ast.Constant(float(ast.literal_eval(node.args[0])))
