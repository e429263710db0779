"""An output's error against its exact value, shared out among the lines whose rounding made it."""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.dtypes import DType
from simulator.messages import Message, sentences
from simulator.precision.causes import Cause, cause_of, remedy
from simulator.precision.exact_run import Elements, ExactRun
from simulator.recording.instruction import Decoder
from simulator.recording.recording import Recording
from simulator.recording.records import Tensor

_PART_ELEMS = 1 << 13
_LEAST_SHARE = 1e-6
_NOISE = 1e-12  # a relative error below this is float64's own
_ONE_SIDED, _ENOUGH_ERRORS = 0.95, 12  # the share of the errors that must have one sign, and of how many
_CANCELLING = 0.5  # the share of the error that must pass through a cancellation


@dataclass(frozen=True)
class RoundingLine:
    """`op` and `dtype` are those of the line's worst instruction, and `step` is where that did the most harm."""

    file: str
    line: int
    op: str
    dtype: DType
    share: float
    step: int
    cause: Cause
    advice: Message


@dataclass(frozen=True)
class Account:
    lines: list[RoundingLine]  # worst first
    unfollowed: list[RoundingLine]  # these took a rounded value for exact, and have no share
    host_wrote: bool
    worst: int  # the element with the largest error
    rounded: float  # that element
    exact: float
    relative_error: float  # the length of the errors over that of the exact values, where both are finite
    bias: Message | None  # what sign the errors share


class _Errors:
    """An output's errors, taken in a part at a time, since whole arrays of them cost more than the rest of the work."""

    def __init__(self, node_count: int) -> None:
        self.by_node, self.is_output = np.zeros(node_count), np.zeros(node_count, np.bool_)
        self.squares = self.finite_squares = self.exact_squares = 0.0
        self.largest, self.worst = 0.0, (0, 0.0, 0.0)  # its index, and its rounded and exact values
        self.count = self.low = self.inward = 0  # of the finite ones

    def add(self, first: int, part: Elements, chosen: NDArray[np.bool_] | None) -> None:
        with np.errstate(all="ignore"):
            errors, sizes = part.rounded - part.exact, np.abs(part.exact)
            odd = np.flatnonzero(~np.isfinite(errors))
            overflows = np.where(np.isfinite(sizes[odd]), np.maximum(sizes[odd], 1), 0)  # as on the tape
            errors[odd] = sizes[odd] = 0
            errors *= np.abs(errors) > _NOISE * sizes
            if chosen is not None:
                errors *= chosen
                overflows *= chosen[odd]
            self.finite_squares += float(np.square(errors).sum())
            self.exact_squares += float(np.square(sizes).sum())
            self.count += int(np.count_nonzero(errors))
            self.low += int(np.count_nonzero(errors < 0))
            self.inward += int(np.count_nonzero(errors * part.exact < 0))
            errors[odd] = overflows
            self.squares += float(np.square(errors).sum())
        np.add.at(self.by_node, part.nodes, errors)
        self.is_output[part.nodes] = True
        worst = int(np.abs(errors).argmax())
        if abs(errors[worst]) > self.largest:
            self.largest = abs(errors[worst])
            self.worst = first + worst, float(part.rounded[worst]), float(part.exact[worst])

    @property
    def relative(self) -> float:
        return math.sqrt(self.finite_squares / self.exact_squares) if self.exact_squares else 0.0

    @property
    def bias(self) -> Message | None:
        most = _ONE_SIDED * self.count
        if self.count < _ENOUGH_ERRORS:
            return None
        if self.low >= most:
            return Message("precision.all-low")
        if self.count - self.low >= most:
            return Message("precision.all-high")
        return Message("precision.all-inward") if self.inward >= most else None


def account_for(recording: Recording, run: ExactRun, output: Tensor, chosen: NDArray[np.bool_] | None) -> Account:
    """Of all the elements of an output, or the chosen ones. The run is at its end."""
    dtype, errors, decoder, lines = output.dtype, _Errors(run.node_count), Decoder(recording), []
    count = output.size_bytes // dtype.size if dtype.is_float else 0
    for first in range(0, count, _PART_ELEMS):
        part = run.read(output, 0, first * dtype.size, dtype, min(_PART_ELEMS, count - first))
        errors.add(first, part, None if chosen is None else chosen[first : first + _PART_ELEMS])
    if errors.squares:
        errors.by_node /= errors.squares
        lines = _ranked(recording, decoder, run, run.blames(errors.by_node), errors.is_output)
    unfollowed = _unfollowed(recording, decoder, run)
    return Account(lines, unfollowed, run.host_wrote, *errors.worst, errors.relative, errors.bias)


def _ranked(
    recording: Recording, decoder: Decoder, run: ExactRun, blames: NDArray[Any], is_output: NDArray[np.bool_]
) -> list[RoundingLine]:
    """A line whose error another undoes counts as much as one that adds to it."""
    sites, by_line = recording.catalog.sites, defaultdict(list)
    for site in np.flatnonzero(blames["node"]).tolist():
        by_line[sites[site].stack[0].file, sites[site].stack[0].line].append(site)
    parts = {place: abs(float(blames["share"][own].sum())) for place, own in by_line.items()}
    least = _LEAST_SHARE * sum(parts.values())
    parts = {place: part for place, part in parts.items() if part > least}
    total, cancelling, lines = sum(parts.values()), int(blames["cancelled"].argmax()), []
    for place in sorted(parts, key=lambda place: -parts[place]):
        site = max(by_line[place], key=lambda site: abs(blames["share"][site]))
        node = int(blames["node"][site])
        step = run.step_of(node)
        instruction = decoder(step)
        cause = cause_of(recording, run, instruction, node, is_output=bool(is_output[node]))
        dtype, advice = instruction.accesses[0].dtype, remedy(cause, instruction)
        if blames["cancelled"][cancelling] > _CANCELLING and (
            recording.first_steps[site] <= recording.first_steps[cancelling]
        ):
            advice = sentences(advice, Message("precision.cancels", line=sites[cancelling].stack[0].line))
        lines.append(RoundingLine(*place, instruction.op, dtype, parts[place] / total, step, cause, advice))
    return lines


def _unfollowed(recording: Recording, decoder: Decoder, run: ExactRun) -> list[RoundingLine]:
    lines: dict[tuple[str, int], RoundingLine] = {}
    for site in run.unfollowed_sites:
        step = int(recording.first_steps[site])
        instruction, where = decoder(step), recording.catalog.sites[site].stack[0]
        dtype, advice = next(iter(instruction.operands.values())).dtype, remedy(Cause.UNFOLLOWED, instruction)
        line = RoundingLine(where.file, where.line, instruction.op, dtype, 0.0, step, Cause.UNFOLLOWED, advice)
        lines.setdefault((where.file, where.line), line)
    return list(lines.values())
