"""TIK's scalars are followed to exactly the loads that they are computed from."""

import numpy as np

import npuviz

KERNEL = """\
from tbe import tik


def scale():
    t = tik.Tik()
    x, y = (t.Tensor("float32", (64,), name=name, scope=tik.scope_gm) for name in "xy")
    row = t.Tensor("float32", (64,), name="row", scope=tik.scope_ubuf)
    t.data_move(row, x, 0, 1, 8, 0, 0)
    total, unused = t.Scalar("float32", init_value=0.5), t.Scalar("float32")
    with t.for_range(1, 4) as at:
        total.set_as(total + t.Scalar("float32", init_value=row[at]))
    unused.set_as(row[9])
    t.vec_muls(64, row, row, total, 1, 8, 8)
    row[0].set_as(unused)
    t.data_move(y, row, 0, 1, 8, 0, 0)
    t.BuildCCE(kernel_name="scale", inputs=[x], outputs=[y])
    return t
"""


def test_a_sum_of_loads_and_a_stored_load(tmp_path):
    (tmp_path / "scale.py").write_text(KERNEL)
    run = npuviz.run(tmp_path / "scale.py", inputs={"x": np.arange(64, dtype="float32")})
    assert run.outputs["y"][20] == 20 * 6.5
    scaled, stored = (run.at(run.steps).origin("y", index) for index in (20, 0))
    assert {hop.index for hop in scaled if hop.tensor == "x"} == {1, 2, 3, 20}
    assert {hop.index for hop in stored if hop.tensor == "x"} == {9}
    assert "guessed" not in {hop.role for hop in scaled + stored}
