import json
import zipfile
from collections import defaultdict

import numpy as np
import pytest

import npuviz
from tests.api.conftest import LOAD_LINE
from tests.export.conftest import FORMULA, MARKUP, rows_of


@pytest.fixture(scope="module")
def matmul():
    return npuviz.run("tiled_matmul")


def held_cycles(row):
    return set(range(int(row["start"]), int(row["start"]) + int(row["busy"])))


def test_the_instructions_are_the_runs_table(scaled, folder):
    scaled.export("steps.csv")
    rows, table = rows_of(folder / "steps.csv"), scaled.table()
    for column in set(table) - {"core"}:
        assert [row[column] for row in rows] == [str(value) for value in table[column]]
    shown = ("core", "call", "line", "dst", "src0", "src1", "read_bytes", "written_bytes")
    assert [rows[3][key] for key in shown] == ["core1", "data_move", str(LOAD_LINE), "ub", "x", "", "256", "256"]


def test_names_stay_text(awkward, folder):
    awkward.export("steps.csv")
    load, store = rows_of(folder / "steps.csv")
    assert (load["src0"], store["dst"], load["file"]) == (f"'{FORMULA}", MARKUP, awkward.table()["file"][0])
    awkward.export("instr_exe.csv")
    assert not any(row["detail"].startswith("=") for row in rows_of(folder / "instr_exe.csv"))


@pytest.mark.parametrize("part", [False, True])
def test_the_vendors_tables_add_up_the_instructions(matmul, folder, monkeypatch, part):
    monkeypatch.setattr("npuviz.export.vendor_tables.STEPS_PER_CHUNK", 3)
    first, last = (matmul.cycles // 3, matmul.cycles // 2) if part else (0, matmul.cycles)
    for name in ("steps.csv", "a_code_exe.csv", "a_instr_exe.csv", "PipeUtilization.csv"):
        matmul.export(name, cycles=(first, last))
    steps, inside, by_line = rows_of(folder / "steps.csv"), set(range(first, last)), defaultdict(list)
    for step in steps:
        by_line[f"{step['file']}:{step['line']}"].append(held_cycles(step))
    assert len(steps) < matmul.steps if part else len(steps) == matmul.steps

    lines = rows_of(folder / "a_code_exe.csv")
    assert {row["code"] for row in lines} == set(by_line)
    for row in lines:
        held = by_line[row["code"]]
        assert (int(row["call_count"]), int(row["cycles"])) == (len(held), sum(map(len, held)))
        assert float(row["running_time(us)"]) == pytest.approx(len(set().union(*held) & inside) / 1000)

    cycles = [int(row["cycles"]) for row in rows_of(folder / "a_instr_exe.csv")]
    assert cycles == sorted(cycles, reverse=True) and sum(cycles) == sum(int(step["busy"]) for step in steps)

    core = rows_of(folder / "PipeUtilization.csv")[0]
    loading = sum(
        len(held_cycles(step) & inside) for step in steps if (step["core"], step["pipe"]) == ("core0", "MTE2")
    )
    assert float(core["aic_mte2_ratio"]) == pytest.approx(loading / int(core["aic_total_cycles"]), abs=1e-6)
    assert core["aic_icache_miss_rate"] == "NA"


def test_the_profile_has_the_vendors_folders(folder):
    npuviz.run("add_pipeline").export("profile.zip", cores=["vector3"])
    with zipfile.ZipFile(folder / "profile.zip") as archive:
        archive.extractall()
    core = folder / "simulator" / "core1.veccore1"
    names = ["core1.veccore1_code_exe.csv", "core1.veccore1_instr_exe.csv", "trace.json"]
    assert sorted(path.name for path in core.iterdir()) == names
    assert {30, 60, 70} <= {event["pid"] for event in json.loads((core / "trace.json").read_text())["traceEvents"]}
    [row] = rows_of(folder / "PipeUtilization.csv")
    assert (row["block_id"], row["sub_block_id"], row["aic_time(us)"]) == ("1", "vector1", "NA")
    assert 0 < float(row["aiv_vec_ratio"]) < 1


def test_bandwidth_is_in_units_of_two_to_the_thirty(folder):
    run = npuviz.run("add_pipeline")
    for name in ("PipeUtilization.csv", "steps.csv"):
        run.export(name, cores=["vector3"])
    [row] = rows_of(folder / "PipeUtilization.csv")
    loaded = sum(int(step["written_bytes"]) for step in rows_of(folder / "steps.csv") if step["pipe"] == "MTE2")
    per_second = loaded / float(row["aiv_mte2_time(us)"]) * 1e6
    assert float(row["aiv_mte2_active_bw(GB/s)"]) == pytest.approx(per_second / 2**30, rel=1e-3)


def test_tensors(scaled, folder):
    x = np.arange(256, dtype=np.float16)
    for name in ("all.npz", "y.npy", "y.bin"):
        scaled.export(name)
    with np.load("all.npz") as tensors:
        assert list(tensors) == ["x", "y"] and np.array_equal(tensors["x"], x) and np.array_equal(tensors["y"], 2 * x)
    assert np.array_equal(np.load("y.npy"), 2 * x) and (folder / "y.bin").read_bytes() == (2 * x).tobytes()

    scaled.export("ub.npy", tensors=["ub"], step=4)
    assert np.array_equal(np.load("ub.npy"), x[128:])
    scaled.export("then.npz", cores=[1], cycles=(0, int(scaled.table()["end"][4])))
    with np.load("then.npz") as tensors:
        assert list(tensors) == ["x", "y", "core1/ub"] and np.array_equal(tensors["core1/ub"], 2 * x[128:])
        assert not np.array_equal(tensors["y"][128:], 2 * x[128:])
