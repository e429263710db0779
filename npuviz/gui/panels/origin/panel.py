"""Where the selected element came from, who reads it next, and its value over time."""

from PySide6.QtWidgets import QHBoxLayout, QStackedWidget, QWidget

from npuviz.debugger import wording
from npuviz.debugger.marks import Element
from npuviz.debugger.origin import OriginTree, cell_name, short_number
from npuviz.debugger.session import Change, Session
from npuviz.gui.panels.origin.history import HistoryPlot
from npuviz.gui.panels.origin.rows import MOST_HOPS, TreeRows, step_cells, step_tip
from npuviz.gui.panels.panel import Panel
from npuviz.gui.theme import current_theme
from npuviz.gui.widgets import ElidedLabel, EmptyState, SegmentedButtons, tool_button
from npuviz.gui.widgets.rows import Cell, RowList
from simulator.messages import Message
from simulator.precision.exact_run import TooLarge
from simulator.provenance import cells
from simulator.provenance.exact_values import exact_values
from simulator.provenance.uses import Readers

FIRST_HOPS = 4000  # under a fifth of a second; each "Follow more" takes four times as many
MOST_READERS = 1000
MOST_WRITES = 400
SOURCES, READERS, HISTORY = range(3)


class OriginPanel(Panel):
    """It keeps to the value that was clicked, wherever the cursor goes afterwards."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._element: Element | None = None
        self._start: cells.Hop | None = None
        self._plotted: cells.Hop | None = None
        self._readers = Readers([], 0, None)
        self._filled: set[int] = set()
        self._title = self._refusal = ""
        self.title, self.views = (
            ElidedLabel(),
            SegmentedButtons(["Sources", "Readers", "History"]),
        )
        self.tree, self.readers, self.plot = (
            TreeRows(),
            RowList(self._reader_cells, self._reader_tip),
            HistoryPlot(session),
        )
        self.readers.empty_text = "Nothing reads this value from here on."
        self.empty = EmptyState("Click a cell in the Inspector to see what made its value, and what reads it next.")
        self.corner, self._pages = self.views, QStackedWidget()
        self.errors = tool_button(Message("precision.hop-errors"), "segment", Message("precision.hop-errors-tip"))
        self.errors.setCheckable(True)
        self.errors.setStyleSheet("padding-top: 1px; padding-bottom: 1px")  # on a small screen, it would cost a row
        self._head = QWidget()
        head = QHBoxLayout(self._head)
        head.setContentsMargins(14, 0, 12, 0)
        head.addWidget(self.title, 1)
        head.addWidget(self.errors)
        for page in (self.tree, self.readers, self.plot):
            self._pages.addWidget(page)
        self.fill_with(self._head, self._pages, self.empty)
        self.views.changed.connect(self._show_view)
        self.errors.clicked.connect(self._show_view)
        self.tree.activated.connect(self._visit_branch)
        self.readers.activated.connect(self._visit_reader)

    def refresh(self, changes: Change) -> None:
        trace, element = self.session.trace, self.session.selected_cell
        if element == self._element and Change.SELECTION not in changes:
            self._element = element  # a later stage of the run gives a copy
        if element is not self._element or element is None:
            self._element, self._start, self._filled = element, None, set()
            self._refusal = ""
            self.tree.show_tree(None)
            self.readers.set_rows(0)
            if trace is not None and trace.cores and element is not None:
                cell = cells.Cell.of(element.tensor, element.index, element.core)
                self._start = trace.tracer.hop(cell, trace.at(trace.steps) if element.final else self.session.state)
                moment = (
                    "at the end" if element.final or self.session.done else f"before step {self.session.step or 0:,}"
                )
                self._title = f"{cell_name(cell)} = {short_number(self._start.value)} {moment}"
        if Change.RUN in changes:
            self._filled.discard(HISTORY)  # the run may have grown
        self._pages.setVisible(self._start is not None)
        self.empty.setVisible(self._start is None)
        self._show_view()

    def _show_view(self) -> None:
        trace, start, view = self.session.trace, self._start, self.views.current
        self._head.setVisible(start is not None)
        self.errors.setVisible(view == SOURCES)
        self.title.setText(self._title)
        self._pages.setCurrentIndex(view)
        if trace is None or start is None:
            return
        if view not in self._filled:
            self._filled.add(view)
            if view == SOURCES:
                self._follow(FIRST_HOPS)
            elif view == READERS:
                self._readers = readers = trace.uses.readers(start, MOST_READERS)
                self.readers.set_rows(len(readers.steps) + (readers.overwritten_by is not None))
            else:
                self.plot.show_history(trace.uses.history(start.cell, MOST_WRITES), keep_zoom=self._plotted is start)
                self._plotted = start
        self._show_errors()
        self.plot.set_marker(self.session.cycle)
        self.update()

    def _show_errors(self) -> None:
        tree, are_wanted = self.tree.tree, self.views.current == SOURCES and self.errors.isChecked()
        if tree is None or not are_wanted:
            if self.tree.exacts is not None:
                self.tree.show_errors(None)
            return
        self.title.setText(self._refusal or Message("precision.hop-heading"))
        if self.tree.exacts is None and not self._refusal:
            try:
                self.tree.show_errors(exact_values(tree.trace.precision, [branch.first for branch in tree.rows]))
            except TooLarge as error:
                self._refusal = str(error)
                self.title.setText(self._refusal)

    def _follow(self, limit: int) -> None:
        if self.session.trace is not None and self._start is not None:
            tree = OriginTree(self.session.trace, self._start, limit)
            self.tree.show_tree(tree)
            self.session.light(tree.cells(), {step for branch in tree.rows for step in branch.steps})

    def _visit_branch(self, row: int, cell: int) -> None:
        tree = self.tree.tree
        assert tree is not None
        if row == len(tree.rows):
            if tree.limit < MOST_HOPS:
                self._follow(4 * tree.limit)
                self._show_errors()
            return
        branch = tree.rows[row] if cell < 0 else tree.followed(tree.rows[row])  # the arrow keys do not jump
        row = tree.rows.index(branch)
        self.tree.set_rows(self.tree.count, row)
        self.tree.reveal(row)
        tree.visit(self.session, branch)

    def _reader(self, row: int) -> int:
        steps, overwriter = self._readers.steps, self._readers.overwritten_by
        return steps[row] if row < len(steps) or overwriter is None else overwriter

    def _visit_reader(self, row: int) -> None:
        self.readers.set_rows(self.readers.count, row)
        self.readers.reveal(row)
        self.session.go_to(self._reader(row))

    def _reader_cells(self, row: int) -> list[Cell]:
        trace, theme, step, readers = self.session.trace, current_theme(), self._reader(row), self._readers
        assert trace is not None
        if row < len(readers.steps):
            what = Cell(trace.instruction(step).text, theme.text, 0, mono=True)
        else:
            unlisted = readers.count - len(readers.steps)
            after = f", after {wording.counted(unlisted, 'more read')}" if unlisted else "" if row else ", unread"
            what = Cell(f"overwritten{after}", theme.warning, 0)
        where = [
            Cell(f"{step:,}", theme.faint, 62, right=True),
            Cell(trace.cores[trace.core_of[step]].name, theme.muted),
        ]
        return [*where, what, *step_cells(trace, step)]

    def _reader_tip(self, row: int) -> str:
        return step_tip(self.session.trace, self._reader(row)) if self.session.trace else ""
