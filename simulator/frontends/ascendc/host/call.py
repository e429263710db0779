"""One launch of a kernel that has no `main`: planned while building, and made once there is a device."""

from collections.abc import Sequence
from dataclasses import dataclass

from simulator.frontends.ascendc.build.program import Module
from simulator.frontends.ascendc.host.arguments import TensorArgument
from simulator.frontends.ascendc.host.device import Device
from simulator.frontends.ascendc.host.scalars import TilingTrace
from simulator.recording.memories import SYSTEM_WORKSPACE_BYTES
from simulator.recording.records import Frame


@dataclass(frozen=True)
class Pointer:
    """To the call's tensors at these positions: one, or a table of any number."""

    positions: range
    is_list: bool


@dataclass(frozen=True)
class Scratch:
    size_bytes: int
    is_operators: bool = False  # it starts with the system's part, and the kernel is passed what follows that


Value = int | float | bytes | Pointer | Scratch  # bytes go to global memory


@dataclass(frozen=True)
class Call:
    module: Module
    where: Frame  # of the kernel
    blocks: int
    key: int
    tensors: Sequence[TensorArgument]
    values: Sequence[Value]
    unset_fields: Sequence[str] = ()  # of the tiling, which are zero because the run left them out
    tiling_trace: TilingTrace | None = None  # of the function that made the last of the values
    is_unbatched: bool = False  # a tiling function could have asked for batch scheduling, and has not

    def make(self, device: Device) -> None:
        device.load(self.module)
        addresses, workspace = device.place(self.tensors), 0
        passed: list[int | float] = []
        for value in self.values:
            match value:
                case Pointer(positions, is_list=True):
                    passed.append(
                        device.upload_list([(addresses[at], self.tensors[at].spec.shape) for at in positions])
                    )
                case Pointer(positions):
                    passed.append(addresses[positions.start])
                case Scratch(size_bytes, is_operators=True):
                    workspace = device.allocate(size_bytes)
                    passed.append(workspace + SYSTEM_WORKSPACE_BYTES)
                case Scratch(size_bytes):
                    passed.append(device.allocate(size_bytes))
                case _:
                    passed.append(device.upload(value) if isinstance(value, bytes) else value)
        if self.tiling_trace:
            has_tiling = self.values and isinstance(self.values[-1], bytes)
            device.scalars.take_tiling_trace(self.tiling_trace, int(passed[-1]) if has_tiling else 0)
        device.launch(self.module, self.blocks, passed, self.key, workspace, self.is_unbatched)
