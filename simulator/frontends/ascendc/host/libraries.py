"""The libraries that a device has loaded, and what lies at an address in them."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from simulator.errors import LoadError
from simulator.frontends.ascendc.build.diagnostics import undefined_symbol
from simulator.frontends.ascendc.build.kernels import Kernel
from simulator.frontends.ascendc.build.program import Module
from simulator.frontends.ascendc.build.symbols import Symbols
from simulator.frontends.ascendc.host.bridge import Runtime
from simulator.recording.recorder import Recorder
from simulator.recording.stack_log import program_name


@dataclass(frozen=True)
class Loaded:
    number: int
    start: int
    symbols: Symbols
    module: Module


class Libraries:
    def __init__(self, recorder: Recorder, runtime: Runtime, source: Path) -> None:
        self._recorder, self._runtime, self._source = recorder, runtime, source
        self._loaded: dict[Path, Loaded] = {}

    def load(self, module: Module) -> None:
        for library in module.libraries.values():
            if library.path not in self._loaded:
                number, symbols = len(self._loaded), Symbols(library)
                self._recorder.attach(program_name(number), library.path.read_bytes())
                start = self._runtime.calls.load(str(library.path), symbols.end, False)
                self._loaded[library.path] = Loaded(number, start, symbols, module)

    @property
    def loaded(self) -> list[Loaded]:
        return [*self._loaded.values()]

    def demangle(self, symbol: str) -> str:
        return self._runtime.calls.demangle(symbol)

    def on_refuse_library(self, text: str) -> NoReturn:
        if missing := re.search(r"undefined symbol: (\w+)", text):
            raise undefined_symbol(self._runtime.calls.demangle(missing[1]), self._source)
        raise LoadError(text, str(self._source))

    def host_function(self, module: Module, symbol: str) -> int:
        loaded = self._loaded[next(iter(module.libraries.values())).path]
        for address in loaded.symbols.addresses_of(symbol):
            return loaded.start + address
        raise LoadError(f"`{symbol}` is in a branch of the preprocessor that is not taken", str(self._source))

    def at(self, address: int) -> Loaded | None:
        return next((one for one in self._loaded.values() if 0 <= address - one.start < one.symbols.end), None)

    def function_at(self, address: int) -> str:
        """Its demangled name."""
        loaded = self.at(address)
        symbol = loaded.symbols.function_at(address - loaded.start)[1] if loaded else ""
        return self._runtime.calls.demangle(symbol or self._runtime.calls.exported_symbol_at(address))

    def kernel_at(self, address: int, name: str) -> Kernel:
        loaded = self.at(address)
        assert loaded
        file, line = loaded.symbols.line_at(address - loaded.start) or (None, 0)
        named = [kernel for kernel in loaded.module.kernels if kernel.name == name]
        return next((kernel for kernel in named if kernel.file == file and line in kernel.lines), named[0])

    def built_for(self, kind: str, address: int, name: str) -> int:
        """The start of the kernel at an address, in the library for a kind of core."""
        own = self.at(address)
        assert own
        start, symbol = own.symbols.function_at(address - own.start)
        other = self._loaded[own.module.libraries[kind].path]
        starts = dict(zip(own.symbols.addresses_of(symbol), other.symbols.addresses_of(symbol), strict=False))
        if start not in starts:
            kernel = self.kernel_at(address, name)
            problem = f"{kernel.name} runs on {kind} cores too, but their branch of the preprocessor leaves it out"
            raise LoadError(problem, str(kernel.file), kernel.lines.start)
        return other.start + starts[start]
