"""An element's origin as the window lists it, and the moves that lead there."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from npuviz.debugger.marks import Element, Elements
from simulator.chip import Buffer
from simulator.provenance.cells import Cell, Hop, Kind
from simulator.provenance.extremes import first_extreme, is_extreme

if TYPE_CHECKING:
    from npuviz.debugger.session import Session
    from simulator.recording.records import Tensor
    from simulator.trace import Trace


@dataclass(eq=False)
class Branch:
    """The values that one line wrote to one tensor, on the way to its parent's. The turns of a loop fold into one."""

    key: tuple[object, ...]
    parent: Branch | None
    hops: list[Hop] = field(default_factory=list)
    children: list[Branch] = field(default_factory=list)
    depth: int = 0  # grows only where the tree forks

    @property
    def first(self) -> Hop:
        return self.hops[0]

    @property
    def steps(self) -> list[int]:
        return list(dict.fromkeys(hop.step for hop in self.hops if hop.step is not None))


class OriginTree:
    """`rows` are its branches, depth first."""

    def __init__(self, trace: Trace, start: Hop, limit: int) -> None:
        self.trace, self.hops = trace, trace.tracer.origin(start, limit)
        self.is_cut = any(hop.cut for hop in self.hops)
        owners: list[Branch] = []
        for hop in self.hops:
            owners.append(self._branch_for(hop, None if hop.parent is None else owners[hop.parent]))
        self.rows: list[Branch] = []
        waiting = [owners[0]]
        while waiting:
            self.rows.append(branch := waiting.pop())
            for child in reversed(branch.children):
                child.depth = branch.depth + (len(branch.children) > 1)
                waiting.append(child)

    def visit(self, session: Session, branch: Branch) -> None:
        """Go to the step that wrote a branch, or else read it, and inspect what that step reads."""
        steps = branch.steps or (branch.parent.steps if branch.parent else [])
        if steps:
            session.go_to(steps[0])
        session.select_tensor((branch.children or [branch])[0].first.cell.tensor)
        session.light(self.cells([hop for shown in (branch, *branch.children) for hop in shown.hops]), steps)

    def cells(self, chosen: Sequence[Hop] = ()) -> list[Elements]:
        """All that contributed; but of the tensors of some chosen hops, only theirs."""
        narrowed = {hop.cell.tensor.id for hop in chosen}
        hops = [*(hop for hop in self.hops if hop.cell.tensor.id not in narrowed), *chosen]
        indices, core = defaultdict(list), self.hops[0].cell.core
        for cell in (hop.cell for hop in hops if hop.cell.is_inside):
            indices[cell.tensor.id, core if cell.tensor.buffer is Buffer.GM else cell.core].append(cell.flat)
        return [Elements(self.trace.tensors[tensor], np.unique(flat), core) for (tensor, core), flat in indices.items()]

    def raced_with(self, branch: Branch) -> int | None:
        """In hardware order: the step whose write it should have read, or the later one that it read instead."""
        hop = branch.first
        reader = None if hop.parent is None else self.hops[hop.parent].step
        if reader is None or self.trace.order != "hardware":
            return None
        meant = self.trace.program_order.tracer.hop(hop.cell, reader).step
        return None if meant == hop.step else max(step for step in (meant, hop.step) if step is not None)

    def _branch_for(self, hop: Hop, parent: Branch | None) -> Branch:
        site = None if hop.step is None else self.trace.sites[self.trace.site_of[hop.step]]
        key = (hop.cell.tensor.declaration, site and (site.op, site.stack), hop.kind, hop.cell.is_inside)
        branch = parent
        while branch and branch.key != key:
            branch = branch.parent
        if parent and not branch:
            branch = next((child for child in parent.children if child.key == key), None)
        if not branch:
            branch = Branch(key, parent)
            if parent:
                parent.children.append(branch)
        if hop.same_as is None or not branch.hops:
            branch.hops.append(hop)
        return branch


def cell_name(cell: Cell) -> str:
    tensor = cell.tensor
    index = (
        np.unravel_index(cell.flat, tensor.shape)
        if cell.is_inside and cell.flat < np.prod(tensor.shape)
        else [cell.flat]
    )
    return f"{tensor.name}[{', '.join(map(str, index))}]"


def ending(hop: Hop) -> str:
    """What there is to say of a value, beyond the instruction that wrote it."""
    if not hop.cell.is_inside:
        return "outside the tensor"
    if hop.same_as is not None:
        return "as elsewhere in the tree"
    words = {Kind.INPUT: "input", Kind.HOST: "set by the host", Kind.UNWRITTEN: "never written"}
    return (words | {Kind.CONSTANT: "constant", Kind.PADDING: "padding"}).get(hop.kind, "")


def trace_output(session: Session, tensor: Tensor, index: int) -> None:
    """Show where an element of an output, as the run leaves it, came from."""
    if session.trace is not None:
        session.go_to(session.trace.steps)
        session.select_cell(Element(tensor, index, session.core))
        session.show_panel("Origin")


def go_to_first_extreme(session: Session) -> bool:
    """To the step that first made a NaN, an overflow or a saturated value that reaches an output, if one does."""
    trace = session.trace
    if trace is None:
        return False
    if found := next((finding for finding in trace.findings if finding.kind == "non-finite"), None):
        session.go_to_finding(found)
        return True
    end, beginnings = trace.at(trace.steps), []
    for name, tensor in trace.recording.arguments("outputs").items():
        extreme = is_extreme(trace.outputs[name], tensor.dtype).reshape(-1)
        if extreme.any():
            beginnings.append(
                first_extreme(trace.tracer, trace.tracer.hop(Cell.of(tensor, int(extreme.argmax()), 0), end))
            )
    if not beginnings:
        return False
    hop = min(beginnings, key=lambda hop: hop.settled)
    session.go_to(hop.step or 0)
    session.select_tensor(hop.cell.tensor)
    session.light([Elements(hop.cell.tensor, np.array([hop.cell.flat]), hop.cell.core)] if hop.cell.is_inside else [])
    return True
