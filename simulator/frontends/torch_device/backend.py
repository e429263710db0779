"""What lies behind the device. By itself that is nothing; a run of Ascend C puts its simulated chip there."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from simulator.frontends.torch_device.memory import Block

HOST = -1  # as a stream


class Backend:
    """`read`, `write` and `free` are called only for blocks that are recorded."""

    def check(self) -> None:
        """Raises what has ended the run. As on a chip, a launch's fault shows at the next use of the device."""

    def read(self, block: Block, start: int, end: int) -> None: ...

    def write(self, block: Block, start: int, data: NDArray[np.uint8]) -> None: ...

    def free(self, block: Block) -> None: ...

    def wait_for_stream(self, stream: int | None) -> None:
        """The host waits; with None, for all streams."""

    def record_event(self, stream: int, event: int) -> None: ...

    def wait_for_event(self, stream: int, event: int) -> None: ...


@dataclass
class DeviceState:
    backend: Backend = field(default_factory=Backend)
    stream: int = 0  # the current one


state = DeviceState()
