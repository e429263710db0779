from pathlib import Path

import pytest

from simulator.chip import Buffer, Generation, Pipe
from simulator.chip_files import bundled_chip, chip_from_description, chip_names, load_chip
from simulator.errors import LoadError


def test_every_bundled_chip_loads_under_its_own_name():
    assert [load_chip(name).name for name in chip_names()] == [
        "310",
        "310P",
        "910",
        "910B1",
        "910B2",
        "910B3",
        "910B4",
        "910C",
        "910_9362",
        "910_9372",
    ]
    assert load_chip("Ascend910_9362").core_count("cube") == load_chip("Ascend910_9372").core_count("cube") == 20
    assert load_chip("ascend910b3").core_count("vector") == 40


def test_a_chip_file_changes_only_what_it_says(tmp_path):
    (tmp_path / "small.toml").write_text('like = "910"\nbuffers_kib.UB = 64\n', encoding="utf-8-sig")
    chip = load_chip(tmp_path / "small.toml")
    assert (chip.capacity[Buffer.UB], chip.capacity[Buffer.L1]) == (64 << 10, 1 << 20)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('like = "910"\ncores = 0', "cores must be"),
        ('like = "910"\ncoers = 4', "coers"),
        ('like = "chip.toml"', "itself"),
        ('like = "910"\nroutes.GM-UB.pipe = "DMA"', "DMA"),
        ('name = "x"', "lacks"),
        ("cores = = 3", "cannot read"),
    ],
)
def test_a_bad_chip_file_names_the_cause(tmp_path, text, cause):
    (tmp_path / "chip.toml").write_text(text)
    with pytest.raises(LoadError, match=cause):
        load_chip(tmp_path / "chip.toml")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('saturates = "false"', "saturates must be true or false"),
        ("costs.vector_latancy = 3", "unknown key costs.vector_latancy"),
        ('routes.GM-UB.bytes_per_cycle = "64"', "must be a number"),
        ("routes.GM-UB.latancy = 3", "unknown key routes.GM-UB.latancy"),
        ('routes.L0C-L1 = { pipe = "V", bytes_per_cycle = 8 }', "routes.L0C-L1.latency is missing"),
        ('pipes.DMA = "loads"', "unknown key pipes.DMA"),
        ('generation = "v300"', "v100-mini, v100, v200, v220"),
        ("split = true\nvector_cores_per_cube = 3", "from 1 to 2"),
        ("split = true\nmacros.cube.X = 1.5", "macros.cube.X"),
    ],
)
def test_a_value_of_the_wrong_kind_is_named(tmp_path, line, cause):
    (tmp_path / "chip.toml").write_text(f'like = "910"\n{line}')
    with pytest.raises(LoadError, match=cause):
        load_chip(tmp_path / "chip.toml")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("capacity = 3", "unknown key capacity"),
        ("description = 3", "unknown key description"),
        ("buffers_kib.REG = 1", "unknown key buffers_kib.REG"),
        ("vector_cores_per_cube = 2", "split = true"),
        ("macros.all.X = 1", "split = true"),
        ("split = true\nmacros.coupled.X = 1", "unknown key macros.coupled"),
        ('aliases = ["mine"]', "aliases work only"),
    ],
)
def test_a_key_that_would_do_nothing_is_refused(tmp_path, line, cause):
    with pytest.raises(LoadError, match=cause):
        written(tmp_path, f'like = "910"\n{line}')


@pytest.mark.parametrize(
    ("ours", "names"),
    [
        ("910C", "910c Ascend910C A3 Ascend910_93 ascend910_9382 Ascend910_9391"),
        ("910_9362", "Ascend910_9362 Ascend910_9363"),
        ("910B1", "Ascend910B A2"),
        ("910B2", "Ascend910B2C"),
        ("910B4", "Ascend910B4-1"),
        ("910", "Ascend910A Ascend910ProB cloud"),
        ("310P", "Ascend310P3 Ascend310P1 Ascend710 aic"),
        ("310", "mini"),
    ],
)
def test_the_vendors_names(ours, names):
    assert {find(name).name for name in names.split() for find in (load_chip, bundled_chip)} == {ours}


@pytest.mark.parametrize(
    "name", ["950", "Ascend950PR_9579", "Ascend910_9589", "Ascend910D", "Ascend910B5", "Ascend310B1", "Ascend610"]
)
def test_a_chip_that_we_lack_is_refused_by_name(tmp_path, name):
    for find in (load_chip, bundled_chip, lambda name: written(tmp_path, f'like = "{name}"')):
        with pytest.raises(LoadError, match=f"'{name}'.*910B4, 910C"):
            find(name)


@pytest.mark.parametrize(
    ("name", "figures"),
    [
        ("910B1", ("Ascend910B1", "Ascend910B", 2201, 24, 48, 192, 64, "estimated")),
        ("910B4", ("Ascend910B4", "Ascend910B", 2201, 20, 40, 96, 32, "estimated")),
        ("910C", ("Ascend910_9382", "Ascend910_93", 2201, 24, 48, 192, 64, "uncalibrated")),
    ],
)
def test_the_figures_are_those_of_the_vendors_platform_files(name, figures):
    chip = load_chip(name)
    counts, sizes = map(chip.core_count, chip.core_kinds), (chip.costs.l2_kib >> 10, chip.memory_bytes >> 30)
    assert (chip.soc_version, chip.family, chip.architecture, *counts, *sizes, chip.estimate_label) == figures


def test_a_core_has_the_pipes_of_its_units_and_routes(tmp_path):
    def pipes(chip, kind):
        return " ".join(pipe.name for pipe in chip.pipes(kind))

    assert pipes(load_chip("910"), "coupled") == "MTE2 MTE1 M V MTE3 S"
    assert pipes(load_chip("910C"), "cube") == "MTE2 MTE1 M FIX MTE3 S"
    assert pipes(load_chip("910C"), "vector") == "MTE2 V MTE3 S"
    changed = written(tmp_path, 'like = "910"\nroutes.L0C-UB.pipe = "FIX"\npipes.FIX = "drains"')
    assert Pipe.FIX in changed.pipes("coupled") and changed.pipe_jobs[Pipe.FIX] == "drains"


def test_a_chip_file_saved_as_gbk_with_crlf(tmp_path):
    (tmp_path / "chip.toml").write_bytes('like = "910"\r\nname = "实验室的芯片"  # 核数减半\r\n'.encode("gbk"))
    assert load_chip(tmp_path / "chip.toml").name == "实验室的芯片"


def test_a_renamed_310_keeps_its_instructions(tmp_path):
    chip = written(tmp_path, 'like = "310"\nname = "mine"')
    assert (chip.generation, chip.family, chip.soc_version) == (Generation.V100_MINI, "Ascend310", "Ascendmine")


def test_what_follows_from_the_generation_and_the_split_changes_with_them(tmp_path):
    split = written(tmp_path, 'like = "910"\ngeneration = "v220"\nsplit = true')
    assert (split.family, split.core_count("vector")) == ("Ascend910B", 64)
    assert split.compiler_macros("cube") == load_chip("910B1").compiler_macros("cube")
    assert written(tmp_path, 'like = "910B1"\nsplit = false').core_kinds == ("coupled",)


@pytest.mark.parametrize("name", ["310", "310P", "910", "910B1", "910B2", "910B3", "910B4"])
def test_a_description_with_only_the_first_releases_keys_is_the_same_chip(name):
    """Complete chip files were written so, and saved runs of format 1 carry such descriptions."""
    keys = "name generation cores split clock_mhz saturates calibrated buffers_kib routes costs"
    description = {key: load_chip(name).description[key] for key in keys.split()}
    description["generation"] = description["generation"].removesuffix("-mini")
    assert chip_from_description(description) == load_chip(name)


def test_a_complete_file_of_the_first_release():
    chip = load_chip(Path(__file__).with_name("first_release_chip.toml"))
    assert (chip.name, chip.core_count("vector"), chip.capacity[Buffer.UB]) == ("lab", 6, 96 << 10)
    assert (chip.family, chip.soc_version, chip.pipe_jobs[Pipe.MTE2]) == ("Ascend910B", "Ascendlab", "loads")
    assert chip.compiler_macros("vector")["__DAV_C220_VEC__"] == 1
    assert chip_from_description(chip.description) == chip


def written(folder, text):
    (folder / "chip.toml").write_text(text)
    return load_chip(folder / "chip.toml")


def test_true_is_no_number_in_a_chip_file(tmp_path):
    (tmp_path / "odd.toml").write_text('like = "910"\ncosts.queue_depth = true\n')
    with pytest.raises(LoadError, match="queue_depth must be a whole number"):
        load_chip(tmp_path / "odd.toml")
