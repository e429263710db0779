"""The lines whose rounding makes an output's error, and what to change at each."""

import math
from functools import partial

import numpy as np
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from npuviz.debugger import wording
from npuviz.debugger.origin import cell_name, trace_output
from npuviz.debugger.session import Change, Session
from npuviz.gui.paint.drawing import RIGHT, font
from npuviz.gui.panels.panel import Panel
from npuviz.gui.panels.performance.answers import Answers
from npuviz.gui.theme import current_theme
from npuviz.gui.widgets import ElidedLabel, MenuButton, plain_label
from npuviz.gui.widgets.sheet import MARGIN_PX, ROW_PX, Sheet, columns
from simulator.messages import Message, sentences
from simulator.precision.exact_run import TooLarge
from simulator.precision.rounding import Account, RoundingLine
from simulator.provenance.cells import Cell
from simulator.recording.records import Tensor
from simulator.trace import Trace

_MOST_LINES = 12
_ADVISED_SHARE = 0.05
_NUMBER_PX, _GAP_PX = 34, 8


def float_outputs(trace: Trace) -> dict[str, Tensor]:
    outputs = trace.recording.arguments("outputs").items()
    return {name: tensor for name, tensor in outputs if tensor.dtype.is_float and tensor.size_bytes}


def _account(trace: Trace, name: str) -> Account | str:
    """Or why there is none."""
    try:
        return trace.precision.account(name)
    except TooLarge as error:
        return str(error)


class PrecisionPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._answers, self._name = Answers(self), ""
        self.headline, self.detail = ElidedLabel(role="heading"), plain_label(role="muted", wrap=True)
        self.outputs, self.worst = MenuButton(), QPushButton(Message("precision.trace-worst"))
        self.sheet = Sheet(session, self._compose)
        head = QWidget()
        column, top = QVBoxLayout(head), QHBoxLayout()
        column.setContentsMargins(MARGIN_PX, 2, MARGIN_PX, 2)
        column.setSpacing(2)
        top.addWidget(self.headline, 1)
        top.addWidget(self.outputs)
        top.addWidget(self.worst)
        column.addLayout(top)
        column.addWidget(self.detail)
        self.fill_with(head, self.sheet.scrolling()).setStretch(1, 1)
        self._answers.arrived.connect(self._show)
        self.worst.clicked.connect(self._trace_worst)

    def refresh(self, changes: Change) -> None:
        if Change.RUN not in changes:
            return
        trace = self.session.trace
        names = list(float_outputs(trace)) if trace else []
        self._answers.forget()
        self.outputs.choices.clear()
        for name in names:
            self.outputs.choices.addAction(name.replace("&", "&&"), partial(self._choose, name))
        self.outputs.setVisible(len(names) > 1)
        failing = {name for name, one in trace.comparisons.items() if one.fails} if trace else set()
        self._choose(max(names, key=lambda name: (name == self._name, name in failing), default=""))

    @property
    def answer(self) -> Account | str | None:
        """None while it is worked out."""
        trace = self.session.trace
        if trace is None or self._name not in float_outputs(trace):
            return None
        return self._answers.get(self._name, partial(_account, trace, self._name), is_slow=True)

    def _choose(self, name: str) -> None:
        self._name = name
        self.outputs.set_label(name)
        self._show()

    def _show(self) -> None:
        account, name, trace = self.answer, self._name, self.session.trace
        self.worst.setVisible(isinstance(account, Account) and bool(account.lines))
        if not isinstance(account, Account) or trace is None:
            headline, detail = (name, str(account)) if account else (Message("precision.working"), "")
        elif not account.lines:
            headline, detail = Message("precision.exact", name=name), Message("precision.exact-detail")
        else:
            element = cell_name(Cell.of(float_outputs(trace)[name], account.worst, 0))
            worst = Message("precision.worst", element=element, rounded=account.rounded, exact=account.exact)
            headline, detail = Message("precision.headline-overflow", name=name), sentences(worst, account.bias)
            if math.isfinite(account.rounded):
                headline = Message("precision.headline", name=name, error=account.relative_error)
        self.headline.setText(headline)
        self.detail.setText(detail)
        self.sheet.refresh()

    def _compose(self, sheet: Sheet) -> None:
        account, theme = self.answer, current_theme()
        if not isinstance(account, Account):
            return
        if account.lines:
            sheet.heading(Message("precision.lines"), Message("precision.lines-note"))
        for line in account.lines[:_MOST_LINES]:
            self._add_line(sheet, line)
            if line.share >= _ADVISED_SHARE:
                sheet.paragraph(line.advice, theme.muted, _NUMBER_PX + _GAP_PX)
        if rest := [line.share for line in account.lines[_MOST_LINES:]]:
            sheet.paragraph(Message("precision.more-lines", count=len(rest), share=float(np.sum(rest))), theme.muted)
        if account.unfollowed or account.host_wrote:
            sheet.heading(Message("precision.not-followed"))
        for line in account.unfollowed[:_MOST_LINES]:
            self._add_line(sheet, line)
        if account.unfollowed:
            sheet.paragraph(account.unfollowed[0].advice, theme.muted, _NUMBER_PX + _GAP_PX)
        if account.host_wrote:
            sheet.paragraph(Message("precision.host-wrote"), theme.muted)

    def _add_line(self, sheet: Sheet, line: RoundingLine) -> None:
        theme, trace, row = current_theme(), self.session.trace, sheet.take(ROW_PX)
        assert trace is not None
        number, code, dtype, bar, share = columns(row, _NUMBER_PX, 0.82, 52, 0.18, 36, gap=_GAP_PX)
        text = "".join(trace.sources.get(line.file, "").split("\n")[line.line - 1 : line.line]).strip()
        sheet.text(number, str(line.line), theme.muted, font(12, mono=True), RIGHT)
        sheet.text(code, text or line.op, theme.text, font(12, mono=True))
        sheet.text(dtype, line.dtype.name, theme.muted, font(12), RIGHT)
        if line.share:
            sheet.bar(bar, line.share, theme.warning)
            sheet.text(share, f"{line.share:.0%}" if line.share >= 0.005 else "<1%", theme.text, font(12), RIGHT)
        place = wording.place(line.file, line.line)
        tip = Message("precision.line-tip", place=place, op=line.op, dtype=line.dtype.name)
        sheet.spot(place, row, sentences(tip, line.advice), partial(self._visit, line))

    def _visit(self, line: RoundingLine) -> None:
        self.session.go_to(line.step)
        self.session.show_line(line.file, line.line)

    def _trace_worst(self) -> None:
        if isinstance(account := self.answer, Account) and self.session.trace:
            trace_output(self.session, float_outputs(self.session.trace)[self._name], account.worst)
