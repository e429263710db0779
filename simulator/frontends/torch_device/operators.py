"""torch's own operators on the device. They run on the CPU, over the same bytes, and issue no instructions."""

from collections.abc import Callable, Sequence
from functools import cache, partial, wraps
from typing import Any

import numpy as np

from simulator.frontends.torch_device import tensors
from simulator.frontends.torch_device.backend import state
from simulator.frontends.torch_device.library import internals, on_cpu_key, torch
from simulator.frontends.torch_device.tensors import DEVICE, fetch, is_on_device, new_tensor, store
from simulator.frontends.torch_device.torch_npu import get_npu_format, npu_format_cast

_KEY = "PrivateUse1"
_MOST_PRODUCTS = 1 << 34  # beyond this, a matrix product is left to torch's faster order
_RESHAPING = ("aten::set_", "aten::is_set_to")
# Their general forms ask for a backend's own kernel, and do not come to the fallback.
_WHOLE = ("convolution", "convolution_backward", "native_layer_norm", "native_group_norm")
_PINNING_FACTORIES = (
    "empty empty_like empty_strided zeros zeros_like ones ones_like full rand randn randint arange tensor"
)
_FOR_BINDINGS: dict[str, Callable[..., Any]] = {
    "get_npu_format(Tensor tensor) -> int": get_npu_format,
    "npu_format_cast(Tensor tensor, int format) -> Tensor": npu_format_cast,
}


@cache
def register() -> list[Any]:
    """The registrations last as long as the libraries that it gives."""
    aten, others = torch().library.Library("aten", "IMPL"), torch().library.Library("_", "IMPL")
    own = {
        "empty.memory_format": _empty,
        "empty_strided": _empty_strided,
        "empty_like": _empty_like,
        "_copy_from": _copy_from,
        "_to_copy": _to_copy,
        "resize_": _resize,
        "record_stream": lambda tensor, stream: None,  # freed memory is never handed out under a launch
    }
    for name, function in own.items():
        aten.impl(name, function, _KEY)
    for name in _WHOLE:
        aten.impl(name, partial(_fallback, getattr(torch().ops.aten, name).default), _KEY)
    for name in ("mm", "bmm"):
        aten.impl(f"{name}.out", partial(_product, getattr(torch().ops.aten, name).out), _KEY)
    others.fallback(_fallback, _KEY)
    # Pinned memory is any memory of the host's, with a mark.
    aten.impl("_pin_memory", lambda tensor, device=None: _pinned(tensor.clone()), "CPU")
    aten.impl("is_pinned", lambda tensor, device=None: hasattr(tensor.untyped_storage(), "is_npu_pinned"), "CPU")
    for name in _PINNING_FACTORIES.split():
        setattr(torch(), name, _pinning_itself(getattr(torch(), name)))
    own_library = torch().library.Library("npuviz", "DEF")  # for the C++ of bindings
    for schema, function in _FOR_BINDINGS.items():
        own_library.impl(own_library.define(schema), function, _KEY)
    return [aten, others, own_library]


def _pinned(tensor: Any) -> Any:
    tensor.untyped_storage().is_npu_pinned = True
    return tensor


def _pinning_itself(factory: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(factory)
    def make(*args: Any, pin_memory: bool = False, **kwargs: Any) -> Any:
        return _pinned(factory(*args, **kwargs)) if pin_memory else factory(*args, **kwargs)

    return make


def _empty(shape: Sequence[int], dtype: Any = None, memory_format: Any = None, **_: Any) -> Any:
    strides = torch().empty(shape, device="meta", memory_format=memory_format).stride()
    return _empty_strided(shape, strides, dtype)


def _empty_strided(shape: Sequence[int], strides: Sequence[int], dtype: Any = None, **_: Any) -> Any:
    return new_tensor(shape, strides, dtype or torch().get_default_dtype())


def _empty_like(like: Any, memory_format: Any = None, dtype: Any = None, device: Any = None, **_: Any) -> Any:
    """With plain strides. Some versions of torch_npu keep the tensor's, but shipped tests rely on those that do not."""
    device = like.device if device is None else device
    if device.type == DEVICE and memory_format in (None, torch().preserve_format):
        memory_format = torch().contiguous_format
    return _laid_out_like(like, memory_format, dtype, device)


def _laid_out_like(like: Any, memory_format: Any = None, dtype: Any = None, device: Any = None, **_: Any) -> Any:
    shaped = torch().empty_strided(like.shape, like.stride(), device="meta")
    strides = torch().empty_like(shaped, memory_format=memory_format).stride()
    return torch().empty_strided(like.shape, strides, dtype=dtype or like.dtype, device=device or like.device)


def _copy_from(source: Any, target: Any, non_blocking: bool = False) -> Any:
    values = fetch(source) if is_on_device(source) else source
    if is_on_device(target):
        store(target, values)
    else:
        target.copy_(values)
    if is_on_device(source) != is_on_device(target) and not non_blocking:
        state.backend.wait_for_stream(state.stream)
    if is_on_device(source):
        tensors.remember_copy(source, target)
    return target


def _to_copy(source: Any, non_blocking: bool = False, pin_memory: bool = False, **options: Any) -> Any:
    """torch's own would ask for pinned memory."""
    target = _laid_out_like(source, **options)
    return target if target.is_meta else _copy_from(source, target, non_blocking)


def _resize(tensor: Any, shape: Sequence[int], memory_format: Any = None) -> Any:
    if tuple(shape) == tensor.shape and memory_format is None:
        return tensor
    strides = torch().empty(shape, device="meta", memory_format=memory_format).stride()
    offset, storage = tensor.storage_offset(), tensor.untyped_storage()
    size_bytes = (offset + tensors.span_elems(shape, strides)) * tensor.element_size()
    if size_bytes > storage.nbytes():
        old, storage = storage, tensors.new_storage(size_bytes, tensor.dtype, shape)
        if kept := old.nbytes():
            store(bytes_in(storage, kept), fetch(bytes_in(old, kept)))
    return tensors.lay_over(tensor, storage, offset, shape, strides)


def bytes_in(storage: Any, count: int) -> Any:
    return tensors.lay_over(new_tensor((0,), (1,), torch().uint8), storage, 0, (count,), (1,))


def _product(operator: Any, left: Any, right: Any, *, out: Any) -> Any:
    """Of 16-bit floats, summed as the cube sums them, since tests ask a kernel for the very bits that this gives."""
    is_for_cube = left.dtype == right.dtype == out.dtype and left.dtype in (torch().float16, torch().bfloat16)
    if not is_for_cube or left.numel() * right.shape[-1] > _MOST_PRODUCTS:
        return _fallback(operator, left, right, out=out)
    shape = operator.overloadpacket(*(torch().empty_like(each, device="meta") for each in (left, right))).shape
    columns, rows = fetch(left).float().unsqueeze(-2), fetch(right).float().contiguous().unsqueeze(-3)
    sums = torch().zeros(shape, dtype=torch().float32, device="cpu")
    for column, row in zip(columns.unbind(-1), rows.unbind(-2), strict=True):
        sums.addcmul_(column, row)
    store(_resize(out, shape), sums)
    return out


def _fallback(operator: Any, *args: Any, **kwargs: Any) -> Any:
    if operator.is_view or operator.name().partition(".")[0] in _RESHAPING:
        return on_cpu_key(operator, *args, **kwargs)
    changed: dict[int, tuple[Any, Any]] = {}  # by the id of a copy: the tensor, and that copy

    def for_cpu(value: Any, is_changed: bool) -> Any:
        if isinstance(value, list | tuple):
            return [for_cpu(each, is_changed) for each in value]
        if isinstance(value, torch().device) and value.type == DEVICE:
            return torch().device("cpu")
        if is_changed and isinstance(value, torch().Tensor):
            copy = fetch(value).clone() if is_on_device(value) else value
            changed[id(copy)] = value, copy
            return copy
        return fetch(value) if is_on_device(value) else value

    def for_device(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return type(value)(map(for_device, value))
        if not isinstance(value, torch().Tensor):
            return value
        return changed[id(value)][0] if id(value) in changed else tensors.to_device(value)

    writes = _writes(operator)
    result = operator(
        *map(for_cpu, _with_numbers_wrapped(operator, args), writes.values()),
        **{name: for_cpu(value, writes[name]) for name, value in kwargs.items()},
    )
    for tensor, copy in changed.values():
        if tensor is not copy:
            store(_resize(tensor, copy.shape), copy)
    if isinstance(result, bool | int | float):  # the host has waited for it
        state.backend.wait_for_stream(state.stream)
    return for_device(result)


def _with_numbers_wrapped(operator: Any, args: Sequence[Any]) -> Sequence[Any]:
    """A number that torch has made a tensor of reaches us as a number, and most operators do not take it back so."""
    name, schema = operator.overloadpacket.__name__, operator._schema  # noqa: SLF001
    if internals()._should_allow_numbers_as_tensors(name):  # noqa: SLF001
        return args
    return [
        torch().from_numpy(np.array(value)) if isinstance(value, int | float) and str(each.type) == "Tensor" else value
        for each, value in zip(schema.arguments, args, strict=False)
    ]


@cache
def _writes(operator: Any) -> dict[str, bool]:
    arguments = operator._schema.arguments  # noqa: SLF001
    return {each.name: bool(each.alias_info and each.alias_info.is_write) for each in arguments}
