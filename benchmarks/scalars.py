"""What tracing scalar code costs, in processor time and memory.

Each run is in a process of its own, which prints its cost: `python -m benchmarks.scalars WORK`.
"""

import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import npuviz
from benchmarks.harness import Result
from npuviz.launch.process import child
from simulator.paths import data_folder

_ADD = data_folder("kernels") / "add_pipeline"
_ELEMENTS, _TRIPS = 1 << 24, 100_000_000


def _large_add() -> None:
    specs = [f"float16[{_ELEMENTS}]", f"float16[{_ELEMENTS}]", f"out float16[{_ELEMENTS}]"]
    assert npuviz.run(_ADD / "add_pipeline.asc", args=[*specs, _ELEMENTS], blocks=32).ok


def _edited_add() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        kernel = Path(shutil.copytree(_ADD, Path(scratch, "kernel")))
        with (kernel / "add_pipeline.asc").open("a") as file:
            file.write(f"int edited_at_{time.time_ns()};\n")
        assert npuviz.run(kernel).ok


def _loop(trips: int) -> None:
    run = npuviz.run(Path(__file__).with_name("scalar_loop.asc"), args=["out uint32[1]", trips], timeout=600)
    assert run.outputs["y"][0] == trips // 4 * 6


_WORK: dict[str, Callable[[], None]] = {
    "a float16 add of 16 million elements": _large_add,
    "an edit of add_pipeline and its rerun": _edited_add,
    "short loop": lambda: _loop(1000),
    "long loop": lambda: _loop(_TRIPS),
}


def measure() -> Iterator[Result]:
    for name in list(_WORK)[:2]:
        yield Result(f"{name}, in processor time", _cost(name)[0], "untraced", _cost(name, "off")[0], "within", 1.3)
    long, short = _cost("long loop")[1], _cost("short loop")[1]
    yield Result("peak memory for 100 million scalar trips", long, "1,000 trips", short, "within", 1.3, "B")


def _cost(name: str, switch: str = "") -> tuple[float, int]:
    command, variables = [sys.executable, "-m", __name__, name], os.environ | {"NPUVIZ_SCALARS": switch}
    seconds, peak = json.loads(subprocess.run(command, env=variables, check=True, stdout=subprocess.PIPE).stdout)
    return seconds, peak


def _processor_seconds() -> float:
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def _seconds(work: Callable[[], None]) -> float:
    start = _processor_seconds()
    work()
    return _processor_seconds() - start


if __name__ == "__main__":
    child.CAN_FORK = False  # the system tells us the cost of a child of our own, but not that of the warm process's
    repeats = 1 if "loop" in sys.argv[1] else 3  # the first may compile
    least = min(_seconds(_WORK[sys.argv[1]]) for _ in range(repeats))
    print(json.dumps([least, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024]))
