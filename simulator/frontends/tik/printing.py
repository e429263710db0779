"""`printf` and `debug_print`, which show values as the kernel runs."""

import ast
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from simulator.errors import LoadError
from simulator.frontends.tik.block import Block
from simulator.frontends.tik.expressions import Expr
from simulator.frontends.tik.program import Program
from simulator.frontends.tik.tensors import Tensor
from simulator.frontends.user_code import user_frames

_CONVERSION = re.compile(r"(%[-+ #0]*\d*(?:\.\d+)?)l*([diuoxXfFeEgGsc%])")
_RESOLVE = "npuviz_value"


def add_printf(program: Program, template: str, arguments: Sequence[Any]) -> None:
    """A tensor's elements are each formatted, and joined by spaces."""
    wanted = sum(match[2] != "%" for match in _CONVERSION.finditer(template))
    if wanted != len(arguments):
        raise LoadError(f"printf's format takes {wanted} values, but it was given {len(arguments)}")

    def text(block: Block) -> str:
        values = iter(_resolved(block, tuple(arguments)))

        def fill(match: re.Match[str]) -> str:
            if match[2] == "%":
                return "%"
            return " ".join((match[1] + match[2]) % each for each in np.ravel(next(values)).tolist())

        return _CONVERSION.sub(fill, template)

    _add(program, text)


def add_debug_print(program: Program, expression: str) -> None:
    """The expression sees the caller's variables, with tensors as arrays and Scalars as numbers."""
    try:
        tree = _Resolving().visit(ast.parse(expression.strip(), mode="eval"))
    except (SyntaxError, AttributeError):
        raise LoadError(f"debug_print takes a string that holds a Python expression, not {expression!r}") from None
    code = compile(ast.fix_missing_locations(tree), "<debug_print>", "eval")
    caller = next(user_frames(program.host.job.source))
    names = {**caller.f_globals, **caller.f_locals}
    _add(program, lambda block: str(eval(code, names | {_RESOLVE: lambda value: _resolved(block, value)})))


class _Resolving(ast.NodeTransformer):
    """Resolves each variable whole, subscripts included, so that `x[3]` keeps TIK's meaning."""

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):  # a method is the array's
            node.func.value, node.args = self.visit(node.func.value), [*map(self.visit, node.args)]
            return node
        if isinstance(node, ast.Name | ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Load):
            return ast.Call(ast.Name(_RESOLVE, ast.Load()), [node], [])
        return super().visit(node)


def _add(program: Program, text: Callable[[Block], str]) -> None:
    def show(block: Block) -> None:
        if block.may_print:
            try:
                block.print(text(block))
            except Exception as error:
                block.print(f"(cannot print: {type(error).__name__}: {error})")

    program.ask_host(show)


def _resolved(block: Block, value: Any) -> Any:
    if isinstance(value, Tensor):
        shape, whole_shape = ([int(block.value(n)) for n in each] for each in (value.shape, value.original_shape))
        elements = block.elements(value)
        if len(shape) == 1:
            return elements[: shape[0]].copy()
        return elements[np.ravel_multi_index(tuple(np.indices(shape)), whole_shape)]
    if type(value) in (list, tuple):
        return type(value)(_resolved(block, each) for each in value)
    return block.value(value) if isinstance(value, Expr) else value
