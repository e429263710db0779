"""Local memory is a stack: a tensor goes above all that is alive, and its space is free once its scope ends."""

from collections.abc import Sequence
from math import prod
from typing import Any

from simulator.chip import Buffer
from simulator.dtypes import DType
from simulator.frontends.tik.expressions import Expr, Whole, ceil_div, widened
from simulator.frontends.tik.program import Program
from simulator.frontends.tik.storage import Storage
from simulator.isa.definition import BLOCK, FRACTAL
from simulator.recording.records import Declaration


def declare(
    program: Program,
    name: str,
    buffer: Buffer,
    kind: DType,
    shape: Sequence[Whole],
    alias: str = "",
    size_bytes: Whole | None = None,
    address: Whole | None = None,
) -> Storage:
    """`size_bytes` and `address` overrule the shape and the stack."""
    known_shape = tuple(-1 if isinstance(length, Expr) else length for length in shape)
    declaration = Declaration(name, buffer, kind, known_shape, program.stack[0], alias="" if alias == name else alias)
    is_scoped = buffer not in (Buffer.GM, Buffer.REG)
    lifetime = program.lifetime if is_scoped else program.outermost
    lengths = [program.snapshot(length) for length in shape] if is_scoped else list(shape)
    storage = Storage(declaration, lengths, program.new_register(), lifetime)
    program.storages.append(storage)
    if buffer is Buffer.GM:
        return storage
    alignment = {Buffer.L0A: FRACTAL, Buffer.L0B: FRACTAL, Buffer.L0C: 256 * kind.size}.get(buffer, BLOCK)
    size = prod(map(widened, lengths)) * kind.size if size_bytes is None else size_bytes
    storage.size_bytes = program.snapshot(size)
    storage.pitch_bytes = program.snapshot(ceil_div(storage.size_bytes, alignment) * alignment)
    if address is None:
        storage.address = program.snapshot(ceil_div(lifetime.used_bytes.get(buffer, 0), alignment) * alignment)
        lifetime.used_bytes[buffer] = storage.address + storage.pitch_bytes * lifetime.copies
    else:
        storage.address = program.snapshot(address)
    if is_scoped:
        program.keep_alive(storage)
        storage.link = lifetime.link
    if storage.is_placed_late:
        _place_at_run_time(program, storage)
    return storage


def free_bytes(program: Program, buffer: Buffer) -> int:
    used = program.lifetime.used_bytes.get(buffer, 0)
    return program.chip.capacity.get(buffer, 0) - (used if isinstance(used, int) else 0)


def _place_at_run_time(program: Program, storage: Storage) -> None:
    """Python places it, and so is asked only when the address or the size is new."""
    last_address, last_size = program.new_register(value=-1), program.new_register()
    unchanged = program.jump_unless((last_address != storage.address) | (last_size != storage.size_bytes))
    program.assign(last_address, storage.address)
    program.assign(last_size, storage.size_bytes)

    def place(block: Any) -> None:
        block.place(storage)

    program.ask_host(place)
    program.land(unchanged)
