"""The lists of the Origin panel: the tree that leads to a value, and the steps that read it."""

from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent, QPen

from npuviz.debugger import wording
from npuviz.debugger.origin import Branch, OriginTree, cell_name, short_number
from npuviz.gui.theme import current_theme
from npuviz.gui.widgets.rows import MARGIN_PX, ROW_PX, Cell, RowList
from simulator.chip import Pipe
from simulator.messages import Message
from simulator.provenance.cells import Hop, Kind
from simulator.trace import Trace

MOST_HOPS = 64_000
INDENT_PX = 12
MOST_INDENTS = 7
DOT_PX = 3.5


def step_cells(trace: Trace, step: int) -> list[Cell]:
    """The call that issued a step, and its line."""
    theme, site = current_theme(), trace.sites[trace.site_of[step]]
    call = Cell(site.call.rpartition(".")[2], theme.pipes[Pipe(trace.pipe_of[step])], mono=True, right=True)
    line = site.stack[0].line
    return [call, Cell(f"line {line}", theme.muted, 50 if line < 1000 else 66, right=True)]


def step_tip(trace: Trace, step: int) -> str:
    where = trace.sites[trace.site_of[step]].stack[0]
    code = trace.sources.get(where.file, "").splitlines()[where.line - 1 : where.line]
    place = f"Step {step:,} on {trace.cores[trace.core_of[step]].name}, {wording.place(where.file, where.line)}"
    return "\n".join(
        filter(
            None, [place, wording.loop_indices(trace, step), *map(str.strip, code), trace.instruction(step).explanation]
        )
    )


class TreeRows(RowList):
    """Drawn like a graph of commits: only a fork indents. If the tree is cut, a last row follows it further."""

    def __init__(self) -> None:
        super().__init__(self._cells, self._describe)
        self.tree: OriginTree | None = None
        self._rows: dict[Branch, int] = {}
        self._notes: dict[int, tuple[str, bool]] = {}
        self.exacts: list[float] | None = None  # by row; with them, a row tells of its error

    def show_tree(self, tree: OriginTree | None) -> None:
        self.tree, self._notes, self.exacts = tree, {}, None
        self._rows = {branch: row for row, branch in enumerate(tree.rows)} if tree else {}
        self.set_rows(len(tree.rows) + tree.is_cut if tree else 0)

    def show_errors(self, exacts: list[float] | None) -> None:
        self.exacts = exacts
        self.set_rows(self.count, self.current)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.tree is None:
            return
        top, bottom = self.rowAt(ROW_PX - 1), self.viewport().height() // ROW_PX  # of the rows that show whole
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setClipRect(0, self.row_rect(top).top(), self.viewport().width(), bottom * ROW_PX)
            painter.setPen(QPen(QColor(current_theme().faint), 1.2))
            for branch in self.tree.rows[max(top, 1) :]:
                if branch.parent and self._rows[branch.parent] < top + bottom:
                    painter.drawPath(_edge(self._dot(branch.parent), self._dot(branch)))
            for branch in self.tree.rows[top : top + bottom]:
                colour = self._colour(branch.first)
                painter.setPen(QPen(QColor(colour), 1.5))
                painter.setBrush(QColor(current_theme().panel if branch.first.step is None else colour))
                painter.drawEllipse(self._dot(branch), DOT_PX, DOT_PX)

    def _dot(self, branch: Branch) -> QPointF:
        return QPointF(MARGIN_PX + 5 + _indent(branch), self.row_rect(self._rows[branch]).top() + ROW_PX / 2)

    def _colour(self, hop: Hop) -> str:
        theme = current_theme()
        if hop.step is None or self.tree is None:
            return theme.error if hop.kind is Kind.UNWRITTEN else theme.muted
        return theme.pipes[Pipe(self.tree.trace.pipe_of[hop.step])]

    def _cells(self, row: int) -> list[Cell]:
        assert self.tree is not None
        theme = current_theme()
        if row == len(self.tree.rows):
            further = Cell("Follow more" if self.tree.limit < MOST_HOPS else "", theme.accent, 0)
            return [Cell("", theme.text, 8), Cell(f"A sample of {len(self.tree.hops):,} values.", theme.muted), further]
        branch = self.tree.rows[row]
        if row not in self._notes:
            self._notes[row] = self.tree.note(branch)
        hop, (note, alarming) = branch.first, self._notes[row]
        where = [] if hop.step is None else step_cells(self.tree.trace, hop.step)
        if self.exacts is not None:
            name = Cell(cell_name(hop.cell), theme.text, 0, mono=True)
            return [Cell("", theme.text, 8 + _indent(branch)), name, *_error_cells(hop, self.exacts[row]), *where[-1:]]
        return [
            Cell("", theme.text, 8 + _indent(branch)),
            Cell(cell_name(hop.cell), theme.text, mono=True),
            Cell(f"= {short_number(hop.value)}", theme.nan if hop.is_extreme else theme.muted, mono=True),
            Cell(note, theme.error if alarming else theme.muted, 0),
            *(where[-1:] if alarming else where),  # a fault needs the room more than the call's name does
        ]

    def _describe(self, row: int) -> str:
        if self.tree is None or row == len(self.tree.rows):
            return ""
        branch = self.tree.rows[row]
        lines = [f"{cell_name(hop.cell)} = {wording.number(hop.value)}" for hop in branch.hops[:6]]
        lines += ["…"] * (len(branch.hops) > len(lines))
        if self.exacts is not None:
            lines.append(Message("precision.hop-tip", dtype=branch.first.cell.dtype.name, exact=self.exacts[row]))
        lines.append(self.tree.note(branch)[0])
        if branch.steps:
            lines.append(step_tip(self.tree.trace, branch.steps[0]))
        return "\n".join(filter(None, lines))


def _error_cells(hop: Hop, exact: float) -> list[Cell]:
    theme, is_exact = current_theme(), hop.value == exact or (exact != exact and hop.value != hop.value)
    error = Message("precision.hop-exact") if is_exact else f"{hop.value - exact:+.2g}"
    return [
        Cell(hop.cell.dtype.name, theme.muted),
        Cell(short_number(exact), theme.muted, 66, mono=True, right=True),
        Cell(error, theme.faint if is_exact else theme.warning, 62, mono=True, right=True),
        *([Cell("", theme.muted, 50)] if hop.step is None else []),
    ]


def _indent(branch: Branch) -> int:
    return INDENT_PX * min(branch.depth, MOST_INDENTS)


def _edge(parent: QPointF, child: QPointF) -> QPainterPath:
    path = QPainterPath(parent)
    if child.x() != parent.x():
        path.lineTo(parent.x(), child.y() - INDENT_PX / 2)
        path.quadTo(parent.x(), child.y(), parent.x() + INDENT_PX / 2, child.y())
    path.lineTo(child)
    return path
