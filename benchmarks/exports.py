"""Exports of a long run, beside Python's json and csv modules writing the same steps one by one."""

import csv
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import npuviz
from benchmarks.harness import Result, seconds

_STEPS = 1_600_000


def measure() -> Iterator[Result]:
    run = npuviz.run(Path(__file__).with_name("many_moves.py"), args=[_STEPS])
    table = run.table()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def plainly(as_json: bool) -> None:
            rows = zip(*(column.tolist() for column in table.values()), strict=True)
            with (folder / "plain").open("w", newline="") as file:
                if as_json:
                    file.writelines(json.dumps(dict(zip(table, row, strict=True))) for row in rows)
                else:
                    csv.writer(file).writerows(rows)

        tracing = seconds(lambda: run.export(folder / "a.json"), repeats=1)
        plain = seconds(lambda: plainly(as_json=True), repeats=1)
        yield Result(
            f"a Chrome trace of {run.steps:,} instructions", tracing, "json.dumps of run.table()", plain, "within", 1
        )
        listing = seconds(lambda: run.export(folder / "a.csv"), repeats=1)
        plain = seconds(lambda: plainly(as_json=False), repeats=1)
        yield Result("its CSV of 18 columns", listing, "csv.writer on the 9 of run.table()", plain, "within", 2)
        run.export(folder / "a.html")
        sizes = [(folder / file).stat().st_size for file in ("a.html", "a.json")]
        yield Result("the size of its report", sizes[0], "of its trace", sizes[1], "within", 0.01, "B")
