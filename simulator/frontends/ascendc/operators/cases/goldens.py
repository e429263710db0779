"""Gives each of an example's golden files to the output that it is for."""

from collections.abc import Container, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.frontends.ascendc.operators.cases.binding import Binding
from simulator.frontends.ascendc.operators.cases.signature import Signature
from simulator.frontends.ascendc.operators.cases.tensors import named
from simulator.frontends.ascendc.project.cases.model import Operand, mapped, numpy_type, plain_name
from simulator.messages import Message


def pair_goldens(goldens: Mapping[str, NDArray[Any]], signature: Signature, binding: Binding) -> list[str]:
    """By size, and then by name or else in order. Gives the names of the files that fit no output."""
    free = {name: each for name, _, each in named({port: binding.tensors[port] for port in signature.outputs})}
    paired, left = {}, dict(goldens)
    for read in (_whole, _start):
        for stem, golden in list(left.items()):
            fitting = {name: values for name, output in free.items() if (values := read(golden, output)) is not None}
            alike = sorted((name for name in fitting if plain_name(stem).endswith(plain_name(name))), key=len)
            if not fitting:
                continue
            if read is _start or (len(fitting) > 1 and not alike and len(signature.outputs) > 1):
                binding.doubts.append(Message("cases.doubt-outputs"))
            name = alike[-1] if alike else next(iter(fitting))
            output = free.pop(name)
            paired[output] = replace(output, expected=(fitting[name],))
            del left[stem]
    binding.tensors = {
        port: mapped(lambda each: paired.get(each, each), value) for port, value in binding.tensors.items()
    }
    return list(left)


def updated_inputs(binding: Binding, written: Container[str]) -> tuple[dict[str, Operand], list[Message]]:
    """An operator with no output port works in place, and only its run shows on which inputs. Also gives the doubts."""
    free = {name: each for name, _, each in named(binding.tensors) if name in written}
    paired, is_guessed = {}, False
    for update in binding.updates:
        fitting = {name: values for name, each in free.items() if (values := _whole(update, each)) is not None}
        is_guessed |= len(fitting) != 1
        if name := next(iter(fitting), None):
            paired[name] = replace(free.pop(name), expected=(fitting[name],))
    return paired, [Message("cases.doubt-outputs")] * is_guessed


def _whole(golden: NDArray[Any], output: Operand) -> NDArray[Any] | None:
    """The example compares bytes, so a golden of integers or of no known type is read in the output's."""
    dtype = numpy_type(output.dtype)
    is_raw = golden.dtype.kind in "iu" or golden.size != output.size
    if is_raw and golden.nbytes == output.size * dtype.itemsize:
        golden = golden.reshape(-1).view(dtype)
    if golden.size != output.size:
        return None
    if not output.axes:
        return golden
    return golden.reshape([output.shape[axis] for axis in np.argsort(output.axes)]).transpose(output.axes)


def _start(golden: NDArray[Any], output: Operand) -> NDArray[Any] | None:
    """An example may give an output more room than it needs. The rest must then stay as it was."""
    if output.contents is None or golden.dtype != output.contents.dtype or not 0 < golden.size < output.size:
        return None
    return np.concatenate([golden.reshape(-1), output.contents.reshape(-1)[golden.size :]])
