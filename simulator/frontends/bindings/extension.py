"""One library of the user's, built in parts: its host files together and at once, and each kernel file when needed."""

import ctypes
import os
import re
from functools import partial
from pathlib import Path

from simulator.errors import LoadError
from simulator.frontends.ascendc.build.builder import Unit, definitions
from simulator.frontends.ascendc.build.cache import in_parallel
from simulator.frontends.ascendc.build.cpp_text import code_only
from simulator.frontends.ascendc.build.diagnostics import undefined_symbol
from simulator.frontends.ascendc.build.program import Module
from simulator.frontends.ascendc.build.symbols import exported_symbols
from simulator.frontends.bindings import sides, stubs
from simulator.frontends.bindings.bench import Bench
from simulator.frontends.bindings.discovery import REGISTERS
from simulator.frontends.bindings.kernel_files import KernelFile
from simulator.frontends.bindings.recipes import Recipe, Source
from simulator.text import read_text

_LAUNCHER = "npuviz_launch_"
_VENDORS = re.compile(r"(?:aclrt|aclmdl|aclnn|acl|rt|Hccl)[A-Z]\w+")
_SHORTEST_STEM = 4


class Extension:
    def __init__(self, recipe: Recipe, bench: Bench) -> None:
        self._recipe, self._bench = recipe, bench
        self._exports: dict[Path, set[str]] = {}  # of the parts that are loaded
        self._unbuilt: dict[Source, LoadError] = {}  # host files; their errors wait until one of them is called
        self._refusals: dict[str, LoadError] = {}  # by symbol
        self._launchers: set[str] = set()
        self._kernels: list[Source] = []
        self._finder = stubs.Finder(self._find)

    def load(self) -> None:
        """Runs its registrations."""
        bench = self._bench
        sources = [source.with_options(bench.job) for source in self._recipe.sources]
        with bench.building():
            scans = (partial(bench.once, ("headers", each), partial(sides.torch_headers, each)) for each in sources)
            headers = dict(zip(sources, in_parallel(scans), strict=True))
            self._kernels = [source for source in sources if _holds_kernels(source)]
            for library in sides.torch_libraries() if any(headers.values()) else ():
                stubs.open_library(library, os.RTLD_LAZY | os.RTLD_GLOBAL)
            if hosts := {source: headers[source] for source in sources if source not in self._kernels}:
                self._load_hosts(hosts)
            for source in [source for source in self._kernels if headers[source]]:
                self._load_kernels(source, headers[source])

    def library_with(self, symbol: str) -> Path | None:
        """A loaded part that defines it. Raises LoadError if the source that may define it does not build."""
        if library := self._loaded_with(symbol):
            return library
        name = _plain_name(self._bench.demangle(symbol))
        if _VENDORS.fullmatch(name):
            raise LoadError(f"npuviz does not support {name}")
        likeness = {source: _likeness(name, source) for source in self._kernels}
        with self._bench.building():
            for source in [source for source in likeness if likeness[source] > len(name)]:
                if self._load_kernels(source, set(), name) and (library := self._loaded_with(symbol)):
                    return library
            for source, error in self._unbuilt.items():
                if _likeness(name, source) > len(name) and not symbol.count(_LAUNCHER):
                    raise error
            for source in sorted(self._kernels, key=lambda source: -likeness[source]):  # a macro makes the name
                if self._load_kernels(source, set(), name) and (library := self._loaded_with(symbol)):
                    return library
        return None

    def _loaded_with(self, symbol: str) -> Path | None:
        return next((path for path, symbols in self._exports.items() if symbol in symbols), None)

    def _load_hosts(self, hosts: dict[Source, set[str]]) -> None:
        registering = [source for source in hosts if REGISTERS.search(read_text(source.path))]
        objects = [self._compile_host(source, hosts[source]) for source in registering]
        others = [source for source in hosts if source not in registering]
        objects += filter(None, in_parallel(partial(self._try_host, source, hosts[source]) for source in others))
        if not objects:
            return
        first = next(iter(hosts)).path
        builder = self._bench.workshop.builder(sides.host_side(set()), first, ())
        library = builder.linked(objects)
        if missing := stubs.missing_symbols(library):
            (unit,) = builder.preprocess(
                [Unit(Path(os.devnull), f'const char* of = "{library.stem}";', stubs.stubs_text(missing))]
            )
            stand_in = builder.linked([builder.compiled(unit)])
            finder = stubs.address_in(stubs.open_library(stand_in), stubs.FINDER)
            ctypes.c_void_p.from_address(finder).value = ctypes.cast(self._finder, ctypes.c_void_p).value
            library = builder.linked([*objects, stand_in])
        stubs.open_library(library)
        self._exports[library] = exported_symbols(library)

    def _try_host(self, source: Source, headers: set[str]) -> Path | None:
        try:
            return self._compile_host(source, headers)
        except LoadError as error:
            self._unbuilt[source] = error
            return None

    def _compile_host(self, source: Source, headers: set[str]) -> Path:
        key = "host", source, self._recipe.name
        path, launchers = self._bench.once(key, partial(self._host_object, source, headers))
        self._launchers |= launchers
        return path

    def _host_object(self, source: Source, headers: set[str]) -> tuple[Path, set[str]]:
        workshop, recipe = self._bench.workshop, self._recipe
        builder = workshop.builder(sides.host_side(headers), source.path, source.include_dirs, recipe.root)
        macros = definitions({"TORCH_EXTENSION_NAME": recipe.name, **dict(source.defines)})
        (unit,) = builder.preprocess([Unit(source.path, macros)])
        builder.require([unit])
        return builder.compiled(unit), builder.launch_headers

    def _load_kernels(self, source: Source, headers: set[str], name: str = "") -> bool:
        """With a name, only if the source has it once its macros are expanded."""
        file = KernelFile(source, self._recipe.name, frozenset(headers), frozenset(self._launchers))
        module = self._bench.module_of(file, name, must_build=not name or _likeness(name, source) > len(name))
        if module is None:
            return False
        self._kernels = [each for each in self._kernels if each != source]
        self._supply(module)
        self._bench.load(module)
        first = next(iter(module.libraries.values())).path
        self._exports[first] = exported_symbols(first)
        return True

    def _supply(self, module: Module) -> None:
        """What a kernel file calls in the library's other parts."""
        for symbol in {
            symbol for library in module.libraries.values() for symbol in stubs.missing_symbols(library.path)
        }:
            if library := self.library_with(symbol):
                stubs.open_library(library, os.RTLD_LAZY | os.RTLD_GLOBAL)

    def _find(self, spelled: bytes, is_called: bool) -> int:
        """For the stubs. An address may be taken and never called, so an error waits until it is."""
        symbol = spelled.decode()
        try:
            if is_called:
                raise self._refusals[symbol]
            if library := self.library_with(symbol):
                return stubs.address_in(stubs.open_library(library), symbol)
            raise undefined_symbol(self._bench.demangle(symbol), self._recipe.sources[0].path)
        except BaseException as error:
            if isinstance(error, LoadError) and not is_called:
                self._refusals[symbol] = error
            else:
                self._refusals.setdefault(symbol, LoadError(f"{symbol} could not be built"))
                self._bench.defer(error)
        return 0


def _holds_kernels(source: Source) -> bool:
    is_marked = source.is_kernel or source.path.suffix in (".asc", ".cce")
    return is_marked or bool(re.search(r"\b__global__\b|<<<|\b__aicore__\b.*\{", code_only(read_text(source.path))))


def _plain_name(demangled: str) -> str:
    words = re.findall(r"\w+", re.sub(r"<.*>|\[abi:\w+\]", "", demangled.partition("(")[0]))
    return (words or [""])[-1].removeprefix(_LAUNCHER)


def _likeness(name: str, source: Source) -> int:
    """The length of the longest start of the name that the source holds; more, if it holds it as a word."""
    text = read_text(source.path) + str(source.defines)
    if re.search(rf"\b{re.escape(name)}\b", text):
        return len(name) + 1
    return next((length for length in range(len(name), _SHORTEST_STEM, -1) if name[:length] in text), 0)
