"""Whether an output misses its expected values because of rounding, or because it computes something else."""

from pathlib import PurePath

import numpy as np

from simulator.messages import Message, sentences
from simulator.precision.analysis import Precision
from simulator.precision.exact_run import TooLarge
from simulator.precision.rounding import RoundingLine
from simulator.provenance.comparison import Comparison
from simulator.recording.recording import Recording

# As nobody has asked for the analysis, it may take only so much memory.
_MAX_VALUES, _MAX_GLOBAL_BYTES = 1 << 24, 1 << 29
_NEAR = 8  # times the tolerance


def unasked_precision(recording: Recording) -> Precision | None:
    is_fit = not recording.counts.halted and recording.final_memory.size <= _MAX_GLOBAL_BYTES
    return Precision(recording, _MAX_VALUES) if is_fit else None


def rounding_or_logic(precision: Precision, comparison: Comparison, file: str | None) -> Message | None:
    """None if the run is too large. `file` is the finding's, which need not be named again."""
    name = comparison.tensor.name
    if comparison.got.size > _MAX_VALUES:
        return None
    try:
        exact = precision.output(name).exact
    except TooLarge:
        return None
    with np.errstate(all="ignore"):
        stored = exact.astype(comparison.got.dtype) if comparison.tensor.dtype.is_float else None
    matches = stored is not None and (comparison.would_pass(exact) or comparison.would_pass(stored))
    account = precision.account(name, comparison.wrong if matches else np.zeros_like(comparison.wrong))
    if matches and account.lines:
        worst = account.lines[0]
        blame = Message("precision.rounding", place=_place(worst, file), share=worst.share)
        return sentences(blame, account.bias, worst.advice)
    if account.unfollowed:
        return Message("precision.undecided", place=_place(account.unfollowed[0], file))
    if account.host_wrote:
        return Message("precision.undecided-by-host")
    with np.errstate(all="ignore"):
        expected = comparison.expected[comparison.wrong].astype(np.float64)
        is_near = np.isclose(exact[comparison.wrong], expected, _NEAR * comparison.rtol, _NEAR * comparison.atol).all()
    return Message("precision.still-near" if is_near else "precision.logic")


def _place(line: RoundingLine, file: str | None) -> Message:
    if line.file == file:
        return Message("precision.line", line=line.line)
    return Message("precision.line-of", line=line.line, file=PurePath(line.file).name)
