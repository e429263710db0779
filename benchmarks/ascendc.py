"""Ascend C: a large vector add, and the time from an edit to the next run."""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import npuviz
from benchmarks.harness import SECONDS_TO_EDIT, Result, seconds
from simulator.paths import data_folder

_KERNEL = data_folder("kernels") / "add_pipeline"
_ELEMENTS = 1 << 24
_SMALL_PROGRAM = "#include <iostream>\n#include <vector>\nint main() { std::cout << std::vector<int>(3)[0]; }\n"


def measure() -> Iterator[Result]:
    yield _large_add()
    yield _edit_and_rerun()


def _large_add() -> Result:
    x, y = np.random.default_rng(0).standard_normal((2, _ELEMENTS), np.float32).astype(np.float16)
    specs = [f"float16[{_ELEMENTS}]", f"float16[{_ELEMENTS}]", f"out float16[{_ELEMENTS}]"]
    times = []
    for _ in range(4):  # the first compiles
        time.sleep(SECONDS_TO_EDIT)
        start = time.perf_counter()
        run = npuviz.run(_KERNEL / "add_pipeline.asc", args=[*specs, _ELEMENTS], inputs=[x, y], blocks=32)
        times.append(time.perf_counter() - start)
    assert run.ok
    assert np.array_equal(run.outputs["z"], x + y)
    return Result(
        "a float16 add of 16 million elements", min(times), "NumPy's add", seconds(lambda: x + y), "within", 3
    )


def _edit_and_rerun() -> Result:
    with tempfile.TemporaryDirectory() as scratch:
        kernel, small = Path(shutil.copytree(_KERNEL, Path(scratch, "kernel"))), Path(scratch, "small.cpp")
        small.write_text(_SMALL_PROGRAM)
        bare = seconds(lambda: subprocess.run(["g++", "-O0", small, "-o", small.with_suffix("")], check=True))
        times = []
        for _ in range(4):
            with (kernel / "add_pipeline.asc").open("a") as source:
                source.write(f"// edited at {time.time()}\n")
            time.sleep(SECONDS_TO_EDIT)
            times.append(seconds(lambda: npuviz.run(kernel), repeats=1))
    return Result("rerun of add_pipeline after an edit", min(times), "g++ -O0 of a small program", bare, "within", 2)
