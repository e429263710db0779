"""Launches: their cores, and their global tensors, which are named after the kernel's parameters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.chip import Buffer
from simulator.dtypes import DType
from simulator.frontends.ascendc.build.kernels import KernelType, Parameter
from simulator.frontends.ascendc.host.arguments import Given
from simulator.frontends.ascendc.host.chip_facts import check_core_ratio
from simulator.frontends.ascendc.host.global_memory import GlobalMemory
from simulator.frontends.ascendc.host.libraries import Libraries
from simulator.frontends.ascendc.host.places import Places
from simulator.frontends.ascendc.host.streams import Streams
from simulator.frontends.ascendc.host.tensor_names import TensorNames
from simulator.frontends.ascendc.project.samples.remarks import Remarks
from simulator.frontends.inputs import Wanted, resolve_inputs
from simulator.frontends.job import Job
from simulator.recording.annotations import L2Bypass, LaunchPlan, MatmulOperand, Pointer
from simulator.recording.recorder import Recorder
from simulator.recording.records import Declaration, Frame


@dataclass
class _Launched:
    position: int
    first_write: int  # in the journal
    tensors: dict[int, int] = field(default_factory=dict)  # by allocation
    candidates: list[int] = field(default_factory=list)  # the allocations that may be inputs or outputs
    inputs: set[int] = field(default_factory=set)
    written: set[int] = field(default_factory=set)
    read: set[int] = field(default_factory=set)


class Launches:
    """A program with its own `main` does not say which tensors are inputs or outputs, or of what type: that shows as it
    runs, and the records are amended."""

    def __init__(
        self,
        job: Job,
        recorder: Recorder,
        memory: GlobalMemory,
        streams: Streams,
        places: Places,
        libraries: Libraries,
        remarks: Remarks,
    ) -> None:
        self._job, self._recorder, self._memory = job, recorder, memory
        self._streams, self._places, self._remarks = streams, places, remarks
        self._kernel_at, self._built_for = cache(libraries.kernel_at), cache(libraries.built_for)
        self._pointers: set[tuple[int, int]] = set()
        self._bypassing: set[int] = set()
        self._launched: list[_Launched] = []
        self._tensors: dict[tuple[int, str], int] = {}  # by allocation and name
        self._is_running = False
        self.given: Given | None = None  # where there is no `main`

    def on_begin_launch(
        self, caller: int, blocks: int, key: int, cube_cores: int, vector_cores: int, *memories: int, text: str
    ) -> tuple[int, ...]:
        """Gives the kernel's type, which argument is its workspace, and where it starts for each kind of core."""
        kernel = self._kernel_at(caller, text)
        name, kind = kernel.name, kernel.type(key % 2**64)
        parameters = list(kernel.parameters[: len(memories)])  # a pack stands for any number
        parameters += [Parameter(f"arg{at}", "") for at in range(len(parameters), len(memories))]
        if cube_cores >= 0 and kind.is_inferred:
            kind = KernelType(cube_cores, vector_cores)
        check_core_ratio(self._recorder.chip, name, kind.cube_cores, kind.vector_cores)
        self._memory.catch_up_with_host()
        self._launched.append(launched := _Launched(len(self._launched), self._recorder.machine.counts.writes))
        self._name_arguments(launched, parameters, memories, kernel.where)
        self._recorder.begin_launch(name, (), (), self.given.made_up if self.given else ())
        self._settle(launched)
        for parameter in parameters:
            if parameter.is_tiling and parameter.name in self._recorder.launches[-1].made_up:
                self._remarks.warn("samples.made-up-tiling", name=parameter.name)
        self._recorder.annotate(LaunchPlan(launched.position, blocks, key, str(kind)))
        self._is_running = True
        spaces = [at for at, parameter in enumerate(parameters) if parameter.is_workspace and memories[at] >= 0]
        marked = [at for at in spaces if parameters[at].is_system_workspace]
        starts = (self._built_for(each, caller, name) if each in kind.kinds else 0 for each in ("cube", "vector"))
        return kind.cube_cores, kind.vector_cores, kind.meets, (marked or spaces or [-1])[0], *starts

    def on_begin_block(self, is_cube: int, index: int, block: int) -> int:
        return self._recorder.begin_block(self._recorder.core("cube" if is_cube else "vector", index), block)

    def on_resume(self, context: int) -> None:
        self._recorder.resume(context)

    def on_global_tensor(self, place: int, memory: int, start: int, dtype: int) -> tuple[int, int]:
        launched, piece = self._launched[-1], self._memory.pieces[memory]
        if memory not in launched.tensors:  # it is reached through a table or a struct
            name = piece.name or TensorNames().assigned(self._places[place]) or "gm"
            taken = {self._recorder.tensor(tensor).name for tensor in launched.tensors.values()}
            name = f"{name}_{len(launched.tensors)}" if name in taken else name
            self._declare(launched, memory, name, DType.uint8, self._places[place].where, not piece.is_scratch)
            piece.is_recorded = True
        tensor = self._recorder.tensor(launched.tensors[memory])
        if (tensor.id, start) not in self._pointers:
            self._pointers.add((tensor.id, start))
            self._recorder.annotate(Pointer(tensor.id, start))
        if dtype and tensor.dtype is DType.uint8 and not (self.given and tensor.id in self.given.tensors):
            declared = self._recorder.catalog.declarations[tensor.declaration]
            self._recorder.amend(tensor.declaration, replace(declared, dtype=DType(dtype)))
            return tensor.id, dtype
        return tensor.id, tensor.dtype

    def on_kernel_reads(self, tensor: int) -> None:
        self._launched[-1].read.add(self._recorder.tensor(tensor).memory)

    def on_bypass_l2(self, tensor: int) -> None:
        if tensor not in self._bypassing:
            self._bypassing.add(tensor)
            self._recorder.annotate(L2Bypass(tensor))

    def on_matmul_operand(self, tensor: int, role: int, transposed: int, rows: int, columns: int, c0: int) -> None:
        self._recorder.annotate(MatmulOperand(tensor, chr(role), bool(transposed), rows, columns, c0))

    def on_end_launch(self) -> None:
        launched, machine = self._launched[-1], self._recorder.machine
        writes = machine.pointees["writes"][launched.first_write : machine.counts.writes]
        launched.written = launched.tensors.keys() & np.unique(writes["memory"][writes["core"] >= 0]).tolist()
        for memory in launched.written:
            self._memory.pieces[memory].has_contents = True
        self._streams.end_launch(launched.tensors, launched.written)
        self._memory.remember_for_host()
        self._is_running = False
        self._settle(launched)

    def finish(self) -> None:
        """However the program ended."""
        if self._is_running:
            self.on_end_launch()
        self._memory.catch_up_with_host()
        for launched in self._launched:
            self._settle(launched)

    def _name_arguments(
        self, launched: _Launched, parameters: Sequence[Parameter], memories: Sequence[int], where: Frame | None
    ) -> None:
        for tensor in reversed(self.given.tensors if self.given else []):
            launched.tensors[self._recorder.tensor(tensor).memory] = tensor
        for parameter, memory in zip(parameters, memories, strict=True):
            if memory >= 0 and memory not in launched.tensors:
                is_data = not (parameter.is_workspace or parameter.is_tiling or self.given)
                self._declare(launched, memory, parameter.name, parameter.dtype, where, is_data)
            if memory >= 0 and parameter.is_tiling and self._memory.pieces[memory].has_contents:
                self._memory.count_as_filled(memory)  # kernels copy the whole struct, with fields that they never use
        if self._job.inputs and not self.given and launched.position == 0:
            self._replace_inputs(launched)
        for memory in launched.tensors:
            self._memory.pieces[memory].is_recorded = True

    def _declare(
        self, launched: _Launched, memory: int, name: str, dtype: DType, where: Frame | None, is_data: bool
    ) -> None:
        if (memory, name) not in self._tensors:
            known = self._memory.pieces[memory].declared or Declaration(name, Buffer.GM, dtype, (-1,))
            declaration = self._recorder.declare(replace(known, name=name, where=where))
            self._tensors[memory, name] = self._recorder.place_global(declaration, memory)
        launched.tensors[memory] = self._tensors[memory, name]
        if is_data:
            launched.candidates.append(memory)
            if self._memory.pieces[memory].has_contents:
                launched.inputs.add(memory)

    def _replace_inputs(self, launched: _Launched) -> None:
        """The run's `inputs` take the place of what `main` copied in."""
        memories = [memory for memory in launched.candidates if memory in launched.inputs]
        wanted, present = [], {}
        for position, memory in enumerate(memories):
            tensor = self._recorder.tensor(launched.tensors[memory])
            dtype = _dtype_of(self._job.inputs, position, tensor.name) or tensor.dtype
            wanted.append(Wanted(tensor.name, dtype, (tensor.size_bytes // dtype.size,)))
            present[tensor.name] = self._memory.contents(memory).view(dtype.numpy)
        arrays, _ = resolve_inputs(self._job.inputs, wanted, self._job.seed, present)
        for memory, array in zip(memories, arrays, strict=True):
            self._memory.write(memory, 0, array.reshape(-1).view(np.uint8))

    def _given_outputs(self, given: Given, launched: _Launched) -> tuple[int, ...]:
        """Beside declared outputs, an input that the kernel changes is scratch, unless `expected` names it."""
        named = self._job.expected if isinstance(self._job.expected, dict) else {}
        in_place = [
            tensor.id
            for tensor in map(self._recorder.tensor, given.inputs)
            if tensor.name in named or (tensor.memory in launched.written and not given.outputs)
        ]
        return tuple(sorted([*given.outputs, *in_place]))

    def _workspaces(self, launched: _Launched) -> set[int]:
        """The kernel both writes and reads these, and the host fetches only its other results."""
        fetched = {memory for memory in launched.written if self._memory.pieces[memory].is_read_back}
        if not fetched or self._job.expected or self._job.reference:
            return set()
        return (launched.written & launched.read) - fetched

    def _settle(self, launched: _Launched) -> None:
        if self.given:
            inputs, outputs = tuple(self.given.inputs), self._given_outputs(self.given, launched)
        else:
            unfilled = {
                memory for memory in launched.candidates if self._memory.pieces[memory].is_read_back
            } - launched.inputs
            inputs, outputs = (
                tuple(launched.tensors[memory] for memory in launched.candidates if memory in chosen)
                for chosen in (launched.inputs, (launched.written - self._workspaces(launched)) | unfilled)
            )
        launch = self._recorder.launches[launched.position]
        if (inputs, outputs) != (launch.inputs, launch.outputs):
            self._recorder.amend(launched.position, replace(launch, inputs=inputs, outputs=outputs))


def _dtype_of(supplied: Any, position: int, name: str) -> DType | None:
    """That of an array, since a parameter that is a GM_ADDR has none yet."""
    value: NDArray[Any] | None = (
        supplied.get(name) if isinstance(supplied, Mapping) else (supplied[position:] or [None])[0]
    )
    if not isinstance(value, np.ndarray) and str(value).endswith(".npy"):
        try:
            value = np.load(str(value), mmap_mode="r")
        except (OSError, ValueError, EOFError):
            return None  # reading it again says why
    return DType.__members__.get(value.dtype.name) if isinstance(value, np.ndarray) else None
