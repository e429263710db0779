"""What stands on the intrinsics: a library shaped like PTO-ISA with tests for GoogleTest, and a user's own C API."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import npuviz
from simulator.frontends.ascendc.build.headers import INCLUDE, own_texts

PROJECT = Path(__file__).parents[1] / "programs" / "on_tiles"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return shutil.copytree(PROJECT, tmp_path_factory.mktemp("tiles") / "project") / "tests" / "twice"


def run_tests(folder, pattern):
    return npuviz.run(folder, args=[f"--gtest_filter={pattern}"])


def problems(run):
    return [finding for finding in run.findings if finding.severity != "advice"]


def test_tiles_have_names_types_and_shapes(folder):
    run = run_tests(folder, "*.right:Plain.*")
    assert problems(run) == []
    assert run.summary()["prints"][-1].strip() == "[  PASSED  ] 2 of 2 tests"
    np.testing.assert_array_equal(run.outputs["y"], 2 * run.inputs["x"])
    trace = run.result.trace
    described = {tensor.name: (tensor.dtype.name, tensor.shape, tensor.format) for tensor in trace.tensors}
    assert described["input"] == described["result"] == ("float32", (4, 64), "")
    assert described["alias"] == ("float16", (1, 2, 16, 16), "NZ")
    assert described["x"][0] == "float32"


@pytest.mark.parametrize(
    ("case", "kind", "words"),
    [("short_tile", "out-of-bounds", "TADD writes .* of result"), ("no_flag", "pipe-race", r"TADD on V reads input\[")],
)
def test_a_fault_is_at_the_users_line_and_names_the_tile(folder, case, kind, words):
    (finding,) = (one for one in run_tests(folder, f"Twice.{case}").findings if one.kind == kind)
    assert (Path(finding.file).name, finding.line) == ("twice_kernel.cpp", 16)
    assert re.match(words, finding.message)


def test_a_check_that_fails_is_an_error_and_its_golden_shows_where(folder):
    failed, differs = sorted(problems(run_tests(folder, "*.wrong")), key=lambda one: "The test" not in one.message)
    assert (failed.severity, failed.line) == ("error", 30)
    assert failed.message == "The test Twice.wrong fails at `ASSERT_EQ(values, golden)`. of 256"
    assert differs.kind == "mismatch"
    assert differs.cells


def test_a_failure_while_setting_up_skips_the_body(folder):
    run = run_tests(folder, "Twice.*-*.wrong:*_tile:*_flag")
    assert [(one.kind, one.line) for one in problems(run)] == [("mismatch", 14)]


def test_a_filter_that_matches_nothing_is_refused(folder):
    with pytest.raises(npuviz.LoadError, match="none of the program's 7 tests"):
        run_tests(folder, "Thrice.*")


def test_a_checkouts_c_api_is_used_and_its_ascend_c_is_not(tmp_path):
    files = {
        "include/kernel_operator.h": "#error not ours",
        "include/utils/base/sizes.h": "constexpr int COUNT = 64;",
        "include/c_api/asc_simd.h": '#include "impl/c_api/fill.h"',
        "impl/utils/common_types.h": "#error not ours",
        "impl/c_api/fill.h": """#include "impl/utils/common_types.h"
            #include "utils/base/sizes.h"
            inline void asc_sevens(__ubuf__ float* to) { vector_dup(to, 7, 1, 1, 1, 8, 8); }""",
        "examples/fill.asc": """#include "kernel_operator.h"
            #include "c_api/asc_simd.h"
            __global__ void fill(__gm__ float* y) {
                __ubuf__ float sevens[COUNT];
                asc_sevens(sevens);
                pipe_barrier(PIPE_ALL), copy_ubuf_to_gm(y, sevens, 0, 1, 8, 0, 0);
            }""",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    run = npuviz.run(tmp_path / "examples/fill.asc", args=["out float32[64]"], blocks=1)
    assert run.outputs["y"].tolist() == [7] * 64
    assert run.table()["line"][0] == 5


def test_a_kernel_that_uses_only_the_cubes_intrinsics_runs_on_a_cube_core(tmp_path):
    source = tmp_path / "kernel.asc"
    source.write_text(
        """__global__ void through(__gm__ half* x, __gm__ half* y) {
            __cbuf__ half staged[16];
            copy_gm_to_cbuf(staged, x, 0, 1, 1, 0, 0, PAD_NONE), pipe_barrier(PIPE_ALL);
            copy_cbuf_to_gm(y, staged, 0, 1, 1, 0, 0);
        }"""
    )
    run = npuviz.run(source, args=["float16[16]", "out float16[16]"], blocks=1)
    assert (problems(run), run.cores) == ([], ["cube0"])
    np.testing.assert_array_equal(run.outputs["y"], run.inputs["x"])


def test_the_intrinsics_need_nothing_of_ascend_c():
    texts = own_texts(INCLUDE)
    reached = [path for path in texts if path.parent.name == "intrinsics"]
    for path in reached:
        included = (INCLUDE / name for name in re.findall(r'#include "(.+)"', texts[path]))
        reached += [one for one in included if one not in reached]
    assert [path.name for path in reached if "AscendC" in texts[path]] == []
