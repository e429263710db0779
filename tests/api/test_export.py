import gzip
import json
import threading
from collections import defaultdict
from itertools import pairwise

import pytest

import npuviz
from npuviz.atomic import replacing
from npuviz.export import export
from npuviz.runner import Cancelled
from tests.api.conftest import LOAD_LINE


def instructions(path):
    return [event for event in json.loads(path.read_bytes())["traceEvents"] if event["ph"] == "X"]


def test_chrome_trace(scaled, folder):
    scaled.export("trace.json")
    events, table = instructions(folder / "trace.json"), scaled.table()
    assert [event["tid"] for event in events] == ["MTE2", "VECTOR", "MTE3"] * 2
    assert [event["pid"] for event in events] == [scaled.cores[core] for core in table["core"]]
    assert [event["name"] for event in events] == table["op"].tolist()
    assert [event["ts"] for event in events] == pytest.approx(table["start"] / 1000)  # the 910 runs at 1000 MHz
    assert events[0]["args"]["code"] == f"{table['file'][0]}:{LOAD_LINE}"
    assert [event["args"]["step"] for event in events] == list(range(6))


def test_gzip_holds_the_same(scaled, folder):
    scaled.export("trace.json")
    scaled.export("TRACE.JSON.GZ")
    assert gzip.decompress((folder / "TRACE.JSON.GZ").read_bytes()) == (folder / "trace.json").read_bytes()


def test_a_lane_never_overlaps_itself_across_chunks(folder, monkeypatch):
    monkeypatch.setattr("npuviz.export.chrome_trace._STEPS_PER_CHUNK", 7)
    run = npuviz.run("vector_add", chip="310P")
    run.export("trace.json")
    lanes = defaultdict(list)
    for event in instructions(folder / "trace.json"):
        lanes[event["pid"], event["tid"]].append((event["ts"], event["dur"]))
    assert sum(map(len, lanes.values())) == run.steps
    for lane in lanes.values():
        assert all(start + length <= later + 1e-9 for (start, length), (later, _) in pairwise(sorted(lane)))


def test_an_empty_run_exports(script, folder):
    npuviz.run(script(before="import os; os._exit(1)")).export("trace.json")
    assert instructions(folder / "trace.json") == []


def test_png(scaled, folder, qapp):
    scaled.export("timeline.png")
    assert (folder / "timeline.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(("name", "cause"), [("a.csv", "this version"), ("a.txt", "unknown suffix")])
def test_other_suffixes_write_nothing(scaled, folder, name, cause):
    with pytest.raises(ValueError, match=cause):
        scaled.export(name)
    assert list(folder.iterdir()) == []


def test_a_cancelled_export_leaves_the_old_file(scaled, folder):
    (folder / "trace.json").write_text("old")
    cancel = threading.Event()
    cancel.set()
    with pytest.raises(Cancelled):
        export(scaled, "trace.json", cancel=cancel)
    assert [path.read_text() for path in folder.iterdir()] == ["old"]


def test_replacing_keeps_a_link_and_its_files_mode(folder):
    (folder / "real").write_text("old")
    (folder / "real").chmod(0o640)
    (folder / "link").symlink_to("real")
    with replacing("link") as draft:
        draft.write_text("new")
    assert (folder / "link").is_symlink() and (folder / "real").read_text() == "new"
    assert (folder / "real").stat().st_mode & 0o777 == 0o640
