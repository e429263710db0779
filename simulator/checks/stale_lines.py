"""Lines that stay in a scalar cache while a copy or another core changes global memory."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from simulator.checks.evidence import Evidence
from simulator.checks.line_cache import PLACES, Caches, Line, Role, Staleness, follow_caches
from simulator.checks.ranges import merged
from simulator.checks.sweep.model import CACHE_LINE
from simulator.engine.machine import Ordering
from simulator.findings import Finding, Severity
from simulator.messages import Message
from simulator.recording.recording import Recording

_ROLES = {"load": Role.LOADS, "store": Role.STORES, "flush_cache": Role.FLUSHES}
_PAST_THE_CACHE = {"ReadGmByPassDCache", "WriteGmByPassDCache", "ld_dev", "st_dev", "st_atomic"}


def stale_line_findings(evidence: Evidence) -> Iterator[Finding]:
    recording, survey = evidence.recording, evidence.survey
    roles = _roles(recording)
    if not np.isin(roles, (Role.LOADS, Role.STORES)).any():
        return
    first_lines = np.append(0, np.cumsum(-(-survey.watched_bytes // CACHE_LINE) * survey.written))
    found, cores = Staleness.new_table(len(roles)), len(recording.catalog.cores)
    caches = Caches(
        machine=recording.new_machine(),
        roles=roles,
        first_lines=first_lines,
        was_fetched=np.zeros(first_lines[-1] + 1, np.uint8),
        lines=Line.new_table(cores * PLACES),
        cores=cores,
        last_steps=np.zeros(len(recording.catalog.contexts), np.int64),
        found=found,
    )
    follow_caches(caches, survey.steps)
    for site in np.flatnonzero(found["count"]):
        yield _finding(evidence, Staleness.over(found[site:]), roles[site] == Role.STORES)


def _roles(recording: Recording) -> NDArray[np.uint8]:
    """A compiler that orders the pipes looks after the cache too."""
    catalog = recording.catalog
    roles = np.array(
        [Role.NONE if _PAST_THE_CACHE & {site.call} else _ROLES.get(site.op, Role.NONE) for site in catalog.sites],
        np.uint8,
    )
    roles[recording.tables["sites"]["ordering"][: len(roles)] == Ordering.ALL] = Role.NONE
    for unsynced in catalog.unsynced:
        roles[list(unsynced.sites)] = Role.NONE
    return roles


def _finding(evidence: Evidence, found: Staleness, is_store: bool) -> Finding:
    step, instruction = found.step, evidence.instruction(found.step)
    tensor = instruction.accesses[0].tensor
    outdated = found.address + np.array([byte for byte in range(CACHE_LINE) if found.outdated >> byte & 1])
    starts = outdated - outdated % tensor.dtype.size
    cells = evidence.cells(tensor, merged(starts, starts + tensor.dtype.size))
    arguments = {
        "call": instruction.site.call,
        "cells": evidence.name(cells),
        "since": evidence.line(found.fetched, step),
        "writer": evidence.instruction(found.writer).site.call,
        "line": evidence.line(found.writer, step),
    }
    if is_store:
        message = Message("scalar-cache.undoes-write", line_bytes=CACHE_LINE, **arguments)
    else:
        message = Message("scalar-cache.reads-old-line", **arguments)
    # Between cores, or with no call to write it back, the order of the two writes is a matter of timing.
    contexts = evidence.recording.rows["context"]
    severity: Severity = "error" if found.is_flushed and contexts[found.writer] == contexts[step] else "warning"
    return evidence.finding("scalar-cache", severity, message, step, found.count, [found.writer, found.fetched], cells)
