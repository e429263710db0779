"""The simulated device, as a program with a `main`, an operator's framework or any other host drives it."""

import ctypes
import os
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from simulator.chip import Chip
from simulator.frontends.ascendc.build.driver import DRIVER
from simulator.frontends.ascendc.build.program import Module
from simulator.frontends.ascendc.host.arguments import TensorArgument, allocate
from simulator.frontends.ascendc.host.bridge import Runtime, word_of
from simulator.frontends.ascendc.host.chip_facts import ChipNames
from simulator.frontends.ascendc.host.constants import Constants
from simulator.frontends.ascendc.host.global_memory import GlobalMemory
from simulator.frontends.ascendc.host.launches import Launches
from simulator.frontends.ascendc.host.libraries import Libraries
from simulator.frontends.ascendc.host.local_tensors import LocalTensors
from simulator.frontends.ascendc.host.places import Places
from simulator.frontends.ascendc.host.reporting import Reporting
from simulator.frontends.ascendc.host.scalars import Scalars
from simulator.frontends.ascendc.host.sites import Sites
from simulator.frontends.ascendc.host.streams import Streams
from simulator.frontends.ascendc.host.sync_counts import SyncCounts
from simulator.frontends.ascendc.host.torch_memory import TorchMemory
from simulator.frontends.ascendc.host.trails import Trails
from simulator.frontends.ascendc.project.samples.remarks import Remarks
from simulator.frontends.job import Job
from simulator.frontends.torch_device.backend import state
from simulator.frontends.torch_device.memory import arena
from simulator.native.structs import raw_address
from simulator.recording.recorder import Recorder
from simulator.recording.records import Frame

SERVANTS = (
    TorchMemory,
    Libraries,
    Places,
    GlobalMemory,
    Constants,
    LocalTensors,
    Launches,
    Streams,
    Reporting,
    Sites,
    Scalars,
    Trails,
    SyncCounts,
    ChipNames,
)

_BLOCK_BYTES = 32


class Device:
    """Its calls are made inside `running`. Addresses are those that the kernels see."""

    def __init__(self, job: Job, chip: Chip, recorder: Recorder, runtime: Path, remarks: Remarks, where: Frame) -> None:
        """What happens at no line of the user's is put `where`."""
        self._job, self._chip, self._recorder, self._where = job, chip, recorder, where
        self._runtime = Runtime(runtime)
        self._libraries = Libraries(recorder, self._runtime, job.source)
        self.places = Places(recorder, self._libraries, where)
        self._memory, self._local = GlobalMemory(recorder), LocalTensors(recorder, self.places)
        self._constants = Constants(self._libraries, self._memory)
        self._streams = Streams(recorder, self.places)
        self._launches = Launches(job, recorder, self._memory, self._streams, self.places, self._libraries, remarks)
        self._trails = Trails(self.places)
        self.scalars = Scalars(recorder, self._runtime, self.places, self._libraries, self._trails)
        self._reporting = Reporting(recorder, self.places, self._local, job.timeout)

    @contextmanager
    def running(self, *servants: object) -> Iterator[None]:
        """`servants` answer the requests that are not the device's own."""
        recorder, machine = self._recorder, self._recorder.machine
        own = (self._libraries, self.places, self._memory, self._local, self._launches, self._reporting)
        self._runtime.serve(
            (
                *own,
                self.scalars,
                self._trails,
                SyncCounts(recorder, self._memory, self.places),
                self._constants,
                self._streams,
                Sites(recorder, self.places),
                ChipNames(self._job),
                *servants,
            ),
            self._chip,
            self._job.timeout,
            issue=machine.issue,
            machine=raw_address(machine.storage),
            machine_words=raw_address(machine.pointees["words"]),
            steps=raw_address(machine.counts.storage),  # the count of rows comes first
            memory_file=bytes(recorder.memories.file),
            auto_sync=self._job.auto_sync,
        )
        try:
            yield
        finally:
            self._launches.finish()
            self._reporting.finish()

    @contextmanager
    def running_for_torch(self) -> Iterator[None]:
        """torch's tensors are then the device's memory."""
        state.backend = self.torch = TorchMemory(
            self._job.source, self._runtime, self._memory, self._streams, self.places
        )
        with self.running(self.torch):
            self._runtime.calls.lend(arena().start, arena().size_bytes)
            yield

    def demangle(self, symbol: str) -> str:
        return self._runtime.calls.demangle(symbol)

    def load(self, module: Module) -> None:
        self._libraries.load(module)

    def allocate(self, size_bytes: int) -> int:
        """Scratch memory, which no one has written."""
        return self._runtime.calls.map(*self._memory.on_allocate_scratch(size_bytes))

    def upload(self, data: bytes) -> int:
        """New memory with these bytes, and zeros up to a whole block."""
        allocation = self._memory.on_allocate_zeros(len(data) + -len(data) % _BLOCK_BYTES)
        self._memory.write(allocation[0], 0, np.frombuffer(data, np.uint8))
        return self._runtime.calls.map(*allocation)

    def upload_list(self, members: Sequence[tuple[int, Sequence[int]]]) -> int:
        """The table that ListTensorDesc reads, for tensors' addresses and shapes: the offset of the addresses, each
        tensor's rank, position and shape, and then the addresses."""
        shapes = [word for at, (_, shape) in enumerate(members) for word in (len(shape) | at << 32, *shape)]
        words = [8 * (1 + len(shapes)), *shapes, *(address for address, _ in members)]
        return self.upload(struct.pack(f"{len(words)}Q", *words))

    def place(self, tensors: Sequence[TensorArgument]) -> list[int]:
        """The inputs and outputs of the launches to come, which have their contents."""
        given = self._launches.given = allocate(self._job, tensors, self._recorder, self._where)
        memories = [self._recorder.tensor(tensor).memory for tensor in given.tensors]
        starts = {memory: self._runtime.calls.map(*self._memory.describe(memory)) for memory in dict.fromkeys(memories)}
        for tensor, memory in zip(tensors, memories, strict=True):
            if tensor.starts_as:
                repeats = -(-tensor.spec.size_bytes // len(tensor.starts_as))
                filled = np.tile(np.frombuffer(tensor.starts_as, np.uint8), repeats)
                self._memory.write(memory, 0, filled[: tensor.spec.size_bytes])
        return [starts[memory] for memory in memories]

    def free(self, address: int) -> None:
        self._runtime.calls.free(address)

    def launch(
        self,
        module: Module,
        blocks: int,
        values: Sequence[int | float],
        key: int = 0,
        workspace: int = 0,
        is_unbatched: bool = False,
    ) -> None:
        """Calls the module's driver. `workspace` is all of an operator's, with the system's part."""
        driver = self._libraries.host_function(module, DRIVER)
        is_real = [isinstance(value, float) for value in values]
        self._runtime.calls.launch(driver, blocks, key, workspace, is_unbatched, list(map(word_of, values)), is_real)

    def run_main(self, module: Module, command_line: Sequence[str]) -> None:
        texts = [ctypes.create_string_buffer(os.fsencode(text)) for text in command_line]
        main = self._libraries.host_function(module, "main")
        self._runtime.calls.run_main(main, [*map(ctypes.addressof, texts), 0])
        self._streams.end_program()
