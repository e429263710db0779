"""Sorting and merging records by score: descending and stable. A NaN comes first, or last if its sign is set.

A proposal is 8 elements with the score fifth.
A scored index is 8 bytes: the score, padded with zeros to 4, and a uint32.
"""

import math
from collections.abc import Iterator
from functools import partial, reduce
from typing import Annotated, Any

import numpy as np

from simulator.isa.definition import (
    ABSENT,
    READ,
    WRITE,
    Bench,
    Fields,
    Op,
    Operand,
    elements,
    legal,
    touch,
    touch_runs,
    words_of,
)
from simulator.isa.legal_types import FLOATS, HALF, takes
from simulator.isa.numbers import load_bits, load_float, size_of, store_bits
from simulator.isa.sources import Constant, Copied, Padding, Source, Target, Used
from simulator.native.marks import export, native
from simulator.native.primitives import copy_bytes
from simulator.native.structs import Float32, Struct, Table

_PROPOSALS, _SCORED_INDICES = 0, 1


class Word(Struct):
    value: int


class Sort(Fields):
    dst: Operand
    src: Operand
    indices: Operand  # sort32 pairs the scores in src with these
    repeat: int


class Merge(Fields):
    """Merges the sorted lists that are present; on a tie the lower list goes first.

    With `stops`, it ends as soon as one list runs out, and cannot repeat. Each repeat moves every operand on by the sum
    of the lengths.
    """

    dst: Operand
    src: Annotated[Table[Operand], 4]
    length: Annotated[Table[Word], 4]
    stops: bool
    repeat: int
    taken: Annotated[Table[Word], 4]  # the results: the records taken from each list, in the last repeat


_REPEAT_WORD = words_of(Merge)["repeat"]


@native
def _precedes(score: Float32, other: Float32) -> bool:
    if score == score and other == other:
        return score > other
    return (score != score) * math.copysign(1.0, score) > (other != other) * math.copysign(1.0, other)


@native
def _record(dtype: int, variant: int) -> tuple[int, int]:
    """The size of a record and the offset of its score."""
    return (8 * size_of(dtype), 4 * size_of(dtype)) if variant == _PROPOSALS else (8, 0)


@native
def _group(variant: int) -> int:
    return 16 if variant == _PROPOSALS else 32


@export
def _sort_regions(sort: Sort, bench: Bench) -> None:
    count, (record, _) = sort.repeat * _group(bench.op.variant), _record(sort.src.dtype, bench.op.variant)
    touch(bench, sort.dst, WRITE, count * record)
    touch(bench, sort.src, READ, count * (record if bench.op.variant == _PROPOSALS else size_of(sort.src.dtype)))
    touch(bench, sort.indices, READ, count * 4)


@export
def _sort(sort: Sort, bench: Bench) -> None:
    dtype, size, group, held, scores = (
        sort.src.dtype,
        size_of(sort.src.dtype),
        _group(bench.op.variant),
        bench.scratch,
        bench.floats,
    )
    record, score_offset = _record(dtype, bench.op.variant)
    for repeat in range(sort.repeat):
        for index in range(group):
            position = repeat * group + index
            if bench.op.variant == _PROPOSALS:
                copy_bytes(held + index * record, sort.src.pointer + position * record, record)
            else:
                store_bits(held + 8 * index, 4, load_bits(sort.src.pointer + position * size, size))
                label = position if sort.indices.tensor == ABSENT else load_bits(sort.indices.pointer + 4 * position, 4)
                store_bits(held + 8 * index + 4, 4, label)
            scores[index] = load_float(held + index * record + score_offset, dtype)
        for index in range(group):
            rank = 0
            for other in range(group):
                earlier = other < index and not _precedes(scores[index], scores[other])
                rank += earlier or _precedes(scores[other], scores[index])
            copy_bytes(sort.dst.pointer + (repeat * group + rank) * record, held + index * record, record)


@export
def _sort_cost(sort: Sort, bench: Bench) -> int:
    return 16 * sort.repeat


@native
def _length(merge: Merge, index: int) -> int:
    return 0 if merge.src[index].tensor == ABSENT else merge.length[index].value


@native
def _total(merge: Merge) -> int:
    return _length(merge, 0) + _length(merge, 1) + _length(merge, 2) + _length(merge, 3)


@export
def _merge_regions(merge: Merge, bench: Bench) -> None:
    (record, _), written = _record(merge.dst.dtype, bench.op.variant), 0
    step = _total(merge) * record
    if merge.stops:
        merge.repeat = legal(bench, _REPEAT_WORD, merge.repeat, 0, 1)
    for index in range(4):
        written += merge.taken[index].value if merge.stops else _length(merge, index)
        touch_runs(bench, merge.src[index], READ, _length(merge, index) * record, merge.repeat, step)
    touch_runs(bench, merge.dst, WRITE, written * record, merge.repeat, step)


@export
def _merge(merge: Merge, bench: Bench) -> None:
    record, score_offset = _record(merge.dst.dtype, bench.op.variant)
    total = _total(merge)
    for repeat in range(merge.repeat):
        start = repeat * total * record
        for index in range(4):
            merge.taken[index].value = 0
        for position in range(total):
            best, source, best_score = -1, 0, bench.floats[0]
            for index in range(4):
                if merge.taken[index].value < _length(merge, index):
                    head = merge.src[index].pointer + start + merge.taken[index].value * record
                    score = load_float(head + score_offset, merge.dst.dtype)
                    if best < 0 or _precedes(score, best_score):
                        best, source, best_score = index, head, score
            if start + (position + 1) * record <= merge.dst.room:
                copy_bytes(merge.dst.pointer + start + position * record, source, record)
            merge.taken[best].value += 1
            if merge.stops and merge.taken[best].value == _length(merge, best):
                break


@export
def _merge_cost(merge: Merge, bench: Bench) -> int:
    return merge.repeat * _total(merge) * _record(merge.dst.dtype, bench.op.variant)[0] // 16


def _sort_sources(variant: int, sort: Sort, target: Target) -> Iterator[Source]:
    group, size, (record, score_offset) = _group(variant), size_of(sort.src.dtype), _record(sort.src.dtype, variant)
    position, within = divmod(target.offset, record)
    first, pitch = position - position % group, record if variant == _PROPOSALS else size
    scores = target.read("src", first * pitch, group * pitch // size, sort.src.dtype).astype(np.float32)
    scores = scores[score_offset // size :: pitch // size]
    chosen = first + int(np.lexsort((-scores, np.isnan(scores) * -np.copysign(1, scores)))[position - first])
    if within < pitch:
        yield Copied("src", chosen * pitch + within)
    elif within < 4:
        yield Padding()
    else:
        yield Constant() if sort.indices.tensor == ABSENT else Copied("indices", 4 * chosen + within - 4)
    yield Used("src", (first + np.arange(group)) * pitch + score_offset, steers=True)


def _merge_sources(variant: int, merge: Merge, target: Target) -> Iterator[Source]:
    dtype, size, (record, score_offset) = merge.dst.dtype, target.size, _record(merge.dst.dtype, variant)
    tables: Any = merge  # Python sees its tables as arrays of records
    lengths = (tables.length["value"] * (tables.src["tensor"] != ABSENT)).tolist()
    start = target.offset - target.offset % (sum(lengths) * record)
    position, within = divmod(target.offset - start, record)
    lists = {
        f"src{index}": target.read(f"src{index}", start, length * record // size, dtype)[
            score_offset // size :: record // size
        ].tolist()
        for index, length in enumerate(lengths)
        if length
    }
    taken = dict.fromkeys(lists, 0)
    for _ in range(position + 1):
        heads = {name: scores[taken[name]] for name, scores in lists.items() if taken[name] < len(scores)}
        best = reduce(lambda best, name: name if _precedes(heads[name], heads[best]) else best, heads)
        taken[best] += 1
    yield Copied(best, start + (taken[best] - 1) * record + within)
    for name, scores in lists.items():
        compared = np.arange(min(taken[name] + (name != best), len(scores)))
        yield Used(name, start + compared * record + score_offset, size=size, steers=True)


_TYPES = {_PROPOSALS: takes(HALF, v200=FLOATS), _SCORED_INDICES: takes(v220=FLOATS)}


def _sort_op(name: str, variant: int, what: str) -> Op:
    return Op(
        name,
        Sort,
        _sort_regions,
        _sort,
        "{dst} ← sorted({src})",
        f"Sorts each {what} into {{dst}}, highest score first, in {{repeat}} repeats.",
        optional=("indices",),
        cost=_sort_cost,
        limits={"repeat": (0, 255)},
        defaults={"repeat": 1},
        sources=partial(_sort_sources, variant),
        types=_TYPES[variant],
        variant=variant,
    )


def _merge_op(name: str, variant: int, what: str, alignment: int) -> Op:
    def lists(merge: Merge) -> str:
        return ", ".join(f"{{src{index}}}" for index, tensor in enumerate(merge.src["tensor"]) if tensor != ABSENT)  # type: ignore[index,var-annotated,arg-type]

    return Op(
        name,
        Merge,
        _merge_regions,
        _merge,
        lambda merge: f"{{dst}} ← merge({lists(merge)})",
        lambda merge: f"Merges the sorted {what} of {lists(merge)} into {{dst}}.",
        optional=("src0", "src1", "src2", "src3"),
        cost=_merge_cost,
        limits={f"length{index}": (0, 4095) for index in range(4)} | {"repeat": (0, 255)},
        defaults={"repeat": 1},
        results=tuple(f"taken{index}" for index in range(4)),
        alignments={f"src{index}": alignment for index in range(4)},
        sources=partial(_merge_sources, variant),
        types=_TYPES[variant],
        variant=variant,
    )


OPS = [
    _sort_op("sort16", _PROPOSALS, "16 proposals of {src}"),
    _sort_op("sort32", _SCORED_INDICES, "32 scores of {src}, with their indices,"),
    _merge_op("merge_proposals", _PROPOSALS, "proposals", elements(8)),
    _merge_op("merge", _SCORED_INDICES, "records", 8),
]
