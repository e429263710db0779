"""Tensors as .npz, .npy or raw bytes, in their physical layout."""

import operator
import zipfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from npuviz.export.selection import ExportError, Selection, Writing
from simulator.chip import Buffer
from simulator.recording.records import Tensor

if TYPE_CHECKING:
    from simulator.replay.state import State

Readers = dict[str, Callable[[], NDArray[Any]]]  # so that one tensor at a time is in memory


def write_tensors(selection: Selection, path: Path, names: Sequence[str] | None, step: int | None) -> Writing:
    suffix, trace = path.suffix.lower(), selection.trace
    if names or step is not None or selection.chosen_cores or selection.chosen_cycles:
        readers = _at_a_moment(selection, names, step)
    else:
        inputs = trace.inputs if suffix == ".npz" else {}
        arrays = {f"{name}.in" if name in trace.outputs else name: array for name, array in inputs.items()}
        readers = {name: partial(np.asarray, array) for name, array in (arrays | trace.outputs).items()}
    if suffix == ".npz":
        with zipfile.ZipFile(path, "w") as archive:
            for position, (name, read) in enumerate(readers.items()):
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, read(), allow_pickle=False)
                yield (position + 1) / len(readers)
        return
    if len(readers) != 1:
        raise ExportError(f"a {suffix} file holds one tensor: choose from {', '.join(readers) or 'none'}, or use .npz")
    [read] = readers.values()
    with path.open("wb") as file:
        if suffix == ".npy":
            np.save(file, read(), allow_pickle=False)
        else:
            file.write(read().reshape(-1).view(np.uint8).data)
    yield 1


def _at_a_moment(selection: Selection, names: Sequence[str] | None, step: int | None) -> Readers:
    """A local tensor is named `core/name`. With no cores chosen, those of the step's core are taken."""
    trace, (state, step) = selection.trace, _moment(selection, step)
    readers: Readers = {}
    for core in selection.chosen_cores or (int(trace.core_of[step]) if step < trace.steps else 0,):
        for tensor in _chosen(selection, names, core, step):
            key = tensor.unique_name if tensor.buffer is Buffer.GM else f"{trace.cores[core].name}/{tensor.unique_name}"
            readers[key] = partial(state.read, tensor, core)
    return readers


def _moment(selection: Selection, step: int | None) -> tuple["State", int]:
    trace = selection.trace
    if step is not None:
        if selection.chosen_cycles:
            raise ExportError("tensors are taken at one moment: give a step or a range of cycles, not both")
        if not 0 <= operator.index(step) <= trace.steps:
            raise ExportError(f"there is no state after {step:,} steps; choose from 0 to {trace.steps:,}")
        return trace.at(step), step
    if not selection.chosen_cycles:
        return trace.at(trace.steps), trace.steps
    schedule, last = trace.schedule, selection.cycles[1]
    complete = [trace.steps_of(core)[: schedule.finished_by(core, last)] for core in selection.cores]
    latest = max((int(steps[-1]) for steps in complete if steps.size), key=schedule.end.item, default=None)
    return (trace.at(0), 0) if latest is None else (trace.around(latest, done=True), latest + 1)


def _chosen(selection: Selection, names: Sequence[str] | None, core: int, step: int) -> list[Tensor]:
    trace = selection.trace
    names = names or [
        tensor.unique_name for tensor, live in trace.tensors_at(core, step) if live and tensor.buffer is not Buffer.REG
    ]
    try:
        return [trace.find_tensor(name, core, step) for name in dict.fromkeys(names)]
    except KeyError as error:
        raise ExportError(error.args[0]) from None
