"""`pypto.jit`: each call is a launch."""

import inspect
import linecache
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial, update_wrapper
from typing import Any

from simulator.errors import LoadError
from simulator.frontends.hosting import host
from simulator.frontends.job import EntryNeedsArguments
from simulator.frontends.pypto import arguments, goldens, options, outputs
from simulator.frontends.pypto.arguments import Argument
from simulator.frontends.pypto.cluster import Cluster
from simulator.frontends.pypto.running import DEFAULT_CHIP, LANGUAGE, Running, Shared, maybe_running
from simulator.frontends.pypto.tensors import Tensor, result
from simulator.frontends.tiler.graph import ACTIVE, tensors_in
from simulator.frontends.tiler.launching import Launch
from simulator.frontends.tiler.operations import Operation
from simulator.frontends.tiler.values import whole
from simulator.frontends.tiler.windows import shape_text
from simulator.recording.records import Frame
from simulator.recording.tiling import ARGUMENT

__all__ = ["_device_fini", "_device_init", "_device_run_once_data_from_host", "_device_synchronize", "function", "jit"]
__all__ += ["op_wrapper"]


class Kernel:
    def __init__(self, body: Callable[..., Any], devices: int | None = None, verify_options: Any = None) -> None:
        update_wrapper(self, body)
        self.body, self._devices, self.verify_options = body, devices, verify_options
        code = inspect.unwrap(body).__code__
        lines = enumerate(linecache.getlines(code.co_filename)[code.co_firstlineno - 1 :], code.co_firstlineno)
        past_decorators = (number for number, line in lines if line.lstrip().startswith(f"def {body.__name__}"))
        self._where = Frame(code.co_filename, next(past_decorators, code.co_firstlineno), body.__name__)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.body(*args, **kwargs) if maybe_running() else self._launch(args, kwargs, is_entry=False)

    def launch_as_entry(self, *args: Any, **kwargs: Any) -> None:
        try:
            self._launch(args, kwargs, is_entry=True)
        except LoadError as error:
            if error.file or host().recorder.launches:  # once it has begun, an error has a line of its own
                raise
            raise type(error)(error.message, self._where.file, self._where.line) from None

    def _launch(self, args: tuple[Any, ...], kwargs: dict[str, Any], is_entry: bool) -> None:
        signature, name = inspect.signature(self.body), self.body.__name__
        try:
            bound = signature.bind(*args, **kwargs)
        except TypeError as error:
            kind = EntryNeedsArguments if is_entry and "missing" in str(error) else LoadError
            raise kind(f"cannot call {name}({', '.join(signature.parameters)}): {error}") from None
        leading, tensors = (self._devices,) if self._devices else (), {}
        for parameter, given in bound.arguments.items():
            annotation = self._evaluated(signature.parameters[parameter].annotation)
            if arguments.is_tensor(given):
                tensors[parameter] = arguments.describe(parameter, given, annotation, leading)
            elif isinstance(annotation, Tensor) and given is not None:
                raise LoadError(f"{parameter} must be a NumPy array or a torch tensor, not {type(given).__name__}")
        shared = Shared()
        devices = [Running(shared, rank) for rank in range(self._devices or 1)]
        bodies = [partial(self._run_body, active, bound, tensors) for active in devices]
        with options.verifying(self.verify_options):
            _execute(name, self._where, list(tensors.values()), devices, bodies, is_entry, self._devices is not None)

    def _evaluated(self, annotation: Any) -> Any:
        if isinstance(annotation, str):  # under `from __future__ import annotations`
            with suppress(NameError):
                return eval(annotation, inspect.unwrap(self.body).__globals__)
        return annotation

    def _run_body(self, active: Running, bound: inspect.BoundArguments, tensors: dict[str, Argument]) -> None:
        own = inspect.BoundArguments(bound.signature, dict(bound.arguments))
        for parameter, argument in tensors.items():
            window = argument.storage.whole()
            tensor = result(whole(window.at([active.rank]) if self._devices else window), argument.dtype)
            tensor.name, tensor.format, tensor.dynamic_axes = parameter, argument.format, argument.dynamic_axes
            tensor.is_argument = tensor.in_place = True
            tensor.makers = (argument.storage.maker,) if argument.storage.maker else ()
            own.arguments[parameter] = tensor
        if any(tensors_in([self.body(*own.args, **own.kwargs)])):
            message = "a kernel returns nothing: take the output as an argument, and write it with out[:] = …"
            raise LoadError(message, self._where.file, self._where.line)


def _execute(
    name: str,
    where: Frame,
    tensors: list[Argument],
    devices: list[Running],
    bodies: Sequence[Callable[[], None]],
    is_entry: bool = False,
    names_devices: bool = False,
) -> None:
    launch, shared, given = Launch(LANGUAGE, DEFAULT_CHIP), devices[0].shared, []
    for each in tensors:
        storage = each.storage
        storage.maker = storage.maker or _argument_operation(
            storage.name, storage.dtype.name + shape_text(storage.shape), where
        )
        given.append(storage.maker)
    arguments.begin(launch, name, tensors, is_entry)
    cluster, expected = Cluster(len(devices), launch), goldens.take(name, tensors)
    for active in devices:
        active.device, active.cluster = launch.device(active.rank if names_devices else None), cluster
    missing: list[Argument] = []
    try:
        cluster.run([partial(active.run, body) for active, body in zip(devices, bodies, strict=True)])
        missing = outputs.forgotten(tensors, shared, [each for active in devices for each in active.operations])
        outputs.report_gaps(tensors, shared)
        missing += goldens.expect(expected, shared.writes)
    finally:
        called = [each for active in devices for each in active.operations]
        used = {source for each in called for source in each.sources}
        launch.describe([*(each for each in given if each in used), *called])
        written = [each for each in tensors if each.is_output or each.storage in shared.writes or each in missing]
        taken = [each for each in tensors if each not in written or each.storage in shared.read or is_entry]
        launch.amend([each.storage for each in taken if not each.is_output], [each.storage for each in written])
    for each in written:
        arguments.give_back(each)


def _argument_operation(name: str, type_text: str, where: Frame) -> Operation:
    return Operation(ARGUMENT, (where,), (name,), results=[(name, type_text)], calls=1)


def jit(body: Callable[..., Any] | None = None, *, verify_options: Any = None, **_: Any) -> Any:
    """The other options tune the vendor's compiler, or choose between its simulator and a chip."""
    decorate = partial(Kernel, verify_options=verify_options)
    return decorate(body) if body else decorate


def op_wrapper(body: Callable[..., Any]) -> Callable[..., Any]:
    """Lets a function call `pypto_impl`, whose tensors are here the same as any others."""
    return body


_recorded: list[tuple[str, Frame, list[Tensor], Running]] = []


def function(name: Any, *tensors: Tensor) -> Any:
    """As a decorator it marks a helper, which needs nothing here. As a `with`, it records a kernel to be run later."""
    return name if callable(name) else _recording(str(name), list(tensors))


@contextmanager
def _recording(name: str, tensors: list[Tensor]) -> Iterator[list[None]]:
    """Some programs loop over what it gives, once for each way through their branches."""
    if maybe_running():
        yield [None]
        return
    active, where = Running(Shared()), host().stack()[0]
    for position, tensor in enumerate(tensors):
        storage = tensor.value.window.storage
        tensor.name = storage.name = tensor.name or f"argument{position}"
        storage.maker, storage.external = _argument_operation(tensor.name, tensor.type_text, where), True
        tensor.is_argument, tensor.makers = True, (storage.maker,)
    token = ACTIVE.set(active)
    try:
        yield [None]
    finally:
        ACTIVE.reset(token)
    _recorded[:] = [(name, where, tensors, active)]
    if data := goldens.take_data():  # the vendor verifies a kernel with these as soon as it is recorded
        _device_run_once_data_from_host(*data)


def _device_run_once_data_from_host(*data: Any) -> None:
    if not _recorded:
        raise LoadError("there is no kernel to run: record one with `with pypto.function(...)` first")
    name, where, tensors, active = _recorded[0]
    if len(data) != len(tensors):
        raise LoadError(f"{name} takes {len(tensors)} tensors, not {len(data)}")
    described = [arguments.describe(tensor.name, given, None) for tensor, given in zip(tensors, data, strict=True)]
    for argument, tensor in zip(described, tensors, strict=True):
        given, argument.storage = argument.storage, tensor.value.window.storage
        if argument.array is None or argument.array.nbytes != tensor.value.window.byte_span[1]:
            raise LoadError(
                f"{tensor.name} is {tensor.type_text}, but is given {given.dtype.name}{shape_text(given.shape)}"
            )
        argument.array = argument.array.reshape((*argument.storage.shape[:-1], -1))
    nodes = list(active.nodes)
    _execute(name, where, described, [active], [lambda: None])
    active.nodes = nodes


def _device_init() -> None:
    """A simulated device is always ready, and each launch has ended by the time that its call returns."""


_device_fini = _device_synchronize = _device_init
