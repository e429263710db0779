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
