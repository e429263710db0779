"""What a hand-written aclnn function does to its tensors before the launch, where its source and the ports tell."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.frontends.ascendc.operators.cases.signature import Signature
from simulator.frontends.ascendc.project.cases.model import Argument, Operand, mapped, plain_name

_SORTED_PORT = re.compile(r"sort(?:ed)?_")
_SHAPE_PORT = re.compile(r"orig(?:inal)?_?(?:input|x)_?shape")
_CHANNELS_LAST = {3: "NLC", 4: "NHWC", 5: "NDHWC"}


def after_steps(
    function: str, arguments: list[Argument], results: list[Argument], signature: Signature
) -> tuple[list[Argument], list[Argument]]:
    """Each argument keeps its position, and new ones follow."""
    steps, arguments = signature.other_steps(function), _with_shape_for_self(arguments, signature)
    if {*steps} - {"Cast"} == {"BroadcastTo"}:  # among other steps, it may be for one of those
        arguments = _broadcast(arguments)
    if "Sort" in steps:
        arguments = _sorted(arguments, signature)
    if "Transpose" in steps and (rank := signature.rank_with_channels_last(function)):
        arguments, results = _with_channels_last(arguments, results, rank, signature)
    return arguments, results


def _broadcast(arguments: list[Argument]) -> list[Argument]:
    """Tensors of one rank. One of a lower rank, such as a scale for each channel, is mostly taken as it is."""
    shapes = [one.value.shape for one in arguments if isinstance(one.value, Operand)]
    rank = max(map(len, shapes), default=0)
    try:
        shape = np.broadcast_shapes(*(each for each in shapes if len(each) == rank))
    except ValueError:
        return arguments

    def widened(each: Operand) -> Operand:
        return _changed(each, shape, partial(np.broadcast_to, shape=shape)) if len(each.shape) == rank else each

    return [replace(one, value=widened(one.value)) if isinstance(one.value, Operand) else one for one in arguments]


def _sorted(arguments: list[Argument], signature: Signature) -> list[Argument]:
    """A port for sorted values is followed by one for the positions that they had."""
    pairs = zip(signature.inputs, signature.inputs[1:], strict=False)
    ports = next((pair for pair in pairs if _SORTED_PORT.match(pair[0].name)), None)
    if not ports or any(plain_name(one.name) == plain_name(ports[0].name) for one in arguments):
        return arguments
    takes_floats = any("FLOAT" in name for name in ports[0].dtypes)
    tensors = (one for one in arguments if isinstance(one.value, Operand) and one.value.shape)
    source = next((one for one in tensors if ("float" in one.value.dtype) == takes_floats), None)
    if not source:
        return arguments
    values = source.value
    keys = np.zeros(values.shape) if values.contents is None else values.contents.astype(np.float64)
    order = np.argsort(keys, kind="stable")
    in_order = _changed(values, values.shape, lambda array: np.take_along_axis(array, order, -1))
    positions = Argument(ports[1].name, Operand("int32", values.shape, contents=order.astype(np.int32)))
    return [*(Argument(ports[0].name, in_order) if one is source else one for one in arguments), positions]


def _with_channels_last(
    arguments: list[Argument], results: list[Argument], rank: int, signature: Signature
) -> tuple[list[Argument], list[Argument]]:
    """Only for an operator with one image in and one out: of several, the function may leave some as they are."""
    images = [port for port in signature.ports if any("FLOAT" in name for name in port.dtypes)]
    if [port.is_output for port in images] != [False, True]:
        return arguments, results
    axes = (0, *range(2, rank), 1)

    def moved(each: Operand) -> Operand:
        if len(each.shape) != rank or each.format in _CHANNELS_LAST.values():
            return each
        shape = tuple(each.shape[axis] for axis in axes)
        return replace(_changed(each, shape, partial(np.transpose, axes=axes)), format="ND", axes=axes)

    arguments, results = (
        [replace(one, value=mapped(moved, one.value)) for one in side] for side in (arguments, results)
    )
    is_moved = any(isinstance(one.value, Operand) and one.value.axes for one in arguments)
    if is_moved and any(one.name == "data_format" for one in signature.attributes):
        arguments.append(Argument("data_format", _CHANNELS_LAST[rank], is_tensor=False))
    return arguments, results


def _with_shape_for_self(arguments: list[Argument], signature: Signature) -> list[Argument]:
    """A gradient's operator may take the shape of the forward input, where torch passes that input."""
    port = next((port for port in signature.inputs if _SHAPE_PORT.fullmatch(port.name)), None)

    def shape_of(one: Argument) -> Argument:
        if not (port and one.name == "self" and isinstance(one.value, Operand)):
            return one
        shape = np.array(one.value.shape, np.int32)
        return Argument(port.name, Operand("int32", shape.shape, contents=shape))

    return list(map(shape_of, arguments))


def _changed(operand: Operand, shape: tuple[int, ...], change: Callable[[NDArray[Any]], NDArray[Any]]) -> Operand:
    def copy(array: NDArray[Any]) -> NDArray[Any]:
        return change(array.reshape(operand.shape)).copy()

    contents = None if operand.contents is None else copy(operand.contents)
    return replace(operand, shape=shape, contents=contents, expected=tuple(map(copy, operand.expected)))
