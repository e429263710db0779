"""Mixture of experts: tokens go to the devices of their experts, and come back weighted. Made of puts and barriers."""

from simulator.dtypes import DType
from simulator.errors import LoadError
from simulator.frontends.pypto.distributed import ShmemTensor, shmem_barrier_all, symmetric_tensor
from simulator.frontends.pypto.enums import DataType
from simulator.frontends.pypto.indices import indices_of
from simulator.frontends.pypto.running import running
from simulator.frontends.pypto.tensors import Tensor, like, result, value_of
from simulator.frontends.tiler import indexing
from simulator.frontends.tiler.arithmetic import apply, cast, choose, fill, positions, reduce
from simulator.frontends.tiler.graph import operation, own_tiles
from simulator.frontends.tiler.shaping import accumulated, concatenated, copied, reshaped, trimmed, write
from simulator.frontends.tiler.values import Value, whole
from simulator.isa.selection import Relation

__all__ = ["moe_combine", "moe_dispatch"]

_SKIPPED = -1  # the index of a row that is not sent


def _places(choices: Value, experts: int) -> tuple[Value, Value]:
    """For each expert, where each token goes among those that chose it; and how many did."""
    numbers = positions(experts, trailing=1)
    chosen = choose(choices.with_unit_axis(0), Relation.EQ, numbers, 1, 0)
    counts = accumulated("add", chosen, 1)
    places = choose(chosen, Relation.EQ, 1, apply("add", counts, -1), _SKIPPED)
    return places, counts.along(1, choices.shape[0] - 1, 1)


@operation
def moe_dispatch(
    x: Tensor, expert_ids: Tensor, group_name: str, n_pes: int, n_experts: int, shared_experts: int = 0
) -> tuple[Tensor, Tensor, Tensor]:
    """Gives this device's rows, packed by expert; the (device, slot) that each came from; and each expert's count."""
    if value_of(x).rank != 2 or indices_of(expert_ids).rank != 2 or x.value.valid[0] != expert_ids.value.valid[0]:
        raise LoadError(f"it takes [tokens, hidden] and [tokens, k], not {x.type_text} and {expert_ids.type_text}")
    if n_pes < 1 or n_experts < 1 or n_experts % n_pes or not 0 <= shared_experts < n_experts:
        raise LoadError(f"{n_experts} experts, {shared_experts} of them shared, do not divide among {n_pes} devices")
    rank, local, (tokens, hidden) = running().rank, n_experts // n_pes, x.value.valid
    indexing.check_range(expert_ids.value, n_experts)
    with own_tiles():
        choices = cast(trimmed(expert_ids.value), DType.int32)
        if shared_experts:
            choices = concatenated([choices, fill(DType.int32, (tokens, 1), rank % shared_experts)], 1)
        slots = tokens * choices.shape[1]
        rows = reshaped(
            trimmed(x.value).with_unit_axis(1).broadcast((tokens, choices.shape[1], hidden)), (slots, hidden)
        )
        origins = concatenated([fill(DType.int32, (slots, 1), rank), positions(slots, trailing=1)], 1)
        places, counts = _places(reshaped(choices, (slots,)), n_experts)
        inboxes = [
            symmetric_tensor(group_name, n_pes, dtype, [local, n_pes, *shape], name)
            for name, dtype, shape in (
                ("tokens", x.dtype, (slots, hidden)),
                ("origins", DataType.DT_INT32, (slots, 2)),
                ("counts", DataType.DT_INT32, (1, 8)),
            )
        ]
        for expert in range(n_experts):
            targets = [inbox.on(expert // local).window.at((expert % local, rank)) for inbox in inboxes]
            for target, values in zip(targets, (rows, origins), strict=False):
                indexing.put_rows(target, 1, places.along(0, expert, 1), values)
            write(targets[2].crop((1, 1)), counts.window.along(0, expert, 1))
        shmem_barrier_all(inboxes[2])
        packed, sources, totals = _pack(inboxes, rank)
    return like(x, packed), result(sources), result(totals)


def _pack(inboxes: list[ShmemTensor], rank: int) -> tuple[Value, Value, Value]:
    rows, origins, counts = (inbox.on(rank).window for inbox in inboxes)
    local, devices, slots, _ = rows.shape
    cells = [(expert, pe) for expert in range(local) for pe in range(devices)]
    sizes = [running().read(counts.at(cell).crop((1, 1))) for cell in cells]
    packed = []
    for inbox in (rows, origins):
        made, start = running().new(inbox.dtype, (devices * slots, inbox.shape[3]), mutable=True), 0
        for cell, size in zip(cells, sizes, strict=True):
            write(made.window.along(0, start, size), inbox.at(cell).along(0, 0, size))
            start += size
        packed.append(made._replace(valid=(start, inbox.shape[3])))
    totals = reduce("add", whole(counts.crop((local, devices, 1, 1))).without_axes([2, 3]), [1])
    return packed[0], packed[1], copied(totals.without_axes([1]))


@operation
def moe_combine(
    rows: Tensor, origins: Tensor, weights: Tensor, group_name: str, n_pes: int, shared_experts: int = 0
) -> Tensor:
    """Sends each row back to where `moe_dispatch` says that it came from, and gives each token's weighted sum."""
    if value_of(rows).rank != 2 or indices_of(origins).shape[1:] != (2,) or value_of(weights).rank != 2:
        listed = f"{rows.type_text}, {origins.type_text} and {weights.type_text}"
        raise LoadError(
            f"it takes [rows, hidden], the [rows, 2] origins from moe_dispatch, and [tokens, k]: not {listed}"
        )
    with own_tiles():
        factors = cast(trimmed(weights.value), DType.float32)
        if shared_experts:
            factors = concatenated([factors, fill(DType.float32, (factors.shape[0], 1), 1)], 1)
        (tokens, choices), hidden = factors.shape, rows.value.valid[1]
        inbox = symmetric_tensor(group_name, n_pes, rows.dtype, [tokens * choices, hidden], "returned")
        for pe in range(n_pes if origins.value.valid[0] else 0):
            slots = choose(origins.value.along(1, 0, 1), Relation.EQ, pe, origins.value.along(1, 1, 1), _SKIPPED)
            indexing.put_rows(inbox.on(pe).window, 1, slots, rows.value)
        shmem_barrier_all(inbox)
        returned = cast(reshaped(inbox.on(running().rank), (tokens, choices, hidden)), DType.float32)
        total = reduce("add", apply("mul", returned, factors.with_unit_axis(2)), [1])
        return like(rows, cast(total, rows.value.dtype).without_axes([1]))
