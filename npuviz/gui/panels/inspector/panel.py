"""The Inspector panel."""

import re
from math import prod
from pathlib import Path

import numpy as np
from PySide6.QtCore import QModelIndex
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from npuviz.charts.arrangement import batch_axes
from npuviz.charts.scale import Scale
from npuviz.charts.subject import Subject, has_expected, matmul_roles
from npuviz.debugger.breakpoints import Breakpoint
from npuviz.debugger.marks import Element
from npuviz.debugger.session import Change, Session
from npuviz.debugger.triggers import OnAccess
from npuviz.gui.panels.inspector.choice import Choice
from npuviz.gui.panels.inspector.forms import FormatForm, IndexForm, RangeForm
from npuviz.gui.panels.inspector.legend import Legend
from npuviz.gui.panels.inspector.linked import Product, SideBySide
from npuviz.gui.panels.inspector.measures import Measures
from npuviz.gui.panels.inspector.menus import CompareButton, MoreButton
from npuviz.gui.panels.inspector.reading import Comparison, Reader, Snapshot
from npuviz.gui.panels.inspector.sharing import block_text, save_npy
from npuviz.gui.panels.inspector.sheet import Sheet
from npuviz.gui.panels.inspector.slices import Slices
from npuviz.gui.panels.inspector.table import SheetTable
from npuviz.gui.panels.inspector.view import SheetView
from npuviz.gui.panels.panel import Panel
from npuviz.gui.panels.registry import title_of
from npuviz.gui.theme import current_theme, mono_font
from npuviz.gui.widgets import (
    EmptyState,
    LiveLabel,
    SegmentedButtons,
    TabBar,
    header_row,
    set_role,
    tool_button,
)
from npuviz.gui.widgets.dialogs import ask_to_write
from npuviz.gui.widgets.tabs import MARGIN_PX
from simulator.dtypes import DType
from simulator.layouts import Layout
from simulator.messages import Message

MODES = ("Side by side", "Memory", "Logical", "Table")
BOTH, MEMORY, LOGICAL, TABLE = range(4)
_SHOWN_CHANGES = Change.RUN | Change.CURSOR | Change.SELECTION | Change.LIT
INDEXED_FROM_ELEMS = 1 << 18  # a larger tensor gets a field for going to an index


class InspectorPanel(Panel):
    """`subject` is what is on show, as the user has chosen to read it; for a product, C."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.choice = Choice(session)
        self.subject: Subject | None = None
        self.snapshot: Snapshot | None = None
        self._mode = BOTH
        self._reader = Reader(session)
        self._shown: set[QWidget] = set()

        self.tabs, self.modes = TabBar([title_of("inspector")]), SegmentedButtons(MODES)
        self.pin = tool_button("Pin", "small", "Keep this as a tab")
        self.more, self.compare = MoreButton(), CompareButton()
        self.summary, self.readout = LiveLabel(), LiveLabel()
        self.format_form, self.range_form, self.index_form = FormatForm(), RangeForm(), IndexForm()
        self.pair, self.product, self.table, self.colour_bar = SideBySide(), Product(), SheetTable(), Legend()
        self.measures, self.slices = Measures((self.pair.memory, self.pair.logical), self), Slices(self.pair)
        self.empty = EmptyState()
        self._lay_out()
        self.setMinimumSize(200, 150)  # the layout's own minimum would change from step to step
        self._connect()

    @property
    def view(self) -> SheetView | None:
        """The heatmap that the user is working in."""
        return (
            self.measures.view if self.pair in self._shown else self.product.c if self.product in self._shown else None
        )

    @property
    def sheet(self) -> Sheet | None:
        return self.view.sheet if self.view else None

    def refresh(self, changes: Change) -> None:
        if changes and not changes & _SHOWN_CHANGES:
            return
        self.choice.update()
        self._reader.follow_trace()
        tab, session, trace = self.choice.tab, self.session, self.session.trace
        self.tabs.set_labels(
            [tab.label for tab in self.choice.tabs] or [title_of("inspector")], [t.tip for t in self.choice.tabs]
        )
        self.tabs.set_current(self.choice.current)
        self.subject = self.snapshot = None
        if trace is None or tab is None or not trace.cores:
            shown = self._show_nothing("Open a kernel, and the tensors that it reads and writes appear here.")
        elif tab.kind == "product":
            self.subject, self.snapshot = tab.subjects[0], self.product.show_operands(self._reader, *tab.subjects)
            shown = {self.product}
        else:
            shown = self._show_subject(tab.subjects[0], changes)
        if self.snapshot is not None:
            self.colour_bar.show_snapshot(self.snapshot)
            shown |= {self.colour_bar, self.readout, self.more}
        if trace is not None and trace.cores:
            buffers = trace.chip.buffers(trace.cores[session.core].kind)
            self.range_form.offer({buffer: trace.chip.capacity[buffer] for buffer in buffers})
            shown |= {self.range_form} if self.more.offer_range.isChecked() else set()
        self._show_only(shown)
        if changes & (Change.SELECTION | Change.LIT) and not changes & Change.RUN:
            self._reveal_marks()
        self._read_out()

    def legend(self) -> list[tuple[str, str]]:
        """Only what occurs. The colour bar and its counts explain the values."""
        theme = current_theme()
        sheets = [view.sheet for view in (*self.pair.views, *self.product.views) if view.sheet]
        marks = {writes for sheet in sheets for mask, writes in sheet.touched if mask.any()}
        if self.product in self._shown or self.table in self._shown:
            marks = {False, True}
        entries = (
            (False in marks, "read by the instruction", theme.read),
            (True in marks, "written by it" if False in marks else "written by the instruction", theme.write),
            (any(sheet.lit is not None for sheet in sheets), Message("plots.lit"), theme.lit),
            (any(sheet.readout.wrong is not None for sheet in sheets), Message("plots.wrong"), theme.error),
        )
        return [(meaning, colour) for occurs, meaning, colour in entries if occurs]

    def _show_only(self, shown: set[QWidget]) -> None:
        if shown == self._shown:
            return
        self._shown = shown
        for widget in sorted(self._optional, key=shown.__contains__):
            widget.setVisible(widget in shown)
        for hidden in {self.pair, self.product} - shown:
            for view in hidden.views:
                view.forget()
        if self.table not in shown:
            self.table.sheets.show_snapshot(None)

    def _reveal_marks(self) -> None:
        self.pair.reveal_marks()
        self.product.reveal_marks()
        if self.table in self._shown and self.snapshot and self.snapshot.selected is not None:
            self.table.go_to(self.snapshot.selected)

    def _show_nothing(self, why: str) -> set[QWidget]:
        self.empty.setText(why)
        return {self.empty}

    def _show_subject(self, declared: Subject, changes: Change) -> set[QWidget]:
        session, trace, subject = self.session, self.session.trace, self.choice.as_viewed(declared)
        assert trace is not None
        if not subject.exists_on(trace, session.core):
            return self._show_nothing(f"{trace.cores[session.core].name} has no {subject.buffer.name}.")
        if not subject.layout.size:
            return self._show_nothing(f"{subject.name} has no elements.")
        self.subject, fractal = subject, subject.layout.name != "ND"
        self.snapshot = snapshot = self._reader.read(subject, self.compare.comparison)
        offered = (entry(session, subject.tensor) for entry in self.more.overlays if subject.tensor)
        snapshot.overlays = list(filter(None, offered))
        mode = LOGICAL if self._mode == BOTH and not fractal else self._mode
        if mode == TABLE:
            self.table.show_snapshot(snapshot)
        else:
            self.pair.show_snapshot(snapshot, memory=mode != LOGICAL, logical=mode != MEMORY)
            self.measures.measure(self.pair.shown)
        self.slices.follow(snapshot, stepped=Change.MOVED in changes)
        self.modes.set_current(mode)
        self.modes.buttons[BOTH].setEnabled(fractal)
        comparing = snapshot.comparison is not Comparison.OFF
        self.compare.show_state(
            comparing=comparing, has_expected=has_expected(trace, subject), has_exact=self._reader.offers_exact(subject)
        )
        self.pin.setText("Unpin" if declared in self.choice.pinned else "Pin")
        reading = " (overridden)" if subject != declared else " (inferred)" * fractal
        notes = [*matmul_roles(trace, subject), *(overlay.caption for overlay in snapshot.overlays)]
        self.summary.setText(" · ".join([subject.summary() + reading, *notes]))
        self.format_form.show_subject(subject)
        self.index_form.show_slice(subject.layout, self.slices.index)
        wanted: dict[QWidget, object] = {
            self.index_form: batch_axes(subject.layout) or subject.layout.size > INDEXED_FROM_ELEMS,
            self.format_form: self.more.offer_format.isChecked(),
            self.measures.region_text: mode != TABLE and self.measures.view.region,
            self.measures.line: mode != TABLE and self.measures.way,
        }
        always = {self.table if mode == TABLE else self.pair, self.modes, self.compare, self.pin, self.summary}
        return always | {widget for widget, on in wanted.items() if on}

    def _select(self, snapshot: Snapshot | None, offset: int | None) -> None:
        if snapshot and offset is not None and (tensor := snapshot.subject.tensor):
            index = int(snapshot.subject.indices_of(offset))
            self.session.select_cell(Element(tensor, index, self.session.core), inspect=False)
            self.session.show_panel("origin")

    def _select_in_table(self, index: QModelIndex) -> None:
        self._select(self.snapshot, self.table.offset_at(index))

    def _break_on(self, verb: str) -> None:
        """On the selected cell if it is one of this tensor's, else on all of it."""
        if self.subject is None or (tensor := self.subject.tensor) is None:
            return
        cell = self.session.selected_cell
        index = (
            list(map(int, np.unravel_index(cell.index, tensor.shape)))
            if cell and cell.tensor == tensor and cell.index < prod(tensor.shape)
            else ""
        )
        self.session.breakpoints.put(Breakpoint(OnAccess(verb, f"{tensor.unique_name}{index or ''}")))
        self.session.show_panel("breakpoints")

    def _read_out(self) -> None:
        pointed = self.pair.pointed_at() or self.product.pointed_at()
        if pointed:
            snapshot, offset = pointed
            self._say(snapshot.subject.name * (self.product in self._shown) + snapshot.describe(offset), "")
        else:
            keys = "-keys" if any(view.hasFocus() for view in (*self.pair.views, *self.product.views)) else ""
            self.readout.offer([Message(f"plots.hint{keys}-long"), Message(f"plots.hint{keys}")])
            set_role(self.readout, "faint")

    def _read_out_cell(self, index: QModelIndex) -> None:
        if self.snapshot is not None and (offset := self.table.offset_at(index)) is not None:
            self._say(self.snapshot.describe(offset), "")

    def _say(self, text: str, role: str) -> None:
        self.readout.setText(text)
        set_role(self.readout, role)

    def _redraw(self) -> None:
        self.refresh(Change(0))

    def _choose_tab(self, index: int) -> None:
        self.choice.choose(index)
        self.refresh(Change.CURSOR)

    def _close_tab(self, index: int) -> None:
        if self.choice.tabs:
            self.choice.close(index)
            self._redraw()

    def _toggle_pin(self) -> None:
        assert self.choice.tab is not None
        self.choice.toggle_pin(self.choice.tab.subjects[0])
        self._redraw()

    def _set_mode(self, mode: int) -> None:
        self._mode = mode
        self._redraw()

    def _go_to(self, index: tuple[int, ...]) -> None:
        assert self.subject is not None
        if self.table in self._shown:
            layout = self.subject.layout
            self.table.go_to(layout.offset_of((*index, *[0] * (len(layout.shape) - len(index)))))
        else:
            self.measures.view.setFocus()
            self.slices.go_to(index)
            self._redraw()

    def _turn_slice(self, by: int) -> None:
        self.slices.turn(by)
        if self.table in self._shown:
            self._go_to(self.slices.index)
        self._redraw()

    def _release_slice(self) -> None:
        self.slices.release()
        if self.subject is not None:
            self.index_form.show_slice(self.subject.layout, ())

    def _offer_measures(self) -> None:
        on = {self.measures.way, "region" if self.measures.view.region else None}
        self.more.show_measures(possible=self.pair in self._shown, on=on)

    def _go_to_oddity(self) -> None:
        self.measures.view.setFocus()
        self.measures.view.go_to_next_oddity()

    def _override(self, reading: tuple[DType, Layout] | None) -> None:
        assert self.subject is not None
        self.choice.override(self.subject, reading)
        self._redraw()

    def _show_range(self, subject: Subject) -> None:
        self.more.offer_range.setChecked(False)
        self.choice.pick(subject)
        self._redraw()

    def _choose_levels(self, scale: Scale | None) -> None:
        if self.snapshot is not None:
            self._reader.choose_levels(self.snapshot, scale)
            self._redraw()

    def _copy(self) -> None:
        """The table's selection, the region, or what is in view."""
        if self.snapshot is None:
            return
        if (view := self.view) and view.sheet:
            (rows, columns), matrix = view.visible(), view.sheet.window.arrangement
            region = self.measures.view.region if self.pair in self._shown else None
            block = region or (rows.start, columns.start, len(rows), len(columns))
        else:
            matrix, block = self.table.sheets.matrix, self.table.selected_block()
        try:
            QGuiApplication.clipboard().setText(block_text(self.snapshot, matrix, block))
        except ValueError as error:
            self._say(str(error), "error")
        else:
            self._say("Copied.", "muted")

    def _save(self, logical: bool) -> None:
        assert self.subject is not None
        subject, trace, core = self.subject, self.session.trace, self.session.core
        assert trace is not None
        after = self.product.isVisible() and self.session.step is not None
        state = trace.around(self.session.step or 0, done=True) if after else self.session.state
        name = re.sub(r"\W+", "_", subject.name).strip("_")
        if path := ask_to_write(self, "Save as .npy", Path(f"{name}.npy"), "NumPy array (*.npy)"):
            try:
                save_npy(path, subject, state, core, logical=logical)
            except OSError as error:
                self._say(str(error), "error")
            else:
                self._say(f"Saved {path}", "muted")

    def _lay_out(self) -> None:
        for label in (self.summary, self.measures.region_text):
            label.setStyleSheet("font-size: 11px")
        self.readout.setStyleSheet(f'font-family: "{mono_font(11).family()}"; font-size: 11px')
        controls, facts = QHBoxLayout(), QHBoxLayout()
        controls.addWidget(self.modes)
        controls.addStretch()
        controls.addWidget(self.compare)
        facts.addWidget(self.summary, 1)
        facts.addWidget(self.index_form)
        body = QVBoxLayout()
        body.setContentsMargins(MARGIN_PX, 0, MARGIN_PX, 8)
        body.setSpacing(5)
        body.addLayout(controls)
        body.addLayout(facts)
        rows = (self.format_form, self.range_form, self.pair, self.product, self.table, self.empty)
        footers = (self.measures.line, self.measures.region_text, self.readout, self.colour_bar)
        for widget in (*rows, *footers):
            body.addWidget(widget, 2 if widget in rows[2:] else widget is self.measures.line)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(8)
        column.addLayout(header_row(self.tabs, self.pin, self.more))
        column.addLayout(body, 1)
        self._optional: tuple[QWidget, ...] = (
            *(*rows, *footers, self.modes, self.compare),
            *(self.summary, self.index_form, self.pin, self.more),
        )

    def _connect(self) -> None:
        self.addAction(self.more.copy)
        self.more.changed.connect(self._redraw)
        self.more.fit_requested.connect(lambda: self._choose_levels(None))
        self.more.choices.aboutToShow.connect(self._offer_measures)
        self.more.region_requested.connect(lambda: self.measures.view.toggle_region())
        self.more.line_requested.connect(self.measures.toggle_way)
        self.more.oddity_requested.connect(self._go_to_oddity)
        self.measures.changed.connect(self._redraw)
        self.more.copy_requested.connect(self._copy)
        self.more.break_requested.connect(self._break_on)
        self.more.save_requested.connect(self._save)
        self.compare.changed.connect(self._redraw)
        self.tabs.changed.connect(self._choose_tab)
        self.tabs.close_requested.connect(self._close_tab)
        self.pin.clicked.connect(self._toggle_pin)
        self.modes.changed.connect(self._set_mode)
        self.pair.pointed.connect(self._read_out)
        self.product.pointed.connect(self._read_out)
        self.pair.chosen.connect(self._select)
        self.product.chosen.connect(self._select)
        for view in self.pair.views:
            view.zoomed_by_hand.connect(self._release_slice)
        self.table.clicked.connect(self._select_in_table)
        self.table.activated.connect(self._select_in_table)
        self.table.entered.connect(self._read_out_cell)
        self.table.selectionModel().currentChanged.connect(self._read_out_cell)
        self.colour_bar.bar.chosen.connect(self._choose_levels)
        self.format_form.chosen.connect(self._override)
        self.range_form.chosen.connect(self._show_range)
        self.index_form.chosen.connect(self._go_to)
        self.index_form.turned.connect(self._turn_slice)
        for form in (self.format_form, self.range_form, self.index_form):
            form.refused.connect(lambda why: self._say(why, "error"))
