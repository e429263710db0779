"""The tensors among a run's arguments, for a kernel that has no `main` to make them."""

from dataclasses import dataclass, field
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.chip import Buffer
from simulator.dtypes import DType
from simulator.errors import LoadError
from simulator.frontends.inputs import Wanted, resolve_inputs
from simulator.frontends.job import Job
from simulator.frontends.specs import TensorSpec, parse_tensor_spec
from simulator.recording.recorder import Recorder
from simulator.recording.records import Declaration, Frame


@dataclass(frozen=True)
class TensorArgument:
    name: str
    spec: TensorSpec
    contents: NDArray[Any] | None = None
    is_data: bool = True  # as opposed to a workspace


@dataclass
class Given:
    """The tensors' ids."""

    tensors: list[int] = field(default_factory=list)
    inputs: list[int] = field(default_factory=list)
    outputs: list[int] = field(default_factory=list)
    made_up: list[str] = field(default_factory=list)


def as_tensor(name: str, value: Any, is_data: bool = True) -> TensorArgument | None:
    if isinstance(value, TensorSpec):
        return TensorArgument(name, value, None, is_data)
    if isinstance(value, str) and (spec := parse_tensor_spec(value)):
        return TensorArgument(name, spec, None, is_data)
    if not isinstance(value, np.ndarray):
        return None
    dtype = DType.uint8 if value.dtype == bool else DType.__members__.get(value.dtype.name)
    if dtype is None:
        raise LoadError(f"the argument {name} is {value.dtype.name}, which the chip does not have")
    return TensorArgument(name, TensorSpec(dtype, value.shape), value, is_data)


def allocate(job: Job, arguments: list[TensorArgument], recorder: Recorder, where: Frame) -> Given:
    inputs = [argument for argument in arguments if argument.is_data and not argument.spec.is_output]
    wanted = [Wanted(one.name, one.spec.dtype, one.spec.shape, one.spec.format) for one in inputs]
    arrays, made_up = resolve_inputs(job.inputs, wanted, job.seed, {one.name: one.contents for one in inputs})
    memories = {one.name: recorder.allocate(array.nbytes, array) for one, array in zip(inputs, arrays, strict=True)}
    outputs = [argument.name for argument in arguments if argument.spec.is_output]
    for output, source in job.alias.items():
        if output not in outputs or source not in memories:
            known = f"the outputs are {', '.join(outputs)}; the inputs are {', '.join(memories)}"
            raise LoadError(f"alias puts an output at an input, not {output!r} at {source!r}: {known}")
    given = Given(made_up=made_up)
    for argument in arguments:
        spec, name = argument.spec, argument.name
        size_bytes = prod(spec.shape) * spec.dtype.size
        memory = memories.get(job.alias.get(name, name))
        if memory is None:
            memory = recorder.allocate(size_bytes, argument.contents)
        elif size_bytes > recorder.catalog.allocations[memory].size_bytes:
            raise LoadError(f"the output {name} is larger than {job.alias[name]}, so it cannot take its place")
        declaration = recorder.declare(Declaration(name, Buffer.GM, spec.dtype, spec.shape, where, spec.format))
        given.tensors.append(recorder.place_global(declaration, memory, 0, size_bytes))
        if argument.is_data:
            (given.outputs if spec.is_output else given.inputs).append(given.tensors[-1])
    return given
