"""The scalar unit: a register machine that runs a kernel's loops and arithmetic, and issues its instructions.

A register holds an integer in 64 bits, or the bits of a float.
"""

from enum import IntEnum

import numpy as np

from simulator.frontends.tik.sources import Sources, joined, note_scalar
from simulator.isa.numbers import convert, wrap
from simulator.native.marks import export, native
from simulator.native.primitives import call, float_bits, float_from_bits
from simulator.native.structs import Int32, Int32s, Ints, Ref, Struct, Table

STEPS_BETWEEN_PAUSES = 1 << 18


class Code(IntEnum):
    END = 0
    JUMP_UNLESS = 1  # to step `target`, if a is 0
    ISSUE = 2  # call `target`
    LOG = 3  # variable a has the value b
    HOST = 4  # Python runs action `target`
    PUT = 5  # register number a gets b
    # The rest put a result in register `target`.
    GET = 6  # register number a
    RESULT = 7  # word a of the last instruction
    ADD = 8
    SUB = 9
    MUL = 10
    DIV = 11
    MOD = 12
    LESS = 13
    EQUAL = 14
    AND = 15
    OR = 16
    XOR = 17
    SHIFT_LEFT = 18
    SHIFT_RIGHT = 19
    SHIFT_RIGHT_UNSIGNED = 20
    CHOOSE = 21  # b if a else c
    WRAP = 22  # a in the integer type b
    CONVERT = 23  # a from type b >> 8 to type b & 255, with rounding c
    COUNT_ONES = 24
    BIT_LENGTH = 25
    ROOT = 26
    FLOAT_ADD = 27
    FLOAT_SUB = 28
    FLOAT_MUL = 29
    FLOAT_DIV = 30
    FLOAT_ROOT = 31
    FLOAT_LESS = 32
    FLOAT_EQUAL = 33
    INDEX = 34  # a, if it is from 0 to b - 1; else 0


class Pause(IntEnum):
    """Why `run` returned. `position` is the step that it was at."""

    END = 0
    TIME = 1
    ENGINE = 2  # `status` needs attention; the step is not done
    NEW_CALL = 3  # the call has no site yet; the step is not done
    HOST = 4
    DOUBT = 5  # a watched step divided by zero, rounded a negative quotient, left int32, or had a bad INDEX


class Step(Struct):
    code: Int32
    target: Int32
    a: Int32  # registers
    b: Int32
    c: Int32
    watched: Int32


class CallEntry(Struct):
    site: Int32  # -1 until it first runs
    first: Int32  # where the registers with its varying fields are listed
    count: Int32
    scalar: Int32  # the register with the value that it computes with or stores, or else 0


class Processor(Struct):
    steps: Table[Step]
    calls: Table[CallEntry]
    arguments: Int32s
    registers: Ints
    values: Ints
    position: int
    status: int
    first_variable: int
    machine: int  # the addresses of the engine's Machine, its functions and its `words`
    issue: int
    set_variable: int
    words: Ints
    has_loads: bool
    sources: Ref[Sources]


@native
def _quotient(a: int, b: int) -> int:
    """Toward zero."""
    if b == 0 or b == -1:
        return a * b
    floor = a // b
    return floor + 1 if floor < 0 and floor * b != a else floor


@native
def _count_bits(code: int, a: int) -> int:
    count = 0
    for bit in range(64):
        if a >> bit & 1:
            count = count + 1 if code == Code.COUNT_ONES else bit + 1
    return count


@native
def _whole_root(a: int) -> int:
    root = int(np.sqrt(np.float64(abs(a))))
    return root - 1 if root * root > abs(a) else root


@native
def _compute_float(code: int, a: int, b: int) -> int:
    left, right = float_from_bits(a), float_from_bits(b)
    if code == Code.FLOAT_LESS:
        return int(left < right)
    if code == Code.FLOAT_EQUAL:
        return int(left == right)
    if code == Code.FLOAT_ROOT:
        return float_bits(np.sqrt(abs(left)))
    if code == Code.FLOAT_ADD:
        return float_bits(left + right)
    if code == Code.FLOAT_SUB:
        return float_bits(left - right)
    return float_bits(left * right if code == Code.FLOAT_MUL else left / right)


@native
def _compute(code: int, a: int, b: int, c: int) -> int:
    if code == Code.ADD:
        return a + b
    if code == Code.SUB:
        return a - b
    if code == Code.MUL:
        return a * b
    if code == Code.DIV:
        return _quotient(a, b)
    if code == Code.MOD:
        return a - _quotient(a, b) * b
    if code == Code.LESS:
        return int(a < b)
    if code == Code.EQUAL:
        return int(a == b)
    if code == Code.AND:
        return a & b
    if code == Code.OR:
        return a | b
    if code == Code.XOR:
        return a ^ b
    if code == Code.SHIFT_LEFT:
        return a << b if 0 <= b < 64 else 0
    if code == Code.SHIFT_RIGHT:
        return a >> (b if 0 <= b < 64 else 63)
    if code == Code.SHIFT_RIGHT_UNSIGNED:
        return a if b == 0 else (a >> 1 & 0x7FFFFFFFFFFFFFFF) >> (b - 1 if 0 < b < 64 else 63)
    if code == Code.CHOOSE:
        return b if a else c
    if code == Code.INDEX:
        return a if 0 <= a < b else 0
    if code == Code.WRAP:
        return wrap(a, b)
    if code == Code.CONVERT:
        return wrap(convert(a, b >> 8, b & 255, c, 1, False), b & 255)
    if code == Code.ROOT:
        return _whole_root(a)
    return _count_bits(code, a) if code < Code.ROOT else _compute_float(code, a, b)


@native
def _is_doubtful(code: int, a: int, b: int, result: int) -> bool:
    if code in (Code.DIV, Code.MOD):
        return b == 0 or ((a < 0) != (b < 0) and _quotient(a, b) * b != a)
    return result != a if code == Code.INDEX else not -(1 << 31) <= result < 1 << 31


@native
def _follow(processor: Processor, step: Step, a: int) -> None:
    """Gives the result of a step its sources. `a` is the value of its first operand."""
    sources = processor.sources
    known = sources.of_registers
    if step.code == Code.PUT:
        known[a] = known[step.b]
    elif step.code == Code.GET:
        known[step.target] = known[a]
    elif step.code == Code.RESULT:
        known[step.target] = 2 * sources.rows[0] - 1
    elif step.code == Code.CHOOSE:
        chosen = known[step.b] if a else known[step.c]
        known[step.target] = chosen if chosen else known[step.a]
    else:
        known[step.target] = joined(sources, known[step.a], known[step.b])


@export
def run(processor: Processor) -> int:
    """Runs from `position`, and gives a Pause."""
    registers, position, pause = processor.registers, processor.position, Pause.TIME
    for _ in range(STEPS_BETWEEN_PAUSES):
        step = processor.steps[position]
        code, a, b, status = step.code, registers[step.a], registers[step.b], 0
        if processor.has_loads and code >= Code.PUT:
            _follow(processor, step, a)
        if code >= Code.ADD:
            result = registers[step.target] = _compute(code, a, b, registers[step.c])
            if step.watched and _is_doubtful(code, a, b, result):
                step.watched, pause = 0, Pause.DOUBT
                break
        elif code == Code.JUMP_UNLESS:
            position = position if a else step.target - 1
        elif code == Code.ISSUE:
            entry = processor.calls[step.target]
            if entry.site < 0:
                pause = Pause.NEW_CALL
                break
            for index in range(entry.count):
                processor.values[index] = registers[processor.arguments[entry.first + index]]
            status = call(processor.issue, processor.machine, np.int64(entry.site), processor.values)
            if processor.has_loads and not status:
                note_scalar(processor.sources, entry.scalar)
        elif code == Code.LOG:
            status = call(processor.set_variable, processor.machine, processor.first_variable + a, b)
        elif code == Code.PUT:
            registers[a] = b
        elif code in (Code.GET, Code.RESULT):
            registers[step.target] = registers[a] if code == Code.GET else processor.words[a]
        else:
            pause = Pause.END if code == Code.END else Pause.HOST
            break
        if status:
            processor.status, pause = status, Pause.ENGINE
            break
        position += 1
    processor.position = position
    return pause
