"""The questions that the window asks."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from simulator.engine.machine import Problem
from simulator.inspection.computation import Computation, Term
from simulator.inspection.debug_info import DebugInfo, Local, attribute, name_of
from simulator.inspection.flags import Flags, RaisedFlag
from simulator.inspection.lines import Lines, Moment
from simulator.inspection.values import Reader, Value
from simulator.inspection.variables import Variables
from simulator.recording.instruction import Decoder
from simulator.recording.recording import Recording
from simulator.recording.stack_log import STACK_LOG, Stack, program_name, stack_at

_TILING_DEPTH = 3  # how far inside a variable the tiling struct is looked for


class Inspection:
    """The first question parses the debug information, which takes a moment."""

    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self.has_variables = {program_name(0), STACK_LOG} <= recording.attachments.keys()
        self._returns = {one.address: one for one in recording.catalog.return_addresses}
        self._programs: dict[str, DebugInfo] = {}
        self.lines = Lines(recording)
        self._variables = Variables(recording, self.lines, self._program)
        self._locals: dict[int, list[Local]] = {}

    def frames(self, step: int) -> list[list[Value]]:
        """For each frame of the step's call stack, innermost first, its variables; nothing if they were not logged."""
        if not self.has_variables:
            return []
        context = int(self._recording.rows["context"][step])
        try:
            stack = stack_at(self._recording.attachments[STACK_LOG], step, context)
            return list(self._frames(stack)) if stack else []
        except Exception:  # a saved run may hold anything, and pyelftools raises many kinds of error
            return []

    def frames_at(self, moment: Moment) -> list[list[Value]]:
        """The same, between instructions."""
        try:
            return self._variables.frames(moment)
        except Exception:  # as in `frames`
            return []

    def variable_at(self, moment: Moment, name: str) -> Value | None:
        try:
            return self._variables.named(moment, name)
        except Exception:  # as in `frames`
            return None

    def computation(self, step: int) -> list[Term]:
        """How an instruction that overruns a tensor came by its address in that, and its counts."""
        try:
            issued = self.lines.moment_of(step)
            return Computation(self.lines, self._variables).of_call(issued, self._overrun(step)) if issued else []
        except Exception:  # as in `frames`
            return []

    def raised_flags(self, step: int) -> list[RaisedFlag]:
        return self._flags.raised_before(step)

    def tiling(self, launch: int) -> Value | None:
        """A variable of the kernel's whose type or name says that it is the tiling, or else the tensor of that name."""
        rows, contexts = self._recording.rows, self._recording.catalog.contexts
        for context in [position for position, context in enumerate(contexts) if context.launch == launch][:2]:
            steps = np.flatnonzero(rows["context"] == context)
            for step in steps[[len(steps) // 2, -1]] if steps.size else ():
                variables = [value for frame in reversed(self.frames(int(step))) for value in frame]
                if found := _tiling_among(variables):
                    return found
        return self._tiling_tensor() if self.has_variables else None

    def _overrun(self, step: int) -> int | None:
        faults = self._recording.tables["faults"]
        is_overrun = np.isin(faults["problem"], (Problem.OUT_OF_BOUNDS, Problem.OVERSHOOT))
        for subject in faults["subject"][is_overrun & (faults["step"] == step)].tolist():
            instruction = Decoder(self._recording)(step)
            return instruction.operands[instruction.definition.operands[subject]].tensor.id
        return None

    def _program(self, name: str) -> DebugInfo:
        if name not in self._programs:
            self._programs[name] = DebugInfo(self._recording.attachments[name].tobytes())
        return self._programs[name]

    @cached_property
    def _flags(self) -> Flags:
        return Flags(self._recording)

    def _frames(self, stack: Stack) -> Iterator[list[Value]]:
        """A frame's record holds its caller's frame pointer, then the address in the caller to return to."""
        reader, record = Reader(self._recording, stack), stack.bottom
        while record < (frame := reader.word(record)) < stack.top:
            if (returned_to := reader.word(record + 8)) in self._returns:
                if returned_to not in self._locals:
                    call = self._returns[returned_to]
                    self._locals[returned_to] = self._program(program_name(call.program)).locals_at(
                        call.call_offset, call.line
                    )
                yield [reader.local(local, frame) for local in self._locals[returned_to]]
            record = frame

    def _tiling_tensor(self) -> Value | None:
        reader = Reader(self._recording, Stack(0, b""))
        try:
            for pointer in self._recording.catalog.pointers:
                tensor = self._recording.tensors[pointer.tensor]
                for kind in self._program(program_name(0)).structs() if "tiling" in tensor.name.lower() else ():
                    if "tiling" in name_of(kind).lower() and attribute(kind, "DW_AT_byte_size") == tensor.size_bytes:
                        return reader.value(tensor.name, kind, pointer.address)
        except Exception:  # as in `frames`
            return None
        return None


def _tiling_among(values: Iterable[Value]) -> Value | None:
    for _ in range(_TILING_DEPTH):
        structs = [value for value in values if value.expand and not value.type.endswith("]")]
        if found := next((one for one in structs if "tiling" in (one.type.partition("<")[0] + one.name).lower()), None):
            return found
        values = [child for value in structs for child in value.children]
    return None
