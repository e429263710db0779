"""torch's tensors as global memory. One enters the recording when a kernel or the runtime first reaches it."""

import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from simulator.chip import Buffer
from simulator.dtypes import DType
from simulator.frontends.ascendc.host.bridge import Runtime
from simulator.frontends.ascendc.host.global_memory import GlobalMemory
from simulator.frontends.ascendc.host.places import Places
from simulator.frontends.ascendc.host.streams import Streams
from simulator.frontends.torch_device.backend import Backend, state
from simulator.frontends.torch_device.memory import FRACTAL_NZ, Block, arena
from simulator.frontends.torch_device.tensors import block_of, dtype_name, is_on_device, runs_of
from simulator.frontends.user_code import user_frames, user_stack
from simulator.recording.records import Declaration, Frame

_READS, _WRITES = 0, 1
_MOST_JUNK_BYTES = 16 << 20  # a larger block is mostly a workspace that nothing touches, and zeros cost nothing


class TorchMemory(Backend):
    def __init__(self, source: Path, runtime: Runtime, memory: GlobalMemory, streams: Streams, places: Places) -> None:
        self._source, self._runtime = source, runtime
        self._memory, self._streams, self._places = memory, streams, places
        self._fault: BaseException | None = None

    def defer(self, error: BaseException) -> None:
        self._fault = self._fault or error

    def check(self) -> None:
        """It raises every time, since a test may catch the error and go on."""
        try:
            self._runtime.raise_pending()
        except BaseException as error:
            self.defer(error)
        if self._fault:
            raise self._fault

    def read(self, block: Block, start: int, end: int) -> None:
        assert block.memory is not None
        self._memory.on_read_by_host(block.memory)
        self._streams.on_use_memory(self._place("torch"), state.stream, block.memory, start, end, _READS)

    def write(self, block: Block, start: int, data: NDArray[np.uint8]) -> None:
        assert block.memory is not None
        self._streams.on_use_memory(self._place("torch"), state.stream, block.memory, start, start + data.size, _WRITES)
        self._memory.write(block.memory, start, data)

    def free(self, block: Block) -> None:
        assert block.memory is not None
        self._memory.on_free(block.memory)

    def wait_for_stream(self, stream: int | None) -> None:
        self.check()
        self._streams.on_wait_for_device() if stream is None else self._streams.on_wait_for_stream(stream)

    def record_event(self, stream: int, event: int) -> None:
        self._streams.on_record_event(stream, event)

    def wait_for_event(self, stream: int, event: int) -> None:
        self._streams.on_wait_for_event(stream, event)

    def on_current_stream(self) -> int:
        return state.stream

    def on_launch_on(self, place: int, stream: int) -> None:
        self._streams.on_launch_on(self._place("The launch"), stream)

    def on_file(self, place: int, kind: int, address: int) -> int:
        """A binding's files are where it says."""
        return address

    def on_borrow(self, address: int) -> tuple[int, ...]:
        """An allocation as for `adopt`, then its start and margin; or nothing, if the address is in no block."""
        block = arena().near(address)
        if block is None:
            return (-1,)
        is_junk = block.written is not True and block.size_bytes <= _MOST_JUNK_BYTES
        size_bytes = block.size_bytes
        allocation = self._memory.allocate_junk(size_bytes) if is_junk else self._memory.on_allocate(size_bytes, False)
        block.memory = memory = allocation[0]
        arena().has_recorded = True
        self._memory.pieces[memory].declared = self._declaration(block)
        whole = [(0, block.size_bytes)] * (block.written is True)
        for start, end in whole if isinstance(block.written, bool) else runs_of(block.written):
            self._memory.write(memory, start, block.data[start:end])
        return *allocation, block.start, block.margin_bytes

    def _declaration(self, block: Block) -> Declaration:
        """As the program's variable for the whole of it has it, if there is one."""
        alias, dtype, shape = "", block.dtype, block.shape
        for frame in user_frames(self._source) if "torch" in sys.modules else ():
            for name, value in frame.f_locals.items():
                if name.isidentifier() and is_on_device(value) and block_of(value) is block:
                    is_whole = value.is_contiguous() and value.numel() * value.element_size() == block.size_bytes
                    if is_whole and block.format != FRACTAL_NZ:
                        dtype, shape = dtype_name(value.dtype), tuple(value.shape)
                    alias = name if is_whole else alias or name
        layout = "FRACTAL_NZ" if block.format == FRACTAL_NZ else ""
        known = DType.__members__.get(dtype, DType.uint8)
        return Declaration("", Buffer.GM, known, shape or (1,), None, layout, alias)

    def _place(self, call: str) -> int:
        return self._places.add(user_stack(self._source) or (Frame(str(self._source), 1),), call)
