"""Pairs golden files with what a program produced: the files that it wrote, or else its kernels' outputs."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.chip import Buffer
from simulator.dtypes import DType
from simulator.frontends.job import Job
from simulator.recording.recorder import Recorder
from simulator.recording.records import Declaration, Tensor

_GOLDEN = re.compile("golden|expect", re.IGNORECASE)
_GOLDEN_FOLDER = re.compile("goldens?|expect(ed)?", re.IGNORECASE)
_REFERENCE = re.compile("(^|_)ref(erence)?(_|$)", re.IGNORECASE)  # only among outputs, as inputs are named so too
_RAW_SUFFIXES = (".bin", ".dat", ".raw")
_OTHER_SUFFIXES = (".npy", ".npz", ".pt", ".txt", ".csv")
_PLACES = (".", "output", "input", "golden", "goldens", "expect", "expected")
_VENDOR_MAX_MISMATCH = 1e-3
_ROUGH_TOLERANCE = 1e-2
_PADDING_BYTES = 32


@dataclass
class Traffic:
    """A program's files. Keys are the paths that it meant, and values are where the bytes are."""

    read: dict[Path, Path] = field(default_factory=dict)
    written: dict[Path, Path] = field(default_factory=dict)
    missing: set[Path] = field(default_factory=set)


@dataclass(frozen=True)
class Golden:
    path: Path
    stored: Path
    dtype: str = ""  # if the generator has said


@dataclass(frozen=True)
class Produced:
    """A file, a kernel's output, or both if they hold the same bytes."""

    name: str
    data: NDArray[np.uint8]
    file: Path | None
    tensor: Tensor | None


@dataclass(frozen=True)
class Pair:
    golden: Golden
    produced: Produced
    dtype: DType

    def expected(self) -> NDArray[Any]:
        is_promoted = _is_promoted(self.golden, self.produced)
        return read_bytes(self.golden.stored).view(np.float64 if is_promoted else self.dtype.numpy)

    def is_roughly_right(self) -> bool:
        return _are_close(self.produced.data.view(self.dtype.numpy), self.expected())

    def fits_by_chance(self) -> bool:
        """Whether the golden is in float32, and has the size of a 16-bit output only as that has room to spare."""
        if not (self.dtype.is_float and self.dtype.size == 2 and self.produced.data.size % 4 == 0):
            return False
        narrow = self.expected()
        wide = narrow.view(np.float32)
        start = self.produced.data.view(self.dtype.numpy)[: wide.size]
        return _are_close(start, wide) and not _are_close(start, narrow[: wide.size])

    def expect(self, job: Job, recorder: Recorder) -> None:
        tensor = self.produced.tensor or _as_output(self.produced, self.dtype, recorder)
        is_default = job.max_mismatch is None
        share = _VENDOR_MAX_MISMATCH if is_default else job.max_mismatch
        values = self.expected().reshape(tensor.shape)
        recorder.expect(tensor.name, values, job.rtol, job.atol, share, near_misses_only=is_default)


def is_raw(path: Path) -> bool:
    return path.suffix.lower() in _RAW_SUFFIXES


def is_golden(path: Path) -> bool:
    return is_raw(path) and _has_golden_name(path)


def is_unreadable_golden(path: Path) -> bool:
    return path.suffix.lower() in _OTHER_SUFFIXES and _has_golden_name(path)


def data_files(folder: Path, used: Iterable[Path] = ()) -> list[Path]:
    """Those in the usual places of a sample, and beside the data files that its program has `used` there."""
    places = {folder / place for place in _PLACES}
    places |= {path.parent for path in used if is_raw(path) and path.is_relative_to(folder)}
    return sorted(path for place in places for path in place.glob("*.*") if path.is_file())


def read_bytes(path: Path) -> NDArray[np.uint8]:
    return np.fromfile(path, np.uint8)


def tensors_of(recorder: Recorder, role: str) -> list[Tensor]:
    """Of several launches' inputs or outputs with one name, the last."""
    tensors = (recorder.tensor(tensor) for launch in recorder.launches for tensor in getattr(launch, role))
    return list({tensor.name: tensor for tensor in tensors}.values())


def produced_by(recorder: Recorder, files: dict[Path, Path]) -> list[Produced]:
    outputs = [
        Produced(one.name, _bytes_of(recorder.array(one.id)), None, one) for one in tensors_of(recorder, "outputs")
    ]
    produced: list[Produced] = []
    for path, stored in files.items():
        data = read_bytes(stored)
        taken = {one.tensor for one in produced}
        same = [one.tensor for one in outputs if one.data.size == data.size and np.array_equal(one.data, data)]
        produced.append(
            Produced(path.stem, data, path, next((one for one in reversed(same) if one not in taken), None))
        )
    in_files = {one.tensor for one in produced}
    return produced + [output for output in reversed(outputs) if output.tensor not in in_files]


def without_saved_outputs(goldens: list[Golden], produced: list[Produced], written: Collection[Path]) -> list[Golden]:
    """A program may save its output under a golden's name. That copy must not take the place of a true golden."""
    kept = list(goldens)
    for golden in goldens:
        if golden.path in written:
            data = read_bytes(golden.stored)
            fitting = [one for one in produced if one.data.size == data.size]
            rivals = sum(one.stored.stat().st_size == data.size for one in kept)
            if rivals > len(fitting) and any(np.array_equal(one.data, data) for one in fitting):
                kept.remove(golden)
    return kept


def pair_up(goldens: Iterable[Golden], produced: list[Produced]) -> list[Pair]:
    """Each golden goes to what has its size: a file before a tensor, and then the name that is most like its own."""
    tensors = [one.tensor for one in produced if one.tensor]
    fitting = [
        Pair(golden, one, dtype)
        for golden, one in product(goldens, produced)
        if _fits(golden, one) and (dtype := _dtype(golden, one, tensors))
    ]
    fitting.sort(key=lambda pair: (not pair.produced.file, -_likeness(pair.golden.path.stem, pair.produced.name)))
    pairs: list[Pair] = []
    for pair in fitting:
        if not any(pair.golden is other.golden or pair.produced is other.produced for other in pairs):
            pairs.append(pair)
    return pairs


def short_inputs(recorder: Recorder, read: dict[Path, Path]) -> Iterator[tuple[Path, int, Tensor]]:
    """The files that fill only the start of an input which the host has copied whole, with their sizes."""
    copied = [one for one in tensors_of(recorder, "inputs") if recorder.catalog.allocations[one.memory].defined]
    for (path, stored), tensor in product(read.items(), copied):
        if is_raw(path) and stored.is_file() and (size := stored.stat().st_size) + _PADDING_BYTES <= tensor.size_bytes:
            data = _bytes_of(recorder.initial_array(tensor.id))
            if not data[size:].any() and np.array_equal(data[:size], read_bytes(stored)) and (data.any() or not size):
                yield path, size, tensor


def _are_close(got: NDArray[Any], wanted: NDArray[Any]) -> bool:
    with np.errstate(all="ignore"):
        got, wanted = got.astype(np.float32), wanted.astype(np.float32)
        return np.allclose(got, wanted, _ROUGH_TOLERANCE, _ROUGH_TOLERANCE, equal_nan=True)


def _has_golden_name(path: Path) -> bool:
    is_reference = path.parent.name == "output" and _REFERENCE.search(path.stem)
    return bool(_GOLDEN.search(path.name) or _GOLDEN_FOLDER.fullmatch(path.parent.name) or is_reference)


def _is_promoted(golden: Golden, produced: Produced) -> bool:
    """NumPy 2 makes doubles of many a formula that kept its narrower type under NumPy 1."""
    return golden.dtype == "float64" and produced.tensor is not None and produced.tensor.dtype.is_float


def _fits(golden: Golden, produced: Produced) -> bool:
    widening = 8 // produced.tensor.dtype.size if produced.tensor and _is_promoted(golden, produced) else 1
    return golden.stored.stat().st_size == produced.data.size * widening


def _bytes_of(array: NDArray[Any]) -> NDArray[np.uint8]:
    return array.reshape(-1).view(np.uint8)


def _dtype(golden: Golden, produced: Produced, tensors: list[Tensor]) -> DType | None:
    """A file that the host has worked on has the golden's type, or else that of the output which it is most like."""
    size_bytes = produced.data.size
    if produced.tensor:
        return produced.tensor.dtype
    if golden.dtype:
        return DType.uint8 if golden.dtype == "bool" else DType.__members__.get(golden.dtype)
    nearest = min(tensors, key=lambda tensor: abs(tensor.size_bytes - size_bytes), default=None)
    if nearest and nearest.dtype.is_float:
        count = nearest.size_bytes // nearest.dtype.size
        converted = [kind for kind in (nearest.dtype, DType.float32, DType.float16) if count * kind.size == size_bytes]
        if converted:
            return converted[0]
    return nearest.dtype if nearest and size_bytes % nearest.dtype.size == 0 else None


def _as_output(produced: Produced, dtype: DType, recorder: Recorder) -> Tensor:
    """Makes a file an output of the last launch. If it is the start of a tensor, its elements keep their origins."""
    assert produced.file
    data, launch = produced.data, recorder.launches[-1]
    outputs = tensors_of(recorder, "outputs")
    holders = (one for one in outputs if np.array_equal(_bytes_of(recorder.array(one.id))[: data.size], data))
    if holder := next(holders, None):
        memory, where = holder.memory, holder.where
    else:
        memory, where = recorder.allocate(data.size, zeros=True), None
        recorder.write_from_host(memory, 0, data)
    name = produced.file.name if produced.file.name not in (one.name for one in outputs) else str(produced.file)
    tensor = recorder.place_global(
        recorder.declare(Declaration(name, Buffer.GM, dtype, (-1,), where)), memory, 0, data.size
    )
    recorder.amend(len(recorder.launches) - 1, replace(launch, outputs=(*launch.outputs, tensor)))
    return recorder.tensor(tensor)


def _likeness(golden: str, output: str) -> float:
    def stem(name: str) -> str:
        return _GOLDEN.sub("", name.lower()).replace("output", "").strip("_")

    return SequenceMatcher(None, stem(golden), stem(output)).ratio()
