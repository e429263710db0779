"""The process in which a case's reference runs. Tensors come and go as NumPy arrays."""

import copy
import inspect
import pickle
import random
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from multiprocessing.connection import Connection
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from simulator.dtypes import DType
from simulator.frontends.ascendc.project.cases import atk_standin
from simulator.frontends.ascendc.project.cases.model import Script, plain_name
from simulator.frontends.ascendc.project.samples.absent_packages import installed_folders, tolerate_absent_imports
from simulator.frontends.ascendc.project.samples.absent_tools import offer_npu_smi
from simulator.frontends.ascendc.project.samples.ledger import content_digest
from simulator.text import read_text

_HALVES = ("float16", "bfloat16")


@dataclass
class Answer:
    inputs: list[Any]  # as the script's own preparation left them
    results: list[list[Any]]  # the outputs; then, if it could be had, the same from inputs of a wider type
    ignored: list[int] = field(default_factory=list)  # the inputs that it may not take as the kernel does
    needs: dict[Path, str | None] = field(default_factory=dict)  # the digests of the files that it depends on


def golden(script: Script, inputs: list[Any], operator: str, keywords: dict[str, Any], prepares: bool) -> Answer:
    """ttk's golden.py names its functions in `__golden__` and `__input__`, or their class in `__spec__`."""
    modules = [_module(file) for file in script.files]
    compute, prepare = _named(modules, "golden", operator), _named(modules, "input", operator)
    if not compute:
        raise LookupError(f"it names no golden function for the kernel {operator}")
    if prepare and prepares:
        prepared = _call(prepare, changed := copy.deepcopy(inputs), keywords)
        inputs = _like(inputs, prepared if isinstance(prepared, list | tuple) else changed)
    return _in_both_types(inputs, lambda values: _call(compute, values, keywords))


def msopst(script: Script, inputs: list[Any], outputs: list[Any], attributes: dict[str, Any]) -> Answer:
    """Its function takes a dict for each tensor, and then the attributes: by position, or as `**kwargs`."""
    function = getattr(_module(script.files[0]), script.settings["function"])
    declared = inspect.signature(function).parameters
    parameters = [name for name, each in declared.items() if each.kind is not each.VAR_KEYWORD]

    def compute(values: list[Any]) -> Any:
        tensors = [
            None if each is None else {"value": each, "shape": list(each.shape), "dtype": each.dtype.name}
            for each in (*values, *outputs)
        ]
        named = dict(zip(script.settings["names"], tensors, strict=False)) | attributes
        if not parameters:
            return function(**{name: value for name, value in named.items() if value is not None})
        if set(parameters) <= named.keys():
            return function(*(named[name] for name in parameters))
        return function(*[*tensors, *attributes.values()][: len(parameters)])

    return _in_both_types(inputs, compute)


def atk(script: Script, inputs: list[Any], names: list[str]) -> Answer:
    """An executor's class prepares the inputs, and then computes on torch tensors."""
    import torch  # type: ignore[import-not-found, unused-ignore]

    def as_torch(value: Any) -> Any:
        if isinstance(value, list):
            return [as_torch(each) for each in value]
        if not isinstance(value, np.ndarray):
            return value
        is_bfloat = value.dtype.name == "bfloat16"
        return torch.from_numpy(value.astype(np.float32)).bfloat16() if is_bfloat else torch.from_numpy(value.copy())

    def dataset(values: list[Any]) -> atk_standin.InputDataset:
        given = [tuple(each) if at in script.settings["tuples"] else each for at, each in enumerate(as_torch(values))]
        named = {name: each for name, each in zip(names, given, strict=True) if name}
        unnamed = [each for name, each in zip(names, given, strict=True) if not name]
        types = {name: getattr(torch, dtype) for name, dtype in script.settings["types"].items()}
        return atk_standin.InputDataset(unnamed, named | types | script.settings["hidden"])

    atk_standin.install()
    for file in script.files:
        if "register" in read_text(file):
            _module(file)

    def prepare(device: str) -> tuple[Any, atk_standin.InputDataset, list[Any]]:
        for seed in (torch.manual_seed, random.seed, np.random.seed):
            seed(0)
        executor, data = atk_standin.executor_for(script.settings["case"], device), dataset(inputs)
        executor.init_by_input_data(data)
        unnamed = iter(data.args)
        return executor, data, _like(inputs, [data.kwargs.get(name) if name else next(unnamed) for name in names])

    def compute(values: list[Any]) -> Any:
        fresh = dataset(values)
        fresh.kwargs = data.kwargs | {name: fresh.kwargs[name] for name in names if name in data.kwargs}
        return executor(fresh, with_output=True)

    executor, data, prepared = prepare("cpu")
    doubtful = []
    with suppress(Exception):  # it may need the device
        for position, value in enumerate(prepare("pyaclnn")[2]):
            if _is_same(value, inputs[position]) or _is_same(value, prepared[position]):
                continue
            if _type_names([value, prepared[position]]):
                doubtful.append(position)
            else:
                prepared[position] = value
    try:
        answer = _in_both_types(prepared, compute)
    except Exception:  # it needs the inputs just as it has prepared them, which may be in a wider type
        answer = Answer(prepared, [_outputs(executor(data, with_output=True))])
    answer.ignored = doubtful + _ignored_numbers(answer, compute)
    return answer


def _ignored_numbers(answer: Answer, compute: Callable[[list[Any]], Any]) -> list[int]:
    """Some executors take an attribute, and compute with a constant."""
    ignored = []
    for position, value in enumerate(answer.inputs):
        if isinstance(value, int | float):
            others = copy.deepcopy(answer.inputs)
            others[position] = not value if isinstance(value, bool) else type(value)(value + 1)
            with suppress(Exception):
                ignored += [position] * _is_same(_outputs(compute(others)), answer.results[0])
    return ignored


def _is_same(first: Any, second: Any) -> bool:
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(_is_same, first, second))
    if isinstance(first, np.ndarray) and isinstance(second, np.ndarray):
        return first.shape == second.shape and first.tobytes() == second.tobytes()
    return type(first) is type(second) and first == second


def _in_both_types(inputs: list[Any], compute: Callable[[list[Any]], Any]) -> Answer:
    """A reference in half precision rounds at each step, where a kernel may not."""

    def widened(value: Any) -> Any:
        if isinstance(value, list):
            return [widened(each) for each in value]
        return value.astype(np.float32) if isinstance(value, np.ndarray) and value.dtype.name in _HALVES else value

    answer = Answer(inputs, [_outputs(compute(copy.deepcopy(inputs)))])
    if any(name in _HALVES for name in _type_names(inputs)):
        with suppress(Exception):
            answer.results.append(_outputs(compute(widened(copy.deepcopy(inputs)))))
    return answer


def _type_names(value: Any) -> list[str]:
    if isinstance(value, list):
        return [name for each in value for name in _type_names(each)]
    return [value.dtype.name] if isinstance(value, np.ndarray) else []


def _outputs(result: Any) -> list[Any]:
    def as_array(value: Any) -> Any:
        if isinstance(value, list):
            return [as_array(each) for each in value]
        return None if value is None else np.asarray(value)

    if result is None:
        raise ValueError("it returned nothing")
    plain = _plain(list(result.values()) if isinstance(result, dict) else result)
    return list(as_array(plain if isinstance(plain, list) else [plain]))


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if not hasattr(value, "detach"):
        return value
    if str(value.dtype).endswith("bfloat16"):
        return value.detach().float().numpy().astype(DType.bfloat16.numpy)
    return value.detach().numpy().copy()


def _like(originals: Any, changed: Any) -> Any:
    """The changed inputs, in their former types. What has become something else altogether stays as it was."""
    changed = _plain(changed)
    if isinstance(originals, np.ndarray):
        if not isinstance(changed, np.ndarray):
            return None if changed is None else originals
        is_reinterpreted = ("int" in originals.dtype.name) != ("int" in changed.dtype.name)
        return changed if is_reinterpreted and "int" in changed.dtype.name else changed.astype(originals.dtype)
    if isinstance(originals, list) and isinstance(changed, list):
        if len(changed) < len(originals) and _type_names(originals):
            changed = [*changed, *originals[len(changed) :]]
        return [_like(*pair) for pair in zip(originals, changed, strict=False)] + changed[len(originals) :]
    return changed if isinstance(changed, int | float | str | None) else originals


def _named(modules: list[ModuleType], role: str, operator: str) -> Any:
    for module in modules:
        table = vars(module).get(f"__{role}__", {}).get("kernel", {})
        for name, function in table.items():
            if plain_name(name) == plain_name(operator) or len(table) == 1:
                return vars(module)[function] if isinstance(function, str) else function
        for name, spec in vars(module).get("__spec__of_ttk", {}).items():
            if plain_name(name) == plain_name(operator):
                spec = vars(module)[spec] if isinstance(spec, str) else spec
                if function := getattr(spec, "golden" if role == "golden" else "customize_inputs", None):
                    return function
    return None


def _call(function: Callable[..., Any], inputs: list[Any], keywords: dict[str, Any]) -> Any:
    """With those keywords that it takes."""
    parameters = list(inspect.signature(function).parameters.values())
    positional = [each.name for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]
    while len(inputs) > len(positional) and inputs[-1] is None:
        inputs = inputs[:-1]
    takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters)
    taken = {each.name for each in parameters} | (keywords.keys() if takes_any else set())
    return function(
        *inputs, **{name: keywords[name] for name in (taken - {*positional[: len(inputs)]}) & keywords.keys()}
    )


@cache
def _module(file: Path) -> ModuleType:
    source, module = read_text(file), ModuleType(f"npuviz_{file.stem}")
    module.__file__, sys.modules[module.__name__] = str(file), module
    sys.path.insert(0, str(file.parent))
    tolerate_absent_imports(source)
    exec(compile(source, file, "exec"), vars(module))
    if isinstance(module.__spec__, dict):  # ttk has taken a name that Python's imports use
        vars(module).update(__spec__of_ttk=module.__spec__, __spec__=None)
    return module


def main(descriptor: int) -> None:
    connection, known = Connection(descriptor), set(sys.modules)
    installed = installed_folders()
    offer_npu_smi(Path.cwd())
    np.seterr(all="ignore")
    while True:
        script, question = pickle.loads(connection.recv_bytes())
        random.seed(0)
        np.random.seed(0)
        try:
            answer = {"golden": golden, "msopst": msopst, "atk": atk}[script.kind](script, **question)  # type: ignore[operator]
            files = [vars(module).get("__file__") for name, module in list(sys.modules.items()) if name not in known]
            own = [Path(file) for file in files if isinstance(file, str) and not file.startswith(installed)]
            answer.needs = {path: content_digest(path) for path in own if path.is_absolute()}
            reply = pickle.dumps(answer)
        except (Exception, SystemExit) as error:
            reply = pickle.dumps(traceback.format_exception_only(error)[-1].strip())
        connection.send_bytes(reply)
