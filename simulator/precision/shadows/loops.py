"""The two passes over a run: forwards to make the tape, and backwards to share an error out. And the moves."""

import math

from simulator.engine.decoding import decode, operand, row_values, run_start
from simulator.engine.execution import execute, locate
from simulator.engine.journal import toggle
from simulator.isa.definition import ABSENT, READ, WRITE, Region
from simulator.isa.moves import Atomic
from simulator.isa.numbers import is_float, load_bits, size_of
from simulator.native.marks import export, native
from simulator.native.primitives import call
from simulator.native.structs import Ints, Struct, Table
from simulator.precision.shadows.tape import (
    Doubles,
    Tape,
    add_node,
    error_of,
    execute_plainly,
    forget,
    hash_of,
    link,
    link_secant,
    number_at,
    number_of,
    propose,
    put_number,
    read,
    read_scalar,
    settle,
)

_CANCELLED = 16  # a difference that is so many times smaller than its operands has cancelled


class Plan(Struct):
    """How a site's instruction is followed. Functions are addresses, and 0 where there is none."""

    follow: int  # takes the tape and `code`, and gives 0 if it leaves the instruction unexecuted
    code: int
    weigh: int  # in the backward pass, for a step that has a note
    is_sum: bool
    carried: int  # for a move: a bit for each operand that holds data, as against indices or conditions
    filler_word: int  # the field whose bits it may write, or 0
    atomic_word: int


class Blame(Struct):
    """What a site has to do with an error."""

    share: float  # its rounding's part of the error, projected on the whole
    cancelled: float  # the part that passed through a cancellation here
    heaviest: float  # the largest part of one node
    node: int  # that one


@native
def _shift(tape: Tape, plan: Plan, distance: int) -> None:
    for index in range(tape.machine.bench.op.operand_count):
        if plan.carried >> index & 1:
            operand(tape.machine, index).pointer += distance


@native
def _follow_atomic(tape: Tape, atomic: int) -> None:
    """The source's elements and the target's pair up in order, however each is cut into runs."""
    machine, dst, src = tape.machine, operand(tape.machine, 0), operand(tape.machine, 1)
    written, given, size = machine.bench.regions[0], machine.bench.regions[1], size_of(dst.dtype)
    for index in range(written.length * written.count * written.outer_count // size if is_float(dst.dtype) else 0):
        target = dst.pointer + _byte_of(written, index * size)
        old, new = read(tape, target, dst.dtype), read(tape, src.pointer + _byte_of(given, index * size), dst.dtype)
        if atomic == Atomic.ADD:
            ideal, exact = old[1] + new[1], old[2] + new[2]
            link(tape, old[0], 1.0)
            link(tape, new[0], 1.0)
        else:
            sign = 1.0 if atomic == Atomic.MAX else -1.0
            ideal, exact = sign * max(sign * old[1], sign * new[1]), sign * max(sign * old[2], sign * new[2])
            between = sign * max(sign * old[2], sign * new[1])
            link_secant(tape, old, ideal, between, exact)
            link_secant(tape, new, between, exact, exact)
        propose(tape, target, ideal, exact)
    execute_plainly(tape)
    settle(tape, dst.dtype)


@native
def _byte_of(region: Region, position: int) -> int:
    return run_start(region, position // region.length) + position % region.length


@native
def _follow_move(tape: Tape, plan: Plan) -> None:
    machine, words, bench = tape.machine, tape.machine.words, tape.machine.bench
    if plan.atomic_word and words[plan.atomic_word] and bench.region_count == 2:
        _follow_atomic(tape, words[plan.atomic_word])
        return
    filler, number = words[plan.filler_word], 0
    if plan.code:
        number = read_scalar(tape, filler, operand(machine, 0).dtype)[0]
    if tape.count > 1 and bench.op.execute:
        for plane in range(2):
            if plan.filler_word:
                words[plan.filler_word] = number >> 16 * plane & 0xFFFF
            _shift(tape, plan, tape.plane_bytes)
            call(bench.op.execute, bench.fields, bench)
        _shift(tape, plan, -2 * tape.plane_bytes)
        words[plan.filler_word] = filler
    execute(machine)


@export
def follow_load(tape: Tape, code: int) -> int:
    source = operand(tape.machine, 0)
    if is_float(source.dtype):
        number, rounded, _ = read(tape, source.pointer, source.dtype)
        tape.notes[tape.step] = number if number else add_node(tape, rounded, rounded, 0.0)
        tape.has_loaded_floats = True
        if code:  # nothing says where the value goes
            tape.unfollowed[tape.site] = 1
    return 1


@native
def _match_by_value(tape: Tape, access: int, dtype: int) -> None:
    """Notes the nodes of the elements that are read, or gives the elements that were written those nodes."""
    machine, size = tape.machine, size_of(dtype)
    for index in range(machine.bench.region_count):
        region = machine.bench.regions[index]
        used = operand(machine, region.operand)
        for run in range(region.count * region.outer_count if region.access == access else 0):
            start = run_start(region, run)
            for offset in range(start, min(start + region.length, used.room) - size + 1, size):
                rounded = number_of(load_bits(used.pointer + offset, size), dtype)
                if access == WRITE:
                    put_number(tape, used.pointer + offset, tape.by_value[hash_of(rounded)])
                    continue
                number = read(tape, used.pointer + offset, dtype)[0]
                tape.by_value[hash_of(rounded)] = number
                if number:
                    tape.unfollowed[tape.site] = 1


@export
def follow_sort(tape: Tape, code: int) -> int:
    """The order stays as recorded, and scores that were rounded alike share an exact value."""
    dtype = operand(tape.machine, code).dtype
    if not is_float(dtype):
        return 0
    _match_by_value(tape, READ, dtype)
    execute_plainly(tape)
    _match_by_value(tape, WRITE, dtype)
    return 1


@native
def _loses_track(tape: Tape) -> bool:
    """Whether an instruction that is not followed computes floats, or reads a value that is not exact."""
    machine = tape.machine
    for index in range(machine.bench.region_count):
        region = machine.bench.regions[index]
        used = operand(machine, region.operand)
        if region.access & READ == 0:
            continue
        if is_float(used.dtype) and operand(machine, 0).tensor != ABSENT and is_float(operand(machine, 0).dtype):
            return True
        for run in range(region.count * region.outer_count if region.operand != machine.bounced else 0):
            start = used.pointer + run_start(region, run)
            for address in range(start, start + region.length - 1 if tape.count > 1 else start, 2):
                if number_at(tape, address):
                    return True
    return False


@native
def _apply_host_writes(tape: Tape, step: int) -> None:
    machine = tape.machine
    while tape.next_write < machine.counts.writes and machine.writes[tape.next_write].order <= 2 * step:
        write = machine.writes[tape.next_write]
        tape.next_write += 1
        if write.core < 0:
            image = machine.memories[write.memory].pointer
            toggle(machine, write, image)
            if tape.count > 1:
                forget(tape, image + write.start, write.length)
                tape.unfollowed[0] = 1


@export
def undo_journal(tape: Tape) -> None:
    machine = tape.machine
    for index in range(machine.counts.writes):
        toggle(machine, machine.writes[index], machine.memories[machine.writes[index].memory].pointer)


@export
def advance(tape: Tape, plans: Table[Plan], first: int, end: int) -> None:
    machine = tape.machine
    for step in range(first, end):
        _apply_host_writes(tape, step)
        row, tape.first_nodes[step] = machine.rows[step], tape.count
        plan = plans[row.site]
        machine.core, tape.step, tape.site = row.core, step, row.site + 1
        if tape.is_full or plan.code < 0 or (machine.counts.halted and step == machine.counts.rows - 1):
            continue
        decode(machine, row.site, row_values(machine, step), False)
        if machine.bench.region_count == 0 or not locate(machine):
            continue
        if plan.carried and machine.bounced < 0:
            _follow_move(tape, plan)
        elif machine.bounced >= 0 or plan.follow == 0 or call(plan.follow, tape, plan.code) == 0:
            if tape.unfollowed[tape.site] == 0 and _loses_track(tape):
                tape.unfollowed[tape.site] = 1
            execute_plainly(tape)
    _apply_host_writes(tape, end)
    tape.first_nodes[end] = tape.count


@export
def read_elements(tape: Tape, address: int, dtype: int, count: int, numbers: Ints, values: Doubles) -> None:
    """`values` gets the rounded ones, and after them the exact ones."""
    for index in range(count):
        numbers[index], values[index], values[count + index] = read(tape, address + index * size_of(dtype), dtype)


@export
def share_out(tape: Tape, plans: Table[Plan], steps: int, weights: Doubles, blames: Table[Blame]) -> None:
    """`weights` starts with the errors to explain, by node, and ends with how much each node's error adds to them."""
    for back in range(steps):
        step = steps - 1 - back
        site, end = tape.machine.rows[step].site, tape.first_nodes[step + 1]
        plan, blame = plans[site], blames[site]
        for earlier in range(end - tape.first_nodes[step]):
            number = end - 1 - earlier
            node, weight = tape.nodes[number], weights[number]
            if weight == 0 or not math.isfinite(weight):
                continue
            part = weight * node.own_error
            if math.isfinite(part):
                blame.share += part
                if abs(part) > blame.heaviest:
                    blame.heaviest, blame.node = abs(part), number
            if node.first:
                weights[node.first] += weight * node.first_slope
                if plan.is_sum and _CANCELLED * abs(node.exact) < abs(tape.nodes[node.first].exact):
                    blame.cancelled += weight * (error_of(node.rounded, node.exact) - node.own_error)
            if node.second > 0:
                weights[node.second] += weight * node.second_slope
        if plan.weigh and tape.notes[step]:
            call(plan.weigh, tape, weights, step)
