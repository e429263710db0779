"""The tests of a pytest file, for whoever offers them."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from npuviz.launch.options import chip_option
from npuviz.launch.process.conditions import start_up_environment
from simulator.errors import LoadError
from simulator.frontends.bindings.run import require_pytest
from simulator.frontends.job import Job
from simulator.paths import PACKAGES_FOLDER

PLUGIN = "npuviz.pytest_plugin"

_SHOWN_CHARACTERS = 2000


def list_tests(job: Job) -> list[str]:
    """Each is an `entry` for the job's source. Another process imports that, and so builds its bindings' hosts."""
    require_pytest()
    words = [f"--chip={chip_option(job.chip)}"] if job.chip else []
    words += [*(f"--sources={path}" for path in job.sources), *(f"--include-dirs={path}" for path in job.include_dirs)]
    words += [*(f"--defines={name}={value}" for name, value in job.defines.items()), *map(str, job.args)]
    environment = os.environ | start_up_environment()
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, (environment.get("PYTHONPATH"), str(PACKAGES_FOLDER))))
    with tempfile.TemporaryDirectory() as folder:
        names = Path(folder, "names.json")
        words += ["-q", "--collect-only", "-p", "no:cacheprovider", "-o", "addopts=", f"--write-names={names}"]
        command = [sys.executable, "-B", "-m", "pytest", "-p", PLUGIN, *words, str(job.source)]
        done = subprocess.run(
            command, cwd=job.workdir, env=environment, capture_output=True, text=True, errors="replace"
        )
        if done.returncode not in (0, 5) or not names.exists():  # with 5, pytest has found no test
            raise LoadError((done.stdout + done.stderr).strip()[-_SHOWN_CHARACTERS:], str(job.source))
        return list(json.loads(names.read_text()))
