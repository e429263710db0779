"""Published operator projects, unmodified, against NumPy. NPUVIZ_ASCENDC_CORPUS is as for test_ascendc_corpus."""

import os
from pathlib import Path

import numpy as np
import pytest

import npuviz
from tests.conformance.ascendc_operators import CALLS

CORPUS = Path(os.environ.get("NPUVIZ_ASCENDC_CORPUS", ""))
pytestmark = pytest.mark.skipif(
    not (os.environ.get("NPUVIZ_CONFORMANCE") and CORPUS.name),
    reason="set NPUVIZ_CONFORMANCE and NPUVIZ_ASCENDC_CORPUS",
)


@pytest.mark.parametrize("folder", CALLS)
def test_operator(folder):
    call = CALLS[folder]()
    outputs = [f"out {output.dtype.name}{list(output.shape)}" for output in call.outputs]
    run = npuviz.run(CORPUS / "O/src" / folder, args=call.inputs + outputs, kwargs=call.attributes, alias=call.alias)
    errors = [finding for finding in run.findings if finding.severity == "error"]
    assert {finding.kind for finding in errors} == set(call.faults), [(each.line, each.message) for each in errors]
    for got, want in zip(run.outputs.values(), call.outputs, strict=True):
        slack = 1 if want.dtype == np.int8 else call.tolerance  # a quantised value may round either way
        np.testing.assert_allclose(got.astype(float), want.astype(float), call.tolerance, slack)
