"""What every build of a job shares: the chip, the compiler and our runtime."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from pathlib import Path

from simulator.chip_files import load_chip
from simulator.errors import LoadError
from simulator.frontends.ascendc.build.builder import Builder
from simulator.frontends.ascendc.build.cache import Progress
from simulator.frontends.ascendc.build.headers import shared_paths
from simulator.frontends.ascendc.build.isa_header import isa_header
from simulator.frontends.ascendc.build.prelude import Prelude, Side
from simulator.frontends.ascendc.build.runtime import build_runtime, object_keys
from simulator.frontends.ascendc.build.toolchain import find_toolchain
from simulator.frontends.ascendc.build.tracing.codes import codes_header
from simulator.frontends.ascendc.host.calls_header import calls_header
from simulator.frontends.ascendc.host.device import SERVANTS
from simulator.frontends.ascendc.host.program_files import ProgramFiles
from simulator.frontends.ascendc.host.tiling_scalars import HostScalars
from simulator.frontends.ascendc.opdef.process import Answers
from simulator.frontends.job import Job

_DEFAULT_CHIP = "910B1"


class Workshop:
    def __init__(self, job: Job, progress: Progress = lambda _: None) -> None:
        self.job, self.chip, self._progress = job, job.chip or load_chip(_DEFAULT_CHIP), progress
        if not self.chip.split:
            raise LoadError(
                f"npuviz runs Ascend C on split chips, such as the 910B, not on {self.chip.name}", str(job.source)
            )
        self._toolchain = find_toolchain()

    def builder(self, side: Side, source: Path, include_dirs: Sequence[Path], root: Path | None = None) -> Builder:
        return Builder(Prelude(self._toolchain, side), source, include_dirs, self._progress, root or source.parent)

    @cached_property
    def runtime(self) -> Path:
        return build_runtime(self._toolchain, runtime_headers(), self._progress)


@contextmanager
def writing_to_cache() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LoadError(f"cannot store the build ({error}): set NPUVIZ_CACHE to a writable folder") from None


def warm_up() -> None:
    """Does what it can before there is a job."""
    object_keys(tuple(runtime_headers().items()))
    shared_paths()
    with suppress(LoadError):
        find_toolchain()


@cache
def runtime_headers() -> dict[str, str]:
    return {
        "isa.h": isa_header(),
        "calls.h": calls_header([*SERVANTS, ProgramFiles, Answers, HostScalars]),
        "scalar_codes.h": codes_header(),
    }
