"""The kernels of a C++ program that could be launched with arguments, found without compiling it."""

from simulator.frontends.ascendc.kernels import Kernel, find_kernels
from simulator.frontends.ascendc.mirror import Mirror
from simulator.frontends.ascendc.operators import host_sources, ports_of
from simulator.frontends.entries import Entry, Parameter
from simulator.frontends.job import Job


def cpp_entries(job: Job) -> list[Entry]:
    """An operator project's kernel takes the operator's inputs and outputs. A template keeps the job's arguments."""
    hosts = host_sources(job.source, job.sources)
    paths = list(dict.fromkeys([job.source, *job.sources, *hosts]))
    mirror = Mirror([*job.include_dirs, *(path.parent for path in paths)], ())
    units = {path: mirror.add(path) for path in paths}
    entries = []
    for kernel in {kernel.name: kernel for unit in units.values() for kernel in find_kernels(unit)}.values():
        if hosts:
            ports = ports_of([file for path in hosts for file in units[path]], kernel)
            parameters = tuple(Parameter(port.name, None, is_tensor=True) for port in ports)
        else:
            parameters = _parameters(kernel)
        name = job.entry if job.entry and job.entry.partition("<")[0] == kernel.name else kernel.name
        entries.append(Entry(name, parameters, "", kernel.lines.start, likelihood=1))
    return entries


def _parameters(kernel: Kernel) -> tuple[Parameter, ...]:
    return tuple(
        Parameter(
            each.name,
            "a workspace of the usual size" if each.is_workspace and each.is_pointer else None,
            is_tensor=each.is_pointer and not each.is_tiling,
        )
        for each in kernel.parameters
    )
