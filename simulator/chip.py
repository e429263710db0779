"""Chips as data: cores, buffers, the paths between them, and the cost model's constants."""

import tomllib
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any, Literal

from simulator.errors import LoadError
from simulator.paths import data_folder

CoreKind = Literal["coupled", "cube", "vector"]


class Buffer(IntEnum):
    GM = 0
    L1 = 1
    L0A = 2
    L0B = 3
    L0C = 4
    UB = 5
    BT = 6
    FB = 7
    REG = 8  # special registers, such as the compare mask, held as bytes so that they replay like any tensor


class Pipe(IntEnum):
    S = 0
    V = 1
    M = 2
    MTE1 = 3
    MTE2 = 4
    MTE3 = 5
    FIX = 6


REGISTER_BYTES = 256
_MAY_BE_ZERO = ("l2_kib", "read_miss_latency", "write_miss_latency")


@dataclass(frozen=True)
class Route:
    """A data path. A copy holds its pipe for `max(min_cycles, setup_cycles + bytes / bytes_per_cycle)`."""

    source: Buffer
    target: Buffer
    pipe: Pipe
    bytes_per_cycle: float
    latency: int
    setup_cycles: int = 0
    min_cycles: int = 1
    via: Buffer | None = None  # not a wire: a library call stages the data through this buffer


@dataclass(frozen=True)
class Costs:
    """Cycles, unless the name says otherwise. The defaults describe a chip with no L2."""

    vector_latency: int
    vector_min: int
    cube_setup: int
    cube_latency: int
    scalar_local: int
    scalar_global: int  # on a miss in the scalar unit's cache
    queue_depth: int  # instructions
    bank_groups: int
    global_bytes_per_cycle: int  # of the memory behind L2, for all cores together
    issue_cycles: int = 2
    burst_cycles: int = 2  # the least that one burst to or from global memory takes
    line_bytes: int = 512
    l2_kib: int = 0
    l2_bytes_per_cycle: int = 1 << 20  # for all cores together
    read_miss_latency: int = 0
    write_miss_latency: int = 0


@dataclass(frozen=True)
class Chip:
    name: str
    generation: str  # v100, v200 or v220: decides which instructions and types exist
    cores: int  # on a split chip, the cube cores; each has two vector cores
    split: bool
    clock_mhz: int
    saturates: bool  # float16 overflow gives ±65504, not infinity
    calibrated: bool  # the costs come from measurements of this family
    capacity: dict[Buffer, int]
    routes: tuple[Route, ...]
    costs: Costs
    description: dict[str, Any]  # the merged chip file, which recordings carry

    @property
    def estimate_label(self) -> str:
        """The word that goes with its cycle counts."""
        return "estimated" if self.calibrated else "uncalibrated"

    def route(self, source: Buffer, target: Buffer) -> Route | None:
        return next((route for route in self.routes if (route.source, route.target) == (source, target)), None)

    def core_count(self, kind: CoreKind) -> int:
        return 2 * self.cores if kind == "vector" else self.cores

    def buffers(self, kind: CoreKind) -> list[Buffer]:
        """The local buffers of one kind of core."""
        local = [buffer for buffer in self.capacity if buffer is not Buffer.REG]
        return [buffer for buffer in local if kind == "coupled" or (buffer is Buffer.UB) == (kind == "vector")]

    def pipes(self, kind: CoreKind) -> list[Pipe]:
        """The pipes of one kind of core, in the order in which data flows through them."""
        if kind == "vector":
            return [Pipe.MTE2, Pipe.V, Pipe.MTE3, Pipe.S]
        return [Pipe.MTE2, Pipe.MTE1, Pipe.M, Pipe.FIX if kind == "cube" else Pipe.V, Pipe.MTE3, Pipe.S]


def chip_names() -> list[str]:
    return sorted(path.stem for path in (data_folder("resources") / "chips").glob("*.toml"))


def load_chip(name: str | Path) -> Chip:
    """A bundled chip by name, in any case and with or without `Ascend`, or a chip file."""
    description = _read(_locate(str(name), Path()), ())
    try:
        return chip_from_description(description)
    except KeyError as error:
        raise LoadError(f"the chip file lacks {error}, or that is no buffer or pipe", str(name)) from None
    except (TypeError, ValueError, AttributeError) as error:
        raise LoadError(f"the chip file is malformed: {error}", str(name)) from None


def chip_from_description(description: dict[str, Any]) -> Chip:
    unknown = set(description) - {*Chip.__annotations__, "buffers_kib"}
    if unknown:
        raise ValueError(f"unknown key {min(unknown)!r}")
    if description["generation"] not in ("v100", "v200", "v220"):
        raise ValueError("generation must be v100, v200 or v220")
    sizes = description["buffers_kib"]
    capacity = {Buffer[name]: 1024 * _whole(f"buffers_kib.{name}", kib, 1, 1 << 16) for name, kib in sizes.items()}
    costs = {
        key: _whole(f"costs.{key}", value, 0 if key in _MAY_BE_ZERO else 1, 1 << 20)
        for key, value in description["costs"].items()
    }
    if unknown := set(costs) - set(Costs.__annotations__):
        raise ValueError(f"unknown key costs.{min(unknown)}")
    if missing := [key for key in Costs.__annotations__ if key not in costs and not hasattr(Costs, key)]:
        raise ValueError(f"costs.{missing[0]} is missing")
    if (line_bytes := costs.get("line_bytes", Costs.line_bytes)) not in (64, 128, 256, 512, 1024):
        raise ValueError(f"costs.line_bytes must be a power of two from 64 to 1024, not {line_bytes}")
    _whole("costs.queue_depth", costs["queue_depth"], 1, 256)
    _whole("costs.bank_groups", costs["bank_groups"], 1, 64)
    return Chip(
        name=str(description["name"]),
        generation=description["generation"],
        cores=_whole("cores", description["cores"], 1, 256),
        split=_flag("split", description["split"]),
        clock_mhz=_whole("clock_mhz", description["clock_mhz"], 1, 100_000),
        saturates=_flag("saturates", description["saturates"]),
        calibrated=_flag("calibrated", description["calibrated"]),
        capacity=capacity | {Buffer.REG: REGISTER_BYTES},
        routes=tuple(_route(ends, **fields) for ends, fields in description["routes"].items()),
        costs=Costs(**costs),
        description=description,
    )


def _route(ends: str, pipe: str, bytes_per_cycle: float, via: str | None = None, **cycles: int) -> Route:
    source, _, target = ends.partition("-")
    if not (isinstance(bytes_per_cycle, int | float) and bytes_per_cycle >= 1):
        raise ValueError(f"routes.{ends}.bytes_per_cycle must be a number, at least 1, not {bytes_per_cycle!r}")
    checked: dict[str, Any] = {key: _whole(f"routes.{ends}.{key}", value, 0, 1 << 20) for key, value in cycles.items()}
    staging = Buffer[via] if via else None
    return Route(Buffer[source], Buffer[target], Pipe[pipe], bytes_per_cycle, via=staging, **checked)


def _whole(key: str, value: object, low: int, high: int) -> int:
    if not isinstance(value, int) or not low <= value <= high:
        raise ValueError(f"{key} must be a whole number from {low} to {high}, not {value!r}")
    return value


def _flag(key: str, value: object) -> bool:
    if value not in (True, False):
        raise ValueError(f"{key} must be true or false, not {value!r}")
    return bool(value)


def _locate(name: str, folder: Path) -> Path:
    short = name.strip().upper().removeprefix("ASCEND").strip()
    if short in chip_names():
        return data_folder("resources") / "chips" / f"{short}.toml"
    if (folder / name).is_file():
        return folder / name
    raise LoadError(f"unknown chip {name!r}: choose from {', '.join(chip_names())}, or give the path of a chip file")


def _read(path: Path, seen: tuple[Path, ...]) -> dict[str, Any]:
    """The file, laid over the chip that its `like` names."""
    if path.resolve() in seen:
        raise LoadError("the chip file is `like` itself", str(path))
    try:
        own = tomllib.loads(path.read_bytes().decode("utf-8-sig", errors="replace"))
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise LoadError(f"cannot read the chip file: {error}", str(path)) from None
    if "like" not in own:
        return own
    return _merge(_read(_locate(str(own.pop("like")), path.parent), (*seen, path.resolve())), own)


def _merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        nested = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merge(base[key], value) if nested else value
    return merged
