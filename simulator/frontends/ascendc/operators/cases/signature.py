"""What a case is fitted to: an operator's ports and attributes, the types that go together, and its aclnn function."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from simulator.frontends.ascendc.build.cpp_text import code_only, split_list
from simulator.frontends.ascendc.opdef.description import Attribute, Port
from simulator.frontends.ascendc.project.cases.model import (
    GRAPH_NAMES,
    Operand,
    Tensors,
    Unusable,
    mapped,
    members,
    plain_name,
)
from simulator.messages import Message
from simulator.text import read_text

_SPEC_NAMES = {graph: name for name, graph in GRAPH_NAMES.items()}
_FRACTAL = re.compile("FRACTAL|C0")
_KEEP_VALUES = {"contiguous", "viewcopy", "reformat"}  # steps of an aclnn function that compute nothing


@dataclass(frozen=True)
class Signature:
    name: str
    ports: Sequence[Port]
    attributes: Sequence[Attribute]
    folder: Path

    @property
    def inputs(self) -> list[Port]:
        return [port for port in self.ports if not port.is_output]

    @property
    def outputs(self) -> list[Port]:
        return [port for port in self.ports if port.is_output]

    def updated_input(self, output: Port) -> Port | None:
        """An output with an input's name is that tensor."""
        return next((port for port in self.inputs if output.name == f"{port.name}_ref"), None)

    def dtypes_for(self, port: Port, given: dict[Port, Tensors]) -> list[str]:
        """Those that the definition lists for a port, beside the other ports' tensors."""
        listed = [port.dtypes[column % len(port.dtypes)] for column in self._columns(given) if port.dtypes]
        return [_SPEC_NAMES[name] for name in dict.fromkeys(listed) if name in _SPEC_NAMES]

    def takes(self, given: dict[Port, Tensors]) -> bool:
        return bool(self._columns(given))

    def fitted(self, given: dict[Port, Tensors]) -> dict[Port, Tensors]:
        """Raises Unusable unless the definition lists these types together. A plain format becomes the listed one."""
        columns = self._columns(given)
        if not columns:
            listed = ", ".join(f"{port.name} {each.dtype}" for port in given for each in members(given[port])[:1])
            raise Unusable(Message("cases.other-types", types=listed))

        def in_format(port: Port) -> Tensors:
            listed = [port.formats[column % len(port.formats)] for column in columns if port.formats]

            def change(operand: Operand) -> Operand:
                plain = [name for name in listed if not _FRACTAL.search(name)]
                if not listed or operand.format in listed:
                    return operand
                if not plain or _FRACTAL.search(operand.format):
                    raise Unusable(Message("cases.other-format", port=port.name, format=operand.format))
                return replace(operand, format=plain[0])

            changed: Tensors = mapped(change, given[port])
            return changed

        return {port: in_format(port) for port in given}

    def is_named(self, function: str) -> bool:
        return plain_name(function).removeprefix("aclnn") in (plain_name(self.name), plain_name(self.folder.name), "")

    def is_generated(self, function: str) -> bool:
        """The vendor's build writes such a function, which passes on the inputs, attributes and outputs in order."""
        return self.is_named(function) and not self._declaration(function, (".cpp", ".h"))

    def parameter_names(self, function: str) -> list[str]:
        code, start = self._declaration(function, (".h", ".cpp")) or ("", 0)
        return [re.findall(r"\w+", part)[-1] for part in split_list(code[start:].partition(")")[0])][:-2]

    def other_steps(self, function: str) -> list[str]:
        """The operators that a hand-written aclnn function's file calls besides this one."""
        code, _ = self._declaration(function, (".cpp",)) or ("", 0)
        own = {*_KEEP_VALUES, plain_name(self.name)}
        return sorted({name for name in re.findall(r"\bl0op::(\w+)\s*\(", code) if plain_name(name) not in own})

    def inverts(self, function: str, parameter: str) -> bool:
        """torch's scales are the output's size over the input's, and some operators take the reciprocal."""
        code, _ = self._declaration(function, (".cpp",)) or ("", 0)
        return parameter.startswith("scale") and bool(
            re.search(rf"\b1(?:\.0?f?)?\s*/\s*{re.escape(parameter)}\b", code)
        )

    def rank_with_channels_last(self, function: str) -> int:
        """Of the tensors whose second axis the function first moves to the end, or 0. It moves the result's back."""
        code, _ = self._declaration(function, (".cpp",)) or ("", 0)
        for listed in re.findall(r"[pP]erm\w*(?:\[\w*\])?\s*=?\s*\{([\w\s,]+)\}|=\s*\{([\d\s,]+)\}", code):
            axes = [int(number) for number in re.findall(r"(\d)\s*(?:,|$)", "".join(listed))]
            if len(axes) > 2 and sorted(axes) == [*range(len(axes))] and axes[0] == 0 and axes != sorted(axes):
                return len(axes) if axes == [0, *range(2, len(axes)), 1] else 0
        return 0

    def _declaration(self, function: str, suffixes: tuple[str, ...]) -> tuple[str, int] | None:
        pattern = re.compile(rf"\baclnnStatus\s+aclnn{re.escape(function.removeprefix('aclnn'))}GetWorkspaceSize\s*\(")
        codes = (code for suffix in suffixes for path, code in self._aclnn_sources.items() if path.suffix == suffix)
        return next(((code, found.end()) for code in codes if (found := pattern.search(code))), None)

    @cached_property
    def _aclnn_sources(self) -> dict[Path, str]:
        paths = (path for name in ("op_host", "op_api") for path in sorted((self.folder / name).rglob("*aclnn*.*")))
        return {path: code_only(read_text(path)) for path in paths if path.suffix in (".h", ".cpp")}

    def _columns(self, given: dict[Port, Tensors]) -> list[int]:
        """Lists of unlike lengths do not pair up, and then any of a port's types goes with any of the others'."""
        count = max((len(port.dtypes) for port in self.ports), default=1)

        def takes(port: Port, column: int) -> bool:
            listed = port.dtypes[column : column + 1] if len(port.dtypes) == count else port.dtypes
            return not listed or all(GRAPH_NAMES.get(each.dtype) in listed for each in members(given[port]))

        return [column for column in range(max(count, 1)) if all(takes(port, column) for port in given)]
