"""From TIK source to a finished run, with timing and every check; seeking in it; and how that scales.

The first rows run MindSpore's operators, which pip downloads once.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import npuviz
from benchmarks import plain_tik
from benchmarks.harness import BARE_START, SECONDS_TO_EDIT, Result, seconds
from simulator.paths import data_folder
from tests.conformance.mindspore_cases import TIK
from tests.conformance.mindspore_wheel import operators_folder

_PLAIN = "one NumPy call an instruction"
_SEEKS = 200


def measure() -> Iterator[Result]:
    npuviz.run("vector_add")  # compiles the engine, if need be
    run, ours, plain = _race("transpose-4x112x112")
    yield Result(f"{run.steps:,} small instructions", ours, _PLAIN, plain, "faster", 25)
    yield Result("a seek and a read in that run, 95th percentile", _seek_seconds(run), _PLAIN, plain, "faster", 500)
    run, ours, plain = _race("matmul_dds-4")
    yield Result(f"matmul_dds with 4 heads, {run.steps:,} instructions", ours, _PLAIN, plain, "faster", 8)
    yield _rerun()
    yield from _scaling()


def _race(name: str) -> tuple[Any, float, float]:
    case, runs = TIK[name], []
    source, inputs = operators_folder() / case.file, case.inputs(np.random.default_rng(0))

    def record() -> None:
        runs[:] = [npuviz.run(source, entry=case.entry, args=case.args, inputs=inputs)]
        runs[0].summary()

    ours = min(_when_warm(record) for _ in range(3))
    plain = seconds(lambda: plain_tik.run(plain_tik.build(source, case.entry, case.args), inputs), repeats=1)
    return runs[0], ours, plain


def _when_warm(work: Any) -> float:
    time.sleep(SECONDS_TO_EDIT)
    return seconds(work, repeats=1)


def _seek_seconds(run: Any) -> float:
    cores = run.table()["core"]
    name = next(tensor.name for tensor in run.at(run.steps // 2).tensors() if tensor.buffer == "UB")

    def seek(step: int) -> None:
        run.at(step).read(name, int(cores[step]))

    steps = np.random.default_rng(0).integers(run.steps, size=_SEEKS).tolist()
    return float(np.percentile([seconds(partial(seek, step), repeats=1) for step in steps], 95))


def _rerun() -> Result:
    text = (data_folder("kernels") / "vector_add" / "vector_add.py").read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as folder:
        source, times = Path(folder, "vector_add.py"), []
        for operation in ("vec_sub", "vec_mul", "vec_max"):
            source.write_text(text.replace("vec_add", operation), encoding="utf-8")
            times.append(_when_warm(lambda: npuviz.run(source, args=["float16[256,256]"] * 3).summary()))
    offscreen = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    bare = seconds(lambda: subprocess.run([sys.executable, "-c", BARE_START], env=offscreen, check=True))
    return Result("a rerun of vector_add after an edit", min(times), "a bare pyqtgraph start", bare, "within", 0.5)


def _scaling() -> Iterator[Result]:
    command = [sys.executable, "-m", "benchmarks.one_run"]
    (steps, time_1, memory_1), (many, time_10, memory_10) = (
        json.loads(subprocess.check_output([*command, str(count)], cwd=Path(__file__).parents[1]))
        for count in (1_600_000, 16_000_000)
    )
    tensor_bytes, written_bytes = 2 * 32 * 64 * 32, steps // 66 * 64 * 32
    allowance = 100 * steps + 3 * (tensor_bytes + written_bytes)
    budget = "100 B an instruction and three times the data"
    yield Result(f"peak memory for {steps:,} instructions", memory_1, budget, allowance, "within", 1, "B")
    yield Result(f"{many:,} instructions", time_10, "a tenth as many", time_1, "within", 12)
    yield Result("their peak memory", memory_10, "that of a tenth as many", memory_1, "within", 12, "B")
