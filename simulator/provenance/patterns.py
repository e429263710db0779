"""The pattern of an output's wrong elements, in words: where they lie, who wrote them, and what they hold."""

from collections import Counter
from collections.abc import Iterator
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simulator.isa.wording import counted
from simulator.provenance.comparison import Comparison, number
from simulator.replay.state import Replay

Mask = NDArray[np.bool_]
_NEARLY_ALL = 0.9  # a wrong computation gives a few right values by chance
_MAX_RANGES = 3  # that a sentence lists
_SAMPLE = 4096
_SEARCHED = 1 << 20  # elements in which periods and shifts are looked for


class _Region(NamedTuple):
    """A part of the tensor that holds all the wrong elements."""

    size: int
    words: str


def describe_pattern(comparison: Comparison, replay: Replay) -> list[str]:
    """A few sentences, or none if there is one wrong element or less."""
    if comparison.count < 2:
        return []
    owners = replay.last_cores(comparison.tensor)
    names = [core.name for core in replay.recording.catalog.cores]
    unwritten = not (owners[comparison.wrong] >= 0).any()
    sentences = [
        _place(comparison),
        _writers(comparison.wrong, owners, names),
        "" if unwritten else _values(comparison),
    ]
    return [sentence for sentence in sentences if sentence]


def runs_of(mask: Mask) -> NDArray[np.intp]:
    """The first and end position of each run of True."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def _place(comparison: Comparison) -> str:
    wrong, count = comparison.wrong, comparison.count
    regions = [*_boxes(comparison.layout.to_logical(wrong)), _stretch(wrong), *_periods(wrong)]
    tightest = min(region.size for region in regions)
    size, words = next(region for region in regions if region.size <= tightest * (1 if tightest == count else 1.05))
    if size == wrong.size and count > _NEARLY_ALL * size:
        return ""
    if count <= _NEARLY_ALL * size and (size > _NEARLY_ALL * wrong.size or _is_chance(size / wrong.size, count)):
        return "They are scattered."
    return f"They {'are' if count == size else 'nearly fill' if count > _NEARLY_ALL * size else 'lie within'} {words}."


def _is_chance(share: float, count: int) -> bool:
    """Whether so many elements, placed at random, might all lie in a part that was then drawn around them."""
    return share ** max(count - 3, 1) > 1e-3


def _hull(mask: Mask) -> Mask:
    hull = np.zeros_like(mask)
    hull[mask.argmax() : mask.size - mask[::-1].argmax()] = True
    return hull


def _stretch(wrong: Mask) -> _Region:
    hull = _hull(wrong)
    size, words = _positions(hull, "element")
    return _Region(size, f"the tail: {words}" if hull[-1] else words)


def _boxes(wrong: Mask) -> Iterator[_Region]:
    axes = [axis for axis, length in enumerate(wrong.shape) if length > 1]
    if len(axes) < 2:
        return
    nouns = {axes[-1]: "column", axes[-2]: "row"} if len(axes) == 2 or axes[-2] == wrong.ndim - 2 else {}
    sizes, phrases = [], []
    for axis in reversed(axes):
        hit = np.logical_or.reduce(wrong, tuple(other for other in range(wrong.ndim) if other != axis))
        size, words = _positions(hit, nouns.get(axis, "position"))
        sizes.append(size)
        if size < hit.size:
            phrases.append(words if axis in nouns else f"{words} along axis {axis}")
        elif nouns.get(axis) == "row" and phrases:
            phrases.append("every row")
    yield _Region(prod(sizes), " of ".join(phrases))


def _periods(wrong: Mask) -> Iterator[_Region]:
    first = int(wrong.argmax())
    runs = runs_of(wrong[first : first + _SEARCHED])
    gaps = runs[1:, 0] - runs[:-1, 1]
    wide = np.flatnonzero(2 * gaps >= gaps.max(initial=0))  # the others are values that are right by chance
    distances = np.concatenate([np.diff(runs[np.append(0, wide + 1), 0]), np.diff(runs[np.append(wide, -1), 1])])
    for period in sorted(distance for distance, _ in Counter(distances.tolist()).most_common(3)):
        folded = np.pad(wrong, (0, -wrong.size % period)).reshape(-1, period)
        turns, hit = np.logical_or.reduce(folded, 1), np.logical_or.reduce(folded, 0)
        if np.count_nonzero(turns) >= 2:
            size, words = _positions(hit, "element")
            start, end = (
                int(turns.argmax()) * period,
                min((turns.size - int(turns[::-1].argmax())) * period, wrong.size),
            )
            extent = "" if (start, end) == (0, wrong.size) else f", from element {start} to {end - 1}"
            whole, rest = divmod(end - start, period)
            yield _Region(
                size * whole + min(size, int(np.count_nonzero(_hull(hit)[:rest]))), f"{words} of every {period}{extent}"
            )


def _positions(hit: Mask, noun: str) -> _Region:
    """The positions along one axis; if they are too many to list, all from the first to the last."""
    runs = runs_of(hit)
    lengths, steps = runs[:, 1] - runs[:, 0], np.diff(runs[:, 0])
    if len(runs) > _MAX_RANGES:
        (first, end), step = runs[0].tolist(), int(steps[0])
        if (
            np.ptp(lengths) == 0
            and np.ptp(steps) == 0
            and first < step
            and runs[-1, 0] + step >= hit.size
            and end <= step
        ):
            return _Region(int(lengths.sum()), f"{_ranges([(first, end)], step, noun)} of every {step}")
        runs = np.array([[runs[0, 0], runs[-1, 1]]])
    return _Region(int((runs[:, 1] - runs[:, 0]).sum()), _ranges(runs.tolist(), hit.size, noun))


def _ranges(runs: list[tuple[int, int]], total: int, noun: str) -> str:
    (first, end), single = runs[0], len(runs) == 1 and runs[0][1] - runs[0][0] == 1
    if len(runs) == 1 and (first == 0 or end == total):
        return f"the {'last' if first else 'first'} {noun if single else counted(end - first, noun)}"
    spans = [f"{first}" if end - first == 1 else f"{first} to {end - 1}" for first, end in runs]
    return f"{noun}{'' if single else 's'} {_listed(spans)}"


def _listed(words: list[str]) -> str:
    return words[0] if len(words) == 1 else f"{', '.join(words[:-1])} and {words[-1]}"


def _writers(wrong: Mask, owners: NDArray[np.int16], names: list[str]) -> str:
    wrote, erred = (np.bincount(cores + 1, minlength=len(names) + 1) for cores in (owners, owners[wrong]))
    if erred[0]:
        return "No core writes them." if erred[0] == erred.sum() else f"No core writes {erred[0]:,} of them."
    guilty, innocent = np.flatnonzero(erred[1:]), np.flatnonzero((wrote[1:] > 0) & (erred[1:] == 0))
    if _is_chance(wrote[1:][guilty].sum() / wrote.sum(), int(erred.sum())):
        return ""
    if len(guilty) <= _MAX_RANGES:
        who = _listed([names[core] for core in guilty])
    elif len(innocent) <= _MAX_RANGES:
        who = f"every core but {_listed([names[core] for core in innocent])}"
    else:
        who = f"{len(guilty)} of the {len(guilty) + len(innocent)} cores, the first being {names[guilty[0]]}"
    return f"They come from {who}."


def _values(comparison: Comparison) -> str:
    wrong = np.flatnonzero(comparison.wrong)
    sample = wrong[:: -(-len(wrong) // _SAMPLE)]
    with np.errstate(all="ignore"):
        got, expected = (values[sample].astype(np.float64) for values in (comparison.got, comparison.expected))
        if not np.isfinite(got).any():
            return "They are NaN." if np.isnan(got).all() else "They are not finite."
        if (got == got[0]).all():
            return f"They are all {number(got[0])}."
        if len(sample) < 8:  # too few to tell a rule from chance
            return ""
        ratio, excess = float(np.median(got / expected)), float(np.median(got - expected))
        if _are_close(comparison, got, expected, 8):
            return "They miss by little, as rounding would: check the types and the order of sums, or the tolerance."
        if np.ptp(expected) and _are_close(comparison, got, ratio * expected):
            return f"They are {ratio:.4g} times the expected values."
        if np.ptp(expected) and _are_close(comparison, got, expected + excess):
            return f"They are {abs(excess):.4g} {'above' if excess > 0 else 'below'} the expected values."
        return _misplacement(comparison, wrong, sample)


def _misplacement(comparison: Comparison, wrong: NDArray[np.intp], sample: NDArray[np.intp]) -> str:
    got, probes = comparison.got[sample].astype(np.float64), sample[len(sample) // 8 :: -(-len(sample) // 6)]
    shifts = Counter[int]()
    for probe in probes.tolist():
        first = max(probe - _SEARCHED // 2, 0)
        near = comparison.expected[first : first + _SEARCHED].astype(np.float64)
        alike = np.isclose(near, float(comparison.got[probe]), comparison.rtol, comparison.atol)
        distances = np.flatnonzero(alike) + first - probe
        shifts.update(distances[np.argsort(abs(distances))[:_SAMPLE]].tolist())
    for shift, _ in shifts.most_common(3):
        if _are_close(comparison, got, comparison.expected.take(sample + shift, mode="clip").astype(np.float64)):
            return (
                f"Each has the value expected {counted(abs(shift), 'element')} {'later' if shift > 0 else 'earlier'}."
            )
    if len(wrong) <= _SEARCHED:
        mine, theirs = (np.sort(values[wrong].astype(np.float64)) for values in (comparison.got, comparison.expected))
        if np.isclose(mine, theirs, 2 * comparison.rtol, 2 * comparison.atol).all():
            return "They are the right values in the wrong places."
    return ""


def _are_close(comparison: Comparison, got: NDArray[np.float64], wanted: NDArray[np.float64], slack: int = 2) -> bool:
    return bool(np.isclose(got, wanted, slack * comparison.rtol, slack * comparison.atol).mean() > 0.97)
