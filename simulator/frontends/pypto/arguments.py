"""A kernel's tensors: from the caller's arrays or from specs, into global memory, and back."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.dtypes import DType
from simulator.errors import LoadError
from simulator.frontends.hosting import host
from simulator.frontends.inputs import Wanted, resolve_inputs
from simulator.frontends.pypto.enums import DataType, StatusType, TileOpFormat, data_type, stored_as
from simulator.frontends.pypto.tensors import Tensor
from simulator.frontends.specs import TensorSpec
from simulator.frontends.tiler.launching import Launch
from simulator.frontends.tiler.windows import Shape, Storage, shape_text
from simulator.frontends.torch_device.tensors import host_view, is_on_device
from simulator.hints import did_you_mean

__all__ = ["from_torch"]


@dataclass(eq=False)
class Argument:
    storage: Storage
    dtype: Any
    format: Any
    dynamic_axes: Sequence[int] = ()
    array: NDArray[Any] | None = None  # the caller's own memory, which gets the results
    is_output: bool = False  # given as an `out` spec


def is_tensor(given: Any) -> bool:
    torch = sys.modules.get("torch")
    return isinstance(given, np.ndarray | TensorSpec | Tensor) or bool(torch and isinstance(given, torch.Tensor))


def from_torch(
    tensor: Any, name: str = "", dynamic_axis: Any = None, tensor_format: Any = None, dtype: Any = None
) -> Tensor:
    array = _array(tensor, name or "the tensor")
    made = Tensor(list(array.shape), dtype or _dtype(array, name or "the tensor"), name, tensor_format)
    vars(made).update(array=array, dynamic_axes=list(dynamic_axis or ()))
    return made


def array_of(given: Any, name: str) -> NDArray[Any]:
    """Shares the caller's memory."""
    if isinstance(given, Tensor):
        if "array" not in vars(given):
            raise LoadError(f"{name} has no data: pass a NumPy array, a torch tensor, or what from_torch gives")
        return vars(given)["array"]
    if not isinstance(given, np.ndarray):
        torch, given = sys.modules["torch"], (host_view(given) if is_on_device(given) else given).detach()
        try:
            given = (
                given.view(torch.int16).numpy().view(DType.bfloat16.numpy)
                if given.dtype == torch.bfloat16
                else given.numpy()
            )
        except TypeError:
            raise LoadError(f"npuviz does not support {given.dtype}, the type of {name}") from None
    return np.atleast_1d(given)


def _array(given: Any, name: str) -> NDArray[Any]:
    array = array_of(given, name)
    if not array.flags.c_contiguous:
        raise LoadError(f"{name} is not contiguous: call contiguous() or np.ascontiguousarray first")
    return array


def _dtype(array: NDArray[Any], name: str) -> Any:
    if array.dtype == bool:
        return DataType.DT_BOOL
    if array.dtype.name not in DType.__members__:
        raise LoadError(
            f"{name} is {array.dtype.name}, which the chip does not have: convert it to float32 or narrower"
        )
    return data_type(DType[array.dtype.name])


def describe(name: str, given: Any, annotation: Any, leading: Shape = ()) -> Argument:
    """`leading` is an axis of devices that the annotation does not show."""
    if isinstance(given, TensorSpec):
        if given.format != "ND":
            raise LoadError(f"give {name} in its logical shape: npuviz keeps a PyPTO tensor as ND, whatever its format")
        array, dtype, shape = None, DataType.DT_BOOL if given.is_bool else data_type(given.dtype), given.shape
    else:
        array = _array(given, name)
        dtype, shape = given.dtype if isinstance(given, Tensor) else _dtype(array, name), array.shape
    if shape[: len(leading)] != leading or len(shape) == len(leading):
        raise LoadError(
            f"{name} is {shape_text(shape)}, but needs a first axis of {leading[0]}, for the devices, and more"
        )
    described = annotation if isinstance(annotation, Tensor) else Tensor.__class_getitem__(())
    if described.dtype and stored_as(described.dtype) is not stored_as(dtype):
        raise LoadError(f"{name} is {dtype.name}, but the kernel takes {described.dtype.name}")
    dynamic = _dynamic_axes(name, shape[len(leading) :], described.declared_shape)
    format = given.format if isinstance(given, Tensor) and given.format is TileOpFormat.TILEOP_NZ else described.format
    storage = Storage(stored_as(dtype), shape, name, mutable=True)
    dynamic += given.dynamic_axes if isinstance(given, Tensor) else []
    return Argument(storage, described.dtype or dtype, format, dynamic, array, getattr(given, "is_output", False))


def _dynamic_axes(name: str, shape: Shape, declared: Any) -> list[int]:
    marks = list(declared) if isinstance(declared, list | tuple) and declared else [...]
    if marks[-1] is Ellipsis:
        marks[-1:] = [StatusType.STATIC] * (len(shape) - len(marks) + 1)
    sizes = zip(marks, shape, strict=False)
    if len(marks) != len(shape) or any(type(mark) is int and mark not in (size, -1) for mark, size in sizes):
        wanted = ", ".join("..." if mark is Ellipsis else str(getattr(mark, "name", mark)) for mark in declared)
        raise LoadError(f"{name} is {shape_text(shape)}, but the kernel takes [{wanted}]")
    return [axis for axis, mark in enumerate(marks) if mark in (StatusType.DYN, StatusType.DYNAMIC, -1)]


class _Overrides:
    """The job's inputs for a script, which apply to each launch that has a tensor of that name."""

    def __init__(self) -> None:
        job = host().job
        if job.alias:
            raise LoadError("a script passes its own tensors, so alias cannot apply: pass one array twice instead")
        if not isinstance(job.inputs, dict):
            raise LoadError("a script passes its own tensors, so give the inputs that replace them by name")
        self._supplied, self._seen = job.inputs, list[str]()
        host().final_checks.append(self._check_all_used)

    def of(self, arguments: list[Argument]) -> dict[Argument, NDArray[Any]]:
        self._seen += [each.storage.name for each in arguments]
        chosen = [each for each in arguments if self._supplied.get(each.storage.name) is not None]
        wanted = [Wanted(each.storage.name, each.storage.dtype, each.storage.shape) for each in chosen]
        arrays, _ = resolve_inputs([self._supplied[each.name] for each in wanted], wanted, host().job.seed)
        return dict(zip(chosen, arrays, strict=True))

    def _check_all_used(self) -> None:
        if stray := next((name for name in self._supplied if name not in self._seen), None):
            raise LoadError(f"no kernel of the script has an input named {stray!r}{did_you_mean(stray, self._seen)}")


def begin(launch: Launch, name: str, arguments: list[Argument], is_entry: bool) -> None:
    """The job's data wins over the caller's."""
    job = host().job
    inputs, outputs = ([each for each in arguments if each.is_output == role] for role in (False, True))
    contents, made_up = {each: each.array for each in inputs}, list[str]()
    if is_entry:
        wanted = [
            Wanted(each.storage.name, each.storage.dtype, each.storage.shape, is_bool=each.dtype is DataType.DT_BOOL)
            for each in inputs
        ]
        given = {each.storage.name: each.array for each in inputs}
        arrays, made_up = resolve_inputs(job.inputs, wanted, job.seed, given)
        contents = dict(zip(inputs, arrays, strict=True))
        names = [each.storage.name for each in arguments]
        if stray := next((name for name in job.alias if name not in names), None):
            raise LoadError(f"alias names {stray!r}, which is no tensor of the kernel{did_you_mean(stray, names)}")
    elif job.inputs or job.alias:
        contents |= host().state(_Overrides).of(inputs)
    bound: dict[Any, Storage] = {}
    for each in (*inputs, *outputs):
        place = (each.array.ctypes.data, each.array.nbytes) if each.array is not None else each.storage.name
        other = job.alias.get(each.storage.name) if is_entry else None
        if other and other not in bound:
            raise LoadError(
                f"alias names {other!r}, which is no input{did_you_mean(other, [i.storage.name for i in inputs])}"
            )
        launch.bind(each.storage, contents.get(each), same_as=bound.get(other or place))
        bound[place] = bound[each.storage.name] = each.storage
    launch.begin(name, [each.storage for each in inputs], [each.storage for each in outputs], made_up)


def give_back(argument: Argument) -> None:
    if argument.array is not None:
        if not argument.array.flags.writeable:
            raise LoadError(f"the kernel writes {argument.storage.name}, but that array is read-only")
        argument.array.view(np.uint8)[...] = host().recorder.array(argument.storage.tensor).view(np.uint8)
