"""Which port a case's tensor goes to."""

import pytest

from simulator.frontends.ascendc.opdef.description import Port
from simulator.frontends.ascendc.operators.cases.binding import bind
from simulator.frontends.ascendc.operators.cases.signature import Signature
from simulator.frontends.ascendc.project.cases.model import Argument, Material, Operand, Order


@pytest.mark.parametrize(("second", "taker"), [("state", "state"), ("lengths", "lengths"), ("other", "lengths")])
def test_a_case_that_names_its_inputs_may_skip_an_optional_one(tmp_path, second, taker):
    ports = [Port(name, False, name != "x", dtypes=("DT_FLOAT",)) for name in ("x", "lengths", "state")]
    arguments = [Argument("x", Operand("float32", (8,))), Argument(second, Operand("float32", (2,)))]
    binding = bind(Material(Order.DEFINITION, arguments), Signature("Step", ports, (), tmp_path))
    assert {port.name: each.shape for port, each in binding.tensors.items() if each} == {"x": (8,), taker: (2,)}


def test_files_that_no_name_places_go_to_the_ports_of_their_types(tmp_path):
    types = {"x": "DT_FLOAT", "rows": "DT_INT32", "bias": "DT_FLOAT"}
    ports = [Port(name, False, name == "bias", dtypes=(dtype,)) for name, dtype in types.items()]
    files = [Operand("float32", (1,)), Operand("float32", (2,)), Operand("int32", (3,))]
    binding = bind(
        Material(Order.FILES, [Argument("", each) for each in files]), Signature("Step", ports, (), tmp_path)
    )
    assert {port.name: each.size for port, each in binding.tensors.items()} == {"x": 1, "bias": 2, "rows": 3}
