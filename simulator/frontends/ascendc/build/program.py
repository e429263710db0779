"""The user's device code as each kind of core sees it, and the libraries that are built from it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from simulator.chip import Buffer, Chip, CoreKind
from simulator.errors import LoadError
from simulator.frontends.ascendc.build.builder import Builder, Library, Unit, definitions
from simulator.frontends.ascendc.build.cpp_text import MAIN
from simulator.frontends.ascendc.build.kernels import Kernel, KernelType, find_kernels
from simulator.frontends.ascendc.build.preprocessed import Preprocessed
from simulator.frontends.ascendc.build.rewriting import as_cpp
from simulator.frontends.job import EntryNeedsArguments

_CORE_TYPES: dict[CoreKind, str] = {"vector": "AIV", "cube": "AIC"}


@dataclass(frozen=True)
class Module:
    """What a device loads. Both kinds of core may share a library, and host code runs from the first."""

    libraries: dict[str, Library]  # by kind of core
    kernels: tuple[Kernel, ...]


@dataclass(frozen=True)
class Program:
    builder: Builder
    chip: Chip
    sources: Sequence[Path]
    macros: Mapping[str, Any]
    defines: Mapping[str, Any]  # the user's, which win
    before: Mapping[Path, str] = field(default_factory=dict)  # our C++ for either end of a source
    after: Mapping[Path, str] = field(default_factory=dict)
    usual_type: KernelType | None = None  # of the kernels that state none, if it need not be inferred from Ascend C

    def mentions(self, *words: str) -> bool:
        """Whether a file of the user's or a macro of theirs holds one of the words."""
        in_defines = any(word in definitions(self.defines) for word in words)
        return bool(self.units) and (in_defines or self.builder.mentions(*words))

    def with_macros(self, macros: Mapping[str, Any]) -> Self:
        """Those that nothing mentions cost no new preprocessing. A macro of the user's may paste a name together."""
        stems = {name.partition("_")[0] + "_" for name in macros}
        return replace(self, macros={**self.macros, **macros}) if self.mentions(*stems) else self

    def around(self, source: Path, before: str = "", after: str = "") -> Self:
        return replace(
            self,
            before={**self.before, source: self.before.get(source, "") + before},
            after={**self.after, source: self.after.get(source, "") + after},
        )

    @cached_property
    def units(self) -> dict[Path, Preprocessed]:
        """As vector cores see them. A source that another includes is no unit of its own."""
        units = self._preprocess(self.sources, "vector")
        return {
            source: unit
            for source, unit in units.items()
            if not any(source in other.files.values() for other in units.values() if other is not unit)
        } or units

    def views(self, source: Path) -> list[Preprocessed]:
        """The source for vector cores and, if it may differ, for cube cores."""
        vector, cube = self.units[source], self._cube_units[source]
        return [vector] if vector.text == cube.text else [vector, cube]

    def code(self, source: Path) -> str:
        return "\n".join(view.code for view in self.views(source))

    def finds(self, pattern: re.Pattern[str]) -> bool:
        return any(pattern.search(view.code) for source in self.units for view in self.views(source))

    @cached_property
    def kernels(self) -> list[Kernel]:
        return [kernel for source in self.units for kernel in find_kernels(source, self.views(source), self.usual_type)]

    @cached_property
    def has_main(self) -> bool:
        return self.finds(MAIN)

    def require_headers(self) -> None:
        """Until the macros are all known, only an error that cuts the text short counts."""
        self.builder.require([unit for unit in self.units.values() if "fatal error" in unit.errors])

    def entry(self, name: str | None, likely: str = "") -> Kernel:
        """The kernel that `entry` names; else the only one, or the one named `likely`."""
        self.require_headers()
        named, source = {kernel.name: kernel for kernel in reversed(self.kernels)}, str(self.builder.source)
        wanted = name.partition("<")[0].rpartition(":")[2].strip() if name else None
        if wanted in named or (wanted is None and (len(named) == 1 or likely in named)):
            return named.get(wanted or likely, self.kernels[0])
        if not named:
            self.builder.require(list(self.units.values()))
            raise LoadError("there is no `main` and no `__global__` function to launch", source)
        problem = f"there is no kernel named {wanted}" if wanted else "there are several kernels, so give `entry`"
        raise (LoadError if wanted else EntryNeedsArguments)(
            f"{problem}: choose from {', '.join(sorted(named))}", source
        )

    def build(self, kinds: Iterable[str]) -> Module:
        """For these kinds of core. A unit that does not ask which it is for is compiled once."""
        chosen = [kind for kind in _CORE_TYPES if kind in set(kinds)] or ["vector"]
        groups = []
        for kind in chosen:
            units = list((self.units if kind == "vector" else self._cube_units).values())
            self.builder.require(units)
            groups.append([_for_kind(as_cpp(unit), kind) for unit in units])
        return Module(dict(zip(chosen, self.builder.libraries(groups), strict=True)), tuple(self.kernels))

    def inspect(self, source: Path, flags: Sequence[str]) -> tuple[str, LoadError | None]:
        """What the flags make clang print of the source as vector cores see it, and its first error."""
        return self.builder.inspect(_for_kind(as_cpp(self.units[source]), "vector"), flags)

    @cached_property
    def _cube_units(self) -> dict[Path, Preprocessed]:
        telling = [name for kind in _CORE_TYPES for name in self.chip.macros.get(kind, ())]
        return self._preprocess(list(self.units), "cube") if self.mentions(*telling) else self.units

    def _preprocess(self, sources: Sequence[Path], kind: CoreKind) -> dict[Path, Preprocessed]:
        macros = _chip_macros(self.chip, kind) + definitions({**self.macros, **self.defines})
        units = [Unit(source, macros + self.before.get(source, ""), self.after.get(source, "")) for source in sources]
        return dict(zip(sources, self.builder.preprocess(units), strict=True))


def _chip_macros(chip: Chip, kind: CoreKind) -> str:
    sizes = {f"NPUVIZ_{buffer.name}_BYTES": chip.capacity.get(buffer, 0) for buffer in Buffer}
    return definitions({**chip.compiler_macros(kind), **sizes}) + '#include "chip_constants.h"\n'


def _for_kind(unit: Preprocessed, kind: CoreKind) -> Preprocessed:
    if "g_coreType" not in unit.text:
        return unit
    return replace(unit, text=f"constexpr int32_t g_coreType = AscendC::{_CORE_TYPES[kind]};\n{unit.text}")
