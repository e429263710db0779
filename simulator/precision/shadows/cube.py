"""The matrix product, and the moves that scale and convert its results.

A product has too many terms for a node to name. Its operands are kept in a record instead: m, k, n, whether A and B
have errors, and C's node numbers; then for A, its numbers and the rounded B transposed; and for B, its numbers and the
exact A transposed.
"""

import math

import numpy as np

from simulator.isa.cube import Mmad, _a_pitch, _strip_bytes
from simulator.isa.definition import ABSENT, BLOCK, FRACTAL, ceil_div
from simulator.isa.l0c_moves import ResultMove, _dst_width, _scale
from simulator.isa.moves import Atomic
from simulator.isa.numbers import is_float, load_bits, size_of
from simulator.native.marks import export, native
from simulator.native.primitives import address_of, at, fill_bytes
from simulator.precision.shadows.tape import (
    WORK_DOUBLES,
    Doubles,
    Tape,
    Value,
    add_node,
    error_of,
    execute_plainly,
    link,
    link_secant,
    number_of,
    propose,
    put_number,
    read,
    settle,
)

_HEAD = 5


@native
def _from(values: Doubles, index: int) -> Doubles:
    return at(address_of(values) + 8 * index, np.float64)


@native
def _multiply(result: Doubles, left: Doubles, right: Doubles, m: int, k: int, n: int) -> None:
    fill_bytes(address_of(result), 0, 8 * m * n)
    for row in range(m):
        sums, factors = _from(result, row * n), _from(left, row * k)
        for part in range(k // 4):
            a, b, c, d = factors[4 * part], factors[4 * part + 1], factors[4 * part + 2], factors[4 * part + 3]
            first, second = _from(right, 4 * part * n), _from(right, (4 * part + 1) * n)
            third, fourth = _from(right, (4 * part + 2) * n), _from(right, (4 * part + 3) * n)
            for column in range(n):
                sums[column] += (a * first[column] + b * second[column]) + (c * third[column] + d * fourth[column])
        for along in range(k - k % 4, k):
            for column in range(n):
                sums[column] += factors[along] * right[along * n + column]


@native
def _spread(matrices: Doubles, size: int, index: int, value: Value) -> int:
    """Into three matrices: of numbers, of rounded values and of exact ones."""
    matrices[index], matrices[size + index], matrices[2 * size + index] = value[0], value[1], value[2]
    return value[0]


@native
def _keep(tape: Tape, matrix: Doubles, rows: int, columns: int) -> None:
    """Appends its transpose to the record. Junk that pads it must not spoil the sums of the backward pass."""
    kept = _from(tape.products, tape.product_count)
    for row in range(rows):
        for column in range(columns):
            value = matrix[row * columns + column]
            kept[column * rows + row] = value if math.isfinite(value) else 0.0
    tape.product_count += rows * columns


@native
def _record(tape: Tape, a: Doubles, b: Doubles, c: Doubles, m: int, k: int, n: int, in_a: int, in_b: int) -> None:
    if tape.product_count + _HEAD + m * n + 2 * k * (m + n) > tape.product_capacity:
        tape.is_full = True
        return
    tape.notes[tape.step], head = tape.product_count + 1, _from(tape.products, tape.product_count)
    head[0], head[1], head[2], head[3], head[4] = m, k, n, in_a, in_b
    tape.product_count += _HEAD
    _keep(tape, c, 1, m * n)
    if in_a:
        _keep(tape, a, 1, m * k)
        _keep(tape, _from(b, k * n), k, n)
    if in_b:
        _keep(tape, b, 1, k * n)
        _keep(tape, _from(a, 2 * m * k), m, k)


@native
def _sum_address(mmad: Mmad, strip_bytes: int, row: int, column: int) -> int:
    return mmad.dst.pointer + (column >> 4) * strip_bytes + (16 * row + (column & 15)) * size_of(mmad.dst.dtype)


@export
def follow_product(tape: Tape, code: int) -> int:
    mmad = at(address_of(tape.machine.words), Mmad)
    m, k, n, dtype = ceil_div(mmad.m, 16) * 16, mmad.k, ceil_div(mmad.n, 16) * 16, mmad.dst.dtype
    size, pitch, strip_bytes, in_a, in_b = size_of(mmad.a.dtype), _a_pitch(mmad), _strip_bytes(mmad), 0, 0
    if not (is_float(dtype) and is_float(mmad.a.dtype)) or size_of(mmad.b.dtype) != size:
        return 0
    if 3 * k * (m + n) + 5 * m * n > WORK_DOUBLES:
        return 0
    a, b, c = tape.work, _from(tape.work, 3 * m * k), _from(tape.work, 3 * k * (m + n))
    ideals, exacts = _from(c, 3 * m * n), _from(c, 4 * m * n)
    for row in range(m):
        for along in range(k):
            fractal, within, value = along * size >> 5, along * size & BLOCK - 1, (0, 0.0, 0.0)
            if not mmad.vector:
                address = mmad.a.pointer + (row >> 4) * pitch + fractal * FRACTAL + (row & 15) * BLOCK + within
                value = read(tape, address, mmad.a.dtype)
            elif row & 15 == 0:
                value = read(tape, mmad.a.pointer + along * size, mmad.a.dtype)
            in_a |= _spread(a, m * k, row * k + along, value)
    for along in range(k):
        start = mmad.b.pointer + (along * size >> 5) * n * BLOCK + (along * size & BLOCK - 1)
        for column in range(n):
            in_b |= _spread(b, k * n, along * n + column, read(tape, start + column * BLOCK, mmad.b.dtype))
    for row in range(m):
        for column in range(n):
            value = (0, 0.0, 0.0)
            if mmad.accumulate:
                value = read(tape, _sum_address(mmad, strip_bytes, row, column), dtype)
            elif mmad.bias.tensor != ABSENT:
                value = read(tape, mmad.bias.pointer + column * size_of(dtype), dtype)
            _spread(c, m * n, row * n + column, value)
    _multiply(ideals, _from(a, m * k), _from(b, k * n), m, k, n)
    if in_a | in_b:
        _multiply(exacts, _from(a, 2 * m * k), _from(b, 2 * k * n), m, k, n)
    else:
        exacts = ideals
    execute_plainly(tape)
    for row in range(m):
        for column in range(n):
            index, address = row * n + column, _sum_address(mmad, strip_bytes, row, column)
            old, rounded = int(c[index]), number_of(load_bits(address, size_of(dtype)), dtype)
            ideal, exact = c[m * n + index] + ideals[index], c[2 * m * n + index] + exacts[index]
            own_error, number = error_of(rounded, exact) - error_of(ideal, exact), old
            node = tape.nodes[old]
            if old and mmad.accumulate and node.second == -1 - tape.site:  # so a long sum takes one node
                node.rounded, node.exact, node.own_error = rounded, exact, node.own_error + own_error
            else:
                number = add_node(tape, rounded, exact, own_error)
                node = tape.nodes[number]
                node.first, node.first_slope, node.second = old, 1.0, -1 - tape.site
            put_number(tape, address, number)
            c[index] = number
    if in_a | in_b:
        _record(tape, a, b, c, m, k, n, in_a, in_b)
    return 1


@native
def _scatter(weights: Doubles, numbers: Doubles, values: Doubles, count: int) -> None:
    for index in range(count):
        weights[int(numbers[index])] += values[index]


@export
def weigh_operands(tape: Tape, weights: Doubles, step: int) -> None:
    """Hands the weights of a product's results back to its operands."""
    head = _from(tape.products, tape.notes[step] - 1)
    m, k, n = int(head[0]), int(head[1]), int(head[2])
    kept, of_c, found, matters = _from(head, _HEAD + m * n), tape.work, _from(tape.work, m * n), False
    for index in range(m * n):
        of_c[index] = weights[int(head[_HEAD + index])]
        matters = matters or of_c[index] != 0
    if matters and head[3]:
        _multiply(found, of_c, _from(kept, m * k), m, n, k)
        _scatter(weights, kept, found, m * k)
        kept = _from(kept, k * (m + n))
    if matters and head[4]:
        _multiply(found, _from(kept, k * n), of_c, k, m, n)
        _scatter(weights, kept, found, k * n)


@native
def _delivered(move: ResultMove, total: float, scale: float, old: float) -> float:
    total = scale * (0.0 if move.early_relu and total <= 0 else total)
    total = 0.0 if move.relu and total <= 0 else total
    if move.atomic == Atomic.NONE or move.atomic == Atomic.ADD:
        return old + total
    return total if (total > old if move.atomic == Atomic.MAX else total < old) else old


@export
def follow_result_move(tape: Tape, code: int) -> int:
    move = at(address_of(tape.machine.words), ResultMove)
    dtype, size, width = move.src.dtype, size_of(move.src.dtype), _dst_width(move)
    if not is_float(move.dst.dtype):
        return 0
    bias = addend = old = (0, 0.0, 0.0)
    for strip in range(ceil_div(move.columns, 16)):
        for row in range(move.rows):
            for lane in range(min(16, move.columns - 16 * strip)):
                column, scale = 16 * strip + lane, np.float64(_scale(move, strip, lane))
                offset = strip * move.src_strip_pitch + row * move.src_row_pitch + lane * size
                target = move.dst.pointer + row * move.dst_row_pitch + column // width * move.dst_strip_pitch
                target += column % width * size_of(move.dst.dtype)
                value = read(tape, move.src.pointer + offset, dtype)
                node = tape.nodes[value[0]]
                node.second = max(node.second, 0)  # now that it has a reader, no product may change it
                if move.bias.tensor != ABSENT:
                    bias = read(tape, move.bias.pointer + column * size, dtype)
                if move.addend.tensor != ABSENT:
                    addend = read(tape, move.addend.pointer + offset, dtype)
                if move.atomic:
                    old = read(tape, target, move.dst.dtype)
                rounded_sum, exact_sum = value[1] + bias[1] + addend[1], value[2] + bias[2] + addend[2]
                ideal, exact = _delivered(move, rounded_sum, scale, old[1]), _delivered(move, exact_sum, scale, old[2])
                between, error = _delivered(move, exact_sum, scale, old[1]), error_of(rounded_sum, exact_sum)
                slope = (error_of(ideal, exact) - error_of(between, exact)) / error if error else scale
                link(tape, value[0], slope)
                link(tape, bias[0], slope)
                link(tape, addend[0], slope)
                link_secant(tape, old, between, exact, exact)
                propose(tape, target, ideal, exact)
    execute_plainly(tape)
    settle(tape, move.dst.dtype)
    return 1
