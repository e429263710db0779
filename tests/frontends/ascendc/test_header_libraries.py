"""Kernels that stand on a header library: whose lines count, how its tiles are cut, and what its build files say."""

import json

import pytest

import npuviz
from npuviz.cli.entry import main
from npuviz.debugger import stepping
from npuviz.debugger.session import Session
from npuviz.launch.process import execute
from npuviz.launch.targets import resolve
from tests.frontends.ascendc.marked import PROGRAMS, faults, line_of

FOLDER = PROGRAMS / "on_library/examples/double"
OWN, LIBRARY = FOLDER / "double.cpp", PROGRAMS / "on_library/include/catlass/catlass.hpp"


@pytest.fixture(scope="module")
def trace():
    return execute(resolve(FOLDER, args=[64, "x"])).trace


def test_the_build_files_above_give_folders_and_macros():
    job = resolve(FOLDER)
    assert (job.include_dirs, job.defines) == ((LIBRARY.parents[1],), {"LENGTH": "64"})


def test_words_after_two_dashes_are_the_command_line(capsys):
    assert main(["run", str(FOLDER), "--json", "--", "64", "--sizes=1,2"]) == 0
    assert json.loads(capsys.readouterr().out)["prints"] == ["--sizes=1,2 0.5"]


def test_steps_are_on_the_users_lines(trace):
    fills = [site for site in trace.sites if site.library and site.library[0].line == line_of(LIBRARY, "fills")]
    marks = ["first", "second", "launches", "launches-again"]
    assert [(site.stack[0].file, site.stack[0].line) for site in fills] == [(str(OWN), line_of(OWN, m)) for m in marks]
    assert [site.call for site in fills] == ["Fill", "Fill", "Duplicate", "Duplicate"]


def test_a_call_of_a_librarys_object_has_the_name_of_what_it_does():
    sites = execute(resolve(FOLDER, args=[64, "clear"])).trace.sites
    assert "Duplicate" in [site.call for site in sites if site.stack[0].line == line_of(OWN, "clears")]


def test_tiles_reach_to_their_neighbours(trace):
    tiles = {(one.name, one.address, one.size_bytes, one.dtype.name) for one in trace.tensors}
    assert tiles >= {("scales", 0, 1024, "float16"), ("stages", 1024, 256, "float32"), ("stages", 1280, 256, "float32")}


def test_an_overrun_of_a_tile_is_at_the_users_line(tmp_path):
    run = npuviz.run(FOLDER, args=[72, "x"])
    run.save(tmp_path / "kept.npurun")
    for shown in (run, npuviz.run(tmp_path / "kept.npurun")):
        assert faults(shown) == [("out-of-bounds", line_of(OWN, mark)) for mark in ("first", "launches-again")]
        assert "stages" in shown.findings[0].message


def test_a_librarys_division_by_zero_on_the_host_is_an_error_only_if_a_kernel_uses_it():
    def found(mode):
        findings = npuviz.run(FOLDER, args=[64, mode]).findings
        return [(one.kind, one.severity, one.line) for one in findings if one.severity != "advice"]

    assert found("unused") == [("integer-overflow", "warning", line_of(OWN, "unused"))]
    assert ("integer-overflow", "error", line_of(OWN, "used")) in found("kernel")
    assert [finding[:2] for finding in found("own")] == [("crash", "error")]


def test_stepping_passes_over_the_library_unless_it_goes_in(trace):
    session = Session()
    session.open(trace)

    def line_after(move):
        move(session, 1)
        return session.stack[session.cursor.frame].line

    assert session.stack[session.cursor.frame].line == line_of(OWN, "first")
    assert line_after(stepping.step_into) == line_of(LIBRARY, "fills")
    assert line_after(stepping.step_instruction) == line_of(LIBRARY, "fences")
    assert line_after(stepping.step_out) == line_of(OWN, "second")
    assert line_after(stepping.step_instruction) == line_of(OWN, "second")
    assert line_after(stepping.step_over) == line_of(OWN, "second") + 1


def test_what_only_the_kernel_reads_back_is_a_workspace():
    run = npuviz.run(PROGRAMS / "unnamed_workspace.asc")
    assert faults(run) == []
    assert {name: values.tolist() for name, values in run.outputs.items()} == {"result": [3] * 8}
