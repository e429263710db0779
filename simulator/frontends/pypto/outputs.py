"""Outputs that a kernel forgot. A script's arrays all have contents, so only the kernel's own doings can tell."""

import re

import numpy as np

from simulator.findings import Severity
from simulator.frontends.pypto.arguments import Argument
from simulator.frontends.pypto.running import Shared
from simulator.frontends.tiler.operations import Operation
from simulator.frontends.tiler.windows import shape_text
from simulator.recording.tiling import ARGUMENT

_OUTPUT_NAME = re.compile(r"(.*_)?(out|output|result|res|dst)s?(_.*|\d*)", re.I)


def forgotten(arguments: list[Argument], shared: Shared, operations: list[Operation]) -> list[Argument]:
    """Reports those that were never written, and gives them."""
    untouched = [each for each in arguments if each.storage not in shared.read and each.storage not in shared.writes]
    found = []
    for each in untouched:
        name = each.storage.name
        rebinding = next((op for op in operations if name in op.variables and op.name != ARGUMENT), None)
        suspect = (rebinding and _OUTPUT_NAME.fullmatch(name)) or (
            not shared.writes and (rebinding or each is untouched[-1])
        )
        assert each.storage.maker
        if rebinding and (suspect or each.is_output):
            advice = f"This line only gives the name to a new tensor: write {name}[:] = … instead."
            shared.report("unwritten-output", f"{name} is never written. {advice}", rebinding.stack[0])
        elif suspect or each.is_output or _OUTPUT_NAME.fullmatch(name):
            advice = f"Give it a value with {name}[:] = … or pypto.assemble."
            severity: Severity = "error" if suspect or each.is_output else "warning"
            shared.report(
                "unwritten-output", f"{name} is never written. {advice}", each.storage.maker.stack[0], severity
            )
        else:
            continue
        found.append(each)
    return found


def report_gaps(arguments: list[Argument], shared: Shared) -> None:
    """A loop that fills an output, but not all of it, has most likely missed its tail."""
    for each in arguments:
        writes = shared.writes.get(each.storage, [])
        if each.is_output or each.storage in shared.read or len({node.loops for _, node in writes}) < 2:
            continue
        written = np.zeros(each.storage.shape, f"u{each.storage.dtype.size}")
        for window in {window for window, _ in writes}:
            window.within(written)[...] = 1
        if missed := written.size - np.count_nonzero(written):
            first = shape_text(np.unravel_index(np.argmax(written == 0), written.shape))
            message = (
                f"{missed:,} of the {written.size:,} elements of {each.storage.name} are never written, the first at "
                f"{first}, and keep what the caller put there. Check that the loop covers the last block."
            )
            shared.report("unwritten-output", message, writes[-1][1].operation.stack[0], "warning")
