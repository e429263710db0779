"""What a process keeps of the bindings that it has loaded, and the device on which the present run uses them.

A fork may begin another run with the same bindings, as long as no kernel has run before it.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from functools import cache, cached_property, partial
from typing import TypeVar, cast

from simulator.chip import Chip
from simulator.errors import LoadError
from simulator.frontends.ascendc.build.cache import Progress
from simulator.frontends.ascendc.build.program import Module
from simulator.frontends.ascendc.host.device import Device
from simulator.frontends.ascendc.project.samples.remarks import Remarks
from simulator.frontends.ascendc.standalone import build_with_host
from simulator.frontends.ascendc.workshop import Workshop, writing_to_cache
from simulator.frontends.bindings.kernel_files import KernelFile, has_name, read_kernel_file
from simulator.frontends.clock import clock
from simulator.frontends.hosting import host
from simulator.frontends.job import Job
from simulator.frontends.torch_device.backend import state
from simulator.frontends.torch_device.npu import DEFAULT_CHIP
from simulator.recording.recorder import Recorder
from simulator.recording.records import Frame

Built = dict[tuple[object, ...], object]
_Made = TypeVar("_Made")


class Bench:
    job: Job
    recorder: Recorder

    def __init__(self) -> None:
        self.built: Built = {}
        self._loaded: list[Module] = []
        self._device: Device | None = None
        self._endings: list[ExitStack] = []  # a fork keeps that of the first run, which is not its own to end
        self._is_building = False

    def begin(self, job: Job, recorder: Recorder, progress: Progress) -> None:
        has_bindings = self._device is not None
        self.job, self.recorder, self._progress, self._device = job, recorder, progress, None
        self._endings.append(ExitStack())
        vars(self).pop("workshop", None)
        if has_bindings:
            self._start_device()

    def end(self) -> None:
        """However the program ended. Raises what stopped a launch, if the program has not met that yet."""
        self._endings[-1].close()
        state.backend.check()

    @property
    def chip(self) -> Chip:
        return self.job.chip or host().chip(DEFAULT_CHIP)

    @cached_property
    def workshop(self) -> Workshop:
        return Workshop(Job(self.job.source, self.job.workdir, chip=self.chip), self._progress)

    @property
    def has_launched(self) -> bool:
        """Then the runtime knows of this run's memory and sites, and can serve no other."""
        return bool(self.recorder.catalog.allocations or self.recorder.launches)

    @contextmanager
    def building(self) -> Iterator[None]:
        """Its time is not the program's. There is a device from then on."""
        was_building, self._is_building = self._is_building, True
        try:
            with nullcontext() if was_building else clock.stopped(), writing_to_cache():
                self._start_device()
                yield
        finally:
            self._is_building = was_building

    def once(self, key: tuple[object, ...], make: Callable[[], _Made]) -> _Made:
        """What it gives, or the LoadError that it raises, is kept for this process and for later forks."""
        if (key := (*key, self.chip.name)) not in self.built:
            try:
                self.built[key] = make()
            except LoadError as error:
                self.built[key] = error
        if isinstance(made := self.built[key], LoadError):
            raise made
        return cast(_Made, made)

    def module_of(self, file: KernelFile, name: str, must_build: bool) -> Module | None:
        """None if the file does not have the name."""
        program = cache(partial(read_kernel_file, file, self.chip, self._progress))
        if name and not self.once((file, name, must_build), lambda: has_name(program(), name, must_build)):
            return None
        return self.once((file,), lambda: build_with_host(program()))

    def load(self, module: Module) -> None:
        self._start_device().load(module)
        self._loaded.append(module)

    def demangle(self, symbol: str) -> str:
        return self._start_device().demangle(symbol)

    def defer(self, error: BaseException) -> None:
        """For an error that cannot pass through the C++ that has called us."""
        self._start_device().torch.defer(error)

    def _start_device(self) -> Device:
        if self._device is None:
            runtime, remarks, ending = self.workshop.runtime, Remarks(self.job), self._endings[-1]
            self.recorder.begin(self.chip, "Ascend C")
            self._device = Device(self.job, self.chip, self.recorder, runtime, remarks, Frame(str(self.job.source), 1))
            ending.enter_context(remarks.recorded(self.recorder))
            ending.enter_context(self._device.running_for_torch())
            for module in self._loaded:
                self._device.load(module)
        return self._device


bench = Bench()
