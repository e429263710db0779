"""Each flaw in words: what is wrong at a step, and what to change."""

from collections.abc import Callable
from dataclasses import dataclass

from simulator.chip import Buffer, Chip, Pipe
from simulator.isa.definition import BLOCK
from simulator.isa.lanes import REPEAT
from simulator.isa.wording import byte_size, counted
from simulator.performance.bank_map import bank_map
from simulator.recording.instruction import Access, Instruction
from simulator.recording.recording import Recording
from simulator.timing.model import Flaw
from simulator.timing.transfers import AMPLE_COPY_BYTES


@dataclass(frozen=True)
class Case:
    """The first step at which the worst site shows a flaw, and how often that site does."""

    recording: Recording
    instruction: Instruction
    count: int

    @property
    def chip(self) -> Chip:
        return self.recording.chip

    @property
    def call(self) -> str:
        return self.instruction.site.call

    def side(self, is_global: bool) -> Access:
        """Of a copy."""
        return next(one for one in self.instruction.operands.values() if (one.tensor.buffer is Buffer.GM) == is_global)


def _bank_conflict(case: Case) -> str:
    banks = bank_map(case.instruction, case.chip.costs.bank_groups)
    for use in banks.uses:
        if (groups := len({banks.group(block) for block in use.blocks})) < len(use.blocks):
            return (
                f"{case.call} steps through {use.name} with a block stride of {use.stride}, which puts the "
                f"{len(use.blocks)} blocks of a repeat in {counted(groups, 'bank group')}. Pad each row by one block, "
                f"so that the stride is {use.stride + 1}"
            )
    reads = [use for use in banks.uses if not use.writes]
    if len(reads) == 2 and reads[0].blocks != reads[1].blocks:
        first, second = reads
        if {*map(banks.group, first.blocks)} & {*map(banks.group, second.blocks)}:
            row_bytes = banks.groups * BLOCK
            shift = (row_bytes // 2 - (second.blocks[0] - first.blocks[0]) * BLOCK) % row_bytes
            return (
                f"{case.call} reads {first.name} and {second.name} from the same bank groups, so each repeat takes two "
                f"cycles. Start {second.name} {shift} B later in UB, for example by making the buffer before it longer"
            )
    return (
        f"The operands of {case.call} ({', '.join(use.name for use in banks.uses)}) meet in the same banks of UB. "
        f"Start each at a multiple of {REPEAT} B"
    )


def _tiny_bursts(case: Case) -> str:
    access = case.side(is_global=True)
    lengths = access.runs()[1]
    if len(lengths) > 1:
        return (
            f"{case.call} moves {access.tensor.name} in {len(lengths):,} bursts of only {byte_size(int(lengths[0]))}. "
            f"Tile so that each burst has {case.chip.costs.line_bytes} B or more"
        )
    return (
        f"{case.call} moves only {byte_size(access.size_bytes)} of {access.tensor.name} at a time, "
        f"{counted(case.count, 'time')}. Move {byte_size(AMPLE_COPY_BYTES)} or more with each call"
    )


def _unaligned_bursts(case: Case) -> str:
    access, line = case.side(is_global=True), case.chip.costs.line_bytes
    starts, lengths = access.runs()
    into = (starts + access.tensor.address) % line
    worst = int(((into > 0) & (into + lengths > line)).argmax())
    return (
        f"A burst of {case.call} starts {into[worst]} B into a {line} B line of {access.tensor.name}, so its "
        f"{byte_size(int(lengths[worst]))} take up an extra line. Pad rows and cut tiles at multiples of {line} B"
    )


def _idle_lanes(case: Case) -> str:
    instruction = case.instruction
    target, widest = instruction.operands["dst"], max(access.dtype.size for access in instruction.accesses)
    lanes = min(REPEAT // widest, REPEAT // 2)
    used = max(target.size_bytes // target.dtype.size // max(instruction.fields["repeat"], 1), 1)
    return f"{case.call} uses {used} of the {lanes} lanes of each repeat. Cover several rows or tiles with each repeat"


def _barrier(case: Case) -> str:
    if case.instruction.pipe == Pipe.S:
        return (
            f"{case.call} stops every pipe, which is more than the data needs. Remove it, and order only the pipes "
            "that share a buffer, with flags or a queue"
        )
    return (
        f"{case.call} holds {case.instruction.pipe.name} where the next instruction does not need the last. Remove it"
    )


def _flag(case: Case) -> str:
    source, target = (Pipe(case.instruction.fields[end]).name for end in ("source_pipe", "target_pipe"))
    return (
        f"{case.call} holds {target} for work on {source} that its next instructions do not touch. Set the flag right "
        "after the last use of the buffer that they share and wait right before the next, or remove both"
    )


def _single_buffer(case: Case) -> str:
    tensor = case.side(is_global=False).tensor
    how = (
        "thread_num=2 on the loop, with its tensors declared inside"
        if case.recording.language == "TIK"
        else "InitBuffer(queue, 2, size)"
    )
    fits = 2 * case.recording.extents[tensor.buffer] <= case.chip.capacity.get(tensor.buffer, 0)
    return (
        f"{case.call} loads every tile into the same {tensor.name}, so it must wait until the last is used up. Double "
        f"the loop's buffers ({how}){'' if fits else f', and halve the tile to make room in {tensor.buffer.name}'}"
    )


def _reload(case: Case) -> str:
    access = case.side(is_global=True)
    return (
        f"{case.call} loads the same {byte_size(access.size_bytes)} of {access.tensor.name} again, "
        f"{counted(case.count, 'time')}. Load them once, before the loop, into a buffer of their own"
    )


REMEDIES: dict[Flaw, tuple[str, Callable[[Case], str]]] = {
    Flaw.BANK_CONFLICT: ("Bank conflicts", _bank_conflict),
    Flaw.TINY_BURSTS: ("Tiny bursts", _tiny_bursts),
    Flaw.UNALIGNED_BURSTS: ("Unaligned bursts", _unaligned_bursts),
    Flaw.IDLE_LANES: ("Idle lanes", _idle_lanes),
    Flaw.BARRIER: ("Needless barrier", _barrier),
    Flaw.FLAG: ("Needless wait", _flag),
    Flaw.SINGLE_BUFFER: ("No double buffering", _single_buffer),
    Flaw.RELOAD: ("Data loaded twice", _reload),
}
