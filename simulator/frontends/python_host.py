"""Runs a Python file of TIK, TBE DSL or PyPTO, as a script or through its entry."""

import inspect
import sys
import traceback
import warnings
from collections.abc import Iterator
from importlib import machinery
from pathlib import Path
from types import ModuleType
from typing import Any

from simulator.errors import LoadError
from simulator.frontends import standins
from simulator.frontends.entries import list_entries, obvious_entry, parse_source
from simulator.frontends.hosting import Host, SelfLaunching, begin_hosting
from simulator.frontends.job import EntryNeedsArguments, Job
from simulator.frontends.locating import located
from simulator.frontends.script_files import keeping_files
from simulator.frontends.specs import TensorSpec, parse_tensor_spec
from simulator.hints import did_you_mean
from simulator.messages import Message
from simulator.recording.recorder import Recorder
from simulator.recording.records import Frame
from simulator.text import read_text

_PACKAGE_DEPTH = 3  # relative imports may climb this many folders, the source's own included

standins.preload("tbe.tik")  # while the child process still waits for its job


class _LenientLoader(machinery.SourceFileLoader):
    """Imports the user's other files in whatever encoding they were saved."""

    def source_to_code(self, data: Any, path: Any, **options: Any) -> Any:  # type: ignore[override]
        return super().source_to_code(read_text(path), path, **options)


def run_python(job: Job, recorder: Recorder) -> None:
    """An exception before the first launch means that the kernel cannot start; a later one is the program's crash."""
    host = begin_hosting(job, recorder)
    standins.install(job.source)
    loaders = (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES), (_LenientLoader, machinery.SOURCE_SUFFIXES)
    sys.path_hooks.insert(0, machinery.FileFinder.path_hook(*loaders))
    sys.path.insert(0, str(job.source.parent))
    recorder.add_source(job.source)
    try:
        with keeping_files(job, recorder):
            _run(host)
    except LoadError as error:
        raise located(error, error, job.source) from None
    except (Exception, SystemExit) as error:
        if recorder.launches:
            raise
        raise _as_load_error(error, job) from None
    finally:
        host.close()


def _run(host: Host) -> None:
    job = host.job
    is_command_line = all(isinstance(each, str) for each in job.args) and "".join(job.args[:1]).startswith("-")
    if is_command_line and not job.entry:
        sys.argv += job.args
    entry = job.entry or (_choose_entry(job) if (job.args and not is_command_line) or job.kwargs else None)
    module = _new_module(job.source, job.source.stem if entry else "__main__")
    try:
        with warnings.catch_warnings(action="ignore"):
            code = compile(parse_source(job.source), str(job.source), "exec", dont_inherit=True)
        exec(code, vars(module))
        if entry or not (host.built or host.recorder.launches):
            entry = entry or _choose_entry(job)
            _call(host, module, entry)
    except SystemExit as request:
        if request.code:
            raise
    if not host.recorder.launches:
        if not host.built:
            raise LoadError(f"{entry or 'the program'} ended without building a kernel", str(job.source))
        chosen = host.built[-1:] if job.inputs or job.expected or job.reference else host.built
        for launch in chosen:
            launch()
        if skipped := len(host.built) - len(chosen):
            host.report_unchecked(Message("python.kernels-not-run", count=skipped), Frame(str(job.source), 1))
    for check in host.final_checks:
        check()


def _choose_entry(job: Job) -> str:
    entries = list_entries(job.source)
    if entry := obvious_entry(entries):
        return entry.name
    if not entries:
        raise LoadError("the file launches no kernel, and has no function that could", str(job.source))
    names = ", ".join(entry.name for entry in entries[:8])
    raise EntryNeedsArguments(f"the file launches no kernel by itself: choose an entry from {names}", str(job.source))


def _new_module(source: Path, name: str) -> ModuleType:
    """It lies in made-up packages, so that relative imports work without running any `__init__.py`."""
    package = ""
    for folder in reversed(source.parents[:_PACKAGE_DEPTH]):
        package = f"{package}.folder" if package else "npuviz_source"
        sys.modules[package] = ModuleType(package)
        sys.modules[package].__path__ = [str(folder)]
    module = ModuleType(name if name == "__main__" else f"{package}.{name}")
    module.__file__, module.__package__ = str(source), package
    sys.modules[module.__name__] = module
    return module


def _call(host: Host, module: ModuleType, name: str) -> None:
    job, function = host.job, getattr(module, name, None)
    if not callable(function):
        names = [entry.name for entry in list_entries(job.source)]
        hint = did_you_mean(name, names, f"it has {', '.join(names[:8]) or 'none'}")
        raise LoadError(f"the file has no function {name!r}{hint}", str(job.source))
    args, kwargs = [_parsed(value) for value in job.args], {key: _parsed(value) for key, value in job.kwargs.items()}
    if isinstance(function, SelfLaunching):
        function.launch_as_entry(*args, **kwargs)
        return
    args, kwargs = [_as_dicts(value) for value in args], {key: _as_dicts(value) for key, value in kwargs.items()}
    signature = inspect.signature(function)
    try:
        name_parameter = signature.parameters.get("kernel_name")
        is_required = name_parameter is not None and name_parameter.default is name_parameter.empty
        if is_required and "kernel_name" not in signature.bind_partial(*args, **kwargs).arguments:
            kwargs["kernel_name"] = name
        bound = signature.bind(*args, **kwargs).arguments
    except TypeError as error:
        line = next((entry.line for entry in list_entries(job.source) if entry.name == name), None)
        kind = EntryNeedsArguments if "missing" in str(error) else LoadError
        raise kind(f"cannot call {name}({', '.join(signature.parameters)}): {error}", str(job.source), line) from None
    host.tensor_arguments = {key: dict(value) for key, value in _flattened(bound) if _is_tensor(value)}
    function(*args, **kwargs)


def _parsed(value: Any) -> Any:
    if type(value) in (list, tuple):  # operators such as concat take a list of tensors
        return type(value)(map(_parsed, value))
    return (isinstance(value, str) and parse_tensor_spec(value)) or value


class _Described(dict[str, Any]):
    """An operator for dynamic shapes also asks for the range of each axis, which here is just its size."""

    def __missing__(self, key: str) -> Any:
        if key != "range":
            raise KeyError(key)
        return self.setdefault(key, [(size, size) for size in self["shape"]])

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key == "range" else super().get(key, default)


def _as_dicts(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_as_dicts, value))
    return _Described(value.as_dict()) if isinstance(value, TensorSpec) else value


def _flattened(arguments: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in arguments.items():
        if isinstance(value, list | tuple):
            yield from ((f"{name}{position}", each) for position, each in enumerate(value))
        else:
            yield name, value


def _is_tensor(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("shape"), list | tuple) and "dtype" in value


def _as_load_error(error: BaseException, job: Job) -> LoadError:
    if isinstance(error, SyntaxError):
        return LoadError(f"syntax error: {error.msg}", error.filename, error.lineno)
    said = traceback.format_exception_only(error)[-1].strip()
    return located(LoadError(f"the program stopped before any launch, with {said}"), error, job.source)
