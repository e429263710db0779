import errno
import json
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
import zstandard

import npuviz
from npuviz.model.bookmarks import Bookmark
from simulator.archive import container
from simulator.findings import Finding
from simulator.inspection.inspection import Inspection
from simulator.messages import Message
from tests.api.forging import RELEASED
from tests.frontends.ascendc.marked import PROGRAMS


def assert_same(run, loaded):
    assert loaded.summary() == run.summary()
    for column, values in run.table().items():
        np.testing.assert_array_equal(loaded.table()[column], values)
    for name, values in (run.inputs | run.outputs).items():
        assert (loaded.inputs | loaded.outputs)[name].tobytes() == values.tobytes()
    step = run.steps * 2 // 3
    if run.steps:
        core = int(run.table()["core"][step])
        before, after = run.at(step), loaded.at(step)
        assert after.tensors(core) == before.tensors(core)
        for tensor in before.tensors(core)[:12]:
            assert after.read(tensor.name, core).tobytes() == before.read(tensor.name, core).tobytes()
        assert repr(loaded.result.trace.variables(step)) == repr(run.result.trace.variables(step))
    for name in run.outputs:
        assert repr(loaded.at(run.steps).origin(name, 0, limit=20)) == repr(run.at(run.steps).origin(name, 0, limit=20))


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "small.npurun"
    npuviz.run("vector_add").save(path)
    return path


def rewritten(source, target, change):
    """A copy with sound checksums, in which `change(name, data)` has given each member's contents."""
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            packed = name.endswith(".zst")
            data = change(name, zstandard.decompress(old.read(name)) if packed else old.read(name))
            new.writestr(name, zstandard.compress(data) if packed else data)
    return target


@pytest.mark.parametrize("kernel", npuviz.kernels())
def test_a_bundled_kernel_loads_as_it_was_saved(kernel, tmp_path):
    run = npuviz.run(kernel)
    run.save(tmp_path / "run.npurun")
    assert_same(run, npuviz.load(tmp_path / "run.npurun"))


def test_a_saved_run_needs_no_source_and_no_compiler(tmp_path, monkeypatch):
    folder = shutil.copytree(PROGRAMS, tmp_path / "programs")
    run = npuviz.run(folder / "sample", seed=3)
    run.result.bookmarks = [Bookmark(4, "看 here\n</b>", "x")]
    run.save(tmp_path / "my run.npurun")
    shutil.rmtree(folder)
    monkeypatch.setenv("NPUVIZ_CXX", "no-such-compiler")
    loaded = npuviz.load(tmp_path / "my run.npurun")
    assert_same(run, loaded)
    assert (loaded.result.bookmarks, loaded.result.trace.sources) == (run.result.bookmarks, run.result.trace.sources)
    assert loaded.result.command.endswith("sample --seed 3")
    assert Inspection(loaded.result.trace.recording).frames(3) == Inspection(run.result.trace.recording).frames(3) != []


def test_a_newer_file_is_refused(saved, tmp_path):
    newer = rewritten(
        saved, tmp_path / "newer.npurun", lambda name, data: data.replace(b'"version": 2', b'"version": 9')
    )
    with pytest.raises(npuviz.LoadError, match="a newer npuviz saved this run"):
        npuviz.load(newer)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda data: b"", "not a saved run"),
        (lambda data: b"import os", "not a saved run"),
        (lambda data: data[: len(data) // 2], "cut short"),
        (lambda data: data[:5000] + bytes([data[5000] ^ 1]) + data[5001:], "damaged"),
    ],
)
def test_a_spoilt_file_is_refused(saved, tmp_path, spoil, words):
    (tmp_path / "spoilt.npurun").write_bytes(spoil(saved.read_bytes()))
    with pytest.raises(npuviz.LoadError, match=words):
        npuviz.load(tmp_path / "spoilt.npurun")


@pytest.mark.skipif(sys.platform != "linux", reason="measures memory as Linux does")
def test_a_forged_file_is_refused_by_the_checks_or_can_be_used(tmp_path):
    command = [sys.executable, "-m", "tests.api.forging", str(tmp_path), "1", "0"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=600)
    lines = done.stdout.splitlines()
    assert done.returncode == 0, f"{lines[-1:]}\n{done.stderr}"
    assert [lines[at - 2 : at + 1] for at, line in enumerate(lines) if line.startswith(("UN", "GREEDY"))] == []
    assert 100 < lines.count("OPENED") < len(lines) / 2


def with_field(saved, target, op, field, value):
    """A copy in which a field is a constant of the first site of that instruction."""

    def change(name, data):
        if name != "contents.zst":
            return data
        contents = json.loads(data)
        next(site for site in contents["sites"] if site["site"]["op"] == op)["constants"][field] = value
        return json.dumps(contents).encode()

    return rewritten(saved, target, change)


@pytest.mark.parametrize(
    ("op", "field", "value", "words"),
    [
        ("add", "dst.tensor", -1, "lacks an operand"),
        ("add", "src0.tensor", -1, "lacks an operand"),
        ("add", "src1.tensor", 1000, "refers to nothing"),
        ("add", "src1.dtype", 0, "refers to nothing"),
        ("add", "dst.pointer", 8, "holds an address"),
    ],
)
def test_an_unsound_instruction_is_refused_before_it_executes(tmp_path, op, field, value, words):
    with pytest.raises(npuviz.LoadError, match=words):
        npuviz.load(with_field(RELEASED / "add.npurun", tmp_path / "forged.npurun", op, field, value))


def test_a_channel_that_would_need_huge_tables_is_refused(tmp_path):
    with pytest.raises(npuviz.LoadError, match="refers to nothing"):
        npuviz.load(with_field(RELEASED / "mixed.npurun", tmp_path / "forged.npurun", "signal", "channel", -1))


def test_a_write_far_outside_its_output_is_a_finding(tmp_path):
    path = with_field(RELEASED / "mixed.npurun", tmp_path / "forged.npurun", "fixpipe", "dst_row_pitch", 255)
    assert "out-of-bounds" in [finding.kind for finding in npuviz.load(path).findings]


def test_a_message_keeps_its_id_and_arguments(saved, tmp_path):
    run = npuviz.load(saved)
    run.result.trace.recording.catalog.add(Finding("limit", "error", Message("stopping.by-user", steps=7)))
    run.save(tmp_path / "run.npurun")
    message = npuviz.load(tmp_path / "run.npurun").findings[0].message
    assert (message.id, message.arguments) == ("stopping.by-user", {"steps": 7})


def test_a_full_disk_leaves_the_old_file(saved, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path, run = Path(shutil.copy(saved, tmp_path)), npuviz.load(saved)
    monkeypatch.setattr(container.Writer, "add_bytes", fail)
    with pytest.raises(OSError, match="No space"):
        run.save(path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [saved.read_bytes()]


@pytest.mark.skipif(sys.platform == "win32", reason="uses SIGKILL")
def test_a_kill_leaves_the_old_file(saved, tmp_path):
    path = Path(shutil.copy(saved, tmp_path))
    script = (
        "import os, sys, npuviz; from simulator.archive import container\n"
        "container.Writer.add_bytes = lambda *_: os.kill(os.getpid(), 9)\n"
        "npuviz.load(sys.argv[1]).save(sys.argv[1])"
    )
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == -signal.SIGKILL
    assert path.read_bytes() == saved.read_bytes()


def test_an_operand_that_comes_and_goes_at_one_line_is_kept(tmp_path):
    (tmp_path / "k.cpp").write_text(
        "__global__ void k(__gm__ int32_t* y) {\n"
        "    y[0] = 7;\n"
        "    for (int32_t* line : {y, (int32_t*)nullptr}) dcci(line, ENTIRE_DATA_CACHE);\n"
        "}\n"
    )
    run = npuviz.run(tmp_path / "k.cpp", args=["out int32[1]"])
    run.save(tmp_path / "run.npurun")
    assert_same(run, npuviz.load(tmp_path / "run.npurun"))


def test_a_run_that_is_too_large_to_open_again_is_not_saved(tmp_path, monkeypatch):
    """Only a program that frees and allocates again gets past the limit."""
    run, path = npuviz.run("vector_add"), tmp_path / "run.npurun"
    total_bytes = sum(values.nbytes for values in (run.inputs | run.outputs).values())
    monkeypatch.setattr("simulator.archive.saving.MAX_GLOBAL_BYTES", total_bytes)
    run.save(path)
    monkeypatch.setattr("simulator.archive.saving.MAX_GLOBAL_BYTES", total_bytes - 1)
    with pytest.raises(OSError, match="a saved run holds at most"):
        run.save(path)
    assert_same(run, npuviz.load(path))
