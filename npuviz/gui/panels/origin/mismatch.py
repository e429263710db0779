"""An output against the reference: where it is wrong, the pattern in words, and the way to the cause."""

from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from npuviz.charts.errors import ErrorGrid
from npuviz.debugger.origin import go_to_first_extreme, trace_output
from npuviz.debugger.session import Change, Session
from npuviz.gui.panels.origin.error_map import ErrorMap
from npuviz.gui.panels.panel import Panel
from npuviz.gui.widgets import ElidedLabel, MenuButton, plain_label, set_role
from simulator.messages import Message
from simulator.provenance.comparison import Comparison, number
from simulator.provenance.extremes import extreme_elements
from simulator.trace import Trace


def _pattern_and_cause(trace: Trace, comparison: Comparison) -> list[str]:
    """The finding's last sentence says whether the fault is rounding or logic, if that is known."""
    pattern = trace.mismatch_pattern(comparison.tensor.name)
    for finding in trace.findings:
        if finding.kind == "mismatch" and finding.cells and finding.cells[0].tensor == comparison.tensor.id:
            *_, last = finding.message.arguments.values()
            if isinstance(last, Message) and not last.id.startswith("comparison."):
                return [*(said for said in pattern if said.id != "patterns.rounding"), last]
    return list(pattern)


class MismatchPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._trace: Trace | None = None
        self.headline, self.tolerance, self.pattern = ElidedLabel(), plain_label(role="faint"), plain_label(wrap=True)
        self.outputs, self.map, self.worst_text = MenuButton(), ErrorMap(session), ElidedLabel()
        self.worst, self.first_extreme = QPushButton("Trace the worst"), QPushButton("First NaN")
        set_role(self.worst, "primary")
        self.first_extreme.setToolTip("Go to the step that first made a NaN, an infinity or a saturated value")
        self.corner = self.outputs
        words, actions = QWidget(), QWidget()
        column, top, bottom = QVBoxLayout(words), QHBoxLayout(), QHBoxLayout(actions)
        column.setContentsMargins(14, 2, 14, 2)
        bottom.setContentsMargins(14, 0, 14, 4)
        top.addWidget(self.headline, 1)
        top.addWidget(self.tolerance)
        column.addLayout(top)
        column.addWidget(self.pattern)
        bottom.addWidget(self.worst_text, 1)
        bottom.addWidget(self.first_extreme)
        bottom.addWidget(self.worst)
        self.fill_with(words, self.map, actions).setStretch(1, 1)
        self.map.current_moved.connect(self._read_out)
        self.worst.clicked.connect(self._trace_worst)
        self.first_extreme.clicked.connect(lambda: go_to_first_extreme(session))

    def refresh(self, changes: Change) -> None:
        trace = self.session.trace
        if trace is not self._trace:
            is_same_run = self._trace is not None and self.session.is_stage(self._trace)
            shown = self.map.grid.comparison.tensor if self.map.grid and is_same_run else None
            self._trace = trace
            self.map.show_grid(None)
            self.outputs.choices.clear()
            comparisons = list(trace.comparisons.values()) if trace else []
            for comparison in comparisons:
                name = comparison.tensor.name.replace("&", "&&")
                self.outputs.choices.addAction(f"{name}\t{comparison.count:,} wrong", partial(self._show, comparison))
            if comparisons:
                self._show(max(comparisons, key=lambda each: (each.fails, each.tensor == shown, each.count > 0)))
        elif Change.SELECTION in changes:
            self.map.viewport().update()

    def _show(self, comparison: Comparison) -> None:
        assert self._trace is not None
        name, count, size, worst = comparison.tensor.name, comparison.count, comparison.got.size, comparison.worst
        got, expected = number(comparison.got[worst]), number(comparison.expected[worst])
        self.outputs.set_label(name)
        self.headline.setText(
            f"{count:,} of {size:,} elements of {name} differ ({100 * count / size:.3g}%)"
            if count
            else f"All {size:,} elements of {name} match"
        )
        set_role(self.headline, "heading")
        self.tolerance.setText(
            f"rtol {comparison.rtol:g}, atol {comparison.atol:.3g}" if comparison.rtol or comparison.atol else "exact"
        )
        allowed = ["That is within the share that may miss."] if count and not comparison.fails else []
        self.pattern.setText(" ".join(_pattern_and_cause(self._trace, comparison) + allowed))
        self.pattern.setVisible(bool(self.pattern.text()))
        self.worst.setVisible(count > 0)
        self.worst_text.setText(
            f"{comparison.element_name(worst)} is {got}, not {expected}" if count else "Click any element to trace it."
        )
        self.first_extreme.setVisible(
            extreme_elements(comparison.got[comparison.wrong], comparison.tensor.dtype).size > 0
        )
        self.map.show_grid(ErrorGrid(comparison, self._trace.last_cores(comparison.tensor)))

    def _read_out(self) -> None:
        if self.map.grid and self.map.current:
            self.worst_text.setText(self.map.describe(self.map.current, ", "))

    def _trace_worst(self) -> None:
        if self.map.grid:
            compared = self.map.grid.comparison
            self.map.set_current(self.map.grid.arrangement.place_of(compared.worst))
            trace_output(self.session, compared.tensor, compared.worst)
