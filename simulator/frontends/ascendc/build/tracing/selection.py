"""Which functions are traced, and what the others do with their arguments."""

import re
from collections.abc import Iterable

from simulator.frontends.ascendc.build.tracing.ir import GLOBALS, LOCALS, Module, call_in

_IN_EVERY_KERNEL = "@_ZN6npuviz10is_on_hostEv"
_TAKES_DATA = "@_ZN6npuviz7bits_of"  # every scalar that an instruction computes with passes through it
_CHOOSERS = re.compile(r"@_ZN?St(?:3__1)?(?:3min|3max|5clamp)")
_STARTING = re.compile(r"@(?:__cxx_global|_GLOBAL__|_ZN3ops)")  # an operator's definition, and what registers it
_INTEGERS = {"i1", "i8", "i16", "i32", "i64"}
_CONSTRUCTOR = re.compile(r"C[12][EI]")


class Selection:
    """Traced are the user's functions that a kernel can reach, and the plain arithmetic that those take from libraries.

    The rest of a program with a `main` runs at full speed. Of an operator's host, all but its definition is traced.
    """

    def __init__(self, module: Module, is_host: bool) -> None:
        self._module = module
        self._plain: dict[str, bool] = {}
        self._data: dict[str, set[int]] = {}
        functions = module.functions
        kernels = [name for name, function in functions.items() if _IN_EVERY_KERNEL in function.body]
        if is_host or not (kernels or "@main" in functions):
            reached = {name for name in functions if not _STARTING.match(name)}
        else:
            reached = self._reached_from(kernels)
        users = {name for name in reached & functions.keys() if functions[name].is_users}
        self.traced, waiting = set(users), list(users)
        while waiting:
            more = {name for name in functions[waiting.pop()].mentions - self.traced if self._is_plain(name)}
            self.traced |= more
            waiting += more

    def is_defined(self, name: str) -> bool:
        return name in self._module.functions

    def data_positions(self, name: str) -> set[int]:
        """Of a library function's arguments, those that are values to compute with, and no addresses or counts."""
        if name.startswith(_TAKES_DATA):
            return {0}
        if name not in self._data:
            self._data[name] = set()
            if function := self._module.functions.get(name):
                data = self._data_in(function.body)
                self._data[name] = {at for at, one in enumerate(function.signature.arguments) if one.value in data}
        return self._data[name]

    def _data_in(self, body: str) -> set[str]:
        """Goes backwards, as values flow forwards in code that is not optimised."""
        data: set[str] = set()
        for line in reversed(body.split("\n")):
            if call := call_in(line):
                values = [argument.value for argument in call.arguments]
                data.update(values[at] for at in self.data_positions(call.callee) if at < len(values))
                fills = call.callee.startswith("@llvm.memcpy") or is_constructor(call.callee)
                if call.result in data or (fills and values[0] in data):
                    data.update(values)
            elif data and " = alloca " not in line and "#dbg" not in line:
                names = LOCALS.findall(line)
                if names and names[-1 if line.startswith("  store ") else 0] in data:
                    data.update(names)
        return data

    def _reached_from(self, roots: Iterable[str]) -> set[str]:
        reached, waiting = set(roots), list(roots)
        while waiting:
            name = waiting.pop()
            function = self._module.functions.get(name)
            mentions = function.mentions if function else set(GLOBALS.findall(self._module.tables.get(name, "")))
            waiting += mentions - reached
            reached |= mentions
        return reached

    def _is_plain(self, name: str) -> bool:
        """Whether it takes integers to an integer, by itself."""
        if name not in self._plain:
            self._plain[name] = False
            if (function := self._module.functions.get(name)) and not function.is_users:
                signature = function.signature
                types = {signature.type, *(argument.type for argument in signature.arguments)}
                if _CHOOSERS.match(name) or (signature.arguments and types <= _INTEGERS):
                    calls = filter(None, map(call_in, function.body.split("\n")))
                    self._plain[name] = all(
                        call.callee.startswith(("@llvm.", "@__ubsan")) or self._is_plain(call.callee) for call in calls
                    )
        return self._plain[name]


def is_constructor(name: str) -> bool:
    return bool(_CONSTRUCTOR.search(name))
