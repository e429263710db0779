"""The tables of panels and of the Inspector's overlays. Adding one takes a line here, and a title in the locale."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name

from npuviz.debugger.marks import Overlay
from npuviz.debugger.operations import tiling_of
from npuviz.debugger.session import Session
from npuviz.gui.panels.panel import Panel
from simulator.messages import Message
from simulator.recording.records import Tensor
from simulator.trace import Trace


@dataclass(frozen=True)
class PanelEntry:
    """`card` is where it lies at first. Its module is imported, and its class called, when it is first shown."""

    card: str
    id: str
    location: str
    offered: Callable[[Session], object] = lambda session: True  # asked once a run; false hides the tab
    label: Callable[[Session], str] | None = None  # asked at every change, for a tab that says more than its title
    has_tabs: bool = False  # of its own, which stand in for its title

    def make(self, session: Session) -> Panel:
        return resolve_name(f"npuviz.gui.panels.{self.location}")(session)


@dataclass(frozen=True)
class OverlayEntry:
    """`location` names a function of the session and the tensor on show, which returns an Overlay or None."""

    id: str
    location: str
    on_at_first: bool = True

    @property
    def title(self) -> str:
        return Message(f"panels.overlay-{self.id}")

    def __call__(self, session: Session, tensor: Tensor) -> Overlay | None:
        return resolve_name(f"npuviz.gui.panels.{self.location}")(session, tensor)


def title_of(id: str) -> Message:
    return Message(f"panels.{id}")


def first_of(card: str) -> str:
    return next(entry.id for entry in PANELS if entry.card == card)


def of_run(question: Callable[[Trace], object]) -> Callable[[Session], object]:
    return lambda session: session.trace is not None and question(session.trace)


def _counted(id: str, count: int) -> str:
    return Message("panels.with-count", panel=title_of(id), count=count)


def _core_label(session: Session) -> str:
    return session.trace.cores[session.core].name if session.trace and session.trace.cores else title_of("core")


def _findings_label(session: Session) -> str:
    trace = session.trace
    return _counted("findings", len(trace.findings)) if trace and trace.has_verdict else title_of("findings")


def _has_comparison(trace: Trace) -> bool:
    """One that says something: outputs that match prove nothing in a run with an error."""
    kinds = {finding.kind for finding in trace.findings}
    is_clean = all(finding.severity != "error" for finding in trace.findings)
    return trace.has_verdict and bool(trace.compared) and (is_clean or "mismatch" in kinds)


def _has_float_output(trace: Trace) -> bool:
    outputs = trace.recording.arguments("outputs").values()
    return trace.has_verdict and trace.steps > 0 and any(one.dtype.is_float and one.size_bytes for one in outputs)


def _mismatch_label(session: Session) -> str:
    differs = session.trace and any(finding.kind == "mismatch" for finding in session.trace.findings)
    return title_of("mismatch") if differs else Message("panels.mismatch-none")


def _output_label(session: Session) -> str:
    return (
        _counted("output", len(session.trace.prints)) if session.trace and session.trace.prints else title_of("output")
    )


# The shared cards are program (left), chip (the large one in the middle), reports (right) and time (bottom).
PANELS = (
    PanelEntry("source", "source", "source.panel:SourcePanel", has_tabs=True),
    PanelEntry("inspector", "inspector", "inspector.panel:InspectorPanel", has_tabs=True),
    # Program
    PanelEntry("program", "instructions", "lists.instructions:InstructionsPanel"),
    PanelEntry("program", "variables", "lists.variables:VariablesPanel"),
    PanelEntry("program", "breakpoints", "lists.breakpoints:BreakpointsPanel"),
    # Chip
    PanelEntry("chip", "core", "core.panel:CorePanel", label=_core_label),
    PanelEntry("chip", "graph", "graph.panel:GraphPanel", of_run(lambda trace: tiling_of(trace).operations)),
    PanelEntry("chip", "performance", "performance.panel:PerformancePanel", of_run(lambda trace: trace.steps)),
    PanelEntry("chip", "all-cores", "core.panel:AllCoresPanel", of_run(lambda trace: len(trace.cores) > 1)),
    PanelEntry("chip", "memory-map", "memory.map:MemoryMapPanel", of_run(lambda trace: trace.steps)),
    PanelEntry("chip", "tiling", "memory.tiling:TilingPanel", of_run(lambda trace: trace.steps)),
    PanelEntry(
        "chip",
        "mismatch",
        "origin.mismatch:MismatchPanel",
        of_run(_has_comparison),
        label=_mismatch_label,
    ),
    PanelEntry("chip", "precision", "origin.precision:PrecisionPanel", of_run(_has_float_output)),
    PanelEntry(
        "chip", "compare", "compare.panel:ComparePanel", of_run(lambda trace: trace.steps and trace.has_verdict)
    ),
    # Reports
    PanelEntry("reports", "findings", "lists.findings:FindingsPanel", label=_findings_label),
    PanelEntry("reports", "origin", "origin.panel:OriginPanel"),
    PanelEntry("reports", "output", "lists.output:OutputPanel", label=_output_label),
    # Time
    PanelEntry("time", "timeline", "timeline.panel:TimelinePanel"),
    PanelEntry("time", "bookmarks", "lists.bookmarks:BookmarksPanel"),
    PanelEntry("time", "console", "lists.console:ConsolePanel"),
)

OVERLAYS: tuple[OverlayEntry, ...] = (
    OverlayEntry("cores", "memory.owners:by_core", on_at_first=False),
    OverlayEntry("tile-grid", "graph.overlays:tile_grid"),
    OverlayEntry("tile-cores", "graph.overlays:tile_cores", on_at_first=False),
)
