"""Tensors on the device: making them, and reading and writing their elements as CPU tensors."""

import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from simulator.frontends.torch_device.backend import state
from simulator.frontends.torch_device.library import internals, on_cpu_key, torch
from simulator.frontends.torch_device.memory import FRACTAL_NZ, Block, arena

DEVICE = "npu"

_MOST_RUNS = 4096  # of one write; with more, the gaps count as written too
_FRACTAL_ROWS = 16


@dataclass(frozen=True)
class Origin:
    block: Block
    views: tuple[tuple[tuple[int, ...], tuple[int, ...], int], ...]  # shape, strides and offset, each over the last


def is_on_device(value: Any) -> bool:
    return isinstance(value, torch().Tensor) and value.device.type == DEVICE


def block_of(tensor: Any) -> Block | None:
    """None for memory that a binding allocated itself."""
    return arena().near(tensor.untyped_storage().data_ptr())


def dtype_name(dtype: Any) -> str:
    return str(dtype).removeprefix("torch.")


def new_tensor(shape: Sequence[int], strides: Sequence[int], dtype: Any, room_elems: int = 0) -> Any:
    tensor = internals()._acc.create_empty_tensor((0,), dtype)  # noqa: SLF001
    size_bytes = max(span_elems(shape, strides), room_elems) * dtype.itemsize
    return lay_over(tensor, new_storage(size_bytes, dtype, shape), 0, shape, strides)


def new_storage(size_bytes: int, dtype: Any, shape: Sequence[int]) -> Any:
    state.backend.check()
    for gone in arena().sweep():
        if gone.memory is not None:
            state.backend.free(gone)
    block = arena().allocate(size_bytes, dtype_name(dtype), tuple(shape))
    storage = _storage_at(block.start, f"{DEVICE}:0", size_bytes)
    weakref.finalize(storage, arena().free, block).atexit = False
    return storage


def lay_over(tensor: Any, storage: Any, offset: int, shape: Sequence[int], strides: Sequence[int]) -> Any:
    return on_cpu_key(torch().ops.aten.set_.source_Storage_storage_offset, tensor, storage, offset, shape, strides)


def span_elems(shape: Sequence[int], strides: Sequence[int]) -> int:
    return 1 + sum((size - 1) * stride for size, stride in zip(shape, strides, strict=True)) if all(shape) else 0


def to_device(values: Any) -> Any:
    shaped = torch().empty_like(values, device="meta")
    made = new_tensor(shaped.shape, shaped.stride(), values.dtype)
    store(made, values)
    return made


def to_fractals(values: Any) -> Any:
    """A tensor whose memory is in the NZ format, and which torch still sees in row order."""
    shape, rows = values.shape, values.clone(memory_format=torch().contiguous_format)
    made = new_tensor(shape, rows.stride(), values.dtype, room_elems=prod(_fractal_shape(rows)))
    block = block_of(made)
    assert block
    block.format, block.rows, block.shape = FRACTAL_NZ, rows, _fractal_shape(rows)
    _encode(block)
    return made


def fetch(tensor: Any) -> Any:
    """A CPU tensor over the same elements, for reading."""
    state.backend.check()
    block = block_of(tensor)
    if block and block.memory is not None and tensor.numel():
        state.backend.read(block, *((0, block.size_bytes) if block.rows is not None else _byte_span(tensor)))
        if block.rows is not None:
            _decode(block)
    return host_view(tensor)


def store(tensor: Any, values: Any) -> None:
    """`values` are on the CPU, and are broadcast and converted."""
    state.backend.check()
    block = block_of(tensor)
    if block is None or not tensor.numel():
        host_view(tensor).copy_(values)
    elif block.rows is not None:
        fetch(tensor).copy_(values)
        _encode(block)
    elif block.memory is None:
        host_view(tensor).copy_(values)
        _mark_written(block, tensor)
    else:  # the journal needs the old bytes, so the recorder makes the change
        start, end = _byte_span(tensor)
        changed = block.data[start:end].copy()
        torch().from_numpy(changed).view(tensor.dtype).as_strided(tensor.shape, tensor.stride()).copy_(values)
        for low, high in runs_of(_byte_mask(tensor)):
            state.backend.write(block, start + low, changed[low:high])


def host_view(tensor: Any) -> Any:
    """A CPU tensor over the same elements. The recording hears nothing of its use."""
    storage, block = tensor.untyped_storage(), block_of(tensor)
    if block and block.rows is not None:
        twin = block.rows.untyped_storage()
    else:
        twin = _storage_at(storage.data_ptr(), "cpu", storage.nbytes())
        twin.keeps_alive = storage
    empty = torch().empty(0, dtype=tensor.dtype, device="cpu")
    return empty.set_(twin, tensor.storage_offset(), tensor.shape, tensor.stride())


def remember_copy(source: Any, target: Any) -> None:
    """So that a comparison of the copy can be put down to the elements that a kernel wrote."""
    is_whole = target.is_contiguous() and target.numel() * target.element_size() == target.untyped_storage().nbytes()
    if is_whole and source.shape == target.shape and (origin := origin_of(source)):
        target.untyped_storage().npu_origin = origin


def origin_of(tensor: Any) -> Origin | None:
    """Where in a recorded block its elements lie, or may have been copied from."""
    block = block_of(tensor) if is_on_device(tensor) else None
    view = tuple(tensor.shape), tensor.stride(), tensor.storage_offset()
    if block and block.memory is not None:
        return Origin(block, (view,))
    copied = getattr(tensor.untyped_storage(), "npu_origin", None)
    return copied and Origin(copied.block, (*copied.views, view))


def runs_of(mask: NDArray[np.bool_]) -> list[tuple[int, int]]:
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return [(edges[0], edges[-1])] if len(edges) > 2 * _MOST_RUNS else list(zip(edges[::2], edges[1::2], strict=True))


def _storage_at(address: int, device: str, size_bytes: int) -> Any:
    return internals()._construct_storage_from_data_pointer(address, torch().device(device), size_bytes)  # noqa: SLF001


def _byte_span(tensor: Any) -> tuple[int, int]:
    start = tensor.storage_offset() * tensor.element_size()
    return start, start + span_elems(tensor.shape, tensor.stride()) * tensor.element_size()


def _byte_mask(tensor: Any) -> NDArray[np.bool_]:
    """Over its span."""
    (start, end), size = _byte_span(tensor), tensor.element_size()
    mask = np.zeros(end - start, np.bool_)
    np.lib.stride_tricks.as_strided(mask, (*tensor.shape, size), (*(each * size for each in tensor.stride()), 1))[:] = 1
    return mask


def _mark_written(block: Block, tensor: Any) -> None:
    if block.written is True or tensor.numel() * tensor.element_size() == block.size_bytes:
        block.written = True
        return
    if block.written is False:
        block.written = np.zeros(block.size_bytes, np.bool_)
    block.written[slice(*_byte_span(tensor))] |= _byte_mask(tensor)


def _fractal_shape(rows: Any) -> tuple[int, ...]:
    *batch, height, width = rows.shape
    columns = 32 if rows.element_size() == 1 else 16
    return (*batch, -(-width // columns), -(-height // _FRACTAL_ROWS), _FRACTAL_ROWS, columns)


def _as_rows(fractals: Any) -> Any:
    """With the axes of rows, of fractals across, and of columns in a fractal."""
    return fractals.flatten(-3, -2).transpose(-3, -2)


def _encode(block: Block) -> None:
    fractals = torch().zeros(block.shape, dtype=block.rows.dtype, device="cpu")
    padded = _as_rows(fractals).flatten(-2).clone()
    padded[..., : block.rows.shape[-2], : block.rows.shape[-1]] = block.rows
    _as_rows(fractals).copy_(padded.unflatten(-1, (-1, block.shape[-1])))
    data = fractals.reshape(-1).view(torch().uint8).numpy()
    if block.memory is None:
        block.data[:], block.written = data, True
    else:
        state.backend.write(block, 0, data)


def _decode(block: Block) -> None:
    fractals = torch().from_numpy(block.data).view(block.rows.dtype).reshape(block.shape)
    with torch().inference_mode(block.rows.is_inference()):
        block.rows.copy_(_as_rows(fractals).flatten(-2)[..., : block.rows.shape[-2], : block.rows.shape[-1]])
