import shutil
import tomllib

import pytest

import npuviz
from simulator.messages import VERBATIM, Message
from simulator.paths import data_folder
from tests.checks.faults import fixed, line_of, problems
from tests.kernels.verdicts import assert_passes_and_could_fail

KERNELS = data_folder("kernels")
# For each kind of finding: how the line at which its example gets it begins.
GUILTY = {
    "out-of-bounds": "t.vec_muls(",
    "misaligned": "t.data_move(next_ub",
    "illegal-operand": "t.vec_relu(",
    "buffer-overflow": "z_ub = ",
    "overlap": "t.vec_conv(",
    "uninitialized": "t.vec_add(",
    "unwritten-output": "t.data_move(y_gm",
    "core-race": "t.data_move(y_gm",
    "layout-mismatch": "t.mmad(",
    "non-finite": "t.vec_mul(",
    "mismatch": "t.data_move(z_gm",
    "pipe-race": "DataCopy(xLocal",
    "deadlock": "WaitFlag<HardEvent::V_MTE2>",
    "unpaired-flag": "SetFlag<HardEvent::V_MTE2>",
    "queue-misuse": "LocalTensor<half> xLocal = inQueue.AllocTensor",
    "state-left-on": "SetAtomicAdd",
    "scalar-cache": "yGm.SetValue",
    "integer-overflow": "const uint32_t left",
    "crash": "assert(",
    "limit": "PipeBarrier<",
    "unset-member": "if (hasBias)",
    "precision": "t.data_move(y_gm",
    "filler": "DataCopyPad(",
    "stale-line": "for (uint32_t at",
    "early-return": "SyncAll(",
}
# Of the examples that are not named after theirs.
KINDS = {
    "unset-member": "uninitialized",
    "precision": "mismatch",
    "filler": "uninitialized",
    "stale-line": "scalar-cache",
    "early-return": "deadlock",
}


def example(kind):
    return f"faulty_{kind.replace('-', '_')}"


def ids_in(message):
    nested = [value for value in message.arguments.values() if isinstance(value, Message)]
    return {message.id}.union(*map(ids_in, nested))


def test_every_example_is_listed():
    assert {name for name in npuviz.kernels() if name.startswith("faulty_")} == set(map(example, GUILTY))


@pytest.mark.parametrize("kind", GUILTY)
def test_an_example_gets_its_kind_at_its_line(kind):
    run = npuviz.run(example(kind))
    found = [finding for finding in problems(run) if finding.kind == KINDS.get(kind, kind)]
    assert [line_of(finding)[: len(GUILTY[kind])] for finding in found] == [GUILTY[kind]]
    assert VERBATIM not in {id for finding in run.findings for id in ids_in(finding.message)}


@pytest.mark.parametrize("kind", GUILTY)
def test_with_its_fix_an_example_is_clean_and_right(kind, tmp_path):
    folder = shutil.copytree(KERNELS / example(kind), tmp_path / "mended")
    launch = tomllib.loads((folder / "launch.toml").read_text(encoding="utf-8"))
    source = folder / launch["source"]
    source.write_text(fixed(source.read_text(encoding="utf-8")), encoding="utf-8")
    assert "reference" in launch
    assert " Fix: " in launch["description"]
    run = npuviz.run(folder)
    assert problems(run) == []
    assert_passes_and_could_fail(run)
