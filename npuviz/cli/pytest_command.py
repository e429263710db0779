"""`npuviz test`."""

import sys
from pathlib import Path

from npuviz.cli.statuses import CLEAN, COULD_NOT_START, FAULTY
from npuviz.launch.signals import Signalled, handling_signals


def run_pytest(words: list[str]) -> int:
    """In this process, which then has the device."""
    from npuviz.launch.listed_tests import PLUGIN
    from simulator.frontends.bindings.run import require_pytest

    require_pytest()
    import pytest

    sys.path.append(str(Path.cwd()))  # as with `python -m pytest`, but after what is installed
    signalled: list[int] = []

    def interrupt(number: int, _frame: object) -> None:
        """pytest would take any other exception for a test's failure, and go on."""
        signalled.append(number)
        raise KeyboardInterrupt

    with handling_signals(interrupt):
        status = pytest.main(["-p", PLUGIN, *words])
    if signalled:
        raise Signalled(signalled[0])
    return {pytest.ExitCode.OK: CLEAN, pytest.ExitCode.TESTS_FAILED: FAULTY}.get(status, COULD_NOT_START)  # type: ignore[call-overload]
