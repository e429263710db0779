"""Puts into words what the engine and the front end noted about instructions."""

from collections.abc import Iterator

import numpy as np

from simulator.checks.evidence import MAX_CELL_RUNS, Evidence
from simulator.checks.ranges import common, touched
from simulator.chip import Buffer
from simulator.engine.machine import Fault, Problem
from simulator.findings import Cells, Finding, Severity
from simulator.isa.wording import byte_size, counted
from simulator.recording.instruction import Access, Instruction, element_name

_KINDS: dict[Problem, tuple[str, Severity]] = {
    Problem.OUT_OF_BOUNDS: ("out-of-bounds", "error"),
    Problem.OVERSHOOT: ("out-of-bounds", "warning"),
    Problem.MISALIGNED: ("misaligned", "error"),
    Problem.WRONG_BUFFER: ("illegal-operand", "error"),
    Problem.NO_ROUTE: ("illegal-operand", "error"),
    Problem.OUT_OF_RANGE: ("illegal-operand", "error"),
}


def operand_findings(evidence: Evidence) -> Iterator[Finding]:
    recording = evidence.recording
    faults, seen = recording.tables["faults"], set()
    for position in range(len(faults)):
        fault = Fault.over(faults[position:])
        # A step beyond the last is one in whose middle the process was killed.
        if fault.step >= recording.steps or fault.problem not in _KINDS:
            continue
        instruction, (kind, severity) = evidence.instruction(fault.step), _KINDS[Problem(fault.problem)]
        message = _describe(evidence, fault, instruction)
        if recording.counts.halted and fault.step == recording.steps - 1 and kind != "misaligned":
            message += " The run stops here."
        # Several operands of one instruction at fault are still one repeat.
        repeats = 0 if (kind, severity, fault.step) in seen else fault.count
        seen.add((kind, severity, fault.step))
        yield evidence.finding(kind, severity, message, fault.step, repeats, cells=_cells(evidence, fault, instruction))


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


def _neighbours(evidence: Evidence, step: int, access: Access, instruction: Instruction) -> str:
    """Names the live tensors on which an overrun lands."""
    recording, tensor = evidence.recording, access.tensor
    if tensor.buffer is Buffer.GM or step == evidence.survey.steps:
        return ""
    alive = {link.declaration for link in recording.catalog.chain(instruction.scope)}
    beyond = common(touched([access]), [(0, tensor.address), (tensor.address + tensor.size_bytes, 1 << 62)])
    hit = {
        f"the other copy of {other.name}" if other.declaration == tensor.declaration else other.unique_name: None
        for other in recording.tensors
        if other.declaration in alive and other.buffer is tensor.buffer and other is not tensor
        if common(beyond, [(other.address, other.address + other.size_bytes)])
    }
    return f" It {'overwrites' if access.writes else 'gets'} part of {', '.join(list(hit)[:3])}." if hit else ""


def _describe(evidence: Evidence, fault: Fault, instruction: Instruction) -> str:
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
        advice = f"From {source.buffer.name}, data can go to {', '.join(exits)}." if exits else ""
        return (
            f"{call} moves {source.name} in {source.buffer.name} to {target.name} in {target.buffer.name}, "
            f"but Ascend {recording.chip.name} has no such path. {advice}"
        ).strip()
    access = instruction.operands[op.operands[fault.subject]]
    tensor, role = access.tensor, spelling.get(access.operand, access.operand)
    if fault.problem == Problem.WRONG_BUFFER:
        homes = " or ".join(buffer.name for buffer in op.homes.get(access.operand, (Buffer.UB,)))
        return f"{call} needs its {role} in {homes}, but {tensor.name} is in {tensor.buffer.name}. Move it there first."
    if fault.problem == Problem.MISALIGNED:
        below = (access.offset_bytes - fault.value % fault.high) // access.dtype.size
        return (
            f"{call}'s {role}, {element_name(tensor, access.offset_bytes)}, starts at byte {fault.value:,} of "
            f"{tensor.buffer.name}, which is not a multiple of {fault.high}. "
            f"Start at element {below} or {below + max(fault.high // access.dtype.size, 1)}."
        )
    return _out_of_bounds(fault, call, access, _neighbours(evidence, fault.step, access, instruction))


def _out_of_range(fault: Fault, call: str, name: str, used: int, field: str) -> str:
    allowed = (
        str(fault.low) if fault.low == fault.high else f"from {max(fault.low, field == 'mask'):,} to {fault.high:,}"
    )
    effect = f" The field is too narrow for it, so it acts as {used:,}." if used != fault.value else ""
    advice = " Split the work over several calls." if fault.value > fault.high > 0 else ""
    return f"{call}'s {name} is {fault.value:,}, but must be {allowed}.{effect}{advice}"


def _out_of_bounds(fault: Fault, call: str, access: Access, victims: str) -> str:
    tensor, size = access.tensor, access.tensor.dtype.size
    if fault.low == fault.high:
        return (
            f"{call} is given byte {tensor.address + fault.low:,} of {tensor.buffer.name}, which lies outside it. The "
            f"chip faults on that even if no lane is enabled: skip the call, or keep the index within {tensor.name}."
        )
    what = (
        f"{call} {'writes' if access.writes else 'reads'} bytes {fault.low:,} to {fault.high:,} of {tensor.name}, "
        f"which has {tensor.size_bytes:,} ({tensor.dtype.name}{list(tensor.shape)} in {tensor.buffer.name})"
    )
    if fault.low < 0:
        return (
            f"{what}: it starts {counted(-(fault.low // size), 'element')} before the tensor.{victims} Check the index."
        )
    excess = fault.high - tensor.size_bytes
    beyond = f"{counted(-(-excess // size), 'element')} ({byte_size(excess)}) past the end"
    if fault.problem == Problem.OVERSHOOT:
        return f"{what}: {beyond}, as it moves whole blocks. Pad the tensor, or step the last block back."
    if access.layout and access.layout.name != "NC1HWC0":
        padded = " × ".join(map(str, access.layout.shape))
        return f"{what}: {beyond}.{victims} The cube takes whole fractals, {padded} here: make room for those."
    return f"{what}: {beyond}.{victims} Check the index, the count and the strides, or enlarge {tensor.name}."
