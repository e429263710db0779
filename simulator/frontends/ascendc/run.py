"""The front end's two stages: build the program, then run it."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from os.path import relpath
from pathlib import Path

from simulator.chip import Chip
from simulator.errors import LoadError
from simulator.frontends.ascendc.bare import bare_call, build_without_arguments
from simulator.frontends.ascendc.build.cache import Progress
from simulator.frontends.ascendc.build.program import Module
from simulator.frontends.ascendc.host.arguments import with_contents
from simulator.frontends.ascendc.host.call import Call
from simulator.frontends.ascendc.host.device import Device
from simulator.frontends.ascendc.host.program_files import ProgramFiles
from simulator.frontends.ascendc.operators.cases.choosing import Choice, choose
from simulator.frontends.ascendc.operators.cases.expecting import expect_case, note_doubts
from simulator.frontends.ascendc.operators.host import HostCrash, OperatorHost
from simulator.frontends.ascendc.operators.kernel import build_kernel
from simulator.frontends.ascendc.operators.launch import operator_call
from simulator.frontends.ascendc.project.layout import operator_layout
from simulator.frontends.ascendc.project.samples import google_tests
from simulator.frontends.ascendc.project.samples.data import SampleData
from simulator.frontends.ascendc.project.samples.judging import expect_goldens
from simulator.frontends.ascendc.project.samples.remarks import Remarks
from simulator.frontends.ascendc.standalone import build_main, read_program, runs_main
from simulator.frontends.ascendc.workshop import Workshop, writing_to_cache
from simulator.frontends.job import Job
from simulator.recording.annotations import CaseRun
from simulator.recording.recorder import Recorder
from simulator.recording.records import Frame


@dataclass(frozen=True)
class _Main:
    module: Module
    command_line: list[str]
    where: Frame  # stands for the program, where no line of it does
    checks_itself: bool

    def make(self, device: Device) -> None:
        device.load(self.module)
        device.run_main(self.module, self.command_line)


def prepare(job: Job, progress: Progress) -> Callable[[Recorder], None]:
    workshop, data, printed = Workshop(job, progress), SampleData(job, progress), ""
    if job.build_only:
        build_only(job, progress)
        return partial(_begin, job, workshop.chip, "")
    with writing_to_cache():
        work: Call | _Main
        choice = None
        if layout := operator_layout(job):
            host = OperatorHost(workshop, layout, job.entry)
            try:
                with host.explaining_failures():
                    choice = choose(job, host, data, progress)
                    job, work, printed = choice.job, operator_call(workshop, host, choice.tiled), host.output
            except HostCrash as crash:
                return partial(_record_crash, job, workshop.chip, host.output, crash)
        elif job.case is not None:
            raise LoadError("only an operator project has test cases, and this has no op_host", str(job.source))
        else:
            work = _standalone(workshop)
        return partial(_run, job, workshop.chip, printed, workshop.runtime, work, data, choice)


def build_only(job: Job, progress: Progress) -> None:
    """Compiles what a run would, and launches nothing. Raises LoadError.

    Of an operator, that is its host, and its kernel for the first of its types and keys. Of the host, only the
    registrations run. A bare kernel with no arguments is built for float16 tensors.
    """
    workshop = Workshop(job, progress)
    with writing_to_cache():
        if layout := operator_layout(job):
            host = OperatorHost(workshop, layout, job.entry)
            with host.explaining_failures():
                build_kernel(workshop, host, [None] * len(host.ports), None)
        elif job.args or job.kwargs or (program := read_program(workshop)).has_main:
            _standalone(workshop)
        else:
            build_without_arguments(job, program)


def _standalone(workshop: Workshop) -> Call | _Main:
    job, program = workshop.job, read_program(workshop)
    if not runs_main(job, program):
        return bare_call(job, program)
    module = build_main(job, program)
    line = next((kernel.lines.start for kernel in module.kernels if kernel.file == job.source), 1)
    checks_itself = program.finds(google_tests.IS_USED) and not (job.expected or job.reference)
    return _Main(module, [job.source.stem, *map(str, job.args)], Frame(str(job.source), line), checks_itself)


def _run(
    job: Job,
    chip: Chip,
    printed: str,
    runtime: Path,
    work: Call | _Main,
    data: SampleData,
    choice: Choice | None,
    recorder: Recorder,
) -> None:
    _begin(job, chip, printed, recorder)
    if choice and choice.case:
        recorder.annotate(CaseRun(choice.case.name, relpath(choice.case.file, job.workdir)))
    if isinstance(work, Call):  # first, as a rehearsal forks here
        work = replace(work, tensors=with_contents(job, work.tensors))
    remarks, has_main = Remarks(job), isinstance(work, _Main)
    device = Device(job, chip, recorder, runtime, remarks, work.where)
    files = ProgramFiles(job, data, device.places, remarks, recorder.memories.file.parent, has_main=has_main)
    if isinstance(work, Call) and work.unset_fields:
        remarks.warn("samples.unset-tiling", fields=", ".join(work.unset_fields))
    if choice and choice.fitted:
        note_doubts(choice.fitted, recorder)
    with remarks.recorded(recorder):
        try:
            with device.running(files):
                work.make(device)
        finally:
            files.finish()
        if recorder.launches and choice and choice.fitted:
            expect_case(job, choice.fitted, recorder, remarks)
        elif recorder.launches and isinstance(work, _Main) and work.checks_itself:
            google_tests.expect_failed_tests(job, files.traffic, recorder)
        elif recorder.launches:
            expect_goldens(job, data, files.traffic if has_main else None, recorder, remarks)
        else:
            remarks.warn("samples.no-launch")


def _record_crash(job: Job, chip: Chip, printed: str, crash: HostCrash, recorder: Recorder) -> None:
    _begin(job, chip, printed, recorder)
    recorder.stop(crash.kind, crash.message, Frame(crash.file or str(job.source), crash.line or 1))


def _begin(job: Job, chip: Chip, printed: str, recorder: Recorder) -> None:
    """`printed` is the output of an operator's host, which has run already."""
    recorder.begin(chip, "Ascend C")
    recorder.add_source(job.source)
    sys.stdout.write(printed)
