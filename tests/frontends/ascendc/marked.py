"""The test programs, in which `@name` marks a line."""

from pathlib import Path

PROGRAMS = Path(__file__).with_name("programs")


def line_of(file, mark):
    lines = (PROGRAMS / file).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"@{mark}"))


def faults(run):
    return [(finding.kind, finding.line) for finding in run.findings if finding.severity != "advice"]
