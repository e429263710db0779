"""An output's error against its exact value, shared out among the lines whose rounding made it."""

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


def account_for(
    recording: Recording, run: ExactRun, output: Elements, chosen: NDArray[np.bool_] | None = None
) -> Account:
    """Of all the elements of an output, or the chosen ones. The run is at its end."""
    with np.errstate(all="ignore"):
        errors = output.rounded - output.exact
        is_finite = np.isfinite(errors)
        length = np.linalg.norm(output.exact[is_finite])
        relative = float(np.linalg.norm(errors[is_finite]) / length) if length else 0.0
        overflows = np.where(np.isfinite(output.exact), np.maximum(np.abs(output.exact), 1), 0)
        errors = np.where(is_finite, errors, overflows)
        errors[np.abs(errors) <= _NOISE * np.abs(output.exact)] = 0
    if chosen is not None:
        errors[~chosen] = 0
    decoder, lines, worst = Decoder(recording), [], int(np.abs(errors).argmax()) if errors.size else 0
    if errors.any():
        weights = errors / abs(errors[worst])
        blames = run.blames(output.nodes, weights / (weights @ errors))
        lines = _ranked(recording, decoder, run, blames, output)
    return Account(
        lines,
        _unfollowed(recording, decoder, run),
        run.host_wrote,
        worst,
        *((float(output.rounded[worst]), float(output.exact[worst])) if errors.size else (0.0, 0.0)),
        relative,
        _bias(errors[is_finite], output.exact[is_finite]),
    )


def _ranked(
    recording: Recording, decoder: Decoder, run: ExactRun, blames: NDArray[Any], output: Elements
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
        cause = cause_of(recording, run, instruction, node, is_output=bool((output.nodes == node).any()))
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


def _bias(errors: NDArray[np.float64], exact: NDArray[np.float64]) -> Message | None:
    signs, outward = np.sign(errors[errors != 0]), np.sign(exact[errors != 0])
    if signs.size < _ENOUGH_ERRORS:
        return None
    if (signs < 0).mean() >= _ONE_SIDED:
        return Message("precision.all-low")
    if (signs > 0).mean() >= _ONE_SIDED:
        return Message("precision.all-high")
    return Message("precision.all-inward") if (signs != outward).mean() >= _ONE_SIDED else None
