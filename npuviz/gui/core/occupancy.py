"""What the buffers hold, and how much."""

from npuviz.gui.heatmap.subject import Subject
from simulator.chip import Buffer
from simulator.isa.wording import byte_size
from simulator.recording.records import Tensor
from simulator.trace import Trace


def live_tensors(trace: Trace, core: int, step: int | None) -> dict[Buffer, list[Tensor]]:
    """Local tensors are in order of address, global ones in order of declaration."""
    found: dict[Buffer, list[Tensor]] = {buffer: [] for buffer in Buffer}
    for tensor, live in trace.tensors_at(core, trace.steps if step is None else step):
        if live:
            found[tensor.buffer].append(tensor)
    for buffer, tensors in found.items():
        tensors.sort(key=lambda tensor: (0 if buffer is Buffer.GM else tensor.address, tensor.id))
    return found


def usage_texts(tensors: list[Tensor], capacity: int | None) -> list[str]:
    """The longest wording first. Bytes that tensors share count once."""
    if capacity is None:
        return [byte_size(sum({tensor.memory: tensor.size_bytes for tensor in tensors}.values()))]
    used = reached = 0
    for tensor in tensors:
        end = tensor.address + tensor.size_bytes
        used, reached = used + max(end - max(tensor.address, reached), 0), max(reached, end)
    amount, limit = byte_size(used), byte_size(capacity)
    number, _, unit = amount.partition(" ")
    return [f"{number if not used or limit.endswith(f' {unit}') else amount} of {limit}", amount if used else ""]


def describe_tensor(subject: Subject) -> str:
    return f"{subject.name}\n{subject.summary()}\n{byte_size(subject.size_bytes)}. Click to inspect it."
