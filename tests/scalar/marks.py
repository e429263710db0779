from pathlib import Path

PROGRAMS = Path(__file__).with_name("programs")


def line_of(name, mark):
    lines = (PROGRAMS / name).read_text().splitlines()
    return next(number for number, text in enumerate(lines, 1) if text.endswith(f"// @{mark}"))


def faults(run):
    return [finding for finding in run.findings if finding.severity != "advice"]
