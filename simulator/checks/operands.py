"""Puts into words what the engine and the front end noted about instructions."""

from collections.abc import Iterator

import numpy as np

from simulator.chip import Buffer
from simulator.engine.machine import Fault, Problem
from simulator.findings import Finding, Severity
from simulator.isa.wording import byte_size, counted
from simulator.recording.instruction import Access, Decoder, Instruction, element_name
from simulator.recording.recording import Recording

_KINDS: dict[Problem, tuple[str, Severity]] = {
    Problem.OUT_OF_BOUNDS: ("out-of-bounds", "error"),
    Problem.OVERSHOOT: ("out-of-bounds", "warning"),
    Problem.MISALIGNED: ("misaligned", "error"),
    Problem.WRONG_BUFFER: ("illegal-operand", "error"),
    Problem.NO_ROUTE: ("illegal-operand", "error"),
    Problem.OUT_OF_RANGE: ("illegal-operand", "error"),
}


def operand_findings(recording: Recording, decoder: Decoder) -> Iterator[Finding]:
    faults, seen = recording.tables["faults"], set()
    for position in range(len(faults)):
        fault = Fault.over(faults[position:])
        if fault.step >= recording.steps:  # the process was killed in the middle of that step
            continue
        instruction, (kind, severity) = decoder(fault.step), _KINDS[Problem(fault.problem)]
        message = _describe(fault, instruction, recording)
        if recording.counts.halted and fault.step == recording.steps - 1 and kind != "misaligned":
            message += " The run stops here."
        # Several operands of one instruction at fault are still one repeat.
        repeats = 0 if (kind, severity, fault.step) in seen else fault.count
        seen.add((kind, severity, fault.step))
        yield _finding(recording, kind, severity, message, fault.step, repeats)


def site_findings(recording: Recording) -> Iterator[Finding]:
    noted = [position for position, site in enumerate(recording.catalog.sites) if site.notes]
    repeats = np.bincount(recording.rows["site"], minlength=len(recording.catalog.sites)) if noted else ()
    for position in noted:
        for note in recording.catalog.sites[position].notes if repeats[position] else ():
            step = int(recording.first_steps[position])
            yield _finding(recording, note.kind, note.severity, note.message, step, int(repeats[position]))


def _finding(recording: Recording, kind: str, severity: Severity, message: str, step: int, count: int) -> Finding:
    row = recording.rows[step]
    where = recording.catalog.sites[row["site"]].stack[0]
    return Finding(kind, severity, message, where.file, where.line, int(row["core"]), step, count)


def _describe(fault: Fault, instruction: Instruction, recording: Recording) -> str:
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
    return _out_of_bounds(fault, call, access)


def _out_of_range(fault: Fault, call: str, name: str, used: int, field: str) -> str:
    allowed = (
        str(fault.low) if fault.low == fault.high else f"from {max(fault.low, field == 'mask'):,} to {fault.high:,}"
    )
    effect = f" The field is too narrow for it, so it acts as {used:,}." if used != fault.value else ""
    advice = " Split the work over several calls." if fault.value > fault.high > 0 else ""
    return f"{call}'s {name} is {fault.value:,}, but must be {allowed}.{effect}{advice}"


def _out_of_bounds(fault: Fault, call: str, access: Access) -> str:
    tensor, size = access.tensor, access.tensor.dtype.size
    what = (
        f"{call} {'writes' if access.writes else 'reads'} bytes {fault.low:,} to {fault.high:,} of {tensor.name}, "
        f"which has {tensor.size_bytes:,} ({tensor.dtype.name}{list(tensor.shape)} in {tensor.buffer.name})"
    )
    if fault.low < 0:
        return f"{what}: it starts {counted(-(fault.low // size), 'element')} before the tensor. Check the index."
    excess = fault.high - tensor.size_bytes
    beyond = f"{counted(-(-excess // size), 'element')} ({byte_size(excess)}) past the end"
    if fault.problem == Problem.OVERSHOOT:
        return f"{what}: {beyond}, as it moves whole blocks. Pad the tensor, or step the last block back."
    return f"{what}: {beyond}. Check the index, the count and the strides, or enlarge {tensor.name}."
