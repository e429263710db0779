"""The tape: a node for each value that differs from its exact one, or was computed from one that does.

Memory has two more planes of the same shape. The first two bytes of an element in each hold half of its node's number,
so an instruction that only moves bytes moves the numbers too when it is executed on the planes.

A node's error is its own rounding plus its parents' errors times their slopes. The slopes are secants between the
rounded and the exact operands, so that sum is exact, and no function needs a derivative.
"""

import math
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from simulator.engine.decoding import find_regions, operand, run_start
from simulator.engine.execution import execute
from simulator.engine.machine import Machine
from simulator.isa.definition import WRITE
from simulator.isa.numbers import from_float, is_float, load_bits, size_of, to_float, wrap
from simulator.native.marks import native
from simulator.native.primitives import at, fill_bytes, float_bits
from simulator.native.structs import Bytes, Float32, Int32, Int32s, Ints, Kind, Ref, Struct, Table

Doubles = Annotated[NDArray[np.float64], Kind(np.float64, "pointer")]
Value = Any  # a tuple: the node's number or 0, the value from rounded operands, and the exact value

MAX_RESULTS = 1 << 21  # of one instruction
WORK_DOUBLES = 1 << 22
_NOISE = 1e-12  # a relative error below this is float64's own
_LARGEST_DIVISOR = 1 << 16


class Node(Struct):
    exact: float
    rounded: Float32  # what memory holds; a number that is found beside anything else is stale
    own_error: Float32
    first: Int32
    second: Int32  # below 0 while a matrix product may still add to this node
    first_slope: Float32
    second_slope: Float32


class Draft(Struct):
    """A result that is worked out before its instruction executes."""

    address: int
    ideal: float  # from the rounded operands, before it is rounded itself
    exact: float
    first: int
    second: int
    first_slope: float
    second_slope: float


class Tape(Struct):
    machine: Ref[Machine]
    plane_bytes: int  # from a byte of memory to its place in the first plane, and from there to the second
    nodes: Table[Node]
    count: int  # node 0 stands for every value that is exact
    capacity: int
    products: Doubles  # what the backward pass needs of each matrix product
    product_count: int
    product_capacity: int
    is_full: bool
    drafts: Table[Draft]
    draft_count: int  # the one after these is being made
    work: Doubles
    by_value: Int32s  # nodes by a hash of their values, for instructions that sort
    step: int
    site: int  # 1 + its number; 0 is the host
    next_write: int  # in the journal
    first_nodes: Int32s  # by step
    notes: Ints  # by step: the node that a load read, or 1 + where a product's record starts
    scalar_sources: Ints  # by step, as in the recording's attachment; 0 for a constant
    has_loaded_floats: bool
    unfollowed: Bytes  # by site: it took a rounded value for exact


@native
def error_of(rounded: float, exact: float) -> float:
    """An overflow counts as the loss of the whole value."""
    error = rounded - exact
    if math.isfinite(error):
        return error
    return max(abs(exact), 1.0) if math.isfinite(exact) else 0.0


@native
def number_of(bits: int, dtype: int) -> float:
    return np.float64(to_float(bits, dtype)) if is_float(dtype) else np.float64(wrap(bits, dtype))


@native
def number_at(tape: Tape, address: int) -> int:
    low, high = at(address + tape.plane_bytes, np.uint16)[0], at(address + 2 * tape.plane_bytes, np.uint16)[0]
    return np.int64(low) | np.int64(high) << 16  # type: ignore[return-value]


@native
def put_number(tape: Tape, address: int, number: int) -> None:
    at(address + tape.plane_bytes, np.uint16)[0] = number & 0xFFFF
    at(address + 2 * tape.plane_bytes, np.uint16)[0] = number >> 16


@native
def describes(tape: Tape, number: int, rounded: float) -> bool:
    if number <= 0 or number >= tape.count:
        return False
    held = tape.nodes[number].rounded
    return held == rounded or (held != held and rounded != rounded)


@native
def read(tape: Tape, address: int, dtype: int) -> Value:
    rounded = number_of(load_bits(address, size_of(dtype)), dtype)
    number = number_at(tape, address) if is_float(dtype) else 0
    if describes(tape, number, rounded):
        return number, rounded, tape.nodes[number].exact
    return 0, rounded, rounded


@native
def add_node(tape: Tape, rounded: float, exact: float, own_error: float) -> int:
    if tape.count == tape.capacity:
        tape.is_full = True
        return 0
    node = tape.nodes[tape.count]
    node.rounded, node.exact, node.own_error, node.first, node.second = rounded, exact, own_error, 0, 0
    tape.count += 1
    return tape.count - 1


@native
def _node_of(tape: Tape, draft: Draft, rounded: float, exact: float, own_error: float) -> int:
    number = add_node(tape, rounded, exact, own_error)
    node = tape.nodes[number]
    node.first, node.first_slope = draft.first, draft.first_slope
    node.second, node.second_slope = draft.second, draft.second_slope
    return number


@native
def gathered(tape: Tape) -> int:
    """A node for what has been linked so far, which is then forgotten."""
    draft = tape.drafts[tape.draft_count]
    number = draft.first
    if draft.second or (number and draft.first_slope != 1):
        number = _node_of(tape, draft, 0.0, 0.0, 0.0)
    draft.first, draft.second = 0, 0
    return number


@native
def link(tape: Tape, number: int, slope: float) -> None:
    """Gives the result that is being made a parent."""
    if number == 0 or slope == 0 or not math.isfinite(slope):
        return
    draft = tape.drafts[tape.draft_count]
    if draft.second:
        both = gathered(tape)
        draft.first, draft.first_slope = both, 1.0
    if draft.first:
        draft.second, draft.second_slope = number, slope
    else:
        draft.first, draft.first_slope = number, slope


@native
def is_level(value: Value) -> bool:
    """Its errors have cancelled, so it has no secant. It still needs a slope, for them to cancel further back."""
    return value[0] != 0 and abs(error_of(value[1], value[2])) <= _NOISE * abs(value[2])


@native
def nudge_for(value: float) -> float:
    """A step over which to take a slope."""
    return 1e-7 * (abs(value) if value else 1.0)


@native
def link_secant(tape: Tape, parent: Value, before: float, after: float, exact: float) -> None:
    """The result goes from `before` to `after` when this parent becomes exact, and to `exact` when all do."""
    if parent[0] and not is_level(parent):
        link(tape, parent[0], (error_of(before, exact) - error_of(after, exact)) / error_of(parent[1], parent[2]))


@native
def propose(tape: Tape, address: int, ideal: float, exact: float) -> None:
    """The result that has been linked will be at this address."""
    draft = tape.drafts[tape.draft_count]
    draft.address, draft.ideal, draft.exact = address, ideal, exact
    if tape.draft_count < MAX_RESULTS:
        tape.draft_count += 1
    else:
        tape.unfollowed[tape.site] = 1
    draft = tape.drafts[tape.draft_count]
    draft.first, draft.second = 0, 0


@native
def _finished(tape: Tape, draft: Draft, rounded: float) -> int:
    exact = draft.exact
    if draft.first == 0 and rounded == exact:
        return 0
    if draft.first and draft.second == 0:
        parent = tape.nodes[draft.first]
        if parent.rounded == rounded and parent.exact == exact and draft.first_slope == 1 and rounded != 0:
            return draft.first
    return _node_of(tape, draft, rounded, exact, error_of(rounded, exact) - error_of(draft.ideal, exact))


@native
def settle(tape: Tape, dtype: int) -> None:
    """Once the instruction has executed, gives each proposed result its node."""
    size = size_of(dtype)
    for index in range(tape.draft_count):
        draft = tape.drafts[index]
        put_number(tape, draft.address, _finished(tape, draft, number_of(load_bits(draft.address, size), dtype)))
    tape.draft_count, draft = 0, tape.drafts[0]
    draft.first, draft.second = 0, 0


@native
def forget(tape: Tape, address: int, size_bytes: int) -> None:
    fill_bytes(address + tape.plane_bytes, 0, size_bytes)
    fill_bytes(address + 2 * tape.plane_bytes, 0, size_bytes)


@native
def execute_plainly(tape: Tape) -> None:
    """All that the instruction writes then counts as exact."""
    machine, bench = tape.machine, tape.machine.bench
    execute(machine)
    if bench.op.result_count:
        find_regions(machine)
    for index in range(bench.region_count if tape.count > 1 else 0):
        region = bench.regions[index]
        if region.access & WRITE and region.operand != machine.bounced:
            written = operand(machine, region.operand)
            for run in range(region.count * region.outer_count):
                start = run_start(region, run)
                forget(tape, written.pointer + start, max(min(region.length, written.room - start), 0))


@native
def _is_near(value: float, bits: int, dtype: int) -> bool:
    """Within the last bit, as the scalar unit may have rounded twice."""
    return abs(from_float(value, dtype, False) - wrap(bits, dtype)) <= 1


@native
def _through_scalar_unit(rounded: float, exact: float, bits: int, dtype: int) -> Any:
    """Scalar arithmetic is not recorded, but the commonest is known by its result: the ideal one, and the exact."""
    given = number_of(bits, dtype)
    sign = -1.0 if (given < 0) != (rounded < 0) else 1.0
    if from_float(sign * rounded, dtype, False) == wrap(bits, dtype) or given == rounded:
        return True, sign * rounded, sign * exact
    if _is_near(sign / rounded, bits, dtype):
        return True, sign / rounded, sign / exact
    if rounded > 0 and _is_near(1 / np.sqrt(rounded), bits, dtype):
        return True, 1 / np.sqrt(rounded), 1 / np.sqrt(exact)
    if rounded > 0 and _is_near(np.sqrt(rounded), bits, dtype):
        return True, np.sqrt(rounded), np.sqrt(exact)
    divisor = np.rint(rounded / given)
    if size_of(dtype) == 4 and 1 < abs(divisor) <= _LARGEST_DIVISOR and _is_near(rounded / divisor, bits, dtype):
        return True, rounded / divisor, exact / divisor
    return False, given, given


@native
def read_scalar(tape: Tape, bits: int, dtype: int) -> Value:
    """One that the scalar unit gives the current instruction."""
    given, source = number_of(bits, dtype), tape.scalar_sources[tape.step]
    if source == 0 or not is_float(dtype) or not tape.has_loaded_floats:
        return 0, given, given
    if source & 1 and source >> 1 < tape.step:
        number = tape.notes[source >> 1]
        if not 0 < number < tape.count:
            return 0, given, given
        loaded = (number, np.float64(tape.nodes[number].rounded), tape.nodes[number].exact)
        is_known, ideal, exact = _through_scalar_unit(loaded[1], loaded[2], bits, dtype)
        if is_known:
            link_secant(tape, loaded, ideal, exact, exact)
            draft = tape.drafts[tape.draft_count]
            draft.ideal, draft.exact = ideal, exact
            number = _finished(tape, draft, given)
            draft.first, draft.second = 0, 0
            return number, given, exact
    tape.unfollowed[tape.site] = 1
    return 0, given, given


@native
def hash_of(rounded: float) -> int:
    return (np.int64(float_bits(rounded)) * 0x9E3779B1 >> 12) & 0xFFFFF  # type: ignore[return-value]
