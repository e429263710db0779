"""An element's origin as the window lists it, and the moves that lead there."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from npuviz.debugger.marks import Element, Elements
from simulator.chip import Buffer
from simulator.provenance.cells import Cell, Hop, Kind
from simulator.provenance.extremes import extreme_elements, first_extreme
from simulator.provenance.recipe import Role

if TYPE_CHECKING:
    from npuviz.debugger.session import Session
    from simulator.recording.records import Tensor
    from simulator.trace import Trace

_BRANCHES = 250  # that share the limit
_ENDINGS = {
    Kind.INPUT: "input",
    Kind.HOST: "set by the host",
    Kind.UNWRITTEN: "never written",
    Kind.CONSTANT: "constant",
    Kind.PADDING: "padding",
}
_ROLES = {Role.SCALAR: "as a scalar", Role.GUESSED: "probably, in a scalar", Role.STEERED: "to choose by"}


@dataclass(eq=False)
class Branch:
    """The values that one line wrote to one tensor, on the way to its parent's. The turns of a loop fold into one."""

    key: tuple[object, ...]
    parent: Branch | None
    hops: list[Hop] = field(default_factory=list)
    children: list[Branch] = field(default_factory=list)
    depth: int = 0  # grows only where the tree forks

    @cached_property
    def first(self) -> Hop:
        """The one that stands for them all: a NaN or an overflow, if there is one."""
        return max(self.hops, key=lambda hop: (hop.is_extreme, hop.same_as is None))

    @property
    def steps(self) -> list[int]:
        return list(dict.fromkeys(hop.step for hop in (self.first, *self.hops) if hop.step is not None))


class OriginTree:
    """`rows` are its branches, depth first. Past `limit` values, it follows only a few in each branch."""

    def __init__(self, trace: Trace, start: Hop, limit: int) -> None:
        self.trace, self.hops = trace, trace.tracer.origin(start, limit)
        self.limit, self.is_cut = limit, any(hop.cut for hop in self.hops)
        if self.is_cut:
            self.hops = trace.tracer.origin(start, limit, breadth=max(limit // _BRANCHES, 1))
        self._owners = owners = list[Branch]()
        for hop in self.hops:
            owners.append(self._branch_for(hop, None if hop.parent is None else owners[hop.parent]))
        self.rows: list[Branch] = []
        waiting = [owners[0]]
        while waiting:
            self.rows.append(branch := waiting.pop())
            for child in reversed(branch.children):
                child.depth = branch.depth + (len(branch.children) > 1)
                waiting.append(child)

    def followed(self, branch: Branch) -> Branch:
        """The branch that lists this one's sources: itself, unless its value was met before."""
        return branch if branch.first.same_as is None else self._owners[branch.first.same_as]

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

    def note(self, branch: Branch) -> tuple[str, bool]:
        """What there is to say of a branch beyond its value and its line, and whether that is a fault."""
        hop, others = branch.first, len(branch.hops) - 1
        fault = self._race(hop) or ("" if hop.cell.is_inside else "outside the tensor")
        words = [
            fault or ("followed elsewhere" if hop.same_as is not None else _ENDINGS.get(hop.kind)),
            _ROLES.get(hop.role),
        ]
        if others:
            alone = all(other.cell == hop.cell for other in branch.hops)
            words.append(f"and {others:,}{'+' * self.is_cut} {'earlier' if alone else 'more'}")
        if hop.step is not None and branch.parent and (reader := branch.parent.first.step) is not None:
            core = self.trace.core_of[hop.step]
            words.append(f"on {self.trace.cores[core].name}" if core != self.trace.core_of[reader] else "")
        if hop.kind is Kind.COMPUTED and hop.constants:
            words.append(f"with {', '.join(map(short_number, hop.constants))}")
        return ", ".join(filter(None, words)), bool(fault) or hop.kind is Kind.UNWRITTEN

    def _race(self, hop: Hop) -> str:
        """In hardware order: how what was read differs from what the program means."""
        reader = None if hop.parent is None else self.hops[hop.parent].step
        if reader is None or self.trace.order != "hardware" or hop.role in (Role.SCALAR, Role.GUESSED):
            return ""
        meant = self.trace.program_order.tracer.hop(hop.cell, reader).step
        if meant == hop.step:
            return ""
        if meant is None or (hop.step is not None and hop.step > meant):
            return "overwritten too soon"
        return f"read before line {self.trace.sites[self.trace.site_of[meant]].stack[0].line} wrote it"

    def _branch_for(self, hop: Hop, parent: Branch | None) -> Branch:
        site = None if hop.step is None else self.trace.sites[self.trace.site_of[hop.step]]
        key = (hop.cell.tensor.declaration, site and (site.op, site.frames), hop.kind, hop.cell.is_inside)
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


def short_number(value: float) -> str:
    return str(value) if isinstance(value, int) else f"{value:.5g}"


def trace_output(session: Session, tensor: Tensor, index: int) -> None:
    """Go to the instruction that last wrote an element of an output, and show where that value came from."""
    if (trace := session.trace) is not None:
        writer = trace.tracer.hop(Cell.of(tensor, index, 0), trace.at(trace.steps)).step
        session.go_to(trace.steps if writer is None else writer)
        session.select_cell(Element(tensor, index, session.core, final=True))
        session.show_panel("origin")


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
        for flat in extreme_elements(trace.outputs[name], tensor.dtype)[:1].tolist():
            beginnings.append(first_extreme(trace.tracer, trace.tracer.hop(Cell.of(tensor, flat, 0), end)))
    if not beginnings:
        return False
    hop = min(beginnings, key=lambda hop: hop.settled)
    session.go_to(hop.step or 0)
    session.select_tensor(hop.cell.tensor)
    session.light([Elements(hop.cell.tensor, np.array([hop.cell.flat]), hop.cell.core)] if hop.cell.is_inside else [])
    return True
