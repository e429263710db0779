"""An operator's call, made as the framework makes it: its tensors, then its tiling, then its kernel for that key."""

import re
from dataclasses import dataclass, replace
from typing import Any

from simulator.errors import LoadError
from simulator.frontends.ascendc.host.arguments import TensorArgument, as_tensor, as_tensors, with_contents
from simulator.frontends.ascendc.host.call import Call, Pointer, Scratch, Value
from simulator.frontends.ascendc.host.scalars import TilingTrace
from simulator.frontends.ascendc.opdef.description import Port, Tensor, Tiling
from simulator.frontends.ascendc.operators.host import OperatorHost
from simulator.frontends.ascendc.operators.kernel import build_kernel
from simulator.frontends.ascendc.project.samples.data import SampleData
from simulator.frontends.ascendc.workshop import Workshop
from simulator.frontends.job import EntryNeedsArguments, Job
from simulator.isa.wording import byte_size
from simulator.recording.memories import MAX_GLOBAL_BYTES

_SHAPE_BYTES = 9 * 8  # the rank and the sizes of an output whose shape the kernel works out


@dataclass(frozen=True)
class Tiled:
    tiling: Tiling
    tensors: list[TensorArgument]
    pointers: list[Value]  # for each port
    firsts: list[Tensor | None]  # of each port's tensors, which choose the kernel's types
    trace: TilingTrace | None


def tile(job: Job, host: OperatorHost, given: list[Any]) -> Tiled:
    """`given` has a value for each port."""
    ports = host.ports
    if len(given) != len(ports):
        names = ", ".join(port.name for port in ports)
        problem = f"{host.kernel_name} takes {len(ports)} tensors ({names}), not {len(given)}; attributes go in kwargs"
        raise (LoadError if given else EntryNeedsArguments)(problem, str(host.layout.kernel))
    tensors: list[TensorArgument] = []
    spans = []
    for port, value in zip(ports, given, strict=True):
        own = tensors_of(port, value)
        spans.append(range(len(tensors), len(tensors) + len(own)))
        tensors += own
    filled = with_contents(job, tensors)

    described = [[_described(filled[position]) for position in span] for span in spans]
    inputs = sum(not port.is_output for port in ports)
    tiling = host.tile(described[:inputs], described[inputs:], job.kwargs)
    if tiling.workspace_bytes > MAX_GLOBAL_BYTES:
        problem = f"the tiling function asks for a workspace of {byte_size(tiling.workspace_bytes)}"
        raise LoadError(f"{problem}, and the limit is {byte_size(MAX_GLOBAL_BYTES)}", str(host.layout.host_sources[0]))
    for position, tensor in enumerate(filled):
        if position in tiling.read_inputs or not tensor.is_made_up:  # the run may make up better values for the others
            tensors[position] = tensor
    if tiling.needs_zeros:
        tensors = [
            replace(tensor, starts_as=tensor.starts_as or b"\0") if tensor.spec.is_output else tensor
            for tensor in tensors
        ]
    pointers: list[Value] = [
        0 if value is None else Pointer(span, port.is_list or isinstance(value, list | tuple))
        for port, value, span in zip(ports, given, spans, strict=True)
    ]
    return Tiled(tiling, tensors, pointers, [next(iter(own), None) for own in described], host.trace)


def operator_call(workshop: Workshop, host: OperatorHost, tiled: Tiled) -> Call:
    tiling, values = tiled.tiling, list(tiled.pointers)
    kernel, module = build_kernel(workshop, host, tiled.firsts, tiling.key)
    if computed := sum(port.has_computed_shape for port in host.ports):
        values.append(Scratch(computed * _SHAPE_BYTES))
    last: list[Value] = [Scratch(tiling.workspace_bytes, is_operators=True), tiling.data]
    values += last[len(values) + len(last) - len(kernel.parameters) :]
    return Call(
        module,
        kernel.where,
        workshop.job.blocks or tiling.blocks,
        tiling.key,
        tiled.tensors,
        values,
        tiling_trace=tiled.trace,
        is_unbatched=not tiling.is_batched,
    )


def tensors_of(port: Port, value: Any) -> list[TensorArgument]:
    if value is None:
        return []
    tensors = as_tensors(port.name, [value] if port.is_list and not isinstance(value, list | tuple) else value)
    if tensors is None:
        raise LoadError(
            f"{port.name} takes a tensor such as 'float16[8,2048]', not {value!r:.80}; attributes go in kwargs"
        )
    return [_in_role(tensor, port) for tensor in tensors]


def _in_role(tensor: TensorArgument, port: Port) -> TensorArgument:
    """Bytes count as bool at a port that takes bool, and not their own type."""
    is_byte_for_bool = (
        tensor.spec.dtype.size == 1 and "DT_BOOL" in port.dtypes and tensor.graph_dtype not in port.dtypes
    )
    spec = replace(tensor.spec, is_output=port.is_output, is_bool=tensor.spec.is_bool or is_byte_for_bool)
    return replace(tensor, spec=spec, starts_as=port.initial_value(tensor.graph_dtype))


def _described(tensor: TensorArgument) -> Tensor:
    spec = tensor.spec
    data = tensor.contents.tobytes() if tensor.is_input and tensor.contents is not None else None
    axes = slice(-1 if tensor.is_complex else None)
    return Tensor(tensor.graph_dtype, spec.shape[axes], spec.format, tuple(spec.as_dict()["ori_shape"])[axes], data)


def sample_values(data: SampleData, host: OperatorHost) -> list[Any]:
    """Files go to the ports that they are named after, and the rest in the order in which they were written."""
    ports = host.ports
    values: dict[Port, Any] = {}
    for is_output, arrays in enumerate(data.arrays()):
        mine = [port for port in ports if port.is_output == is_output]
        stems = {re.sub(r"input|output|golden|_", "", stem.lower()): array for stem, array in arrays.items()}
        for port in mine:
            if (key := re.sub(r"input|output|_", "", port.name.lower())) in stems:
                values[port] = stems.pop(key)
        unmatched = [port for port in mine if port not in values]
        if len(stems) < len(unmatched):
            unmatched = [port for port in unmatched if not port.is_optional]
        if len(stems) < len(unmatched):
            names = ", ".join(port.name for port in ports)
            problem = f"gen_data.py does not make every tensor of {host.kernel_name}, so give them in args: {names}"
            raise EntryNeedsArguments(problem, str(host.layout.kernel))
        values |= dict(zip(unmatched, stems.values(), strict=False))
    tensors = [as_tensor(port.name, values.get(port)) for port in ports]
    return [
        tensor.spec if tensor and port.is_output else values.get(port)
        for port, tensor in zip(ports, tensors, strict=True)
    ]
