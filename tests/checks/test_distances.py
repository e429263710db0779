"""Missing sync that only covers a short delay."""

import pytest

from simulator.chip import Pipe
from tests.checks.manual import Manual


def races(kernel):
    return [severity for kind, severity in kernel.kinds() if kind == "pipe-race"]


def fill(kernel, tensor, repeat=1, start=0):
    kernel.do("dup", dst=(tensor, start), mask=64, repeat=repeat)


def load(kernel):
    kernel.do("copy_in", dst=(kernel.local("c", 1024, (64,)), 0), src=(kernel.x, 0), burst_bytes=256)


@pytest.mark.parametrize(("repeats", "severity"), [(8, "error"), (100, "warning")])
def test_other_vector_work_keeps_two_apart(repeats, severity):
    kernel = Manual()
    fill(kernel, kernel.a)
    fill(kernel, kernel.local("long", 1024, (6400,)), repeats)
    kernel.add(kernel.b, kernel.a)
    assert races(kernel) == [severity]


@pytest.mark.parametrize(("start", "severity"), [(0, "warning"), (6400 - 64, "error")])
def test_the_start_of_a_long_result_is_there_but_its_end_is_not(start, severity):
    kernel = Manual()
    fill(kernel, long := kernel.local("long", 1024, (6400,)), 100)
    kernel.do("abs", dst=(kernel.b, 0), src0=(long, start), mask=64)
    assert races(kernel) == [severity]


@pytest.mark.parametrize("writer", ["dup", "store"])
@pytest.mark.parametrize(("is_later", "severity"), [(True, "warning"), (False, "error")])
def test_a_wait_keeps_two_apart_only_if_it_is_for_a_load_that_began_between_them(writer, is_later, severity):
    kernel = Manual()
    if not is_later:
        load(kernel)
    kernel.do(writer, dst=(kernel.a, 0), **({"mask": 64} if writer == "dup" else {}))
    if is_later:
        load(kernel)
    kernel.hand_over(Pipe.MTE2, Pipe.V)
    kernel.add(kernel.b, kernel.a)
    assert races(kernel) == [severity]


def test_a_flag_of_the_scalar_unit_for_another_pipe_sees_its_store_out():
    kernel = Manual()
    kernel.do("store", dst=(kernel.a, 0))
    kernel.hand_over(Pipe.S, Pipe.MTE3)
    kernel.add(kernel.b, kernel.a)
    assert races(kernel) == ["warning"]


def test_a_far_writer_does_not_hide_a_near_one():
    kernel = Manual()
    fill(kernel, kernel.a)
    fill(kernel, kernel.local("long", 1024, (6400,)), 100)
    fill(kernel, kernel.a, start=64)
    kernel.do("abs", dst=(kernel.b, 0), src0=(kernel.a, 0), mask=64, repeat=2)
    assert races(kernel) == ["error"]


def test_no_distance_excuses_a_move_that_does_not_wait_for_the_vector_pipe():
    kernel = Manual()
    fill(kernel, kernel.a)
    fill(kernel, kernel.local("long", 2048, (6400,)), 100)
    load(kernel)
    kernel.hand_over(Pipe.MTE2, Pipe.MTE3)
    kernel.do("copy_out", dst=(kernel.y, 0), src=(kernel.a, 0), burst_bytes=256)
    assert races(kernel) == ["error"]
