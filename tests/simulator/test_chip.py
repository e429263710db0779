import pytest

from simulator.chip import Buffer, chip_names, load_chip
from simulator.errors import LoadError


def test_every_bundled_chip_loads_under_its_own_name():
    assert [load_chip(name).name for name in chip_names()] == ["310", "310P", "910", "910B1", "910B2", "910B3", "910B4"]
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
    ],
)
def test_a_value_of_the_wrong_kind_is_named(tmp_path, line, cause):
    (tmp_path / "chip.toml").write_text(f'like = "910"\n{line}')
    with pytest.raises(LoadError, match=cause):
        load_chip(tmp_path / "chip.toml")
