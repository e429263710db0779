"""What TPipe, pools and the meetings keep and reset."""

import npuviz
from tests.frontends.ascendc.marked import PROGRAMS, faults, line_of

FILE = "pipe_limits.asc"


def launch(entry, *args, blocks=1):
    return npuviz.run(PROGRAMS / FILE, entry=entry, args=list(args), blocks=blocks)


def test_a_pipe_has_64_buffers_and_a_pool_as_many_as_its_type_says():
    assert faults(launch("many_buffers")) == [
        ("queue-misuse", line_of(FILE, mark)) for mark in ("sixty-fifth", "fifth")
    ]


def test_a_pool_shares_all_of_another_and_starts_from_0_after_a_reset():
    run = launch("addresses", "out uint32[3]")
    assert run.outputs["facts"].tolist() == [1024, 0, 192 * 1024 - 128 - 1536]
    assert faults(run) == [("queue-misuse", line_of(FILE, "after-reset"))]


def test_making_or_resetting_a_pipe_resets_the_mask_the_modes_and_the_event_ids():
    run = launch("resets", "out uint32[4]")
    assert run.outputs["facts"].tolist() == [64, 64, 0, 2]  # a queue of depth 0 then takes an id for each buffer
    assert faults(run) == []


def test_sync_all_uses_its_workspaces_or_else_the_cross_core_flags():
    run = launch("meetings", "int32[16]", "out int32[24]", blocks=2)
    assert run.outputs["seen"][::8].tolist() == [2, 2, 7]
    assert faults(run) == [("out-of-bounds", line_of(FILE, "too-few-counts")), ("deadlock", line_of(FILE, "no-flags"))]
