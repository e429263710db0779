"""What the checks report."""

from dataclasses import dataclass
from typing import Literal

Severity = Literal["error", "warning", "advice"]


@dataclass(frozen=True)
class Finding:
    """All repeats of one kind of fault at one line. `core` and `step` are those of the first."""

    kind: str
    severity: Severity
    message: str
    file: str | None = None
    line: int | None = None
    core: int | None = None
    step: int | None = None
    count: int = 1
    related: tuple[int, ...] = ()
