"""Loops and branches. They run as plain Python, once for each iteration."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from simulator.errors import LoadError
from simulator.frontends.pypto.running import running
from simulator.frontends.pypto.scalars import SymbolicScalar, symbol
from simulator.frontends.tiler.graph import LoopIndex

__all__ = ["cond", "is_loop_begin", "is_loop_end", "loop", "loop_unroll"]

_OPTIONS = {"name", "idx_name", "submit_before_loop", "parallel", "unroll_list"}


def _range(args: Sequence[Any], options: dict[str, Any]) -> range:
    bounds = [*args, *(options.pop(key) for key in ("start", "stop", "step") if key in options)]
    if unknown := set(options) - _OPTIONS:
        raise LoadError(f"a loop has no option {min(unknown)!r}: choose from {', '.join(sorted(_OPTIONS))}")
    if not 1 <= len(bounds) <= 3 or not all(hasattr(each, "__index__") for each in bounds) or 0 in bounds[2:]:
        raise LoadError(
            f"a loop takes whole numbers: (stop), (start, stop) or (start, stop, step), not {tuple(bounds)}"
        )
    return range(*bounds)


def _iterate(
    spans: Iterable[tuple[range, int]], whole: range, name: str, give: Callable[[Any, int], Any]
) -> Iterator[Any]:
    active = running()
    site, outer = active.call_sites.here("loop"), active.loops
    name = site.variables[0] if site.variables and site.variables[0] != "_" else name or "index"
    try:
        for span, factor in spans:
            for value in span:
                active.flush_if_long()
                active.loops, index = (*outer, LoopIndex(name, site.stack[0], value)), symbol(value)
                index.loop = range(whole.start, whole.stop, span.step)
                yield give(index, factor)
    finally:
        active.loops = outer


def loop(*args: int, **options: Any) -> Iterator[SymbolicScalar]:
    whole = _range(args, options)
    return _iterate([(whole, 1)], whole, options.get("idx_name", ""), lambda index, _: index)


def loop_unroll(*args: int, **options: Any) -> Iterator[tuple[SymbolicScalar, int]]:
    whole, spans, done = _range(args, options), [], 0
    for factor in sorted({*(options.get("unroll_list") or ()), 1}, reverse=True):
        if factor < 1:
            raise LoadError(f"unroll_list takes positive factors, not {factor}")
        end = done + (len(whole) - done) // factor * factor
        spans.append((whole[done:end:factor], factor))
        done = end
    return _iterate(spans, whole, options.get("idx_name", ""), lambda index, factor: (index, factor))


def _loop_of(index: Any) -> range:
    if getattr(index, "loop", None) is None:
        raise LoadError("is_loop_begin and is_loop_end take a loop's index itself, not something computed from it")
    return index.loop


def is_loop_begin(scalar: SymbolicScalar) -> bool:
    return scalar == _loop_of(scalar).start


def is_loop_end(scalar: SymbolicScalar) -> bool:
    span = _loop_of(scalar)
    return len(range(scalar, span.stop, span.step)) <= 1


def cond(scalar: Any, *_: Any, **__: Any) -> bool:
    return bool(scalar)
