"""Finds a target's own gen_data.py, and keeps what it makes until something that it depends on changes."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from simulator.errors import LoadError
from simulator.frontends.ascendc.build.cache import Progress, digest
from simulator.frontends.ascendc.project.samples import generator_runner
from simulator.frontends.ascendc.project.samples.ledger import content_digest
from simulator.frontends.job import Job
from simulator.messages import Message
from simulator.paths import PACKAGES_FOLDER, cache_folder

_BESIDE = ("gen_data.py", "scripts/gen_data.py")
_IN_PROJECT = (*_BESIDE, "examples/*/gen_data.py", "examples/*/scripts/gen_data.py", "*/scripts/gen_data.py")
_MANIFEST = "manifest.json"
_KEPT_DATA_SETS = 64


@dataclass(frozen=True)
class Generated:
    """A file that the script made. It has a type and a shape if it was saved with `tofile`."""

    stored: Path
    digest: str
    dtype: str
    shape: tuple[int, ...]
    variables: Mapping[str, Any]  # the script's small ones, as it saved the file


class ScriptFailed(LoadError):
    """`reason` is for a finding that names the script itself."""

    def __init__(self, message: Message, reason: str, script: Path) -> None:
        super().__init__(message, str(script))
        self.reason = reason


@dataclass(frozen=True)
class Generator:
    script: Path
    folder: Path  # where it runs
    arguments: tuple[str, ...] = ()

    @classmethod
    def of(cls, job: Job) -> "Generator | None":
        """Only an operator project has its script further down: elsewhere, that is another sample's."""
        workdir, home = job.workdir.resolve(), job.source.parent.resolve()
        root, patterns = (home.parent, _IN_PROJECT) if home.name == "op_kernel" else (home, _BESIDE)
        for folder, searched in ((workdir, _BESIDE), (root, patterns)):
            for script in (script for pattern in searched for script in sorted(folder.glob(pattern))):
                own_folder = script.parents[script.parent.name == "scripts"]
                return cls(script, workdir if own_folder == folder else own_folder)
        return None

    def files(
        self, job: Job, earlier: Iterable[Path], progress: Progress, temporary: Path | None
    ) -> dict[Path, Generated]:
        """By the paths that it wrote to, in order. It does not see the files that it made `earlier`."""
        key = digest(self.script, self.folder, self.arguments, job.seed, sorted(job.defines.items()), np.__version__)
        entry = cache_folder().absolute() / "samples" / key
        if (files := _stored(entry)) is not None:
            return files
        outdated = set(entry.glob("?" * 64))  # listed now, so that what another run stores meanwhile stays
        progress(f"Running {self.script.name}")
        try:
            with tempfile.TemporaryDirectory(prefix="npuviz-", dir=temporary) as scratch:
                self._run(job, scratch, earlier)
                files = self._store(Path(scratch), entry)
        except OSError as error:
            problem = f"cannot store the sample's data ({error.strerror}): set NPUVIZ_CACHE to a folder with room"
            raise LoadError(problem, str(self.script)) from None
        for path in outdated - {file.stored for file in files.values()}:
            path.unlink(missing_ok=True)
        _prune(entry.parent)
        return files

    def _run(self, job: Job, scratch: str, hidden: Iterable[Path]) -> None:
        given = json.dumps([self.arguments, {name: str(value) for name, value in job.defines.items()}])
        arguments = map(str, (self.script, self.folder, job.seed, scratch, given, *hidden))
        try:
            done = subprocess.run(
                [sys.executable, "-B", "-m", generator_runner.__name__, *arguments],
                cwd=PACKAGES_FOLDER,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=job.timeout,
            )
        except subprocess.TimeoutExpired:
            reason = Message("samples.script-overtime", seconds=job.timeout)
            raise LoadError(reason, str(self.script)) from None
        if done.returncode or not Path(scratch, generator_runner.REPORT).exists():
            said = done.stderr.decode(errors="replace").replace(str(Path(scratch, "stage").resolve()), "").strip()
            last = _exception_in(said) if said else Message("samples.script-status", status=done.returncode)
            raise ScriptFailed(Message("samples.script-failed", reason=last), last, self.script)

    def _store(self, scratch: Path, entry: Path) -> dict[Path, Generated]:
        """Files are named by their content, so that two runs at once do not disturb each other."""
        report = json.loads((scratch / generator_runner.REPORT).read_bytes())
        entry.mkdir(parents=True, exist_ok=True)
        draft, listed = entry / f"draft{os.getpid()}", []
        for path, twin, *facts in report["files"]:
            listed.append((path, name := content_digest(Path(twin)) or "", *facts))
            shutil.move(twin, draft)
            draft.replace(entry / name)
        needs = {path: content_digest(Path(path)) for path in (str(self.script), *report["needs"])}
        draft.write_text(json.dumps({"needs": needs, "files": listed}))
        draft.replace(entry / _MANIFEST)
        return _described(entry, listed)


def _exception_in(output: str) -> str:
    """In one line. Its text may go on for several."""
    starts = [found.start() for found in re.finditer(r"^[\w.]+(?:Error|Exception)\b", output, re.MULTILINE)]
    return " ".join(output[starts[-1] :].split()) if starts else output.splitlines()[-1]


def _described(entry: Path, listed: Iterable[tuple[Any, ...]]) -> dict[Path, Generated]:
    return {
        Path(path): Generated(entry / name, name, dtype, tuple(shape), variables)
        for path, name, dtype, shape, variables in listed
    }


def _stored(entry: Path) -> dict[Path, Generated] | None:
    """None unless the data is whole and up to date."""
    with suppress(OSError, ValueError, TypeError, LookupError, AttributeError):
        manifest = json.loads((entry / _MANIFEST).read_bytes())
        files = _described(entry, manifest["files"])
        wanted = [*manifest["needs"].items(), *((file.stored, file.digest) for file in files.values())]
        if all(content_digest(Path(path)) == content for path, content in wanted):
            os.utime(entry)
            return files
    return None


def _prune(folder: Path) -> None:
    with suppress(OSError):
        for entry in sorted(folder.iterdir(), key=os.path.getmtime)[:-_KEPT_DATA_SETS]:
            shutil.rmtree(entry)
