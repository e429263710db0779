"""Which steps use which tensors."""

from collections.abc import Iterable
from difflib import get_close_matches

import numpy as np
from numpy.typing import NDArray

from simulator.chip import Buffer
from simulator.engine.decoding import fill_words, operand, row_values
from simulator.engine.machine import Machine
from simulator.isa.definition import ABSENT
from simulator.native.marks import export, native
from simulator.native.structs import Bytes, Int32s
from simulator.recording.recording import Recording
from simulator.recording.records import Tensor


@native
def _first_wanted(machine: Machine, step: int, wanted: Bytes) -> int:
    fill_words(machine, machine.rows[step].site, row_values(machine, step), False)
    for index in range(machine.bench.op.operand_count):
        tensor = operand(machine, index).tensor
        if tensor != ABSENT and wanted[tensor]:
            return tensor
    return ABSENT


@export
def _mark_steps(machine: Machine, wanted: Bytes, marks: Bytes) -> None:
    for step in range(machine.counts.rows):
        marks[step] = _first_wanted(machine, step, wanted) != ABSENT


@export
def _find_first_uses(machine: Machine, steps: Int32s, count: int, first_uses: Int32s) -> None:
    for position in range(count):
        step = steps[position]
        fill_words(machine, machine.rows[step].site, row_values(machine, step), False)
        for index in range(machine.bench.op.operand_count):
            tensor = operand(machine, index).tensor
            if tensor != ABSENT and first_uses[tensor] < 0:
                first_uses[tensor] = step


@export
def _last_used(machine: Machine, steps: Int32s, end: int, wanted: Bytes) -> int:
    for back in range(end):
        tensor = _first_wanted(machine, steps[end - 1 - back], wanted)
        if tensor != ABSENT:
            return tensor
    return ABSENT


class Usage:
    def __init__(self, recording: Recording) -> None:
        self._recording, self._machine = recording, recording.new_machine()
        self._first_uses: dict[int, NDArray[np.int32]] = {}
        self._placed: dict[int, list[Tensor]] = {}  # by declaration
        for tensor in recording.tensors:
            self._placed.setdefault(tensor.declaration, []).append(tensor)

    def steps_touching(self, tensor_ids: Iterable[int]) -> NDArray[np.bool_]:
        marks = np.zeros(self._recording.steps, np.bool_)
        _mark_steps(self._machine, self._chosen(tensor_ids), marks)
        return marks

    def first_uses(self, core: int) -> NDArray[np.int32]:
        """For each tensor, the first step at which a core uses it, or -1."""
        if core not in self._first_uses:
            self._first_uses[core] = np.full(len(self._recording.tensors), -1, np.int32)
            for steps in self._recording.core_steps[core : core + 1]:
                _find_first_uses(self._machine, steps, len(steps), self._first_uses[core])
        return self._first_uses[core]

    def find(self, name: str, core: int, step: int) -> Tensor:
        tensors = self._recording.tensors
        named = [tensor for tensor in tensors if name in (tensor.name, tensor.unique_name)]
        named = named or [tensor for tensor in tensors if name in (tensor.alias, f"{tensor.unique_name}#1")]
        if not named:
            names = list(dict.fromkeys(known for tensor in tensors for known in (tensor.name, tensor.unique_name)))
            near = get_close_matches(name, names, n=6, cutoff=0.5) or names[:12]
            raise KeyError(f"no tensor is named {name!r}; near names: {', '.join(near) or 'none'}")
        return self.nearest(named, core, step)

    def nearest(self, candidates: list[Tensor], core: int, step: int) -> Tensor:
        """The one that a core used last before a step, or else will use first."""
        if len(candidates) == 1:
            return candidates[0]
        first_uses = self.first_uses(core)
        used = sorted((tensor for tensor in candidates if first_uses[tensor.id] >= 0), key=lambda t: first_uses[t.id])
        if len(used) < 2 or first_uses[used[1].id] >= step:
            return (used or candidates)[0]
        steps = self._recording.core_steps[core]
        end, wanted = steps.searchsorted(np.int32(step)), self._chosen(tensor.id for tensor in used)
        return self._recording.tensors[_last_used(self._machine, steps, end, wanted)]

    def tensors_in(self, scope: int, launch: int, core: int, step: int) -> list[tuple[Tensor, bool]]:
        """Every global tensor, and the local ones that a core uses or has in scope, each with whether it is live."""
        catalog, tensors = self._recording.catalog, self._recording.tensors
        arguments = [{*launch.inputs, *launch.outputs} for launch in catalog.launches]
        elsewhere = set[int]().union(*arguments) - (arguments[launch] if arguments else set())
        live = {tensor.id for tensor in tensors if tensor.buffer is Buffer.GM} - elsewhere
        for link in catalog.chain(scope):
            placed = self._placed.get(-1 if link.declaration is None else link.declaration, [])
            for copy in {tensor.copy for tensor in placed}:  # one sized at run time may have been placed many ways
                live.add(self.nearest([tensor for tensor in placed if tensor.copy == copy], core, step + 1).id)
        listed = live | elsewhere | set(np.flatnonzero(self.first_uses(core) >= 0).tolist())
        return [(tensors[tensor_id], tensor_id in live) for tensor_id in sorted(listed)]

    def _chosen(self, tensor_ids: Iterable[int]) -> NDArray[np.bool_]:
        chosen = np.zeros(len(self._recording.tensors), np.bool_)
        chosen[list(tensor_ids)] = True
        return chosen
