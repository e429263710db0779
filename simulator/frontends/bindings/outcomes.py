"""What a run takes from pytest: the same random numbers however a test is started, and why it failed."""

import random
import sys
import traceback
from collections.abc import Generator
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from simulator.errors import LoadError
from simulator.frontends.bindings.bench import bench
from simulator.frontends.bindings.mismatches import expect_as_compared
from simulator.frontends.locating import located
from simulator.frontends.torch_device import comparisons
from simulator.frontends.torch_device.backend import state
from simulator.frontends.torch_device.seeding import seed_all
from simulator.frontends.user_code import error_at, where_raised
from simulator.messages import Message
from simulator.recording.recorder import RunStopped


class Outcomes:
    """A pytest plug-in."""

    def __init__(self) -> None:
        self.refusal: LoadError | None = None
        self._generators: dict[Path, tuple[Any, ...]] = {}  # their states after each file's import

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, Any]:
        if not isinstance(collector, pytest.Module):
            return (yield)
        seed_all(bench.job.seed)
        report = yield
        torch = sys.modules.get("torch")
        self._generators[collector.path] = random.getstate(), np.random.get_state(), torch and torch.get_rng_state()
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        comparisons.failed.clear()
        if item.path in self._generators:
            own, numpys, torchs = self._generators[item.path]
            random.setstate(own)
            np.random.set_state(numpys)
            if torchs is not None:
                sys.modules["torch"].set_rng_state(torchs)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
        report = yield
        try:
            state.backend.check()
            if call.excinfo and (report.failed or isinstance(call.excinfo.value, LoadError)):
                raise call.excinfo.value
        except RunStopped:
            report.npuviz_stopped = True
        except LoadError as error:
            self.refusal = self.refusal or located(error, error, bench.job.source)
        except BaseException as error:
            self._record(error)
        return report

    def _record(self, error: BaseException) -> None:
        if not (bench.recorder.catalog.expectations or expect_as_compared(bench.recorder, error)):
            said = traceback.format_exception_only(error)[0].strip().partition("\n")[0]
            message = Message("process.test-failed", exception=said)
            bench.recorder.add_finding(error_at(where_raised(error, bench.job.source), "crash", message))
