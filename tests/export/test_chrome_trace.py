import gzip
from collections import defaultdict
from itertools import pairwise

import numpy as np
import pytest

import npuviz
from simulator.chip import Pipe
from simulator.engine.machine import Ordering
from tests.api.conftest import LOAD_LINE
from tests.export.conftest import as_run, events_of
from tests.simulator.programs import Program


def test_a_step_is_a_slice(scaled, folder):
    scaled.export("trace.json")
    events, table = events_of(folder / "trace.json", "X"), scaled.table()
    assert [event["tid"] for event in events] == ["MTE2", "VECTOR", "MTE3"] * 2
    assert [event["pid"] for event in events] == [scaled.cores[core] for core in table["core"]]
    assert [event["name"] for event in events] == table["op"].tolist()
    assert [event["ts"] for event in events] == pytest.approx(table["start"] / 1000)  # the 910 runs at 1000 MHz
    assert events[0]["args"]["code"] == f"{table['file'][0]}:{LOAD_LINE}"
    assert [event["args"]["step"] for event in events] == list(range(6))


def test_arrows_follow_the_data_and_a_counter_the_buffer(scaled, folder):
    scaled.export("trace.json", cores=[1])
    ends = [(event["ph"], event["tid"], event["cat"]) for event in events_of(folder / "trace.json", "st")]
    assert ends == [
        ("s", "MTE2", "MTE2ToVECTOR"),
        ("t", "VECTOR", "MTE2ToVECTOR"),
        ("s", "VECTOR", "VECTORToMTE3"),
        ("t", "MTE3", "VECTORToMTE3"),
    ]
    counters = [(event["pid"], event["name"], event["args"]) for event in events_of(folder / "trace.json", "C")]
    assert ("core1", "UB", {"live bytes": 256}) in counters and counters[-1] == ("core1", "UB", {"live bytes": 0})
    assert min(event["ts"] for event in events_of(folder / "trace.json", "C")) >= 0.001  # else Insight drops it


@pytest.mark.parametrize("steps_per_chunk", [2, 1000])
def test_each_wait_is_joined_to_its_set(tmp_path, monkeypatch, steps_per_chunk):
    monkeypatch.setattr("npuviz.export.selection.STEPS_PER_CHUNK", steps_per_chunk)
    program = Program()
    x, ub = program.gm("x", np.ones(1024, np.float32)), program.local("ub", 0, (1024,))
    program.launch([x])
    flag = {"source_pipe": Pipe.MTE2, "target_pipe": Pipe.V, "ordering": Ordering.NONE}
    pairs = set()
    for _ in range(3):
        program.copy((ub, 0), (x, 0), 128)
        sets = [program.do("set_flag", flag=number, **flag) for number in (0, 1)]
        pairs |= {(sets[number], program.do("wait_flag", flag=number, **flag)) for number in (1, 0)}
    as_run(program, tmp_path).export(tmp_path / "trace.json")
    by_id = defaultdict(list)
    for event in events_of(tmp_path / "trace.json", "B"):
        by_id[event["id"]].append(event)
    assert {(first["args"]["step"], second["args"]["step"]) for first, second in by_id.values()} == pairs
    assert {event["id"] for event in events_of(tmp_path / "trace.json", "s")} == set(by_id)
    raised, awaited = by_id["2"]
    assert (raised["name"], raised["tid"], awaited["name"], awaited["tid"]) == (
        "SET_FLAG",
        "MTE2",
        "WAIT_FLAG",
        "VECTOR",
    )
    assert awaited["args"]["detail"] == "PIPE:MTE2,TRIGGERPIPE:VECTOR,FLAGID:1," and awaited["ts"] == 0


def test_gzip_holds_the_same(scaled, folder):
    scaled.export("trace.json")
    scaled.export("TRACE.JSON.GZ")
    assert gzip.decompress((folder / "TRACE.JSON.GZ").read_bytes()) == (folder / "trace.json").read_bytes()


def test_a_lane_never_overlaps_itself(folder):
    run = npuviz.run("vector_add", chip="310P")
    run.export("trace.json")
    lanes = defaultdict(list)
    for event in events_of(folder / "trace.json", "X"):
        lanes[event["pid"], event["tid"]].append((event["ts"], event["dur"]))
    assert sum(map(len, lanes.values())) == run.steps
    for lane in lanes.values():
        assert all(start + length <= later + 1e-9 for (start, length), (later, _) in pairwise(sorted(lane)))


def test_a_range_leaves_no_loose_arrow(scaled, folder):
    scaled.export("trace.json", cores="core0", cycles=(int(scaled.table()["start"][1]), None))
    assert [event["args"]["step"] for event in events_of(folder / "trace.json", "X")] == [1, 2]
    assert [event["tid"] for event in events_of(folder / "trace.json", "st")] == ["VECTOR", "MTE3"]
