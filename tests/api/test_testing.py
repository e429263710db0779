import pytest

import npuviz
from npuviz.testing import assert_clean
from tests.api.conftest import ARGS, LOAD_LINE


def test_a_clean_run_passes_and_is_not_saved(scaled, folder):
    assert_clean(scaled, strict=True, save="run.npurun")
    assert list(folder.iterdir()) == []


def test_a_failure_says_what_where_and_how_to_see_it(operator, folder):
    run = npuviz.run(operator, args=ARGS, kwargs={"burst": 16})
    with pytest.raises(AssertionError) as failure:
        assert_clean(run, save="kept/run.npurun")
    for words in (f"op.py:{LOAD_LINE}: error: out-of-bounds", "| t.data_move(ub, x_gm[", "burst=16", "kept/run.npurun"):
        assert words in str(failure.value)
    assert npuviz.load("kept/run.npurun").findings == run.findings
    with pytest.raises(AssertionError, match=r"(?s)out-of-bounds.*could not be saved"):
        assert_clean(run, save="op.py/run.npurun")
