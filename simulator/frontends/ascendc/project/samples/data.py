"""A sample's data: the user's own files where there are any, and otherwise what its gen_data.py makes."""

from collections.abc import Iterable
from contextlib import suppress
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.dtypes import DType
from simulator.errors import LoadError
from simulator.frontends.ascendc.build.cache import Progress
from simulator.frontends.ascendc.project.samples.generator import Generated, Generator, ScriptFailed
from simulator.frontends.ascendc.project.samples.goldens import (
    Golden,
    Traffic,
    data_files,
    is_golden,
    is_raw,
    is_unreadable_golden,
)
from simulator.frontends.ascendc.project.samples.ledger import Ledger, content_digest
from simulator.frontends.ascendc.project.samples.remarks import Remarks
from simulator.frontends.ascendc.project.samples.stage import Stage
from simulator.frontends.job import Job


class SampleData:
    """Inputs and goldens must belong together, so it keeps track of who made each."""

    def __init__(self, job: Job, progress: Progress) -> None:
        self._job, self._progress = job, progress
        self._generator = Generator.of(job)
        self.script = self._generator.script if self._generator else None
        self._folder = self._generator.folder if self._generator else job.workdir.resolve()
        self._ledger = Ledger(self._folder)
        self._is_provided = self._has_run = False
        self._is_all_new = False  # no file of an earlier run is in use
        self._temporary: Path | None = None  # a folder that goes with the run, however that ends
        self._failure: str | None = None  # why the script failed
        self._earlier: list[Path] = []  # made by an earlier run, and unchanged
        self._generated: dict[Path, Generated] = {}
        self._users: set[Path] = set()  # where the user has something else than the generator made, now or earlier
        self._fresh: set[Path] = set()  # where the generated file is used, and the folder had none like it
        self._used: dict[Path, Path] = {}  # as inputs of an operator
        self._misfits: list[Path] = []
        self._first_own: Path | None = None  # the first file that the program reads, if it is the user's

    def provide(self, stage: Stage, wanted: Path | None) -> None:
        """Called as a program touches files. The generator runs only for one that has a use for data."""
        if self._is_provided:
            return
        self._temporary = stage.root.parent
        with self._ledger.locked():
            listed = self._ledger.generated()
        if wanted and wanted.is_file() and wanted not in listed and self._ledger.is_users(wanted):
            self._first_own = wanted
        if not wanted or is_raw(wanted) or {"input", "output"} & {*wanted.parts[-3:]} or wanted in listed:
            self._survey()
            if not (self._own_goldens() and self._inputs()):
                self._stage_generated(stage, all_of_it=True)
        elif wanted.is_relative_to(self._folder) and wanted.suffix in (".npy", ".txt") and not wanted.exists():
            self._survey()
            self._stage_generated(stage, all_of_it=not self._own_goldens())

    def provide_missing(self, stage: Stage) -> None:
        if not self._has_run:
            self._stage_generated(stage, all_of_it=False)

    def arrays(self) -> tuple[dict[str, NDArray[Any]], dict[str, NDArray[Any]]]:
        """For an operator: the inputs and the golden outputs, by file, with the script's shapes and types."""
        self._survey()
        self._generate()
        self._is_all_new = True
        inputs: dict[str, NDArray[Any]] = {}
        goldens: dict[str, NDArray[Any]] = {}
        for path, file in self._generated.items():
            if not file.dtype or not is_raw(path):
                continue
            if path in self._users and (not path.is_file() or path.stat().st_size != file.stored.stat().st_size):
                self._users.remove(path)
                self._misfits.append(path)
            source = path if path in self._users else file.stored
            values = np.fromfile(source, DType.bfloat16.numpy if file.dtype == "bfloat16" else np.dtype(file.dtype))
            values = values.reshape(file.shape if prod(file.shape) == values.size else -1)
            if _is_result(path):
                goldens[path.stem] = values
            else:
                inputs[path.stem], self._used[path] = values, source
                if path not in self._users and content_digest(path) != file.digest:
                    self._fresh.add(path)
        return inputs, goldens

    def publish(self, traffic: Traffic) -> None:
        """Generated files go to the folder, for the sample's own checker, unless they would mix with the user's."""
        mixed = any(path in traffic.read for path in self._users) or self._own_goldens()
        if self._generated and self._is_for(traffic) and not mixed:
            files = {path: file.stored for path, file in self._generated.items() if path not in self._users}
            self._ledger.publish(files, generated=True)

    def learn_what_is_generated(self) -> None:
        """Files that an earlier release or the user generated are in no ledger, but the script can make them again."""
        with suppress(LoadError):
            self._generate()

    def goldens(self, traffic: Traffic | None, remarks: Remarks) -> list[Golden]:
        """Those that belong to the inputs that were used. The others get a remark. An operator has no `traffic`."""
        if traffic is None and not self._has_run:
            return []  # its tensors are the run's arguments
        if not self._is_provided:
            self._survey()
        traffic = traffic or Traffic(self._used)
        with self._ledger.locked():
            self._users |= self._users_goldens([*traffic.read, *traffic.written]) - self._generated.keys()
        inputs = {path for path in traffic.read if not is_golden(path)}
        own_inputs, fresh_inputs = inputs & self._users, inputs & self._fresh
        own = {path: Golden(path, path, self._dtype(path)) for path in self._own_goldens()}
        made = self._made_goldens(traffic)
        if own and fresh_inputs:
            remarks.warn("samples.own-golden", goldens=remarks.names(own), inputs=remarks.names(fresh_inputs))
            own = {}
        elif own and (old := inputs & {*self._earlier}):
            remarks.tell("samples.own-golden-used", goldens=remarks.names(own), inputs=remarks.names(old))
        elif own and self.script and self._is_outdated(own):
            remarks.tell("samples.not-generated", files=remarks.names([*own, *inputs]))
        if own_inputs and (unfit := made.keys() - own.keys()):
            remarks.warn("samples.own-inputs", inputs=remarks.names(own_inputs), goldens=remarks.names(unfit))
            made = {}
        if self._failure:
            remarks.warn("samples.generator-failed", error=self._failure)
        if self._misfits:
            remarks.warn("samples.other-size", files=remarks.names(self._misfits))
        by_program = {path: Golden(path, twin) for path, twin in traffic.written.items() if is_golden(path)}
        return list((made | own | by_program).values())

    def unreadable_goldens(self, traffic: Traffic | None) -> set[Path]:
        """Files that are named as goldens but hold no raw bytes. The program may have compared those that it read."""
        if traffic is None:
            return set(filter(is_unreadable_golden, self._generated))
        found = {*self._generated, *data_files(self._folder, [*traffic.read, *traffic.written])}
        return set(filter(is_unreadable_golden, found)) - traffic.read.keys() if traffic.read else set()

    def _made_goldens(self, traffic: Traffic) -> dict[Path, Golden]:
        if self._generated and self._is_for(traffic):
            return {
                path: Golden(path, file.stored if self._is_all_new or path not in self._earlier else path, file.dtype)
                for path, file in self._generated.items()
                if (is_golden(path) or (_is_result(path) and path not in traffic.read and path not in traffic.written))
                and (path not in self._users or self._fresh & traffic.read.keys())
            }
        uses_earlier = not self._generated and traffic.read.keys() & {*self._earlier, *self._users}
        return {path: Golden(path, path) for path in self._earlier if uses_earlier and is_golden(path)}

    def _is_for(self, traffic: Traffic) -> bool:
        """Whether the generator is this program's, and not that of another in the same folder."""
        inputs = {path for path in self._generated if not _is_result(path)}
        return not inputs or bool(inputs & traffic.read.keys())

    def _is_outdated(self, goldens: dict[Path, Golden]) -> bool:
        assert self.script
        edited = self.script.stat().st_mtime
        return bool(self._job.seed) or any(path.stat().st_mtime < edited for path in goldens)

    def _dtype(self, path: Path) -> str:
        return self._generated[path].dtype if path in self._generated else ""

    def _survey(self) -> None:
        self._is_provided = True
        with self._ledger.locked():
            listed = self._ledger.generated()
            self._earlier = [path for path in listed if self._ledger.is_ours(path)]
            self._users = {path for path in listed if path not in self._earlier and path.exists()}
            self._users |= self._users_goldens(filter(None, [self._first_own]))

    def _users_goldens(self, used: Iterable[Path]) -> set[Path]:
        return {path for path in data_files(self._folder, used) if is_golden(path) and self._ledger.is_users(path)}

    def _own_goldens(self) -> list[Path]:
        return sorted(path for path in self._users if is_golden(path))

    def _inputs(self) -> list[Path]:
        """The files in the folder that look like inputs."""
        found = (
            *self._folder.glob("input/*"),
            *filter(is_raw, self._folder.glob("*")),
            *filter(None, [self._first_own]),
        )
        return [path for path in found if not (is_golden(path) or path.name.startswith((".", "output")))]

    def _generate(self) -> None:
        if self._has_run or not self._generator:
            return
        self._has_run = True
        self._generated = self._generator.files(self._job, self._earlier, self._progress, self._temporary)
        with self._ledger.locked():
            for path, file in self._generated.items():
                if self._ledger.is_users(path):
                    (self._users.discard if content_digest(path) == file.digest else self._users.add)(path)

    def _stage_generated(self, stage: Stage, all_of_it: bool) -> None:
        """Otherwise only the files that the folder lacks."""
        try:
            self._generate()
        except LoadError as error:
            if not (all_of_it and any(map(self._ledger.is_users, self._inputs()))):
                raise
            self._failure = error.reason if isinstance(error, ScriptFailed) else error.message
        if all_of_it and self._generated:
            self._is_all_new = True
            for outdated in set(self._earlier) - self._generated.keys():
                stage.substitute(outdated, None)
        has_own_inputs = not all(map(is_golden, self._users))
        for path, file in self._generated.items():
            if path in self._users and all_of_it and not has_own_inputs:
                stage.substitute(path, file.stored)  # a `main` that checks itself needs the golden for these inputs
            elif path not in self._users and (all_of_it or not path.exists()):
                stage.substitute(path, file.stored)
                if content_digest(path) != file.digest:
                    self._fresh.add(path)


def _is_result(path: Path) -> bool:
    return is_golden(path) or (path.parent.name == "output" and is_raw(path))
