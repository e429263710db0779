"""The words for where an output is wrong."""

import numpy as np
import pytest

from simulator.chip import Buffer
from simulator.dtypes import DType
from simulator.recording.records import Declaration
from tests.simulator.programs import Program

SHAPE = (16, 64)
EXPECTED = np.random.default_rng(0).normal(0, 4, SHAPE).astype(np.float32)
NOISE = np.random.default_rng(1).normal(0, 4, SHAPE).astype(np.float32)


def message(got, cores=1, blocks=128):
    program = Program()
    x, a, recorder = program.gm("x", got), program.local("a", 0, SHAPE), program.recorder
    y = recorder.place_global(
        recorder.declare(Declaration("y", Buffer.GM, DType.float32, SHAPE)), recorder.allocate(4096)
    )
    program.launch([x], [y])
    for core in range(cores):
        program.on(core)
        program.copy((a, 0), (x, core * 1024 // cores), blocks // cores)
        program.copy((y, core * 1024 // cores), (a, 0), blocks // cores)
    recorder.expect("y", EXPECTED)
    [finding] = [finding for finding in program.finish().findings if finding.kind == "mismatch"]
    return finding.message


def spoiled(where, values=NOISE, shape=SHAPE):
    got = EXPECTED.copy()
    got.reshape(shape)[where] = values.reshape(shape)[where]
    return got


@pytest.mark.parametrize(
    ("got", "words"),
    [
        (spoiled(np.s_[1000:], shape=-1), "They are the last 24 columns of the last row."),
        (spoiled(np.s_[900:], shape=-1), "They are the tail: the last 124 elements."),
        (spoiled(np.s_[100:300], shape=-1), "They are elements 100 to 299."),
        (spoiled(np.s_[4:7]), "They are rows 4 to 6."),
        (spoiled(np.s_[1::2]), "They are the last row of every 2."),
        (spoiled(np.s_[:, 60:]), "They are the last 4 columns of every row."),
        (spoiled(np.s_[:, 200:], shape=(4, 256)), "They are the last 56 columns of the last row of every 4."),
        (spoiled(np.s_[:, 100:], shape=(4, 256)), "They are the last 156 elements of every 256."),
        (spoiled(np.s_[::3], shape=-1), "They are the first element of every 3."),
        (spoiled(NOISE > 5), "They are scattered."),
        (spoiled([37, 411, 902], shape=-1), "They are scattered."),
        (spoiled(NOISE > 10), "They are scattered. The worst"),
        (spoiled(np.s_[2:4], np.zeros(SHAPE)), "They are all 0."),
        (spoiled(np.s_[2:4], np.full(SHAPE, np.nan)), "They are NaN."),
        (2 * EXPECTED, "They are 2 times the expected values."),
        (EXPECTED - 1.5, "They are 1.5 below the expected values."),
        (np.roll(EXPECTED, 8), "Each has the value expected 8 elements earlier."),
        (EXPECTED.T.reshape(SHAPE), "the right values in the wrong places"),
        (EXPECTED * np.float32(1.0004), "narrowly misses too"),
    ],
)
def test_places_and_values(got, words):
    assert words in message(got)


def test_the_cores_to_blame():
    assert "They come from core2." in message(spoiled(np.s_[4:6, :9]), cores=8)
    assert "They come from every core but core0." in message(spoiled(np.s_[2:]), cores=8)
    assert "They come from" not in message(NOISE, cores=8)


def test_elements_that_no_core_writes():
    assert "They are the last 2 rows. No core writes them." in message(EXPECTED, blocks=112)


def test_values_that_are_right_by_chance_do_not_hide_a_period():
    got = spoiled(np.s_[:, 100:], np.where(NOISE > 7, EXPECTED, NOISE), shape=(4, 256))
    assert "They nearly fill the last 156 elements of every 256." in message(got)
