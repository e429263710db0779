"""From a program's texts to a library that the runtime can load. Builds are cached by content."""

import shutil
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from simulator.frontends.ascendc.diagnostics import explain
from simulator.frontends.ascendc.program import Program
from simulator.frontends.ascendc.toolchain import CompilerError, Progress, Toolchain, digest, in_parallel

_KEPT_FILES = 600


def build_library(program: Program, toolchain: Toolchain, progress: Progress) -> Path:
    texts = program.texts()
    builds = toolchain.folder / "programs"
    library = builds / f"{digest(texts, program.include_dirs, toolchain.prelude)}.so"
    if library.exists():
        with suppress(OSError):
            library.touch()
        return library
    progress(f"Compiling {program.source.name}")
    builds.mkdir(exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix="draft", dir=builds))
    try:
        _compile(program, texts, toolchain, folder, library)
    except CompilerError as error:
        raise explain(str(error), program.mirror.files, program.source) from None
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    _forget_old_builds(builds)
    return library


def _compile(program: Program, texts: Mapping[str, str], toolchain: Toolchain, folder: Path, library: Path) -> None:
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8", errors="surrogateescape")
    units = sorted(folder.glob("*.cpp"))
    searched = [folder, *program.include_dirs]
    in_parallel(partial(toolchain.compile, unit, unit.with_suffix(".o"), searched) for unit in units)
    toolchain.link([unit.with_suffix(".o") for unit in units], library)


def _forget_old_builds(builds: Path) -> None:
    with suppress(OSError):  # another process is doing the same
        for old in sorted(builds.iterdir(), key=lambda path: -path.stat().st_mtime)[_KEPT_FILES:]:
            shutil.rmtree(old) if old.is_dir() else old.unlink()
