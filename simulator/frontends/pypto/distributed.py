"""`pypto.distributed`: tensors with a copy on each device, and the signals that order accesses to them.

Each call takes `pred`, the tokens that it must follow. A device's calls run in the order of the source, and
`predecessors.py` reports those that `pred` leaves unordered.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from simulator.dtypes import DType
from simulator.errors import LoadError
from simulator.frontends.pypto.cluster import Waiting
from simulator.frontends.pypto.enums import AtomicType, DataType, OpType, stored_as
from simulator.frontends.pypto.predecessors import Predecessors
from simulator.frontends.pypto.running import running
from simulator.frontends.pypto.scalars import SymbolicScalar, symbol
from simulator.frontends.pypto.signals import Area, Group, Mailbox
from simulator.frontends.pypto.tensors import Tensor, result, sizes_of, valid_within, value_of
from simulator.frontends.pypto.tiles import check_vector_tile
from simulator.frontends.pypto.views import put
from simulator.frontends.tiler.arithmetic import cast, fill
from simulator.frontends.tiler.graph import operation, own_tiles
from simulator.frontends.tiler.shaping import copied, write
from simulator.frontends.tiler.stages.messages import Signal, Wait
from simulator.frontends.tiler.stages.small import Peek
from simulator.frontends.tiler.values import Value, whole
from simulator.frontends.tiler.windows import Shape, Storage, shape_text
from simulator.isa.moves import Atomic
from simulator.messages import Message

__all__ = [
    *("create_shmem_signal", "create_shmem_tensor", "my_symbolic_pe", "shmem_barrier_all", "shmem_clear_data"),
    *("shmem_clear_signal", "shmem_get", "shmem_load", "shmem_put", "shmem_signal", "shmem_store", "shmem_view"),
    "shmem_wait_until",
]

_EVERY_DEVICE = -1


@dataclass
class _Symmetric:
    name: str
    dtype: Any
    copies: list[Storage]
    mailboxes: dict[tuple[int, Any], Mailbox]  # by the device that has it, and the copy or the barrier that it is about
    barriers: Counter[int] = field(default_factory=Counter)  # how many each device has reached
    puts: Predecessors = field(default_factory=partial(Predecessors, "put"))
    waits: Predecessors = field(default_factory=partial(Predecessors, "wait"))


@dataclass(frozen=True)
class ShmemTensor:
    """A window on every copy of a symmetric tensor."""

    symmetric: _Symmetric
    start: Shape
    shape: Shape
    valid: Shape

    def on(self, pe: Any) -> Value:
        copies = self.symmetric.copies
        if not hasattr(pe, "__index__") or not 0 <= pe < len(copies):
            raise LoadError(f"the group's devices are 0 to {len(copies) - 1}, not {pe!r}")
        return Value(copies[pe].whole().part(self.start, self.shape), self.valid)

    @property
    def area(self) -> Area:
        return tuple(slice(first, first + size) for first, size in zip(self.start, self.shape, strict=True))


def _part(tensor: ShmemTensor, shape: Any, offsets: Any, valid_shape: Any = None) -> ShmemTensor:
    if not isinstance(tensor, ShmemTensor):
        raise LoadError(f"expected what create_shmem_tensor gives, not {type(tensor).__name__}")
    sizes = tensor.shape if shape is None else sizes_of(shape)
    start = (0,) * len(tensor.shape) if offsets is None else sizes_of(offsets, "the offsets")
    fits = len(sizes) == len(start) == len(tensor.shape) and all(
        np.add(start, valid_within(valid_shape, sizes)) <= tensor.shape
    )
    if not fits:
        raise LoadError(
            f"{shape_text(sizes)} at {shape_text(start)} is no part of {tensor.symmetric.name}, "
            f"{shape_text(tensor.shape)}"
        )
    valid = valid_within(valid_shape or np.subtract(tensor.valid, start).tolist(), sizes)
    return replace(tensor, start=tuple(np.add(tensor.start, start).tolist()), shape=sizes, valid=valid)


def token() -> Tensor:
    """Its instruction is dropped unless something reads it."""
    with own_tiles():
        return result(fill(DType.int32, (1, 1), 0))


def symmetric_tensor(group_name: str, n_pes: int, dtype: Any, shape: Any, name: str) -> ShmemTensor:
    active, sizes = running(), sizes_of(shape)
    if not group_name or not hasattr(n_pes, "__index__") or n_pes < 1:
        raise LoadError(f"it needs a group's name and its number of devices, not {group_name!r} and {n_pes!r}")
    if not hasattr(active, "cluster"):
        raise LoadError("npuviz supports it only in a pypto.jit kernel")
    group = active.cluster.groups.setdefault(group_name, Group(int(n_pes)))
    if n_pes != group.size or n_pes < active.cluster.size:
        raise LoadError(f"the group {group_name!r} has {max(group.size, active.cluster.size)} devices, not {n_pes}")
    if group.created[active.rank] == len(group.tensors):
        copies = [
            Storage(stored_as(dtype), sizes, f"npu{pe}.{name}", active.operation, True, shared=True)
            for pe in range(n_pes)
        ]
        for storage in copies:
            active.cluster.launch.bind(storage, np.zeros(sizes, storage.dtype.numpy))
        group.tensors.append(_Symmetric(name, dtype, copies, defaultdict(partial(Mailbox, sizes))))
    symmetric = group.tensors[group.created[active.rank]]
    group.created[active.rank] += 1
    if (symmetric.dtype, symmetric.copies[0].shape) != (dtype, sizes):
        raise LoadError(
            f"another device made {symmetric.name} at this point: all must create the same tensors in the same order"
        )
    return ShmemTensor(symmetric, (0,) * len(sizes), sizes, sizes)


@operation
def create_shmem_tensor(group_name: str, n_pes: int, dtype: Any, shape: Any) -> ShmemTensor:
    called = running().operation
    assert called
    return symmetric_tensor(group_name, n_pes, dtype, shape, called.label)


@operation
def create_shmem_signal(group_name: str, n_pes: int) -> ShmemTensor:
    return create_shmem_tensor(group_name, n_pes, DataType.DT_INT32, [1, 8])


def my_symbolic_pe(group_name: str) -> SymbolicScalar:
    return symbol(running().rank)


def shmem_view(src: ShmemTensor, shape: Any, offsets: Any, *, valid_shape: Any = None) -> ShmemTensor:
    return _part(src, shape, offsets, valid_shape)


def _put(
    src: Tensor, offsets: Any, dst: ShmemTensor, dst_pe: int, *, put_op: Any = AtomicType.SET, pred: Any = None
) -> Tensor:
    target, start = _part(dst, None, None).on(dst_pe), sizes_of(offsets, "the offsets")
    if not value_of(src).rank == len(start) == target.rank:
        raise LoadError(
            f"{src.type_text}, the offsets and {dst.symmetric.name}, {shape_text(dst.shape)}, differ in axes"
        )
    if src.value.dtype is not target.dtype and not (src.value.dtype.is_float and target.dtype is DType.float32):
        raise LoadError(f"{dst.symmetric.name} is {target.dtype.name}, but is given {src.value.dtype.name}")
    check_vector_tile([src.value])
    atomic = Atomic.ADD if put_op is AtomicType.ADD else Atomic.NONE
    put(cast(src.value, target.dtype), start, target.window, dst.symmetric.name, atomic)
    dst.symmetric.puts.note()
    return token()


def _get(
    src: ShmemTensor, src_pe: int, shape: Any = None, offsets: Any = None, *, valid_shape: Any = None, pred: Any = None
) -> Tensor:
    source = _part(src, shape, offsets, valid_shape).on(src_pe)
    check_vector_tile([source])
    src.symmetric.waits.require(src.symmetric.name)
    return result(copied(source), src.symmetric.dtype)


# The tiler keeps a value in UB wherever it can, so the forms for UB and for global memory are the same.
shmem_put, shmem_store = operation(_put, "shmem_put"), operation(_put, "shmem_store")
shmem_get, shmem_load = operation(_get, "shmem_get"), operation(_get, "shmem_load")


def _send(boxes: list[Mailbox], area: Area, value: int, adds: bool) -> None:
    def deliver(channel: int) -> None:
        for box in boxes:
            box.send(area, value, adds, channel)

    running().add(Signal(deliver))


def _receive(box: Mailbox, area: Area, value: int, clears: bool, subject: Message) -> None:
    active = running()
    assert active.operation
    where = active.operation.stack[0]

    def describe() -> Message:
        held = int(min(box.values[area].flat, key=lambda held: held == value))
        return Message(
            "pypto.device-waits", device=active.rank, line=where.line, subject=subject, value=value, held=held
        )

    waiting = Waiting(partial(box.reaches, area, value), describe, where)

    def receive() -> list[int]:
        active.cluster.wait(active.rank, waiting)
        channels = box.channels(area)
        if clears:
            box.clear(area)
        return channels

    active.add(Wait(receive))


@operation
def shmem_signal(
    src: ShmemTensor,
    src_pe: int,
    signal: int,
    shape: Any = None,
    offsets: Any = None,
    *,
    target_pe: int,
    sig_op: Any = AtomicType.SET,
    pred: Any = None,
) -> Tensor:
    part = _part(src, shape, offsets)
    targets = range(len(src.symmetric.copies)) if target_pe == _EVERY_DEVICE else [target_pe]
    for pe in (src_pe, *targets):
        part.on(pe)
    src.symmetric.puts.require(src.symmetric.name)
    _send([src.symmetric.mailboxes[pe, src_pe] for pe in targets], part.area, int(signal), sig_op is AtomicType.ADD)
    return token()


@operation
def shmem_wait_until(
    src: ShmemTensor,
    src_pe: int,
    cmp_value: int = 0,
    shape: Any = None,
    offsets: Any = None,
    *,
    cmp: Any = OpType.EQ,
    clear_signal: bool = False,
    pred: Any = None,
) -> Tensor:
    part = _part(src, shape, offsets)
    part.on(src_pe)
    if cmp is not OpType.EQ:
        raise LoadError(f"only cmp=OpType.EQ exists, not {cmp}")
    box, subject = (
        src.symmetric.mailboxes[running().rank, src_pe],
        Message("pypto.signal", name=src.symmetric.name, offsets=shape_text(part.start)),
    )
    _receive(box, part.area, int(cmp_value), clear_signal, subject)
    src.symmetric.waits.note()
    return token()


@operation
def shmem_barrier_all(src: ShmemTensor, pred: Any = None) -> Tensor:
    symmetric, rank = _part(src, None, None).symmetric, running().rank
    symmetric.barriers[rank] += 1
    boxes = [symmetric.mailboxes[pe, ("barrier", symmetric.barriers[rank])] for pe in range(len(symmetric.copies))]
    corner = (slice(0, 1),) * len(src.shape)
    _send(boxes, corner, 1, adds=True)
    _receive(boxes[rank], corner, len(boxes), clears=False, subject=Message("pypto.barrier-count"))
    return token()


@operation
def shmem_clear_data(src: ShmemTensor, shape: Any = None, offsets: Any = None, *, pred: Any = None) -> Tensor:
    target = whole(_part(src, shape, offsets).on(running().rank).region)
    write(target.window, fill(target.dtype, target.shape, 0).window)
    return token()


@operation
def shmem_clear_signal(src: ShmemTensor, *, pred: Any = None) -> Tensor:
    part, rank = _part(src, None, None), running().rank

    def clear(_: Any) -> None:
        for pe in range(len(src.symmetric.copies)):
            src.symmetric.mailboxes[rank, pe].discard(part.area)

    running().add(Peek([], clear))
    return token()
