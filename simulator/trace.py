"""A finished run, and every question that views, checks and exports put to it."""

import copy
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from simulator.checks.hardware import hardware_findings, has_races
from simulator.checks.report import NATIVE_MODULES as _CHECK_MODULES
from simulator.checks.report import find_all, has_stopped
from simulator.engine.machine import Machine
from simulator.performance.advice import Adviser
from simulator.performance.analysis import Performance
from simulator.provenance.comparison import Comparison
from simulator.provenance.patterns import describe_pattern
from simulator.provenance.tracer import Tracer
from simulator.provenance.uses import Uses
from simulator.recording import NATIVE_MODULES as _RECORDING_MODULES
from simulator.recording.instruction import Decoder
from simulator.recording.recording import Recording
from simulator.recording.records import Tensor, Variable
from simulator.replay.hardware import HardwareRun
from simulator.replay.layout_inference import LayoutInference
from simulator.replay.state import Replay, State
from simulator.replay.usage import Usage
from simulator.replay.variables import variables_at
from simulator.timing.schedule import Schedule

NATIVE_MODULES = (
    "simulator.timing.simulation",
    "simulator.replay.columns",
    "simulator.timing.backtrack",
    "simulator.replay.lifetimes",
    "simulator.replay.loops",
    "simulator.replay.timed_pass",
    "simulator.replay.ownership",
    "simulator.replay.usage",
    "simulator.provenance.scans",
    "simulator.replay.variables",
    *_CHECK_MODULES,
    *_RECORDING_MODULES,
)
OrderName = Literal["program", "hardware"]
_OF_ONE_ORDER = ("inputs", "outputs", "comparisons", "tracer", "uses", "program_order", "_replay", "_usage")


class Trace:
    """Steps are numbered in recording order, across cores. Only `instruction` may be called from several threads."""

    def __init__(self, recording: Recording, order: OrderName = "program") -> None:
        catalog = recording.catalog
        self.recording, self.chip, self.language = recording, recording.chip, recording.language
        self.cores, self.sites, self.launches, self.prints = (
            catalog.cores,
            catalog.sites,
            catalog.launches,
            catalog.prints,
        )
        self.name = catalog.launches[-1].name if catalog.launches else ""
        self.sources = {source.path: source.text for source in catalog.sources}
        self.tensors, self.expected, self.compared = recording.tensors, recording.expected, list(recording.expected)
        self.site_of, self.core_of, self.pipe_of = (recording.rows[column] for column in ("site", "core", "pipe"))
        self.instruction = Decoder(recording)
        self.layout = LayoutInference(recording, self.instruction)
        self.schedule = Schedule(recording)
        self.steps, self.cycles = recording.steps, self.schedule.cycles
        self._program_findings = find_all(recording, self.instruction)
        self.performance = Performance(recording, self.schedule)
        stopped = has_stopped(recording, self._program_findings)
        self.advice = [] if stopped else Adviser(recording, self.schedule, self.instruction).advise()
        self._program_findings += [advice.finding for advice in self.advice]
        self._take_order(order)

    def in_order(self, order: OrderName) -> "Trace":
        """The same run, with its steps taking effect in "program" or in "hardware" order."""
        other = copy.copy(self)
        for name in _OF_ONE_ORDER:
            vars(other).pop(name, None)
        other._take_order(order)
        return other

    @cached_property
    def program_order(self) -> "Trace":
        return self.in_order("program")

    @cached_property
    def launch_of(self) -> NDArray[np.int32]:
        return self._by_context([context.launch for context in self.recording.catalog.contexts])

    @cached_property
    def block_of(self) -> NDArray[np.int32]:
        return self._by_context([context.block for context in self.recording.catalog.contexts])

    @cached_property
    def inputs(self) -> dict[str, NDArray[Any]]:
        began = {tensor: launch.first_step for launch in self.launches for tensor in launch.inputs}
        return {
            name: self._before(tensor, began[tensor.id]) for name, tensor in self.recording.arguments("inputs").items()
        }

    @cached_property
    def outputs(self) -> dict[str, NDArray[Any]]:
        return {name: self._before(tensor, self.steps) for name, tensor in self.recording.arguments("outputs").items()}

    @cached_property
    def comparisons(self) -> dict[str, Comparison]:
        """Of each output that has expected values."""
        return {
            wanted.name: Comparison(self._replay.recording, wanted) for wanted in self.recording.catalog.expectations
        }

    def last_cores(self, tensor: Tensor) -> NDArray[np.int16]:
        return self._replay.last_cores(tensor)

    def mismatch_pattern(self, name: str) -> list[str]:
        return describe_pattern(self.comparisons[name], self._replay)

    def steps_of(self, core: int) -> NDArray[np.int32]:
        return self.recording.core_steps[core]

    def steps_touching(self, tensor_ids: Iterable[int]) -> NDArray[np.bool_]:
        return self._usage.steps_touching(tensor_ids)

    def line_cycles(self) -> dict[tuple[str, int], int]:
        """Busy cycles by the innermost line, for every line that issued something."""
        totals = Counter[tuple[str, int]]()
        by_site = np.bincount(self.site_of, self.schedule.busy, len(self.sites))
        for site in np.flatnonzero(by_site):
            where = self.sites[site].stack[0]
            totals[where.file, where.line] += int(by_site[site])
        return dict(totals)

    def at(self, step: int) -> State:
        """After the first `step` steps; in hardware order, as that step finds the chip when it starts."""
        if self._hardware:
            reads = step < self.steps and any(access.reads for access in self.instruction(step).accesses)
            return self._prefix(self._hardware.complete_before(step, reads), step)
        return self._prefix(step, step)

    def around(self, step: int, done: bool = False) -> State:
        """One core just before a step, or just after, and the others as far as they have come by then."""
        if self._hardware:
            return self._prefix(self._hardware.complete_after(step), step) if done else self.at(step)
        return State(self._replay, self.schedule.limits_around(step, done))

    def find_tensor(self, name: str, core: int, step: int) -> Tensor:
        """Of several with this name, the one that the core used last before `step`, or else will use first."""
        return self._usage.find(name, core, step)

    def tensors_at(self, core: int, step: int) -> list[tuple[Tensor, bool]]:
        """A core's tensors, and whether each is live at its next step from `step` on, or else at its last."""
        steps = self.steps_of(core) if core < len(self.cores) else np.zeros(0, np.int32)
        if not steps.size:
            return self._usage.tensors_in(-1, -1, core, step)
        step = int(steps[min(int(steps.searchsorted(np.int32(step))), len(steps) - 1)])
        launch = self.recording.catalog.contexts[self.recording.rows["context"][step]].launch
        return self._usage.tensors_in(self.instruction(step).scope, launch, core, step)

    def variables(self, step: int) -> list[tuple[Variable, float | None]]:
        return variables_at(self.recording, self._machine, step, self.instruction(step).scope)

    @cached_property
    def tracer(self) -> Tracer:
        return Tracer(self._replay)

    @cached_property
    def uses(self) -> Uses:
        return Uses(self._replay)

    def _take_order(self, order: OrderName) -> None:
        self.order: OrderName = order
        self.findings = self._program_findings
        self._hardware: HardwareRun | None = None
        if order == "hardware" and has_races(self.findings):
            self._hardware = HardwareRun(self.recording, self.schedule.start, self.schedule.end)
            self.findings = hardware_findings(self.recording, self._hardware, self.findings)

    def _prefix(self, position: int, host_step: int) -> State:
        return State(self._replay, np.array([position] * len(self.cores) + [host_step], np.int64))

    @cached_property
    def _replay(self) -> Replay:
        return self._hardware.replay if self._hardware else Replay(self.recording)

    @cached_property
    def _machine(self) -> Machine:
        return self.recording.new_machine()

    @cached_property
    def _usage(self) -> Usage:
        return Usage(self.recording)

    def _by_context(self, values: list[int]) -> NDArray[np.int32]:
        return np.array(values, np.int32)[self.recording.rows["context"]]

    def _before(self, tensor: Tensor, step: int) -> NDArray[Any]:
        """Read-only, since replay reads the same bytes."""
        array = tensor.view(self._replay.memories[tensor.memory].copy_before(step))
        array.flags.writeable = False
        return array
