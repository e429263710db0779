"""A program that is written for GoogleTest checks itself. Its golden files serve only to show where a test failed."""

import re

from simulator.frontends.ascendc.project.samples.goldens import Golden, Traffic, is_golden, is_raw, pair_up, produced_by
from simulator.frontends.job import Job
from simulator.recording.recorder import Recorder

IS_USED = re.compile(r"namespace npuviz::gtest\b")
MAIN = "int main(int argc, char** argv) { testing::InitGoogleTest(&argc, argv); RUN_ALL_TESTS(); return 0; }\n"


def expect_failed_tests(job: Job, traffic: Traffic, recorder: Recorder) -> None:
    """A test's files are in a folder of its name. Only the last launch that has an output of a name is compared."""
    failures = " ".join(str(finding.message) for finding in recorder.catalog.findings if finding.kind == "mismatch")
    for folder in sorted({path.parent for path in traffic.read if f" {path.parent.name} " in failures}):
        goldens = [Golden(path, stored) for path, stored in traffic.read.items() if path.parent == folder]
        files = {path: stored for path, stored in traffic.written.items() if path.parent == folder and is_raw(path)}
        produced = [one for one in produced_by(recorder, files) if one.file and one.tensor]
        for pair in pair_up((golden for golden in goldens if is_golden(golden.path)), produced):
            pair.expect(job, recorder)
