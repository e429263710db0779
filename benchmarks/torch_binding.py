"""A torch binding: the time from an edit of its kernel to its tests' verdict, beside that of the first build."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import npuviz
from benchmarks.harness import Result, seconds
from simulator.paths import PACKAGES_FOLDER, cache_folder, data_folder

_OF_BINDINGS = ("bindings", "programs")  # the first build finds the engine, the runtime and our own headers built


def measure() -> Iterator[Result]:
    if not find_spec("torch"):
        print("  skipped: it needs torch")
        return
    npuviz.run("add_pipeline")
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(shutil.copytree(data_folder("kernels") / "torch_scale", Path(scratch, "project")))
        cache = shutil.copytree(cache_folder(), Path(scratch, "cache"), ignore=shutil.ignore_patterns(*_OF_BINDINGS))
        environment = os.environ | {"NPUVIZ_CACHE": str(cache), "PYTHONPATH": str(PACKAGES_FOLDER)}
        command = [sys.executable, "-m", "npuviz", "test", "test_scale.py::test_scale[16]"]
        test = partial(subprocess.run, command, cwd=project, env=environment, check=True, capture_output=True)
        first = seconds(test, repeats=1)

        def edit_and_test() -> None:
            kernel = project / "csrc/scale.asc"
            kernel.write_text(
                kernel.read_text().replace("    TPipe pipe;", "    PipeBarrier<PIPE_V>();\n    TPipe pipe;")
            )
            test()

        yield Result(
            "edit a kernel and rerun its test", seconds(edit_and_test), "the first build", first, "within", 0.25
        )
