"""Reads one source of a binding that holds kernels."""

import re
from dataclasses import dataclass

from simulator.chip import Chip
from simulator.frontends.ascendc.build.cache import Progress
from simulator.frontends.ascendc.build.program import Program
from simulator.frontends.ascendc.standalone import read_program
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


def read_kernel_file(file: KernelFile, chip: Chip, progress: Progress) -> Program:
    source = file.source
    defines = {"TORCH_EXTENSION_NAME": file.library, **dict(source.defines)}
    job = Job(source.path, source.path.parent, include_dirs=source.include_dirs, defines=defines, chip=chip)
    program = read_program(Workshop(job, progress), sides.kernel_side(set(file.torch_headers)))
    if source.task_type:
        program = program.around(source.path, before=f"KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_{source.task_type})\n")
    program.builder.launch_headers |= file.launchers
    return program


def has_name(program: Program, name: str, must_build: bool) -> bool:
    """Once its macros are expanded. Unless it must build, a missing header only cuts the search short."""
    if must_build:
        program.require_headers()
    return program.finds(re.compile(rf"\b{re.escape(name)}\b"))
