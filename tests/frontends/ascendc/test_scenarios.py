import numpy as np
import pytest

import npuviz
from tests.frontends.ascendc.marked import PROGRAMS, faults, line_of

X = np.arange(64, dtype=np.float32) + 0.5


def play(number, **keywords):
    inputs = {"which": np.full(8, number, np.int32), "x": X}
    return npuviz.run(
        PROGRAMS / "scenarios.asc", args=["int32[8]", "float32[64]", "out float32[64]"], inputs=inputs, **keywords
    )


@pytest.mark.parametrize(
    ("number", "mark", "kind", "words"),
    [
        (1, "null", "crash", "null pointer"),
        (2, "endless", "limit", "endless loop"),
        (3, "no_set", "deadlock", "MTE2_V 3"),
        (4, "no_signal", "deadlock", "cross-core flag 5"),
        (5, "assertion", "crash", "zero is 0, half is 1.5"),
        (6, "division", "integer-overflow", "by zero"),
        (7, "empty", "queue-misuse", "inQueue is empty"),
        (8, "after_free", "queue-misuse", "Duplicate uses taken after FreeTensor"),
        (9, "double_free", "queue-misuse", "freed already"),
        (10, "exhausted", "deadlock", "buffer of inQueue"),
        (11, "leak", "queue-misuse", "taken is never freed"),
        (12, "too_deep", "queue-misuse", "depth 1"),
        (13, "atomic", "state-left-on", "SetAtomicNone"),
        (14, "overflow", "buffer-overflow", "huge 192 KiB, inQueue 2 × 256 B"),
        (15, "far_read", "out-of-bounds", "x"),
        (16, "unset", "crash", "SetGlobalBuffer"),
        (17, "exit", "crash", "exit status 3"),
    ],
)
def test_a_fault_is_reported_at_its_line(number, mark, kind, words):
    run = play(number, timeout=1 if mark == "endless" else 60)
    found = [
        finding for finding in run.findings if (finding.kind, finding.line) == (kind, line_of("scenarios.asc", mark))
    ]
    assert found, run.findings
    assert any(words in finding.message for finding in found)
    assert run.steps > 0


def test_an_uncaught_exception_keeps_the_recording():
    run = play(18)
    assert [finding.kind for finding in run.findings] == ["crash"]
    assert run.steps > 0


def test_raw_pointers_are_recorded_and_replayed():
    run = play(20)
    wanted = X.copy()
    wanted[1], wanted[3], wanted[8:10], wanted[16:21], wanted[24:27] = X[0] + X[2], X[3] + X[4], X[20:22], X[32:37], 0
    wanted[30] = 512 + 8 * 4
    before_last_store = wanted.copy()
    wanted[63] = 2 * X[62]
    assert faults(run) == []
    np.testing.assert_array_equal(run.outputs["y"], wanted)
    table = run.table()
    store = np.flatnonzero((table["op"] == "store") & (table["line"] == line_of("scenarios.asc", "raw_store")))[0]
    np.testing.assert_array_equal(run.at(store).read("y"), before_last_store)
    np.testing.assert_array_equal(run.at(store).read("work"), before_last_store)


def test_prints_follow_their_arguments_types_and_know_their_line():
    first, head, values = play(21).result.trace.prints
    assert (first.text, first.where.line) == (
        "block 0 of 1:  0.25 text ffffffff|end",
        line_of("scenarios.asc", "print"),
    )
    assert "desc=7" in head.text
    assert values.text == "[2.5, 3.5, 4.5]"
