"""The C++ that launches a kernel which comes without a `main`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from simulator.errors import LoadError
from simulator.frontends.ascendc.arguments import TensorArgument, as_tensor
from simulator.frontends.ascendc.cpp_text import quoted
from simulator.frontends.ascendc.graph_types import GRAPH_DTYPES, GRAPH_FORMATS
from simulator.frontends.ascendc.kernels import CPP_TYPES, Kernel, Parameter
from simulator.frontends.ascendc.tiling_structs import assignments, literal, struct_for, tiling_preamble
from simulator.frontends.job import EntryNeedsArguments, Job

DRIVER_ENTRY = "npuviz_main"
GENERATED = '#line 1 "<generated>"'
_DEFAULT_WORKSPACE_BYTES = 64 << 20


@dataclass
class Driver:
    kernel: Kernel
    tensors: list[TensorArgument] = field(default_factory=list)
    macros: dict[str, Any] = field(default_factory=dict)
    preamble: str = ""  # goes before the kernel's source
    additions: dict[Path, str] = field(default_factory=dict)  # each goes after a source

    def pointer_to(self, name: str, value: Any, is_data: bool = True) -> str | None:
        """The C++ for a tensor, a list of tensors or None; nothing for another value."""
        if value is None:
            return "nullptr"
        if isinstance(value, list | tuple):
            members = [as_tensor(f"{name}{position}", item) for position, item in enumerate(value)]
            if not all(members):
                return None
            entries = [
                f"{{{self._add(name, one)}, {{{', '.join(map(str, one.spec.shape))}}}}}" for one in members if one
            ]
            return f"npuviz::device_list({{{', '.join(entries)}}})"
        tensor = as_tensor(name, value, is_data)
        return self._add(name, tensor) if tensor else None

    def describe(self, name: str, tensor: TensorArgument) -> None:
        """The macros that the vendor's build gives a kernel for each tensor."""
        spec, upper = tensor.spec, name.upper()
        described = {
            "DTYPE": CPP_TYPES[spec.dtype],
            "ORIG_DTYPE": GRAPH_DTYPES[spec.dtype][1],
            "FORMAT": GRAPH_FORMATS[spec.format],
        }
        for prefix, value in described.items():
            if not any(
                re.search(rf"#\s*define\s+{prefix}_{upper}\b|using\s+{prefix}_{upper}\b", file.code)
                for file in self.kernel.unit
            ):
                self.macros.setdefault(f"{prefix}_{upper}", value)

    def _add(self, name: str, tensor: TensorArgument) -> str:
        self.describe(name, tensor)
        self.tensors.append(tensor)
        return f"npuviz::given_tensor({len(self.tensors) - 1})"


def bare_driver(job: Job, kernel: Kernel) -> Driver:
    driver, keywords = Driver(kernel, preamble=tiling_preamble(kernel.unit, [])), dict(job.kwargs)
    key = 0 if "tiling_key" in (parameter.name for parameter in kernel.parameters) else keywords.pop("tiling_key", 0)
    values = _bind(job, kernel, keywords)
    lines = [f"npuviz::tiling_key = {literal(key, 'tiling_key')};"]
    for position, parameter in enumerate(kernel.parameters):
        variable = f"npuviz_argument{position}"
        if parameter.name not in values:
            lines.append(f"auto {variable} = npuviz::device_workspace({_DEFAULT_WORKSPACE_BYTES});")
        elif isinstance(values[parameter.name], Mapping):
            lines += _tiling_lines(driver, parameter, values[parameter.name], variable)
        else:
            lines.append(f"auto {variable} = {_expression(driver, parameter, values[parameter.name])};")
    variables = ", ".join(f"npuviz_argument{position}" for position in range(len(kernel.parameters)))
    lines.append(launch_statement(job, kernel, str(job.blocks or 1), f"{{{variables}}}"))
    driver.additions[kernel.unit[0].path] = driver_function(lines)
    return driver


def driver_function(statements: list[str]) -> str:
    return "\n".join([f'extern "C" int {DRIVER_ENTRY}() {{', *statements, "return 0;\n}"])


def launch_statement(job: Job, kernel: Kernel, blocks: str, arguments: str) -> str:
    template = "".join((job.entry or "").partition("<")[1:])
    if "template" in kernel.head and not template:
        problem = f"{kernel.name} is a template: give its arguments in `entry`, as in {kernel.name}<half>"
        raise LoadError(problem, str(kernel.file.path), kernel.lines.start)
    return f"npuviz::launch_converted({quoted(kernel.name)}, {kernel.address(template)}, {blocks}, {arguments});"


def _bind(job: Job, kernel: Kernel, keywords: dict[str, Any]) -> dict[str, Any]:
    """By parameter. A workspace may be left out."""
    names, where = [parameter.name for parameter in kernel.parameters], (str(kernel.file.path), kernel.lines.start)
    if unknown := set(keywords) - set(names):
        raise LoadError(f"{kernel.name} has no parameter {min(unknown)}: it takes {', '.join(names)}", *where)
    unnamed = [parameter for parameter in kernel.parameters if parameter.name not in keywords]
    if len(job.args) < len(unnamed):
        unnamed = [parameter for parameter in unnamed if not (parameter.is_workspace and parameter.is_pointer)]
    if len(job.args) != len(unnamed):
        kind = LoadError if job.args else EntryNeedsArguments
        advice = "a tensor is like 'float16[8,2048]' or 'out float32[64]', and tiling data is a dict"
        count = len(job.args) + len(keywords)
        raise kind(
            f"{kernel.name} takes {len(names)} arguments ({', '.join(names)}), not {count}: {advice}",
            *where,
        )
    return dict(zip((parameter.name for parameter in unnamed), job.args, strict=True)) | keywords


def _expression(driver: Driver, parameter: Parameter, value: Any) -> str:
    kernel, is_number = driver.kernel, isinstance(value, int | float) or getattr(value, "shape", None) == ()
    if not parameter.is_pointer and is_number:
        return literal(value.item() if hasattr(value, "item") else value, parameter.name)
    if parameter.is_pointer and (pointer := driver.pointer_to(parameter.name, value, not parameter.is_workspace)):
        return pointer
    wanted = (
        "a tensor such as 'float16[8,2048]', or None" if parameter.is_pointer else "a number, or a dict for a struct"
    )
    raise LoadError(
        f"{parameter.name} is {parameter.type}, so it takes {wanted}, not {value!r:.80}",
        str(kernel.file.path),
        kernel.lines.start,
    )


def _tiling_lines(driver: Driver, parameter: Parameter, values: Mapping[str, Any], variable: str) -> list[str]:
    struct, definition = struct_for(values, driver.kernel.unit)
    if not re.search(r"GM_ADDR|\b(void|u?int\d+_t|char)\b", parameter.type) and not definition:
        struct = re.sub(r"__gm__|\bconst\b|[*&]", "", parameter.type).strip()
    driver.preamble = f"{definition}\n{tiling_preamble(driver.kernel.unit, [], struct)}"
    filled = f"npuviz_{parameter.name}"
    passed = f"npuviz::device_copy(&{filled}, sizeof {filled})" if parameter.is_pointer else filled
    return [f"{struct} {filled}{{}};", *assignments(filled, values), f"auto {variable} = {passed};"]
