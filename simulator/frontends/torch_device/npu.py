"""`torch.npu`. Every device number names the one simulated chip, and tensors say `npu:0`."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from ctypes import c_void_p
from itertools import count
from types import SimpleNamespace
from typing import Any, NoReturn, Self

from simulator.chip import Chip
from simulator.frontends.hosting import host
from simulator.frontends.torch_device.backend import HOST, state
from simulator.frontends.torch_device.library import torch
from simulator.frontends.torch_device.tensors import DEVICE
from simulator.frontends.unsupported import UnsupportedName

DEFAULT_CHIP = "910B1"

config = SimpleNamespace(allow_internal_format=True)

_handles = count(1 << 32)  # above those that C++ makes


def __getattr__(name: str) -> NoReturn:
    raise UnsupportedName(f"npuviz does not support torch.npu.{name}")


class Stream:
    def __init__(self, device: Any = None, priority: int = 0, *, handle: int | None = None, **_: Any) -> None:
        self.npu_stream = next(_handles) if handle is None else handle
        self.device, self._as_parameter_ = torch().device(DEVICE, 0), c_void_p(self.npu_stream)
        self._outer: list[int] = []

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stream) and other.npu_stream == self.npu_stream

    def __hash__(self) -> int:
        return self.npu_stream

    def __enter__(self) -> Self:
        self._outer.append(state.stream)
        set_stream(self)
        return self

    def __exit__(self, *_: object) -> None:
        state.stream = self._outer.pop()

    def synchronize(self) -> None:
        state.backend.wait_for_stream(self.npu_stream)

    def query(self) -> bool:
        self.synchronize()
        return True

    def record_event(self, event: "Event | None" = None) -> "Event":
        event = event or Event()
        event.record(self)
        return event

    def wait_event(self, event: "Event") -> None:
        event.wait(self)

    def wait_stream(self, stream: "Stream") -> None:
        self.wait_event(stream.record_event())


class Event:
    def __init__(self, *_: Any, **__: Any) -> None:
        self.npu_event = next(_handles)

    def record(self, stream: Stream | None = None) -> None:
        state.backend.record_event((stream or current_stream()).npu_stream, self.npu_event)

    def wait(self, stream: Stream | None = None) -> None:
        state.backend.wait_for_event((stream or current_stream()).npu_stream, self.npu_event)

    def synchronize(self) -> None:
        state.backend.wait_for_event(HOST, self.npu_event)

    def query(self) -> bool:
        self.synchronize()
        return True

    def elapsed_time(self, end: "Event") -> float:
        """Cycles are estimated after the run. This is as little as it can be, since benchmarks divide by it."""
        return 1e-6


def current_stream(device: Any = None) -> Stream:
    return Stream(handle=state.stream)


def default_stream(device: Any = None) -> Stream:
    return Stream(handle=0)


def set_stream(stream: Stream) -> None:
    state.stream = stream.npu_stream


def stream(stream: Stream | None) -> Any:
    return stream or nullcontext()


def synchronize(device: Any = None) -> None:
    state.backend.wait_for_stream(None)


@contextmanager
def device(device: Any) -> Iterator[None]:
    set_device(device)
    yield


def set_device(device: Any) -> None:
    if not isinstance(device, int) and torch().device(device).type != DEVICE:
        raise ValueError(f"Expected a npu device, but got: {device}")


def current_device() -> int:
    return 0


def device_count() -> int:
    return 1


def is_available() -> bool:
    return True


def get_device_name(device: Any = None) -> str:
    return _chip().soc_version


def get_device_properties(device: Any = None) -> SimpleNamespace:
    chip = _chip()
    return SimpleNamespace(
        name=chip.soc_version,
        total_memory=chip.memory_bytes,
        cube_core_num=chip.core_count("cube"),
        vector_core_num=chip.core_count("vector"),
        L2_cache_size=chip.costs.l2_kib << 10,
    )


def manual_seed(seed: int) -> None:
    """The device draws its numbers from the CPU's generator."""
    torch().default_generator.manual_seed(int(seed))


def get_rng_state(device: Any = None) -> Any:
    return torch().get_rng_state()


def set_rng_state(new_state: Any, device: Any = None) -> None:
    torch().set_rng_state(new_state)


def get_amp_supported_dtype() -> list[Any]:
    return [torch().float16, torch().bfloat16]


def _is_in_bad_fork() -> bool:
    return False


def _needless(*_: Any, **__: Any) -> None:
    """It tunes an allocator or a compiler that only the vendor's device has."""


def _chip() -> Chip:
    return host().chip(DEFAULT_CHIP)


manual_seed_all = manual_seed
is_initialized = is_bf16_supported = is_available
init = empty_cache = reset_peak_memory_stats = reset_max_memory_allocated = set_compile_mode = set_option = _needless
