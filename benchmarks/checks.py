"""What the checks cost, on 1.6 million small instructions of a MindSpore operator, which pip downloads once."""

import time
from collections.abc import Iterator
from unittest.mock import patch

import numpy as np

import npuviz
from benchmarks.harness import SECONDS_TO_EDIT, Result, seconds
from tests.conformance.mindspore_cases import TIK
from tests.conformance.mindspore_wheel import operators_folder

_REPEATS = 5


def measure() -> Iterator[Result]:
    for name in ("transpose-4x112x112", "matmul_dds-4"):
        yield _with_and_without(name)


def _with_and_without(name: str) -> Result:
    case = TIK[name]
    source, inputs = operators_folder() / case.file, case.inputs(np.random.default_rng(0))

    def finish() -> int:
        return npuviz.run(source, entry=case.entry, args=case.args, inputs=inputs).summary()["steps"]

    def when_warm() -> float:
        time.sleep(SECONDS_TO_EDIT)
        return seconds(finish, repeats=1)

    steps, checked, unchecked = finish(), [], []
    for _ in range(_REPEATS):
        checked.append(when_warm())
        with patch("simulator.trace.find_all", return_value=[]):  # the product has no switch for this
            unchecked.append(when_warm())
    return Result(f"{steps:,} instructions with all checks", min(checked), "without", min(unchecked), "within", 2)
