"""A hand-written aclnn function takes arguments as torch does, and they reach the ports that it would give them."""

import pytest

from simulator.frontends.ascendc.opdef.description import Attribute, Kind, Port
from simulator.frontends.ascendc.operators.cases.binding import bind
from simulator.frontends.ascendc.operators.cases.signature import Signature
from simulator.frontends.ascendc.project.cases.model import Argument, Material, Operand, Order
from simulator.frontends.ascendc.project.samples.script_variables import small_variables

FLOAT = ("DT_FLOAT",)
X, Y = Port("x", False, dtypes=FLOAT), Port("y", True, dtypes=FLOAT)


def tensor(*shape):
    return Operand("float32", shape)


@pytest.fixture
def called(tmp_path):
    def call(ports, attributes=(), body="", **given):
        parameters = ", ".join(f"Type {name}" for name in (*given, "size", "executor"))
        (tmp_path / "op_api").mkdir()
        (tmp_path / "op_api/aclnn_f.cpp").write_text(f"aclnnStatus aclnnFGetWorkspaceSize({parameters}) {{{body}}}")
        arguments = [Argument("", value, isinstance(value, Operand)) for value in given.values()]
        material = Material(Order.CALL, arguments, function="aclnnF", has_results_among_arguments=True)
        binding = bind(material, Signature("Op", ports, attributes, tmp_path))
        assert binding.doubts
        return {port.name: value for port, value in binding.tensors.items()} | binding.attributes

    return call


def test_a_paddings_gradient_takes_a_pair_for_each_axis_and_no_self(called):
    ports = [X, Port("paddings", False, dtypes=("DT_INT64",)), Y]
    got = called(ports, gradOutput=tensor(2, 12, 8), self=tensor(2, 5, 5), padding=[1, 2, 3, 4], out=tensor(2, 5, 5))
    assert (got["x"].shape, got["y"].shape) == ((1, 2, 12, 8), (1, 2, 5, 5))
    assert got["paddings"].contents.tolist() == [0, 0, 0, 0, 3, 4, 1, 2]


def test_a_setting_after_the_output_is_the_functions_own(called):
    ports = [*(Port(name, False, name == "bias", dtypes=FLOAT) for name in ("x1", "x2", "bias")), Y]
    attributes = [Attribute("offset_x", Kind.INT, 0), Attribute("dtype", Kind.INT)]
    got = called(ports, attributes, self=tensor(2, 3), mat2=tensor(3, 4), out=tensor(2, 4), cubeMathType=1)
    assert [got[name].shape for name in ("x1", "x2", "y")] == [(2, 3), (3, 4), (2, 4)]
    assert (got["bias"], got.get("offset_x"), got["dtype"]) == (None, None, 0)  # DT_FLOAT


def test_choices_get_their_names_and_scales_are_inverted_where_the_function_does_that(called):
    attributes = [Attribute("padding_mode", Kind.STRING), *(Attribute(f"scales_{axis}", Kind.FLOAT) for axis in "hw")]
    given = {"self": tensor(4), "paddingMode": 1, "scalesH": 4.0, "scalesW": 2.0, "out": tensor(4)}
    got = called([X, Y], attributes, "launch(1.0 / scalesH, scalesW);", **given)
    assert [got[one.name] for one in attributes] == ["border", 0.25, 2.0]


def test_an_output_that_the_function_casts_has_the_definitions_type(called):
    assert called([X, Y], self=tensor(4), out=Operand("float16", (4,)))["y"].dtype == "float32"


def test_a_scripts_small_variables_are_found_with_its_options():
    script = """
import argparse, inspect
limit, many, dim = 1, list(range(100)), "(0, 2)"
def save(limit, options):
    return small_variables(inspect.currentframe(), "script")
found = save("7.5", argparse.Namespace(reduction="sum"))
"""
    exec(compile(script, "script", "exec"), names := {"small_variables": small_variables})
    assert names["found"] == {"limit": 7.5, "dim": [0, 2], "reduction": "sum"}
