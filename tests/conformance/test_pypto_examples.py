"""PyPTO's own examples, unmodified. NPUVIZ_PYPTO names a checkout of github.com/hicann/pypto; they also need torch.

They take npuviz for a chip, and so assert that each output matches their torch reference.
"""

import os
from pathlib import Path

import pytest

import npuviz

CHECKOUT = os.environ.get("NPUVIZ_PYPTO")
pytestmark = pytest.mark.skipif(
    not (os.environ.get("NPUVIZ_CONFORMANCE") and CHECKOUT), reason="set NPUVIZ_CONFORMANCE=1 and NPUVIZ_PYPTO"
)
NEEDS_THE_VENDORS_TOOLS = {"aclgraph.py", "cost_model.py"}
EXAMPLES = sorted(Path(CHECKOUT).glob("examples/0*/**/*.py")) if CHECKOUT else []


@pytest.mark.parametrize(
    "path", [each for each in EXAMPLES if each.name not in NEEDS_THE_VENDORS_TOOLS], ids=lambda path: path.stem
)
def test_example_passes_its_own_assertions(path):
    run = npuviz.run(path)
    assert [finding.message for finding in run.findings] == []
    assert run.outputs
