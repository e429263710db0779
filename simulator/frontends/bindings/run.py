"""The front end for a Python file that uses torch: a script, or a test of a pytest file."""

import ast
import importlib.util
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from simulator.errors import LoadError
from simulator.frontends import standins
from simulator.frontends.ascendc.build.cache import Progress
from simulator.frontends.bindings.bench import bench
from simulator.frontends.bindings.loading import catch_loading, offer_toolkit
from simulator.frontends.bindings.mismatches import expect_as_compared, expect_as_passed
from simulator.frontends.entries import parse_source
from simulator.frontends.hosting import begin_hosting, host
from simulator.frontends.job import Job
from simulator.frontends.locating import located
from simulator.frontends.python_host import run_python
from simulator.frontends.torch_device.seeding import seed_all
from simulator.messages import Message
from simulator.recording.recorder import Recorder


def prepare(job: Job, progress: Progress) -> Callable[[Recorder], None]:
    """Nothing can be built before the program says what it loads."""
    if job.build_only:
        raise LoadError("a binding is built as its program loads it, so that must run", str(job.source))
    return partial(_run, job, progress)


def begin_run(job: Job, recorder: Recorder, progress: Progress) -> None:
    """From here on, the process has the device, and builds the bindings that it loads."""
    begin_hosting(job, recorder)
    standins.install(job.source)
    bench.begin(job, recorder, progress)
    catch_loading()
    with suppress(OSError):  # a build will say that the cache cannot be written
        offer_toolkit()
    seed_all(job.seed)


@contextmanager
def as_test() -> Iterator[None]:
    """A test may launch kernels of the Python languages too, which have the last word when it ends."""
    try:
        yield
        for check in host().final_checks:
            check()
    finally:
        host().close()


def require_pytest() -> None:
    if not importlib.util.find_spec("pytest"):
        raise LoadError("tests are run by pytest, which is not installed: run `pip install pytest`")


def _run(job: Job, progress: Progress, recorder: Recorder) -> None:
    begin_run(job, recorder, progress)
    recorder.add_source(job.source)
    try:
        try:
            _run_test(job, recorder) if _is_for_pytest(job) else run_python(job, recorder)
        finally:
            bench.end()
    except LoadError as error:
        raise located(error, error, job.source) from None
    except (Exception, SystemExit) as error:
        if not expect_as_compared(recorder, error):
            raise
    if not (job.expected or job.reference):
        expect_as_passed(recorder)


def _run_test(job: Job, recorder: Recorder) -> None:
    require_pytest()
    from simulator.frontends.bindings.pytest_files import run_test

    with as_test():
        run_test(job)
    if not (recorder.launches or recorder.catalog.findings):
        recorder.begin(bench.chip, "Ascend C")
        recorder.report("unchecked", "warning", Message("samples.no-launch"), None)


def _is_for_pytest(job: Job) -> bool:
    """With no entry, a file that runs its own tests is a script."""
    body = parse_source(job.source).body
    functions = {node.name for node in body if isinstance(node, ast.FunctionDef)}
    if job.kwargs or any(not str(each).startswith("-") for each in job.args[:1]):
        return False
    if job.entry:
        is_test = job.entry.startswith("test") and bool(importlib.util.find_spec("pytest"))
        return is_test or job.entry not in functions
    has_tests = any(
        isinstance(each, ast.FunctionDef) and each.name.startswith("test")
        for node in body
        for each in (node.body if isinstance(node, ast.ClassDef) else [node])
    )
    is_script = any(
        (isinstance(node, ast.If) and "__main__" in ast.unparse(node.test))
        or (isinstance(node, ast.Expr | ast.For) and any(f"{name}(" in ast.unparse(node) for name in functions))
        for node in body
    )
    return has_tests and not is_script
