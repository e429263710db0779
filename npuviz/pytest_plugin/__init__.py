"""pytest with a simulated NPU. It has no entry point: `npuviz test` or `pytest -p npuviz.pytest_plugin` loads it."""

import pytest

from npuviz.pytest_plugin.options import add_options, keywords_from
from npuviz.pytest_plugin.runner import Runner
from npuviz.pytest_plugin.summary import Summary
from npuviz.pytest_plugin.targets import Targets
from simulator.errors import LoadError


def pytest_addoption(parser: pytest.Parser) -> None:
    add_options(parser)


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """A conftest.py may use the device as it is imported."""
    try:
        runner = Runner(early_config, keywords_from(early_config.known_args_namespace))
    except LoadError as error:
        raise pytest.UsageError(str(error)) from None
    for plugin in (runner, runner.outcomes, Targets(runner), Summary()):
        early_config.pluginmanager.register(plugin)
