"""Sources that are no operator project: a program with a `main`, or a bare kernel."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from simulator.errors import LoadError
from simulator.frontends.ascendc.build.cpp_text import quoted
from simulator.frontends.ascendc.build.driver import key_macro, with_launchers
from simulator.frontends.ascendc.build.graph_types import GRAPH_MACROS
from simulator.frontends.ascendc.build.prelude import DEVICE, Side
from simulator.frontends.ascendc.build.program import Module, Program
from simulator.frontends.ascendc.build.rewriting import LAUNCH
from simulator.frontends.ascendc.build.tiling_structs import tiling_macro
from simulator.frontends.ascendc.host.arguments import as_tensor
from simulator.frontends.ascendc.project.intrinsic_builds import built_type, c_api_folders, used_type
from simulator.frontends.ascendc.project.samples import google_tests
from simulator.frontends.ascendc.workshop import Workshop
from simulator.frontends.job import Job

_NAMES_GRAPH_TYPES = re.compile(r"::\s*(DT|FORMAT)_|\b(DT|FORMAT)_[A-Z\d]+\s*=[^=]|using namespace ge\b")
_FORCES_TYPE = re.compile(r"\bSetKernelMode\b")


def read_program(workshop: Workshop, side: Side = DEVICE) -> Program:
    job = workshop.job
    sources = list(dict.fromkeys([job.source, *job.sources]))
    folders = list(dict.fromkeys([*job.include_dirs, *(path.parent for path in sources)]))
    folders += c_api_folders(folders)
    builder = workshop.builder(side, job.source, folders)
    macros = {"SOC_VERSION": quoted(workshop.chip.soc_version), **key_macro(0)}
    program = Program(builder, workshop.chip, sources, macros, job.defines)
    if program.mentions("ICPU_RUN_KF") and not (program.finds(LAUNCH) or builder.launch_headers):
        program = replace(program, macros=macros | {"ASCENDC_CPU_DEBUG": 1, "__CCE_KT_TEST__": 1})
    if program.mentions("ASCENDC_TPL_") and not runs_main(job, program):
        program = replace(program, macros={**program.macros, "ASCENDC_TPL_KERNEL": 1})
    # As macros, these names would clash with the graph engine's enumerators, and with any of the user's.
    if program.mentions("DT_", "FORMAT_") and not program.finds(_NAMES_GRAPH_TYPES):
        program = program.with_macros(GRAPH_MACROS)
    views = (view for source in program.units for view in program.views(source))
    program = replace(program, usual_type=built_type(job.source.parent) or used_type(views))
    if program.finds(google_tests.IS_USED) and not program.has_main:
        tests = next(source for source in program.units if google_tests.IS_USED.search(program.code(source)))
        program = program.around(tests, after=google_tests.MAIN)
    return program


def runs_main(job: Job, program: Program) -> bool:
    """Arguments that no command line could hold are for a kernel, and then `main` is passed over."""
    launches_kernel = job.kwargs or (job.args and (job.blocks or job.entry)) or any(map(_is_for_kernel, job.args))
    return program.has_main and not launches_kernel


def build_main(job: Job, program: Program) -> Module:
    for name, value in (("blocks", job.blocks), ("entry", job.entry), ("alias", job.alias)):
        if value:
            problem = "this program has a `main`, which chooses the kernel and its blocks and places the tensors itself"
            raise LoadError(f"{problem}: it takes no {name}", str(job.source))
    return build_with_host(program)


def build_with_host(program: Program) -> Module:
    """For sources whose own host code launches their kernels."""
    if program.mentions("ICPU_SET_TILING_KEY"):  # the vendor's build for the CPU has one kernel for all keys
        program = replace(program, macros={**program.macros, "TILING_KEY_VAR": "npuviz::tiling_key"})
    types = [kind for kernel in program.kernels for kind in kernel.types.values()]
    kinds = {"cube", "vector"} if program.finds(_FORCES_TYPE) else {kind for each in types for kind in each.kinds}
    structs = {source: tiling_macro(program, source, "") for source in {kernel.source for kernel in program.kernels}}
    before = {source: program.before.get(source, "") + structs.get(source, "") for source in program.sources}
    return with_launchers(replace(program, before=before)).build(kinds)


def _is_for_kernel(value: Any) -> bool:
    return value is None or isinstance(value, Mapping | list | tuple | np.ndarray) or bool(as_tensor("", value))
