"""What the precision analysis costs beside the run, in processor time."""

import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

import npuviz
from benchmarks.harness import Result

_TICKS = os.sysconf("SC_CLK_TCK")
_REPEATS = 3


def _add(inputs: list[np.ndarray]) -> npuviz.Run:
    count = inputs[0].size
    specs = [f"float16[{count}]", f"float16[{count}]", f"out float16[{count}]"]
    return npuviz.run(_source("add_pipeline", ".asc"), args=[*specs, count], inputs=inputs, blocks=32)


def _matmul(inputs: list[np.ndarray], side: int) -> npuviz.Run:
    spec = f"float16[{side // 16},{side // 16},16,16] NZ"
    args, matrices = [spec, spec, f"out {spec}"], [each[: side * side] for each in inputs]
    return npuviz.run(_source("tiled_matmul", ".py"), entry="tiled_matmul", args=args, inputs=matrices)


def _source(kernel: str, suffix: str) -> Path:
    return Path(__file__).parents[1] / "kernels" / kernel / f"{kernel}{suffix}"


def measure() -> Iterator[Result]:
    inputs = list(np.random.default_rng(0).standard_normal((2, 1 << 24), np.float32).astype(np.float16))
    yield _beside_the_run("an add of 16 million elements", lambda: _add(inputs))
    yield _beside_the_run("a 2048³ matmul", lambda: _matmul(inputs, 2048))
    for kernel in ("batch_matmul", "cholesky_trsm", "flash_attention"):
        yield _beside_the_run(kernel, lambda kernel=kernel: npuviz.run(kernel))  # type: ignore[misc]


def _beside_the_run(work: str, start: Callable[[], npuviz.Run]) -> Result:
    start()  # which compiles
    runs, analyses = [], []
    for _ in range(_REPEATS):
        before = _processor_seconds(os.getpid())
        run = start()
        time.sleep(0.5)  # until the child has been waited for
        runs.append(_processor_seconds(os.getpid()) - before)
        name, before = next(iter(run.outputs)), time.process_time()
        run.rounding(name)
        analyses.append(time.process_time() - before)
    return Result(f"the rounding of {work}", min(analyses), "the run", min(runs), "within", 10)


def _processor_seconds(process: int) -> float:
    """Of a process and all that it has started, living or not. Linux only."""
    try:
        ticks = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[11:15]
        children = " ".join(path.read_text() for path in Path(f"/proc/{process}/task").glob("*/children")).split()
    except OSError:
        return 0
    return sum(map(int, ticks)) / _TICKS + sum(_processor_seconds(int(child)) for child in children)
