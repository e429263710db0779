"""Runs the benchmarks that are named, or all. The exit status is 1 if one misses its target."""

import argparse
import importlib
import sys
from pathlib import Path

from benchmarks.harness import Result


def main() -> int:
    sources = sorted(Path(__file__).parent.glob("[!_]*.py"))
    known = [path.stem for path in sources if "\ndef measure(" in path.read_text(encoding="utf-8")]
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
    names = parser.parse_args().names or known
    if unknown := [name for name in names if name not in known]:
        parser.error(f"there is no benchmark {unknown[0]}: choose from {', '.join(known)}")
    misses = 0
    for name in names:
        print(name, flush=True)
        for result in importlib.import_module(f"benchmarks.{name}").measure():
            print(_describe(result), flush=True)
            misses += not result.holds
    return 1 if misses else 0


def _describe(result: Result) -> str:
    if result.unit == "%":
        verdict = "ok  " if result.holds else "MISS"
        return f"  {verdict} {result.work}: {result.measured:.1f}%; at most {result.target:g}%"
    measured, baseline = (_amount(value, result.unit) for value in (result.measured, result.baseline))
    ratio, bound = ("× faster than", "at least") if result.goal == "faster" else ("×", "at most")
    return (
        f"  {'ok  ' if result.holds else 'MISS'} {result.work}: {measured}\n"
        f"       {result.ratio:.3g}{ratio} {result.baseline_name} ({baseline}); target: {bound} {result.target:g}×"
    )


def _amount(value: float, unit: str) -> str:
    if unit == "B":
        return f"{value / 2**20:,.0f} MiB"
    return f"{value:.2f} s" if value >= 1 else f"{1000 * value:.3g} ms"


if __name__ == "__main__":
    sys.exit(main())
