"""Why an instruction's rounding matters, and what to change."""

import math
from enum import StrEnum

from simulator.dtypes import DType
from simulator.isa.numbers import HALF_MAX, Rounding
from simulator.messages import Message
from simulator.precision.exact_run import ExactRun
from simulator.recording.instruction import Instruction
from simulator.recording.recording import Recording

_SMALLEST_NORMAL_HALF = 2.0**-14
_DIRECTED = (Rounding.FLOOR, Rounding.CEIL, Rounding.TRUNCATE)
_SUMS = ("cadd", "cgadd", "reduce_add", "accumulate", "mmad")
_ADDITIONS = ("add", "adds", "sub", "axpy", "mla", "madd", "formula")
_ESTIMATES = ("rec", "rsqrt")
_LOOK_BACK = 3  # operations, from a sum to its earlier self


class Cause(StrEnum):
    OVERFLOW = "overflow"
    UNDERFLOW = "underflow"
    DIRECTED = "directed"
    ESTIMATE = "estimate"
    HF32 = "hf32"
    NARROW_SUM = "narrow-sum"
    WIDE_SUM = "wide-sum"
    OUTPUT = "output"
    NARROWING = "narrowing"
    NARROW = "narrow"
    WIDE = "wide"
    UNFOLLOWED = "unfollowed"


def cause_of(recording: Recording, run: ExactRun, instruction: Instruction, number: int, is_output: bool) -> Cause:
    """Judged by the node in which the instruction did the most harm."""
    node, fields, (target, *sources) = run.node(number), instruction.fields, instruction.accesses
    is_narrow, is_half = target.dtype.size == 2, target.dtype is DType.float16
    if not math.isfinite(node.rounded) or (is_half and abs(node.rounded) == HALF_MAX < abs(node.exact)):
        return Cause.OVERFLOW
    if instruction.op == "conv" and fields["mode"] in _DIRECTED:
        return Cause.DIRECTED
    if is_half and abs(node.exact) < _SMALLEST_NORMAL_HALF:
        return Cause.UNDERFLOW
    if instruction.op in _ESTIMATES:
        return Cause.ESTIMATE
    if fields.get("hf32"):
        return Cause.HF32
    if _accumulates(recording, run, instruction, number):
        return Cause.NARROW_SUM if is_narrow else Cause.WIDE_SUM
    narrows = bool(sources) and sources[0].dtype.size > target.dtype.size
    if is_output and (narrows or not is_narrow):
        return Cause.OUTPUT
    return Cause.NARROWING if narrows and is_narrow else Cause.NARROW if is_narrow else Cause.WIDE


def remedy(cause: Cause, instruction: Instruction) -> Message:
    dtype = next(iter(instruction.operands.values())).dtype.name
    if cause is Cause.DIRECTED:
        way = Message(f"precision.towards-{Rounding(instruction.fields['mode']).name.lower()}")
        return Message("precision.directed", dtype=dtype, way=way)
    if cause is Cause.UNFOLLOWED:
        return Message("precision.unfollowed")
    return Message(f"precision.because-{cause}", dtype=dtype)


def _accumulates(recording: Recording, run: ExactRun, instruction: Instruction, number: int) -> bool:
    """It sums many terms itself, or adds to what its own line made before."""
    if instruction.op in _SUMS or instruction.fields.get("atomic") or instruction.fields.get("fold"):
        return True
    if instruction.op not in _ADDITIONS:
        return False
    level, sites = [number], recording.catalog.sites
    for _ in range(_LOOK_BACK):
        level = [parent for node in map(run.node, level) for parent in (node.first, node.second) if parent > 0]
        earlier = (run.step_of(parent) for parent in level if run.node(parent).rounded)
        made = (sites[recording.rows["site"][step]] for step in earlier)
        if any((site.op, site.frames) == (instruction.op, instruction.site.frames) for site in made):
            return True
    return False
