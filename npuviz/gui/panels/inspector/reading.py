"""Reading a subject at the session's cursor."""

from dataclasses import dataclass, field
from enum import Enum
from typing import Any

import numpy as np

from npuviz.charts.digest import Digest, Summary
from npuviz.charts.exact import exact_elements, has_exact
from npuviz.charts.footprint import Footprint, footprints, lit_footprint
from npuviz.charts.reading import Expected, Reading
from npuviz.charts.scale import HeldScale, Scale, carry_scales
from npuviz.charts.subject import Subject, has_expected
from npuviz.debugger.marks import Overlay
from npuviz.debugger.session import Session
from simulator.precision.exact_run import TooLarge
from simulator.replay.state import State
from simulator.trace import Trace

KEPT_DIGESTS = 16


class Comparison(Enum):
    OFF = "off"
    PREVIOUS = "previous"
    EXPECTED = "expected"
    EXACT = "exact"


@dataclass(eq=False)
class Snapshot:
    """A whole subject at the cursor, with the marks on it. Each view reads from it only the cells that it shows."""

    subject: Subject
    comparison: Comparison
    reading: Reading
    summary: Summary
    scale: Scale
    footprints: list[Footprint]
    lit: Footprint | None
    selected: int | None  # an offset
    overlays: list[Overlay] = field(default_factory=list)

    def index_of(self, offset: int) -> str:
        layout = self.subject.layout
        return f"[{', '.join(map(str, layout.index_of(offset) if layout.shape else ()))}]"

    def describe(self, offset: int) -> str:
        layout, readout = self.subject.layout, self.reading.read(np.array([offset]))
        parts = [self.index_of(offset)]
        row, lane = divmod(offset, layout.c0)
        if layout.name == "NC1HWC0":
            group, pixel = divmod(row, layout.shape[2] * layout.shape[3])
            parts.append(f"c1 {group % (layout.shape[1] // layout.c0)}, pixel {pixel}, lane {lane}")
        elif layout.name != "ND":
            fractal, row = divmod(row, max(layout.fractal[0] * layout.fractal[1] // layout.c0, 1))
            parts.append(f"fractal {fractal}, {'row' if layout.name in ('NZ', 'zZ') else 'column'} {row}, lane {lane}")
        parts.append(f"0x{self.subject.address + offset * self.subject.dtype.size:05x}")
        parts.append(f"= {number_text(readout.cells.values[0])}" if readout.cells.written[0] else "unwritten")
        if other := readout.baseline:
            word = "was" if self.comparison is Comparison.PREVIOUS else self.comparison.value
            parts.append(f"{word} {number_text(other.values[0]) if other.written[0] else 'unwritten'}")
        return "  ".join(parts)


class Reader:
    """It keeps the digests of the subjects last shown, and the levels that the user chose, which outlast a trace."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._trace: Trace | None = None
        self._digests: dict[tuple[Subject, Comparison], Digest] = {}
        self._is_too_large = False  # for exact values
        self._levels: dict[tuple[object, ...], Scale] = {}

    def follow_trace(self) -> None:
        trace = self._session.trace
        if trace is not self._trace:
            if trace and self._trace and self._session.is_stage(self._trace):
                carry_scales(self._trace, trace)
            elif not (trace and self._trace and trace.name == self._trace.name):
                self._levels = {}
            self._trace, self._digests, self._is_too_large = trace, {}, False

    def read(self, subject: Subject, comparison: Comparison) -> Snapshot:
        session, trace = self._session, self._session.trace
        assert trace is not None
        baseline: State | Expected | None = None
        if comparison is Comparison.PREVIOUS:
            baseline = _previous_state(session)
        elif comparison is Comparison.EXPECTED and has_expected(trace, subject):
            compared = trace.comparisons.get(subject.name)
            baseline = Expected(trace.expected[subject.name].reshape(-1), compared.wrong if compared else None)
        elif comparison is Comparison.EXACT and self.offers_exact(subject):
            self._digests.pop((subject, comparison), None)  # a digest follows only a baseline that stays the same
            try:
                baseline = Expected(exact_elements(trace, subject, session.state, session.core), None)
            except TooLarge:
                self._is_too_large = True
        reading = Reading(subject, session.state, session.core, baseline)
        return self._snapshot(
            reading, comparison if baseline else Comparison.OFF, footprints(session.instruction, subject)
        )

    def offers_exact(self, subject: Subject) -> bool:
        return has_exact(subject) and not self._is_too_large

    def read_operand(self, subject: Subject, *, after: bool) -> Snapshot:
        """An operand of the current instruction, before or after it."""
        session = self._session
        assert session.trace is not None and session.step is not None
        state = session.trace.around(session.step, done=True) if after else session.state
        return self._snapshot(Reading(subject, state, session.core), Comparison.OFF, [])

    def choose_levels(self, snapshot: Snapshot, scale: Scale | None) -> None:
        """None fits them to the values."""
        key = _levels_key(snapshot.subject, snapshot.comparison)
        self._levels.pop(key, None)
        if scale:
            self._levels[key] = scale
        self._held(snapshot.subject, snapshot.comparison).hold(scale or Scale.fitted(snapshot.summary.for_scale))

    def _snapshot(self, reading: Reading, comparison: Comparison, touched: list[Footprint]) -> Snapshot:
        session, subject = self._session, reading.subject
        digest = self._digests.pop((subject, comparison), None)
        earlier, held = digest and digest.summary, self._held(subject, comparison)
        if digest:
            digest.follow(reading)
        else:
            digest = Digest(reading)
            if chosen := self._levels.get(_levels_key(subject, comparison)):
                held.hold(chosen)
        self._digests[subject, comparison] = digest
        if len(self._digests) > KEPT_DIGESTS:
            del self._digests[next(iter(self._digests))]
        scale = held.current if digest.summary is earlier else held.admit(digest.summary.for_scale)
        cell, lit = session.selected_cell, lit_footprint(session, subject, session.core)
        selected = subject.offsets_of(cell.tensor, [cell.index], cell.core, session.core).tolist() if cell else []
        return Snapshot(subject, comparison, reading, digest.summary, scale, touched, lit, next(iter(selected), None))

    def _held(self, subject: Subject, comparison: Comparison) -> HeldScale:
        assert self._trace is not None
        return HeldScale(self._trace, subject, "" if comparison is Comparison.OFF else comparison.value)


def number_text(value: Any, digits: int | None = None) -> str:
    """By default, with the digits that its type holds. Integers are always whole."""
    if isinstance(value, int | np.integer):
        return str(value)
    return f"{float(value):.{digits or (5 if value.itemsize == 2 else 8)}g}".replace("nan", "NaN")


def _levels_key(subject: Subject, comparison: Comparison) -> tuple[object, ...]:
    return subject.tensor.unique_name if subject.tensor else subject.name, subject.dtype, comparison


def _previous_state(session: Session) -> State:
    trace = session.trace
    assert trace is not None
    if session.step is None:
        return session.state
    steps = trace.steps_of(session.core)
    position = int(steps.searchsorted(steps.dtype.type(session.step))) - (not session.done)
    return trace.around(int(steps[position])) if position >= 0 else session.state
