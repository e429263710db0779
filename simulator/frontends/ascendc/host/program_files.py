"""The files that a running `main` opens: it works on a stage, and what it wrote is copied out afterwards."""

import ctypes
import os
from pathlib import Path

from simulator.errors import LoadError
from simulator.frontends.ascendc.host.places import Places
from simulator.frontends.ascendc.project.samples.data import SampleData
from simulator.frontends.ascendc.project.samples.goldens import Traffic, is_raw
from simulator.frontends.ascendc.project.samples.publishing import publish
from simulator.frontends.ascendc.project.samples.remarks import Remarks
from simulator.frontends.ascendc.project.samples.stage import Access, Stage
from simulator.frontends.job import Job


class ProgramFiles:
    def __init__(
        self, job: Job, data: SampleData, places: Places, remarks: Remarks, scratch: Path, *, has_main: bool
    ) -> None:
        self._job, self._data, self._places, self._remarks = job, data, places, remarks
        self._stage = Stage(scratch / "stage", job.workdir)
        self._folder = self._stage.folder
        self._answers: dict[str, ctypes.Array[ctypes.c_char]] = {}
        self._starts_below = False  # it expects to start in a build folder beside `input` and `output`
        self._has_main = has_main
        self.traffic = Traffic()
        os.chdir(self._stage.twin(self._folder))

    def on_file(self, place: int, kind: int, address: int) -> int:
        """Gives the address of the path to use instead."""
        name, access = os.fsdecode(ctypes.string_at(address)), Access(kind)
        try:
            if access is Access.COMMAND:
                if self._has_main:
                    self._data.provide(self._stage, None)
                self._stage.prepare_command(command := self._stage.redirected(name))
                return self._answer(command)
            real = self._data_file(place, name, access) if self._has_main else self._stage.real(name)
            path = self._stage.path_for(real, access)
        except OSError as error:
            if access <= Access.READ:
                return address  # the program's own call will fail in the same way
            raise LoadError(f"the program cannot change {name}: {error.strerror}", str(self._job.source)) from None
        return self._answer(str(path))

    def finish(self) -> None:
        """However the program ended."""
        ctypes.CDLL(None).fflush(None)
        os.chdir(self._folder)
        written = self.traffic.written = self._stage.written()
        if self._has_main:
            self._data.publish(self.traffic)
        publish(self._folder, written, self._remarks)

    def _answer(self, text: str) -> int:
        return ctypes.addressof(self._answers.setdefault(text, ctypes.create_string_buffer(os.fsencode(text))))

    def _data_file(self, place: int, name: str, access: Access) -> Path:
        real = self._meant(name, access)
        if access <= Access.UPDATE and real not in self.traffic.read:
            self._note_read(place, real, name, access)
        if real.parent == self._folder / "output":
            self._stage.make_folder(real.parent)
        return real

    def _meant(self, name: str, access: Access) -> Path:
        real = self._stage.real(name)
        self._data.provide(self._stage, real)
        if name.startswith(("../input/", "../output/")) and real.is_relative_to(self._folder.parent):
            below = self._folder / real.relative_to(self._folder.parent)
            self._starts_below |= access <= Access.READ and self._exists(below)
            if self._exists(below) if access <= Access.READ else self._starts_below or not self._exists(real.parent):
                return below
        elif name.startswith("../") and real.parent.parent == self._folder.parent and not self._exists(real.parent):
            below = self._folder / real.relative_to(self._folder.parent)  # the folder of a test case
            if access is Access.REPLACE and self._data.script:  # of what that makes, only files are kept
                self._stage.make_folder(below.parent)
            return below if self._exists(below.parent) else real
        return real

    def _exists(self, real: Path) -> bool:
        return self._stage.path_for(real, Access.LOOK).exists()

    def _note_read(self, place: int, real: Path, name: str, access: Access) -> None:
        is_input = real.parent.name == "input" or is_raw(real)
        if is_input and access <= Access.READ and not self._exists(real):
            self._data.provide_missing(self._stage)
        if self._exists(real):
            path = self._stage.path_for(real, Access.READ)
            if access is not Access.LOOK and path.is_file():
                self.traffic.read[real] = path
        elif is_input and access <= Access.READ and not self._job.inputs:
            stack = self._places[place].stack if place >= 0 else ()
            is_helper = [frame.function.endswith("ReadFile") for frame in stack]
            is_required = bool(stack) and (any(is_helper) or self._places[place].call == "ReadFile")
            if is_required and not any(self._stage.path_for(real.parent, Access.LOOK).glob("*.bin")):  # else optional
                where = stack[min(sum(is_helper), len(stack) - 1)]
                problem = f"the program reads {name}, which is not in {self._folder}"
                raise LoadError(f"{problem}: put it there, or give workdir or inputs", where.file, where.line)
            if is_required or (access is Access.READ and real.parent.name == "input"):
                self.traffic.missing.add(real)
