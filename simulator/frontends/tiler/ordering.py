"""Sorting along the last axis, by way of records: a float32 score beside the bits of an int32 index."""

from math import gcd

from simulator.dtypes import DType
from simulator.frontends.tiler.arithmetic import cast, positions
from simulator.frontends.tiler.functions import negated
from simulator.frontends.tiler.graph import graph
from simulator.frontends.tiler.shaping import with_dense_rows
from simulator.frontends.tiler.stages.rows import TakeAlternate
from simulator.frontends.tiler.stages.sorting import LONGEST_RUN, ExchangeRuns, SortRuns, bitonic_layers
from simulator.frontends.tiler.values import Value
from simulator.frontends.tiler.windows import replaced


def sorted_runs(scores: Value, indices: Value, length: int) -> Value:
    """Records, of which each `length` are sorted, highest first."""
    scores = with_dense_rows(cast(scores, DType.float32))
    labels = with_dense_rows(cast(indices, DType.int32)).window.broadcast(scores.shape).crop(scores.valid)
    shape, valid = (replaced(each, -1, 2 * each[-1]) for each in (scores.shape, scores.valid))
    records = graph().new(DType.float32, shape, valid, mutable=True)
    records.window.storage.name = records.window.storage.title.replace(".tmp", ".records")
    graph().add(SortRuns(records.region, [scores.region, labels], length))
    return records


def sorted_records(scores: Value, indices: Value, length: int = LONGEST_RUN) -> Value:
    """Tiles of `length` are sorted first, and then merged by a bitonic network."""
    length = min(length, LONGEST_RUN)
    return _merge_across_tiles(sorted_runs(scores, indices, length), length)


def merged(records: Value, run: int) -> Value:
    """Records that are sorted in runs of `run`, as one run."""
    result = graph().new(DType.float32, records.shape, records.valid, mutable=True)
    graph().add(SortRuns(result.region, [with_dense_rows(records).region], LONGEST_RUN, gcd(run, LONGEST_RUN)))
    return _merge_across_tiles(result, LONGEST_RUN)


def _merge_across_tiles(records: Value, length: int) -> Value:
    for pairs in bitonic_layers(records.valid[-1] // 2, length):
        graph().add(ExchangeRuns(records.region, length, pairs))
    return records


def alternate(value: Value, odd: bool) -> Value:
    """Every other element of each row."""
    shape, valid = (replaced(each, -1, each[-1] // 2) for each in (value.shape, value.valid))
    result = graph().new(value.dtype, shape, valid)
    graph().add(TakeAlternate(result.region, with_dense_rows(value).region, odd))
    return result


def field_of(records: Value, count: int, is_index: bool) -> Value:
    """The scores or the indices of the first records."""
    first = records.along(records.rank - 1, 0, 2 * count)
    return alternate(first._replace(window=first.window._replace(dtype=DType.int32)) if is_index else first, is_index)


def leading(
    value: Value, count: int, descending: bool, indices: Value | None = None, length: int = LONGEST_RUN
) -> tuple[Value, Value]:
    """The first `count` of each sorted row, and their indices."""
    scores = cast(value, DType.float32)
    records = sorted_records(scores if descending else negated(scores), indices or positions(value.shape[-1]), length)
    scores = field_of(records, count, is_index=False)
    return cast(scores if descending else negated(scores), value.dtype), field_of(records, count, is_index=True)
