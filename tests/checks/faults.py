"""Faulty sources that carry their own fix.

A comment `Fix: CODE` replaces the line after it, and `Fix: add CODE` stands for a line that is missing.
"""

import re
from pathlib import Path

_FIX = re.compile(r"^( *)(?:#|//) Fix: (?:add (.*)|(.*)\n.*)$", re.MULTILINE)


def fixed(source):
    mended, count = _FIX.subn(lambda match: match[1] + (match[2] or match[3]), source)
    assert count
    return mended


def problems(run):
    return [finding for finding in run.findings if finding.severity != "advice"]


def line_of(finding):
    """The text of the line at which a finding stands."""
    return Path(finding.file).read_text(encoding="utf-8").splitlines()[finding.line - 1].strip()
