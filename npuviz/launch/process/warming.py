"""What a process can do before there is a job, so that the job need not."""

import importlib
import pkgutil
from collections.abc import Callable, Iterator
from functools import partial

from npuviz.launch.source_kinds import SOURCE_KINDS, SourceKind
from simulator import frontends, trace
from simulator.frontends.standins.table import PROVIDERS
from simulator.isa.table import op_table
from simulator.messages import templates
from simulator.native import library
from simulator.recording.catalog import prepare_lines

# Those of the caller too, so that all compiling is done in one wait, which can be cancelled.
NATIVE_MODULES = tuple(dict.fromkeys((*frontends.NATIVE_MODULES, *trace.NATIVE_MODULES, "simulator.archive.loops")))
# Loaded on demand elsewhere, by when a file in the user's folder could stand in for them.
_LATE_IMPORTS = ("ml_dtypes", "numpy.random", "platformdirs")


def get_ready_for(suffix: str) -> None:
    """What the first run needs, and no more, since someone may be waiting for it."""
    for name in _LATE_IMPORTS:
        importlib.import_module(name)
    if kind := SOURCE_KINDS.get(suffix.lower()):  # that of a launch file or a folder tells nothing
        _load_front_end(kind)


def load_engine() -> bool:
    """False if a child has yet to compile it."""
    if not library.is_built(NATIVE_MODULES):
        return False
    library.load(NATIVE_MODULES)
    op_table()
    return True


def further_steps() -> Iterator[Callable[[], object]]:
    """All that any run could need, in short steps, so that a run that comes meanwhile waits for only one."""
    yield templates
    yield prepare_lines
    yield partial(importlib.import_module, "numpy.ma")  # `np.unique` does on first use
    for kind in dict.fromkeys(SOURCE_KINDS.values()):
        yield partial(_load_front_end, kind)
    yield partial(importlib.import_module, "simulator.frontends.bindings.run")
    for provider in PROVIDERS:
        yield partial(importlib.import_module, f"simulator.frontends.{provider}")


def _load_front_end(kind: SourceKind) -> None:
    pkgutil.resolve_name(kind.front_end)
    if kind.warm_up:
        pkgutil.resolve_name(kind.warm_up)()
