"""A case's tensors reach the kernel as the operator's own aclnn function would pass them."""

import numpy as np
import pytest

from simulator.frontends.ascendc.opdef.description import Port
from simulator.frontends.ascendc.operators.cases.binding import bind
from simulator.frontends.ascendc.operators.cases.goldens import pair_goldens
from simulator.frontends.ascendc.operators.cases.signature import Signature
from simulator.frontends.ascendc.project.cases.model import Argument, Material, Operand, Order

FLOATS, INTEGERS = ("DT_FLOAT",), ("DT_INT32",)
IMAGE = np.arange(48, dtype="float32").reshape(2, 3, 4, 2)


def bound(folder, body, inputs, result, **arrays):
    (folder / "op_api").mkdir()
    (folder / "op_api/aclnn_step.cpp").write_text(f"aclnnStatus aclnnStepGetWorkspaceSize() {{ {body} }}")
    ports = [Port(name, False, False, dtypes=dtypes) for name, dtypes in inputs.items()]
    signature = Signature("Step", [*ports, Port("y", True, False, dtypes=FLOATS)], (), folder)
    arguments = [Argument(name, Operand(each.dtype.name, each.shape, contents=each)) for name, each in arrays.items()]
    results = [Argument("", Operand("float32", result.shape))]
    binding = bind(Material(Order.CALL, arguments, results, function="aclnnStep"), signature)
    assert not pair_goldens({"golden": result.ravel()}, signature, binding)
    passed = {port.name: each.contents for port, each in binding.tensors.items()}
    return passed, binding.tensors[signature.outputs[0]].expected[0]


@pytest.mark.parametrize(("listed", "axes"), [("DIM0, DIM2, DIM3, DIM1", (0, 2, 3, 1)), ("0, 3, 1, 2", (0, 1, 2, 3))])
def test_channels_go_last_in_the_input_and_the_golden_file_if_the_function_puts_them_there(tmp_path, listed, axes):
    body, result = f"int perm[] = {{{listed}}}; l0op::Transpose(self, perm);", IMAGE[:, :, ::2]
    passed, expected = bound(tmp_path, body, {"x": FLOATS}, result, self=IMAGE)
    assert np.array_equal(passed["x"], IMAGE.transpose(axes))
    assert np.array_equal(expected.ravel(), result.transpose(axes).ravel())


def test_indices_are_sorted_and_come_with_their_positions(tmp_path):
    inputs = {"x": FLOATS, "sorted_indices": INTEGERS, "pos": INTEGERS}
    passed, _ = bound(tmp_path, "l0op::Sort(index);", inputs, IMAGE, self=IMAGE, index=np.array([7, 2, 7, 0]))
    assert (passed["sorted_indices"].tolist(), passed["pos"].tolist()) == ([0, 2, 7, 7], [3, 1, 0, 2])


@pytest.mark.parametrize(("body", "rows"), [("l0op::BroadcastTo(other);", 2), ("", 1)])
def test_a_tensor_is_broadcast_if_the_function_does_that(tmp_path, body, rows):
    passed, _ = bound(tmp_path, body, {"x1": FLOATS, "x2": FLOATS}, IMAGE, self=IMAGE, other=IMAGE[:1])
    assert np.array_equal(passed["x2"], np.concatenate([IMAGE[:1]] * rows))


def test_a_gradient_gets_the_shape_of_the_forward_input(tmp_path):
    inputs = {"orig_input_shape": INTEGERS, "grads": FLOATS}
    passed, _ = bound(tmp_path, "", inputs, IMAGE, gradOutput=IMAGE[:1], self=IMAGE)
    assert passed["orig_input_shape"].tolist() == [2, 3, 4, 2] and np.array_equal(passed["grads"], IMAGE[:1])


@pytest.mark.parametrize(("has_blanks", "is_passed"), [(True, False), (False, True)])
def test_a_tiling_tests_empty_shape_leaves_an_optional_input_out(tmp_path, has_blanks, is_passed):
    ports = [Port(name, False, name != "x", dtypes=FLOATS) for name in ("x", "cached")]
    material = Material(Order.DEFINITION, [Argument("", Operand("float32", ()))] * 2, has_blanks=has_blanks)
    tensors = bind(material, Signature("Step", ports, (), tmp_path)).tensors
    assert [each is not None for each in tensors.values()] == [True, is_passed]
