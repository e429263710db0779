"""Holds a finished program to its golden files, and names whatever could not be compared."""

from simulator.frontends.ascendc.project.samples.data import SampleData
from simulator.frontends.ascendc.project.samples.goldens import (
    Golden,
    Pair,
    Produced,
    Traffic,
    is_golden,
    is_raw,
    pair_up,
    produced_by,
    short_inputs,
    without_saved_outputs,
)
from simulator.frontends.ascendc.project.samples.remarks import Remarks
from simulator.frontends.job import Job
from simulator.recording.recorder import Recorder


def expect_goldens(job: Job, data: SampleData, traffic: Traffic | None, recorder: Recorder, remarks: Remarks) -> None:
    """`traffic` is None for a program with no `main` of its own."""
    written = traffic.written if traffic else {}
    files = {
        path: stored
        for path, stored in written.items()
        if is_raw(path) and not is_golden(path) and path.parent.name != "input"
    }
    candidates = data.goldens(traffic, Remarks(job))
    produced = produced_by(recorder, files) if candidates else []
    candidates = without_saved_outputs(candidates, produced, written)
    pairs = pair_up(candidates, produced)
    is_right = bool(pairs) and all(pair.is_roughly_right() for pair in pairs)
    if pairs and not is_right:
        data.learn_what_is_generated()
    if traffic and not is_right and not job.inputs:
        if missing := traffic.missing - traffic.written.keys():
            remarks.warn("samples.missing-input", files=remarks.names(missing))
        for path, size_bytes, tensor in short_inputs(recorder, traffic.read):
            name = remarks.names([path])
            remarks.warn(
                "samples.short-input", file=name, size=size_bytes, tensor=tensor.name, wanted=tensor.size_bytes
            )

    if job.expected or job.reference:
        _expect_the_rest(job, candidates, pairs, recorder, remarks)
    elif job.inputs and candidates:
        remarks.warn("samples.other-inputs", goldens=remarks.names(golden.path for golden in candidates))
    else:
        goldens = without_saved_outputs(data.goldens(traffic, remarks), produced, written)
        _expect_all(job, goldens, produced, recorder, remarks)
        if not candidates and (unreadable := data.unreadable_goldens(traffic)):
            remarks.warn("samples.other-format", goldens=remarks.names(unreadable))


def _expect_all(
    job: Job, goldens: list[Golden], produced: list[Produced], recorder: Recorder, remarks: Remarks
) -> None:
    pairs = pair_up(goldens, produced)
    for pair in pairs:
        if pair.fits_by_chance():
            name = remarks.names([pair.golden.path])
            remarks.warn("samples.wider", golden=name, output=pair.produced.name, dtype=pair.dtype.name)
            continue
        pair.expect(job, recorder)
        if pair.produced.file and not pair.produced.tensor and not pair.is_roughly_right():
            remarks.tell("samples.changed-by-host", file=remarks.names([pair.produced.file]))
    sizes = ", ".join(f"{one.file.name if one.file else one.name} ({one.data.size:,} B)" for one in produced)
    for golden in goldens:
        if not any(pair.golden is golden for pair in pairs):
            name, size_bytes = remarks.names([golden.path]), golden.stored.stat().st_size
            remarks.warn(
                "samples.no-fit" if sizes else "samples.no-output", golden=name, size=size_bytes, outputs=sizes
            )
    unpaired = [one for one in produced if not any(pair.produced is one for pair in pairs)]
    odd_files = [one.file for one in unpaired if one.file and not one.tensor and one.file.name.startswith("output")]
    if odd_files and (on_device := [pair.produced.name for pair in pairs if not pair.produced.file]):
        remarks.warn("samples.file-differs", files=remarks.names(odd_files), tensors=", ".join(on_device))


def _expect_the_rest(job: Job, goldens: list[Golden], pairs: list[Pair], recorder: Recorder, remarks: Remarks) -> None:
    """The run's own expected values come first; a golden still serves an output that they leave out."""
    unused = {golden.path for golden in goldens}
    if isinstance(job.expected, dict) and not (job.reference or job.inputs):
        for pair in pairs:
            if pair.produced.tensor and pair.produced.tensor.name not in job.expected and not pair.fits_by_chance():
                pair.expect(job, recorder)
                unused.remove(pair.golden.path)
    if unused:
        is_covered = job.reference or len(job.expected or ()) >= len(unused)
        (remarks.tell if is_covered else remarks.warn)("samples.overruled", goldens=remarks.names(unused))
