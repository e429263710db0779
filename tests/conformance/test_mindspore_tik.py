import os

import numpy as np
import pytest

import npuviz
from tests.conformance.mindspore_cases import OVERRUNS, TIK
from tests.conformance.mindspore_wheel import operators_folder

pytestmark = pytest.mark.skipif(not os.environ.get("NPUVIZ_CONFORMANCE"), reason="set NPUVIZ_CONFORMANCE=1")


@pytest.mark.parametrize("name", TIK)
def test_operator_runs_unmodified(name):
    case = TIK[name]
    inputs = case.inputs(np.random.default_rng(0))
    run = npuviz.run(operators_folder() / case.file, entry=case.entry, args=case.args, inputs=inputs)
    errors = [finding for finding in run.findings if finding.severity == "error"]
    if name in OVERRUNS:
        overruns = [finding for finding in run.findings if finding.kind == "out-of-bounds"]
        unused = [finding for finding in overruns if "No output depends on the extra bytes" in finding.message]
        assert {finding.line for finding in overruns if finding in errors + unused} == OVERRUNS[name]
    else:
        assert [(finding.line, finding.message) for finding in errors] == []
        assert case.error(inputs, list(run.outputs.values())) <= case.tolerance
