"""A sample's folder: the user's files are used and kept, generated ones are fresh, and no golden is skipped."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import npuviz
from tests.frontends.ascendc.marked import PROGRAMS

SEVENS = np.full(4096, 7, "float32")
X, Y, GOLDEN, OUTPUT = "input/input_x.bin", "input/input_y.bin", "output/golden.bin", "output/output.bin"


@pytest.fixture
def folder(tmp_path):
    """Holds the generator. The source stays where it is, so that it is built once."""
    shutil.copytree(PROGRAMS / "add_sample/data/scripts", tmp_path / "my sample/scripts")
    return tmp_path / "my sample"


@pytest.fixture
def run(folder, monkeypatch):
    def run(mode="", workdir=folder, **keywords):
        monkeypatch.setenv("MODE", mode)
        return npuviz.run(PROGRAMS / "add_sample/add.asc", workdir=workdir, **keywords)

    return run


def put(folder, files):
    for name, values in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        values.tofile(folder / name)


def values(path):
    return np.fromfile(path, "float32")


def are_kept(folder, files):
    return all((folder / name).read_bytes() == array.tobytes() for name, array in files.items())


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def kinds(run):
    return [finding.kind for finding in run.findings if finding.severity != "advice"]


def said(run, kind):
    return " ".join(finding.message for finding in run.findings if finding.kind == kind)


def test_generated_data_follows_the_seed_and_the_script_even_in_a_copy(folder, run, tmp_path):
    first = run(seed=1)
    assert (kinds(first), first.summary()["compared"], said(first, "files")) == ([], ["z"], "")
    np.testing.assert_array_equal(values(folder / OUTPUT), values(folder / GOLDEN))
    second = run("from build", seed=2)
    assert kinds(second) == []
    assert not np.array_equal(first.inputs["x"], second.inputs["x"])
    np.testing.assert_array_equal(values(folder / X), second.inputs["x"])
    np.testing.assert_array_equal(values(folder / OUTPUT), second.outputs["z"])
    copy = shutil.copytree(folder, tmp_path / "copy")
    edit(copy / "scripts/gen_data.py", "x + y", "x * y")
    assert kinds(run(workdir=copy, seed=2)) == ["mismatch"]


def test_runs_at_once_in_one_folder_keep_their_own_data(folder, run):
    run(seed=3)
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda seed: run(seed=seed), range(3)))
    assert [(kinds(one), one.summary()["compared"]) for one in runs] == [([], ["z"])] * 3
    np.testing.assert_array_equal(values(folder / X) + values(folder / Y), values(folder / GOLDEN))


def test_own_inputs_are_used_and_not_held_to_a_generated_golden(folder, run):
    put(folder, own := {X: SEVENS, Y: SEVENS})
    done = run()
    assert kinds(done) == ["unchecked"]
    np.testing.assert_array_equal(done.outputs["z"], 14)
    assert are_kept(folder, own)
    assert not (folder / GOLDEN).exists()


def test_an_own_golden_is_never_held_to_generated_inputs(folder, run):
    put(folder, own := {GOLDEN: SEVENS})
    for done in (run(), run()):
        assert kinds(done) == ["unchecked"]
        assert GOLDEN in said(done, "unchecked")
    assert are_kept(folder, own)


@pytest.mark.parametrize("has_ledger", [True, False])
def test_an_edited_input_is_the_users(folder, run, has_ledger):
    run()
    if not has_ledger:
        (folder / ".npuviz-files.json").unlink()
    put(folder, own := {X: SEVENS})
    done = run()
    assert kinds(done) == ["unchecked"]
    np.testing.assert_array_equal(done.inputs["x"], 7)
    assert are_kept(folder, own)


def test_nothing_that_main_does_costs_the_user_a_file(folder, run, monkeypatch, tmp_path):
    own = {X: SEVENS, Y: SEVENS, GOLDEN: SEVENS * 2, OUTPUT: SEVENS, "notes.txt": SEVENS, "../far.bin": SEVENS}
    own |= dict.fromkeys(["early.txt", "named.dat", "../kept/a.dat", "../gone/a.dat"], SEVENS)
    put(folder, own)
    command = f'echo other >"{folder}/named.dat"; echo other > a.dat; cp a.dat {tmp_path}/kept; rm -r {tmp_path}/gone'
    monkeypatch.setenv("COMMAND", command)
    (folder / OUTPUT).rename(tmp_path / "from the chip.bin")
    (folder / OUTPUT).symlink_to(tmp_path / "from the chip.bin")
    with (folder / "huge.tar").open("wb") as file:
        file.truncate(1 << 40)
    monkeypatch.setenv("ABSOLUTE", str(tmp_path / "far.bin"))
    done = run("destroys")
    assert (kinds(done), done.summary()["compared"]) == ([], ["z"])
    assert are_kept(folder, own)
    assert (folder / "npuviz-output/named.dat").read_text() == "other\n"
    aside = folder / "npuviz-output" / OUTPUT
    assert str(aside) in said(done, "files")
    np.testing.assert_array_equal(values(aside), 14)


def test_nothing_that_the_generator_does_costs_the_user_a_file(folder, run):
    put(folder, own := {X: SEVENS, OUTPUT: SEVENS, "top.bin": SEVENS, "scripts/near.bin": SEVENS, "data/a.bin": SEVENS})
    edit(
        folder / "scripts/gen_data.py",
        "golden = x + y",
        f"""golden = x + y
import os, pathlib, shutil
x.tofile(pathlib.Path(__file__).resolve().with_name("near.bin"))
x.tofile({str(folder / "top.bin")!r})
shutil.rmtree({str(folder / "data")!r})
os.system({f"echo other > '{folder}/top.bin'"!r})
__import__("subprocess").run(["cp", __file__, {str(folder / OUTPUT)!r}], check=True)
os.system("echo other > output/output.bin; rm -rf input; mkdir input")""",
    )
    np.testing.assert_array_equal(run().inputs["x"], 7)
    assert are_kept(folder, own)


def test_a_read_only_sample_runs_and_its_output_outlives_the_run(folder, run):
    folder.chmod(0o555)
    if os.access(folder, os.W_OK):
        pytest.skip("root writes anywhere")
    done = run()
    folder.chmod(0o755)
    assert (kinds(done), done.summary()["compared"]) == ([], ["z"])
    place = Path(said(done, "files").rpartition(" is in ")[2].removesuffix("."))
    np.testing.assert_array_equal(values(place), done.outputs["z"])


def test_no_generator_runs_for_a_program_that_wants_no_data(folder, run):
    (folder / "scripts/gen_data.py").write_text("raise SystemExit('it ran')")
    assert kinds(run("no files")) == ["unchecked"]
    assert [path.name for path in folder.iterdir()] == ["scripts"]


@pytest.mark.parametrize(("total", "wanted"), [(14, []), (15, ["mismatch"])])
def test_no_generator_runs_when_the_users_data_lies_in_a_folder_of_any_name(folder, run, total, wanted):
    (folder / "scripts/gen_data.py").write_text("import sys\nsize = int(sys.argv[1])")
    (case := folder / "cases/1").mkdir(parents=True)
    put(case, own := {X: SEVENS, Y: SEVENS, "input/expected.dat": np.full_like(SEVENS, total)})
    done = run("in a case")
    assert (kinds(done), done.summary()["compared"]) == (wanted, ["z"])
    assert are_kept(case, own)


def test_a_neighbours_generator_is_not_the_programs(folder, run):
    done = run(workdir=folder.parent)
    assert X in said(done, "unchecked")
    assert not (folder.parent / "input").exists()


@pytest.mark.parametrize(
    ("mode", "golden", "wanted"),
    [
        ("doubles", "(x + y) * 2", []),
        ("slices", "(x + y)[:1000]", []),
        ("slices", "(x - y)[:1000]", ["mismatch"]),
        ("no copy back", "x + y", ["mismatch"]),
        ("slices", "x + y", ["unchecked"]),
        ("", "np.tile(x + y, 3)", ["unchecked"]),
        ("no launch", "x + y", ["unchecked"]),
        ("half copied", "x + y", ["mismatch", "uninitialized"]),
    ],
)
def test_the_verdict_is_on_what_the_program_wrote(folder, run, mode, golden, wanted):
    edit(folder / "scripts/gen_data.py", "x + y", golden)
    done = run(mode)
    assert sorted(kinds(done)) == wanted
    assert done.summary()["compared"] or wanted == ["unchecked"]


@pytest.mark.parametrize("name", ["expected/z.bin", "output/GOLDEN.BIN", "output/golden.dat", "output/z_ref.bin"])
def test_a_golden_may_have_another_place_or_suffix(folder, run, name):
    shutil.rmtree(folder / "scripts")
    put(folder, {X: SEVENS, Y: SEVENS, name: SEVENS})
    assert kinds(run()) == ["mismatch"]


def test_a_golden_is_found_beside_the_data_that_the_program_reads(folder, run):
    (folder / "cases/1").mkdir(parents=True)
    put(folder / "cases/1", {X: SEVENS, Y: SEVENS, GOLDEN: SEVENS})
    assert kinds(run("in a case")) == ["mismatch"]


@pytest.mark.parametrize(
    ("golden", "is_wrong"),
    [
        (np.arange(128, dtype="float32"), False),
        (np.arange(1, 129, dtype="float32"), True),
        (np.arange(256, dtype="float16"), True),
    ],
)
def test_a_float32_golden_is_not_read_as_the_halves_of_a_roomy_output(tmp_path, golden, is_wrong):
    put(tmp_path, {GOLDEN: golden})
    done = npuviz.run(PROGRAMS / "roomy_output.asc", workdir=tmp_path)
    assert (done.ok, "mismatch" in kinds(done)) == (not is_wrong, is_wrong)
    assert ("holds float32 values" in said(done, "unchecked")) != is_wrong


def test_a_golden_in_another_format_is_named(folder, run):
    edit(folder / "scripts/gen_data.py", 'golden.tofile("./output/golden.bin")', 'np.save("output/golden", golden)')
    assert "output/golden.npy was not compared" in said(run(), "unchecked")
    assert kinds(run(expected=[folder / "output/golden.npy"])) == []


def test_max_mismatch_0_leaves_no_allowance(run):
    assert "mismatch" in kinds(run("nans", max_mismatch=0))


def test_an_input_file_that_is_cut_short_is_named(folder, run):
    put(folder, {X: SEVENS[:2048], Y: SEVENS, GOLDEN: SEVENS * 2})
    assert f"{X} has 8,192 bytes" in said(run(), "unchecked")


def test_keywords_that_displace_the_golden_or_mean_nothing_are_named(run):
    assert GOLDEN in said(run(inputs={"x": SEVENS}), "unchecked")
    with pytest.raises(npuviz.LoadError, match="alias"):
        run(alias={"z": "x"})


def test_an_operators_data_follows_what_its_script_imports_and_the_users_files(tmp_path):
    project = shutil.copytree(PROGRAMS / "twice_project", tmp_path / "project")
    first = npuviz.run(project)
    assert (kinds(first), first.summary()["compared"]) == ([], ["y"])
    edit(project / "scripts/formula.py", "x * 2", "x * 30")
    assert kinds(npuviz.run(project)) == ["mismatch"]
    put(project, {X: SEVENS[:256], GOLDEN: SEVENS[:256] * 2})
    own = npuviz.run(project)
    assert (kinds(own), own.summary()["compared"]) == ([], ["y"])
    np.testing.assert_array_equal(own.outputs["y"], 14)


def test_made_up_tiling_data_is_named():
    args = ["float32[256]", "out float32[256]", "uint8[8]"]
    done = npuviz.run(PROGRAMS / "raw_tiling.cpp", args=args)
    assert "tiling data in tiling is made up" in said(done, "unchecked")


def test_an_output_saved_under_a_goldens_name_is_held_to_the_true_golden(run, monkeypatch):
    monkeypatch.setenv("SAVED_AS", "output/golden_z.bin")
    right = run()
    assert (kinds(right), right.summary()["compared"]) == ([], ["z"])
    assert "mismatch" in kinds(run("nans"))


def test_a_golden_that_the_script_makes_in_doubles_is_compared_by_value(folder, run):
    edit(folder / "scripts/gen_data.py", "x + y", "x + y * np.divide(1.0, 1)")
    right = run()
    assert (folder / GOLDEN).stat().st_size == 4096 * 8
    assert (kinds(right), right.summary()["compared"]) == ([], ["z"])
    assert "mismatch" in kinds(run("nans"))
