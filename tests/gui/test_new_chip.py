"""A chip is one file, and everything follows it."""

import shutil
import subprocess
import sys

import pytest

import npuviz
from npuviz.gui.panels.core.diagram import Diagram
from simulator import chip_files
from simulator.chip import Buffer
from tests.frontends.ascendc.marked import PROGRAMS

LAB = """
like = "910B1"
name = "lab"
aliases = ["bench*"]
family = "AscendLab"
architecture = 2299
cores = 3
vector_cores_per_cube = 1
memory_mib = 512
buffers_kib = { UB = 96, L1 = 256, L0C = 64 }
costs.l2_kib = 4096
macros.all.LAB_REVISION = 7
"""
QUESTIONS = """
from tbe import tik
from tbe.common.platform import get_soc_spec

print(*map(get_soc_spec, "FULL_SOC_VERSION SHORT_SOC_VERSION CORE_NUM UB_SIZE L2_SIZE".split()))
print(tik.Dprofile().get_aicore_num(), tik.Dprofile().get_l1_buffer_size())
t = tik.Tik()
y = t.Tensor("float16", (16,), tik.scope_gm, "y")
ub = t.Tensor("float16", (50 << 10,), tik.scope_ubuf, "ub")
t.vec_dup(16, ub, 1, 1, 8)
t.data_move(y, ub, 0, 1, 1, 0, 0)
t.BuildCCE("fill", [], [y])
"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """Its name, once its file lies in a copy of the folder of chips."""
    folder = shutil.copytree(chip_files.FOLDER, tmp_path_factory.mktemp("resources") / "chips")
    (folder / "lab.toml").write_text(LAB)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(chip_files, "FOLDER", folder)
        yield "lab"


@pytest.fixture(scope="module")
def cpp_run(lab):
    return npuviz.run(PROGRAMS / "chip_facts.asc", chip=lab, defines={"ASKED_FOR": "nullptr"})


def printed(run):
    return "".join(f"{text.strip()}\n" for text in run.summary()["prints"])


def test_the_cpp_platform_calls_and_constants(cpp_run):
    assert f"host Ascendlab 3 3 {(96 << 10) - 256} 64 4 512\n" in printed(cpp_run)
    assert "kernel 96 88 256 64 2299 220 7\n" in printed(cpp_run)


def test_the_simulators_cores(cpp_run, lab):
    assert cpp_run.ok and sorted(cpp_run.cores) == ["vector0", "vector1", "vector2"]
    with pytest.raises(npuviz.LoadError, match="needs 2 vector cores for each cube core, but Ascend lab has 1"):
        npuviz.run(PROGRAMS / "cores.asc", args=["out int32[2,16]"] * 2, blocks=1, chip=lab)


def test_tiks_platform_calls_and_the_check_of_capacity(lab, tmp_path):
    (tmp_path / "op.py").write_text(QUESTIONS)
    run = npuviz.run(tmp_path / "op.py", chip=lab)
    assert f"Ascendlab AscendLab 3 {96 << 10} {4 << 20}\n3 {256 << 10}\n" in printed(run)
    assert any("4 KiB too much" in finding.message for finding in run.findings)


def test_pyptos_platform(lab, tmp_path):
    (tmp_path / "op.py").write_text("import pypto\nraise ValueError(pypto.platform.npuarch)")
    with pytest.raises(npuviz.LoadError, match="DAV_2299"):
        npuviz.run(tmp_path / "op.py", chip=lab)


def test_the_core_panel(user, cpp_run):
    user.window.runs.adopt(cpp_run.result)
    user.settle()
    diagram = user.window.findChild(Diagram)
    assert diagram.usage(Buffer.UB)[0].endswith("of 96 KiB") and diagram.usage(Buffer.GM)[0].endswith("of 512 MiB")


def test_the_command_line_lists_it_and_knows_its_aliases(lab, monkeypatch):
    start = (
        "import pathlib, runpy, sys; from simulator import chip_files; "
        "chip_files.FOLDER = pathlib.Path(sys.argv.pop(1)); runpy.run_module('npuviz', run_name='__main__')"
    )
    monkeypatch.setenv("COLUMNS", "200")
    for arguments in (["--help"], ["vector_add", "--chip", "950"]):
        command = [sys.executable, "-c", start, chip_files.FOLDER, "run", *arguments]
        done = subprocess.run(command, capture_output=True, text=True)
        assert "910_9372, lab, or" in done.stdout + done.stderr
    assert chip_files.load_chip("AscendBench2").name == chip_files.load_chip("LAB").name == "lab"


def test_cpp_that_asks_for_a_chip_that_we_lack_is_refused():
    with pytest.raises(npuviz.LoadError, match="no model of the chip 'Ascend950PR_9579'"):
        npuviz.run(PROGRAMS / "chip_facts.asc", defines={"ASKED_FOR": '"Ascend950PR_9579"', "LAB_REVISION": 0})
