"""`npuviz test`, in a process of its own."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import npuviz
from npuviz.launch.listed_tests import list_tests
from npuviz.launch.targets import resolve
from simulator.paths import PACKAGES_FOLDER, data_folder

PROJECT, KERNELS = Path(__file__).with_name("project"), data_folder("kernels")
PROGRAMS = Path(__file__).parents[1] / "ascendc/programs"

needs_torch = pytest.mark.skipif(not find_spec("torch"), reason="torch is not installed")


def command(folder, *words):
    """Its exit status, and for each test's name how it ended and what is said of that."""
    environment = os.environ | {"PYTHONPATH": str(PACKAGES_FOLDER), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    environment = {name: value for name, value in environment.items() if not name.startswith("PYTEST_XDIST")}
    words = [sys.executable, "-m", *words, "--junit-xml=report.xml"]
    done = subprocess.run(words, cwd=folder, env=environment, capture_output=True, text=True)
    assert (folder / "report.xml").exists(), done.stdout + done.stderr
    ends = {
        f"{case.get('classname')}.{case.get('name')}".removeprefix("checks."): next(
            ((end.tag, end.text or "") for end in case), ("passed", "")
        )
        for case in ElementTree.parse(folder / "report.xml").iter("testcase")
    }
    return done.returncode, ends


def errors(run):
    """Each with the source of its line."""
    lines = {path: text.split("\n") for path, text in run.result.trace.sources.items()}
    return [(f.kind, lines[f.file][f.line - 1].strip()) for f in run.findings if f.severity == "error"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return shutil.copytree(PROJECT, tmp_path_factory.mktemp("torch") / "project")


@pytest.fixture(scope="module")
def ends(folder):
    status, ends = command(folder, "npuviz", "test", "checks.py", "--save", "runs")
    assert status == 1
    return ends


@pytest.fixture
def saved(folder, ends):
    def load(name):
        assert ends[name][0] == "failure"
        return npuviz.load(folder / "runs" / f"checks.{name}.npurun")

    return load


@needs_torch
def test_correct_tests_pass_and_leave_no_run(folder, ends):
    passing = {name: end for name, end in ends.items() if "passes" in name}
    assert len(passing) == 7 and set(passing.values()) == {("passed", "")}
    assert not list(folder.glob("runs/*passes*"))
    assert ends["test_skipped"][0] == ends["test_known_fault"][0] == "skipped"


@needs_torch
@pytest.mark.parametrize(
    ("name", "kind", "line"),
    [
        ("test_empty", "uninitialized", "// "),
        ("test_half_filled", "uninitialized", "// "),
        ("test_overrun", "out-of-bounds", "// writes y"),
        ("test_streams_out_of_order", "core-race", ""),
        ("test_kernel_falls", "crash", "// falls"),
        ("test_process_ends", "crash", "os._exit(0)"),
        ("test_other_assertion", "crash", "assert X.dim() == 3"),
        ("Parts.test_subtests", "crash", "assertEqual"),
    ],
)
def test_a_fault_fails_its_test_at_its_line(saved, name, kind, line):
    ((found, source),) = errors(saved(name))
    assert found == kind and line in source


@needs_torch
@pytest.mark.parametrize("name", ["test_assert_close", "test_allclose", "Vendors.test_rtol"])
def test_a_failed_comparison_is_a_mismatch_of_the_kernels_output(saved, name):
    run = saved(name)
    assert errors(run) == [("mismatch", "DataCopy(yGm, tile, 64);  // writes y")]
    ((output, comparison),) = run.summary()["comparisons"].items()
    assert comparison["missed"] == 1 and f"{output}[2, 5]" in run.findings[0].message
    np.testing.assert_array_equal(run.outputs[output], np.arange(1, 65, dtype="f").reshape(4, 16), strict=True)


@needs_torch
def test_tensors_know_the_tests_variables(saved):
    assert "source" in {tensor.alias for tensor in saved("test_assert_close").result.trace.recording.tensors}


@needs_torch
def test_what_cannot_run_is_refused_by_name(ends):
    assert "broken.cpp:3: npuviz does not support AscendC::NoSuchCall" in ends["test_does_not_compile"][1]
    assert "does not support torch_npu.npu_swiglu" in ends["test_built_in"][1]


@needs_torch
def test_an_entry_names_one_test(folder):
    assert "Vendors::test_rtol" in list_tests(resolve(folder / "checks.py"))
    assert [kind for kind, _ in errors(npuviz.run(folder / "checks.py", entry="Vendors.test_rtol"))] == ["mismatch"]


@needs_torch
def test_a_script_runs_with_the_sources_that_it_is_given(tmp_path):
    (tmp_path / "script.py").write_text(
        "import ctypes, torch, torch_npu\n"
        "x, y = torch.ones(64).npu(), torch.empty(8, 8, device='npu')\n"
        "ctypes.CDLL('./unbuilt.so').call_shift(None, *(ctypes.c_void_p(each.data_ptr()) for each in (x, y)))\n"
    )
    run = npuviz.run(tmp_path / "script.py", sources=[PROJECT / "kernels.cpp"], defines={"OFFSET": 1})
    assert run.findings == []
    np.testing.assert_array_equal(run.outputs["y"], np.full((8, 8), 2, "f"), strict=True)


@needs_torch
def test_a_deleted_flag_fails_a_test_whose_values_are_right(tmp_path):
    folder = shutil.copytree(KERNELS / "torch_scale", tmp_path / "scale", ignore=shutil.ignore_patterns("*.toml"))
    lines = (folder / "csrc/scale.asc").read_text().splitlines(keepends=True)
    (folder / "csrc/scale.asc").write_text("".join(line for line in lines if "MTE3_MTE2" not in line))
    status, ends = command(folder, "npuviz", "test", "-p", "xdist.plugin", "-n", "1", "--save=runs")
    assert (status, [name for name, end in ends.items() if end[0] != "passed"]) == (1, ["test_scale.test_scale[16]"])
    (file,) = (folder / "runs").iterdir()
    run = npuviz.load(file)
    assert errors(run) == [("pipe-race", "DataCopy(row, xGm[at * width], width);")]
    np.testing.assert_array_equal(run.outputs["y"], 3 * run.inputs["x"])


def test_an_operator_folder_is_a_test_for_each_case(tmp_path):
    folder = shutil.copytree(PROGRAMS / "twice_project", tmp_path / "twice_project")
    status, ends = command(tmp_path, "npuviz", "test")
    assert (status, [name.rpartition("project.")[2] for name in ends]) == (0, npuviz.cases(folder))


def test_launch_files_are_tests_only_when_the_plugin_is_asked_for(tmp_path):
    for name in ("vector_add", "faulty_mismatch"):
        shutil.copytree(KERNELS / name, tmp_path / name)
    status, ends = command(tmp_path, "npuviz", "test")
    assert status == 1 and {name.partition(".")[0]: end[0] for name, end in ends.items()} == {
        "vector_add": "passed",
        "faulty_mismatch": "failure",
    }
    assert command(tmp_path, "pytest") == (pytest.ExitCode.NO_TESTS_COLLECTED, {})
    assert "pytest11" not in (PACKAGES_FOLDER / "pyproject.toml").read_text()
