import numpy as np

import npuviz
from tests.frontends.ascendc.marked import PROGRAMS, faults


def meet(blocks):
    return npuviz.run(PROGRAMS / "cores.asc", args=[f"out int32[{2 * blocks},16]"] * 2, blocks=blocks)


def test_a_block_has_a_cube_and_two_vector_cores_that_can_meet():
    run = meet(2)
    assert faults(run) == []
    assert sorted(run.cores) == ["cube0", "cube1", "vector0", "vector1", "vector2", "vector3"]
    assert run.outputs["notes"][:, 0].tolist() == [2, 12, 102, 112]
    np.testing.assert_array_equal(run.outputs["copies"], np.roll(run.outputs["notes"], -1, axis=0))


def test_more_blocks_than_cores_cannot_all_meet():
    (finding,) = (finding for finding in meet(25).findings if finding.severity == "error")
    assert finding.kind == "deadlock"
    assert "48 of 50 cores" in finding.message
    assert "at most 24" in finding.message
