"""The user's files, with the current line, costs, breakpoints and findings."""

import os
from dataclasses import dataclass
from pathlib import PurePath

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QAction, QHelpEvent, QMouseEvent, QTextDocument
from PySide6.QtWidgets import QMenu, QToolTip, QVBoxLayout

from npuviz.charts.colours import Theme
from npuviz.debugger import resuming
from npuviz.debugger.breakpoints import Line
from npuviz.debugger.listing import LineCost, line_costs
from npuviz.debugger.session import Change, Session
from npuviz.gui.panels.panel import Panel
from npuviz.gui.panels.registry import title_of
from npuviz.gui.panels.source.editor import open_in_editor
from npuviz.gui.panels.source.find_bar import FindBar
from npuviz.gui.panels.source.highlighting import highlighted_document
from npuviz.gui.panels.source.navigator import Navigator
from npuviz.gui.panels.source.preview import preview, tensor_named
from npuviz.gui.panels.source.view import CodeView, Marks
from npuviz.gui.theme import current_theme
from npuviz.gui.widgets import EmptyState, MenuButton, TabBar, header_row, plain_tooltip
from simulator.errors import LoadError
from simulator.findings import Finding
from simulator.frontends.job import Job
from simulator.messages import Message
from simulator.text import read_text

_MOVES = Change.MOVED | Change.LINE


@dataclass(frozen=True)
class SourceFile:
    path: str
    text: str
    error: tuple[int, str] | None = None  # set on the file as it now is on disk, which would not load


class SourcePanel(Panel):
    told = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.files: list[SourceFile] = []
        self.menu_actions: list[QAction] = []
        self._costs: dict[Line, LineCost] = {}
        self._documents: dict[tuple[str, str, Theme], QTextDocument] = {}
        self._broken: SourceFile | None = None
        self._opened: list[str] = []  # files with a tab, though no line of them may have run
        self.tabs, self.view = TabBar(), CodeView()
        self._empty = EmptyState("The kernel's source appears here once it has run.")
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 4)
        self.find_bar, self.menu_button = FindBar(self.view), MenuButton(Message("source.menu"), "small")
        self.navigator = Navigator(self.view, lambda: self.file.path if self.file else None)
        self.setFocusProxy(self.view)
        column.addLayout(header_row(self.tabs, self.menu_button))
        column.addWidget(self.find_bar)
        column.addWidget(self.view)
        column.addWidget(self._empty, 1)
        self.tabs.changed.connect(self._show_file)
        self.tabs.close_requested.connect(self._close_file)
        self.navigator.place_wanted.connect(self._open_at)
        self.navigator.host_found.connect(self._list_files)
        self.navigator.told.connect(self.told)
        self.view.gutter_clicked.connect(self.toggle_breakpoint)
        self.view.gutter.tip = self._gutter_tip
        self.view.viewport().installEventFilter(self)
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.view.customContextMenuRequested.connect(self._show_menu)

    @property
    def file(self) -> SourceFile | None:
        return self.files[self.tabs.current] if self.files else None

    def follow_job(self, job: Job) -> None:
        """The tabs that the user opened outlast a rerun."""
        before = self.navigator.project.job
        self._opened = self._opened if before and before.source == job.source else []
        self.navigator.start(job, self.session.trace.sources if self.session.trace else {})

    def show_error(self, error: LoadError | None) -> bool:
        """Add a tab with the error at its line; None takes it away. False if the error has no readable place."""
        self._broken = None
        if error is not None and error.file and error.line:
            try:
                self._broken = SourceFile(error.file, read_text(error.file), (error.line, error.message))
            except (OSError, LoadError):
                return False
        self.invalidate(Change.RUN | Change.MOVED)
        return self._broken is not None

    def toggle_breakpoint(self, line: int | None = None) -> None:
        if not (file := self._runnable_file()):
            return
        line = line or self.view.caret_line
        placed = self.session.breakpoints.toggle(file.path, line)
        if placed is None:
            self.told.emit(f"No line from {line} on issues an instruction, so a breakpoint there would never be hit.")
        elif placed != line:
            self.view.gutter.slide_breakpoint(line, placed)
            self.told.emit(f"Line {line} issues no instruction, so the breakpoint moved to line {placed}.")

    def run_to_caret(self) -> None:
        file, line = self._runnable_file(), self.view.caret_line
        if file and not resuming.run_to_line(self.session, file.path, line):
            self.told.emit(Message("source.never-reached", line=line))

    def edit(self) -> None:
        self.flush()
        if self.file:
            self.edit_at(self.file.path, self.view.caret_line)

    def edit_at(self, path: str, line: int) -> None:
        if not os.path.isfile(path):  # noqa: PTH113 (never raises)
            self.told.emit(Message("source.no-file", path=path))
        elif not open_in_editor(path, line):
            self.told.emit(Message("source.no-editor"))

    def refresh(self, changes: Change) -> None:
        if Change.RUN in changes:
            self._costs = line_costs(self.session.trace) if self.session.trace else {}
            self._list_files()
        if Change.RUN in changes and self._broken:
            self._show_file(len(self.files) - 1)
        elif changes & _MOVES and (line := self.session.shown_line or self._cursor_line()):
            self._go_to(*line)
        else:
            self._mark()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), self.tip_at(event.pos()), self.view)
            return True
        if isinstance(event, QMouseEvent) and event.type() == QEvent.Type.MouseButtonDblClick:
            tensor = tensor_named(self.session, self.view.word_at(event.position().toPoint()))
            if tensor:
                self.session.select_tensor(tensor)
        is_click = event.type() == QEvent.Type.MouseButtonRelease
        if is_click and isinstance(event, QMouseEvent) and event.modifiers() == Qt.KeyboardModifier.ControlModifier:
            self.view.setTextCursor(self.view.cursorForPosition(event.position().toPoint()))
            self.navigator.go_to_definition()
        return False

    def tip_at(self, point: QPoint) -> str:
        if self.file is None or self.file.error:
            return ""
        line = self.view.line_at(point.y())
        words = "\n".join(filter(None, (self.view.clipped_text(line), _describe(self._findings().get(line, [])))))
        return preview(self.session, self.view.word_at(point)) or plain_tooltip(words)

    def _runnable_file(self) -> SourceFile | None:
        self.flush()
        if self.file and self.file.error:
            self.told.emit("This version of the file has not run. Fix the error and save it.")
            return None
        return self.file

    def _list_files(self) -> None:
        recorded, shown = self.session.trace.sources if self.session.trace else {}, self.file
        project, host = self.navigator.project, self.navigator.tiling_file
        project.record(recorded)
        paths = dict.fromkeys([*recorded, *filter(None, [host]), *self._opened])
        self.files = [SourceFile(path, project.text(path)) for path in paths] + ([self._broken] if self._broken else [])
        labels = [_label(file, host) for file in self.files]
        self.menu_button.setVisible(bool(recorded))
        self.tabs.set_labels(labels or [title_of("source")], [file.path for file in self.files])
        self.view.setVisible(bool(self.files))
        self._empty.setVisible(not self.files)
        if self.files:
            self._show_file(self.files.index(shown) if shown in self.files else self.tabs.current)
            wanted = {(file.path, file.text, current_theme()) for file in self.files}
            self._documents = {key: document for key, document in self._documents.items() if key in wanted}

    def _open_at(self, path: str, line: int) -> None:
        self.flush()
        if all(file.path != path for file in self.files):
            self._opened.append(path)
            self._list_files()
        self._go_to(path, line)
        self.view.setFocus()

    def _close_file(self, index: int) -> None:
        if self.files and self.files[index].path in self._opened:
            self._opened.remove(self.files[index].path)
            self._list_files()

    def _cursor_line(self) -> Line | None:
        """Where the cursor is; at the end of a run that a fault stopped, where that fault is."""
        session = self.session
        if session.trace and not session.cursor.moment and (session.done or session.step is None):
            for finding in session.trace.findings:
                if finding.file and finding.line and finding.step == session.trace.steps:
                    return finding.file, finding.line
        if not session.stack:
            return None
        frame = session.stack[session.cursor.frame]
        return frame.file, frame.line

    def _go_to(self, path: str, line: int) -> None:
        index = next((index for index, file in enumerate(self.files) if file.path == path), None)
        if index is not None:
            self._show_file(index)
            if line:
                self.view.go_to_line(line)

    def _show_file(self, index: int) -> None:
        self.tabs.set_current(index)
        if not (file := self.file):
            return
        key = (file.path, file.text, current_theme())
        if key not in self._documents:
            self._documents[key] = highlighted_document(file.path, file.text)
        if self._documents[key] is not self.view.document():
            self.view.setExtraSelections([])
            self.view.show_document(self._documents[key])
            if self.find_bar.isVisible():
                self.find_bar.highlight()
            if file.path == self.navigator.tiling_file:
                self.view.go_to_line(self.navigator.tiling_line())
        self._mark()
        if file.error:
            self.view.go_to_line(file.error[0])

    def _mark(self) -> None:
        file, session = self.file, self.session
        if file is None:
            return
        note, before = file.error, self.view.marks
        if note:
            self.view.marks = Marks(underlines={note[0]: "error"})
        else:
            findings, here = self._findings(), self._cursor_line()
            line = here[1] if here and here[0] == file.path else None
            self.view.marks = Marks(
                current=None if session.has_ended else line,
                callers={frame.line for frame in session.stack if frame.file == file.path and not session.has_ended},
                breakpoints=session.breakpoints.on_lines(file.path),
                costs={number: cost for (path, number), cost in self._costs.items() if path == file.path},
                underlines={number: found[0].severity for number, found in findings.items()},
            )
            step = 0 if session.step is None else session.step + session.done
            shown = session.shown_line[1] if session.shown_line and session.shown_line[0] == file.path else line
            is_sought = session.cursor.moment and session.shown_line
            faults = [
                each
                for each in findings.get(shown or 0, [])
                if each.severity == "error" and (each.step in (step, None) or is_sought)
            ]
            note = (shown, _describe(faults)) if shown and faults else None
        if note != self.view.note:
            self.view.set_note(note)
        if self.view.marks != before:
            self.view.redraw_since(before)

    def _findings(self) -> dict[int, list[Finding]]:
        """Those in the shown file by line, the worst first."""
        by_line: dict[int, list[Finding]] = {}
        for finding in self.session.trace.findings if self.session.trace else ():
            if self.file and finding.file == self.file.path and finding.line:
                by_line.setdefault(finding.line, []).append(finding)
        return by_line

    def _gutter_tip(self, line: int) -> str:
        cost = self.view.marks.costs.get(line)
        point = self.view.marks.breakpoints.get(line)
        lines = (
            f"{cost.share:.1%} of the estimated busy cycles, mostly on {cost.pipe.name}" if cost else "",
            f"Stops if {point.condition}" if point and point.condition else "",
        )
        return "\n".join(filter(None, lines))

    def _show_menu(self, point: QPoint) -> None:
        if not self.view.textCursor().hasSelection():
            self.view.setTextCursor(self.view.cursorForPosition(point))
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions(self.menu_actions)
        menu.addAction("Copy", self.view.copy).setEnabled(self.view.textCursor().hasSelection())
        menu.popup(self.view.viewport().mapToGlobal(point))


def _label(file: SourceFile, host: str | None) -> str:
    name = PurePath(file.path).name
    if file.error:
        return Message("source.with-error", name=name)
    return Message("source.of-host", name=name) if file.path == host else name


def _describe(findings: list[Finding]) -> str:
    return "\n".join(f"{finding.kind}: {finding.message}" for finding in findings)
