"""A run, and every question that views, checks and exports put to it."""

import copy
from collections import Counter
from collections.abc import Callable, Iterable
from enum import IntEnum
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from simulator.checks.hardware import hardware_findings, has_races
from simulator.checks.report import NATIVE_MODULES as _CHECK_MODULES
from simulator.checks.report import find_all, has_stopped
from simulator.engine.machine import Machine
from simulator.findings import Finding
from simulator.messages import Message
from simulator.performance.advice import Advice, Adviser
from simulator.performance.analysis import Performance
from simulator.precision.analysis import Precision
from simulator.precision.plans import NATIVE_MODULES as _PRECISION_MODULES
from simulator.provenance.comparison import Comparison, comparisons_of
from simulator.provenance.patterns import describe_pattern
from simulator.provenance.tracer import Tracer
from simulator.provenance.uses import Uses
from simulator.recording import NATIVE_MODULES as _RECORDING_MODULES
from simulator.recording.instruction import Decoder
from simulator.recording.recording import Recording
from simulator.recording.records import Frame, Tensor, Variable
from simulator.replay.hardware import HardwareRun
from simulator.replay.layout_inference import LayoutInference
from simulator.replay.state import Replay, State
from simulator.replay.usage import Usage
from simulator.replay.variables import Variables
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
    *_PRECISION_MODULES,
    *_RECORDING_MODULES,
)
OrderName = Literal["program", "hardware"]
_OF_ONE_ORDER = ("inputs", "outputs", "comparisons", "tracer", "uses", "program_order", "_replay", "_usage")
Checkpoint = Callable[[], None]  # called now and then in a long analysis, which it cancels by raising


class Stage(IntEnum):
    RECORDED = 0  # the only findings are the front end's, so there is no verdict yet
    CHECKED = 1
    ADVISED = 2


def _go_on() -> None:
    """The checkpoint of an analysis that nobody cancels."""


class Trace:
    """Steps are numbered in recording order, across cores.

    A new one can be stepped through at once, and is timed when first asked. `checked` and `advised` give later stages
    and leave this one as it is. They, `instruction` and `precision` may be used from another thread; nothing else may.
    """

    def __init__(self, recording: Recording) -> None:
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
        self.precision = Precision(recording)
        self.steps, self.stage = recording.steps, Stage.RECORDED
        self.advice: list[Advice] = []
        self.order: OrderName = "program"
        self.findings = self._program_findings = list(catalog.findings)
        self._hardware: HardwareRun | None = None

    @property
    def has_verdict(self) -> bool:
        """The run is over and the checks have seen it. Until then, a lack of errors means nothing."""
        return self.recording.is_whole and self.stage >= Stage.CHECKED

    @cached_property
    def schedule(self) -> Schedule:
        return Schedule(self.recording)

    @property
    def cycles(self) -> int:
        return self.schedule.cycles

    @cached_property
    def performance(self) -> Performance:
        return Performance(self.recording, self.schedule)

    def checked(self, checkpoint: Checkpoint = _go_on) -> "Trace":
        """With the findings of the checks."""
        found = find_all(self.recording, self.instruction, checkpoint)
        return self._at_stage(Stage.CHECKED, found, [])

    def advised(self, checkpoint: Checkpoint = _go_on) -> "Trace":
        """With those, and with advice on speed. A run that did not reach its end gets none."""
        if self.stage < Stage.CHECKED:
            return self.checked(checkpoint).advised(checkpoint)
        if self.stage is Stage.ADVISED:
            return self
        schedule, stopped = self.schedule, has_stopped(self.recording, self._program_findings)
        advice = [] if stopped else Adviser(self.recording, schedule, self.instruction).advise(checkpoint)
        return self._at_stage(Stage.ADVISED, self._program_findings + [each.finding for each in advice], advice)

    def in_order(self, order: OrderName) -> "Trace":
        """The same run, with its steps taking effect in "program" or in "hardware" order. Nothing runs again."""
        hardware, found = None, self._program_findings
        if order == "hardware" and has_races(found):
            hardware = HardwareRun(self.recording, self.schedule.start, self.schedule.end)
            found = hardware_findings(self.recording, hardware, found)
        return self._copy(_OF_ONE_ORDER, order=order, findings=found, _hardware=hardware)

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
        return comparisons_of(self._replay.recording)

    def last_cores(self, tensor: Tensor) -> NDArray[np.int16]:
        return self._replay.last_cores(tensor)

    def mismatch_pattern(self, name: str) -> list[Message]:
        return describe_pattern(self.comparisons[name], self._replay)

    def steps_of(self, core: int) -> NDArray[np.int32]:
        return self.recording.core_steps[core]

    def steps_touching(self, tensor_ids: Iterable[int]) -> NDArray[np.bool_]:
        return self._usage.steps_touching(tensor_ids)

    def library_line(self, finding: Finding) -> Frame | None:
        """Where in a header library the finding's instruction was issued, if the user's line called one."""
        if finding.step is None or finding.step >= self.steps:
            return None
        site = self.sites[self.site_of[finding.step]]
        is_its_line = (site.stack[0].file, site.stack[0].line) == (finding.file, finding.line)
        return site.library[0] if site.library and is_its_line else None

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
        return self._variables.at(step, self.instruction(step).scope)

    @cached_property
    def _variables(self) -> Variables:
        return Variables(self.recording, self._machine)

    @cached_property
    def tracer(self) -> Tracer:
        return Tracer(self._replay)

    @cached_property
    def uses(self) -> Uses:
        return Uses(self._replay)

    def _at_stage(self, stage: Stage, found: list[Finding], advice: list[Advice]) -> "Trace":
        later = self._copy(("program_order",), stage=stage, advice=advice, findings=found, _program_findings=found)
        return later.in_order("hardware") if self.order == "hardware" else later

    def _copy(self, forgotten: Iterable[str], **changed: Any) -> "Trace":
        other = copy.copy(self)
        for name in forgotten:
            vars(other).pop(name, None)
        vars(other).update(changed)
        return other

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
