"""Puts into words what the engine and the front end noted about instructions."""

from collections.abc import Iterator
from functools import reduce

import numpy as np

from simulator.checks.evidence import MAX_CELL_RUNS, Evidence
from simulator.checks.experiments.laboratory import Patches
from simulator.checks.ranges import common, touched
from simulator.chip import Buffer
from simulator.engine.machine import Fault, Problem
from simulator.findings import Cells, Finding, Severity
from simulator.isa.wording import byte_size
from simulator.messages import Argument, Message, sentences, series
from simulator.recording.instruction import Access, Instruction, element_name
from simulator.recording.memories import SYSTEM_WORKSPACE_BYTES

_KINDS: dict[Problem, tuple[str, Severity]] = {
    Problem.OUT_OF_BOUNDS: ("out-of-bounds", "error"),
    Problem.OVERSHOOT: ("out-of-bounds", "warning"),
    Problem.MISALIGNED: ("misaligned", "error"),
    Problem.WRONG_BUFFER: ("illegal-operand", "error"),
    Problem.NO_ROUTE: ("illegal-operand", "error"),
    Problem.OUT_OF_RANGE: ("illegal-operand", "error"),
}
_MOST_TRIALS = 16  # each runs the recording again up to three times


def operand_findings(evidence: Evidence) -> Iterator[Finding]:
    recording = evidence.recording
    faults, seen, trials = recording.tables["faults"], set(), _MOST_TRIALS
    for position in range(len(faults)):
        fault = Fault.over(faults[position:])
        # A step beyond the last is one in whose middle the process was killed.
        if fault.step >= recording.steps or fault.problem not in _KINDS:
            continue
        instruction, (kind, severity) = evidence.instruction(fault.step), _KINDS[Problem(fault.problem)]
        message = _describe(evidence, fault, instruction)
        if fault.problem == Problem.OUT_OF_BOUNDS and trials and (reads := _overreads(evidence, fault)) is not None:
            trials -= 1
            if evidence.laboratory.is_idle(reads):
                severity, message = "warning", sentences(message, Message("operands.unused"))
        if recording.counts.halted and fault.step == recording.steps - 1 and kind != "misaligned":
            message = sentences(message, Message("stopping.here"))
        # Several operands of one instruction at fault are still one repeat.
        repeats = 0 if (kind, severity, fault.step) in seen else fault.count
        seen.add((kind, severity, fault.step))
        yield evidence.finding(kind, severity, message, fault.step, repeats, cells=_cells(evidence, fault, instruction))


def _overreads(evidence: Evidence, fault: Fault) -> Patches | None:
    """Those that a fault stands for, if an experiment can clear them: that takes a whole run with results."""
    outputs = evidence.recording.arguments("outputs").values()
    if evidence.survey.is_stopped or not any(evidence.survey.written[tensor.memory] for tensor in outputs):
        return None
    reads = evidence.laboratory.overreads(fault.step, fault.subject)
    return reads if reads.size else None


def site_findings(evidence: Evidence) -> Iterator[Finding]:
    recording = evidence.recording
    noted = [position for position, site in enumerate(recording.catalog.sites) if site.notes]
    repeats = np.bincount(recording.rows["site"], minlength=len(recording.catalog.sites)) if noted else ()
    for position in noted:
        for note in recording.catalog.sites[position].notes if repeats[position] else ():
            step = int(recording.first_steps[position])
            yield evidence.finding(note.kind, note.severity, note.message, step, int(repeats[position]))


def _cells(evidence: Evidence, fault: Fault, instruction: Instruction) -> tuple[Cells, ...]:
    """What the operand at fault touches."""
    if fault.problem not in (Problem.OUT_OF_BOUNDS, Problem.OVERSHOOT, Problem.MISALIGNED):
        return ()
    if fault.step == evidence.survey.steps:  # it could not be executed, and its regions may be of any size
        return ()
    access = instruction.operands[instruction.definition.operands[fault.subject]]
    return evidence.cells(access.tensor, touched([access])[:MAX_CELL_RUNS], fault.step)


def _neighbours(evidence: Evidence, step: int, access: Access, instruction: Instruction) -> Message | None:
    """Names the live tensors on which an overrun lands."""
    recording, tensor = evidence.recording, access.tensor
    if tensor.buffer is Buffer.GM or step == evidence.survey.steps:
        return None
    alive = {link.declaration for link in recording.catalog.chain(instruction.scope)}
    beyond = common(touched([access]), [(0, tensor.address), (tensor.address + tensor.size_bytes, 1 << 62)])
    hit = {
        Message("operands.other-copy", name=other.name)
        if other.declaration == tensor.declaration
        else other.unique_name: None
        for other in recording.tensors
        if other.declaration in alive and other.buffer is tensor.buffer and other is not tensor
        if common(beyond, [(other.address, other.address + other.size_bytes)])
    }
    if not hit:
        return None
    return Message("operands.overwrites" if access.writes else "operands.gets", names=series(list(hit)[:3]))


def _describe(evidence: Evidence, fault: Fault, instruction: Instruction) -> Message:
    recording = evidence.recording
    call, spelling, op = instruction.site.call, instruction.site.spelling, instruction.definition
    if fault.problem == Problem.OUT_OF_RANGE:
        field = next(name for name, word in op.words.items() if word == fault.subject)
        return _out_of_range(fault, call, spelling.get(field, field), instruction.fields[field], field)
    if fault.problem == Problem.NO_ROUTE:
        target, source = (access.tensor for access in list(instruction.operands.values())[:2])
        exits = [
            route.target.name for route in recording.chip.routes if route.source is source.buffer and not route.via
        ]
        return sentences(
            Message(
                "operands.no-route",
                call=call,
                source=source.name,
                source_buffer=source.buffer.name,
                target=target.name,
                target_buffer=target.buffer.name,
                chip=recording.chip.name,
            ),
            Message("operands.routes", buffer=source.buffer.name, targets=series(exits)) if exits else None,
        )
    access = instruction.operands[op.operands[fault.subject]]
    tensor, role = access.tensor, spelling.get(access.operand, access.operand)
    if fault.problem == Problem.WRONG_BUFFER:
        buffers = [buffer.name for buffer in op.homes.get(access.operand, (Buffer.UB,))]
        homes = reduce(lambda first, last: Message("words.or", first=first, last=last), buffers)
        return Message(
            "operands.wrong-buffer", call=call, role=role, homes=homes, name=tensor.name, buffer=tensor.buffer.name
        )
    if fault.problem == Problem.MISALIGNED:
        below = (access.offset_bytes - fault.value % fault.high) // access.dtype.size
        return Message(
            "operands.misaligned",
            call=call,
            role=role,
            element=element_name(tensor, access.offset_bytes),
            byte=fault.value,
            buffer=tensor.buffer.name,
            alignment=fault.high,
            below=below,
            above=below + max(fault.high // access.dtype.size, 1),
        )
    return _out_of_bounds(fault, call, access, _neighbours(evidence, fault.step, access, instruction))


def _out_of_range(fault: Fault, call: str, name: str, used: int, field: str) -> Message:
    return sentences(
        Message(
            "operands.must-equal" if fault.low == fault.high else "operands.out-of-range",
            call=call,
            field=name,
            value=fault.value,
            high=fault.high,
            low=max(fault.low, int(field == "mask")),
        ),
        Message("operands.too-narrow", used=used) if used != fault.value else None,
        Message("operands.split") if fault.value > fault.high > 0 else None,
    )


def _out_of_bounds(fault: Fault, call: str, access: Access, victims: Message | None) -> Message:
    tensor, size = access.tensor, access.tensor.dtype.size
    if fault.low == fault.high:
        return Message(
            "operands.outside-buffer",
            call=call,
            byte=tensor.address + fault.low,
            buffer=tensor.buffer.name,
            name=tensor.name,
        )
    excess = fault.high - tensor.size_bytes
    facts: dict[str, Argument] = {
        "call": call,
        "low": fault.low,
        "high": fault.high,
        "name": tensor.name,
        "size": tensor.size_bytes,
        "dtype": tensor.dtype.name,
        "shape": str(list(tensor.shape)),
        "buffer": tensor.buffer.name,
        "elements": Message("words.elements", count=-((fault.low if fault.low < 0 else -excess) // size)),
    }
    if fault.low < 0:
        before = Message("operands.writes-before" if access.writes else "operands.reads-before", **facts)
        return sentences(before, victims, Message("operands.check-index"))
    if fault.problem == Problem.OVERSHOOT:
        return Message(
            "operands.writes-whole-blocks" if access.writes else "operands.reads-whole-blocks",
            excess=byte_size(excess),
            **facts,
        )
    past = Message(
        "operands.writes-past" if access.writes else "operands.reads-past", excess=byte_size(excess), **facts
    )
    if access.layout and access.layout.name != "NC1HWC0":
        padded = " × ".join(map(str, access.layout.shape))
        return sentences(past, victims, Message("operands.whole-fractals", shape=padded))
    if tensor.buffer is Buffer.GM and "workspace" in tensor.name.lower() and fault.low >= SYSTEM_WORKSPACE_BYTES:
        own = byte_size(max(tensor.size_bytes - SYSTEM_WORKSPACE_BYTES, 0))
        return sentences(past, Message("operands.small-workspace", system=byte_size(SYSTEM_WORKSPACE_BYTES), own=own))
    return sentences(past, victims, Message("operands.check-or-enlarge", name=tensor.name))
