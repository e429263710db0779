"""Puts what a program wrote in its place, or aside where a file of the user's is in the way."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from simulator.frontends.ascendc.build.cache import digest
from simulator.frontends.ascendc.project.samples.ledger import Ledger
from simulator.frontends.ascendc.project.samples.remarks import Remarks
from simulator.paths import cache_folder

ASIDE = "npuviz-output"
_MAX_ASIDES = 20


def publish(folder: Path, written: Mapping[Path, Path], remarks: Remarks) -> None:
    """`written` has each file's contents, by the path that the program meant."""
    if not written or not (refused := Ledger(folder).publish(written)):
        return
    for ledger_folder, aside in _asides(folder):
        moved = {aside / path.relative_to(os.path.commonpath([path, folder])): written[path] for path in refused}
        with suppress(OSError):
            ledger_folder.mkdir(parents=True, exist_ok=True)
            if not Ledger(ledger_folder).publish(moved):
                remarks.tell("samples.put-aside", files=remarks.names(refused), places=", ".join(map(str, moved)))
                return
    remarks.warn("samples.not-saved", files=remarks.names(refused))


def _asides(own: Path) -> Iterator[tuple[Path, Path]]:
    """Where outputs may go whose own place is taken: the folder that lists them, and the one that holds them."""
    for folder in (own, cache_folder().absolute() / "outputs" / digest(own)):
        for number in range(1, _MAX_ASIDES):
            yield folder, folder / (ASIDE if number == 1 else f"{ASIDE}-{number}")
