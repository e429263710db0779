"""Builds one source of a binding that holds kernels."""

import re
from dataclasses import dataclass

from simulator.chip import Chip
from simulator.frontends.ascendc.build.cache import Progress
from simulator.frontends.ascendc.build.program import Module
from simulator.frontends.ascendc.standalone import build_with_host, read_program
from simulator.frontends.ascendc.workshop import Workshop
from simulator.frontends.bindings import sides
from simulator.frontends.bindings.recipes import Source
from simulator.frontends.job import Job


@dataclass(frozen=True)
class KernelFile:
    source: Source
    library: str
    torch_headers: frozenset[str]
    launchers: frozenset[str]  # the kernels that host files launch through `aclrtlaunch_` headers


def build_kernel_file(file: KernelFile, chip: Chip, progress: Progress, name: str, must_build: bool) -> Module | None:
    """None if it does not have the name. Unless it must build, so too if it cannot be read that far."""
    source = file.source
    defines = {"TORCH_EXTENSION_NAME": file.library, **dict(source.defines)}
    job = Job(source.path, source.path.parent, include_dirs=source.include_dirs, defines=defines, chip=chip)
    program = read_program(Workshop(job, progress), sides.kernel_side(set(file.torch_headers)))
    if source.task_type:
        program = program.around(source.path, before=f"KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_{source.task_type})\n")
    if must_build:
        program.require_headers()
    if name and not program.finds(re.compile(rf"\b{re.escape(name)}\b")):
        return None
    program.builder.launch_headers |= file.launchers
    return build_with_host(program)
