"""Which functions are traced, and what the others do with their arguments."""

import re
from collections.abc import Iterable
from itertools import accumulate

from simulator.frontends.ascendc.build.tracing.ir import GLOBALS, LOCALS, Module, call_in

_IN_EVERY_KERNEL = "@_ZN6npuviz10is_on_hostEv"
_TAKES_DATA = "@_ZN6npuviz7bits_of"  # every scalar that an instruction computes with passes through it
_CHOOSERS = re.compile(r"@_ZN?St(?:3__1)?(?:3min|3max|5clamp)")
_STARTING = re.compile(r"@(?:__cxx_global|_GLOBAL__|_ZN3ops)")  # an operator's definition, and what registers it
_INTEGERS = {"i1", "i8", "i16", "i32", "i64"}
_LOOP_PART = re.compile(r"^for\.(cond|end)\d*:", re.MULTILINE)
_FLOAT_WORK = re.compile(r" = f(?:add|mul) |SmallFloat")
_CONSTRUCTOR = re.compile(r"C[12][EI]")


class Selection:
    """Traced are the user's functions, and the plain arithmetic that those take from libraries.

    Left out are an operator's definition, and the host's functions that look as if they compute a reference.
    """

    def __init__(self, module: Module, is_host: bool) -> None:
        self._module = module
        self._plain: dict[str, bool] = {}
        self._data: dict[str, set[int]] = {}
        functions = module.functions
        kernels = [name for name, function in functions.items() if _IN_EVERY_KERNEL in function.body]
        on_device = self._reached_from(kernels)
        users = {name for name, function in functions.items() if function.is_users and not _STARTING.match(name)}
        if kernels and "@main" not in functions:  # the rest may be for a framework, whose calls are not traced
            users = {name for name in users if name in on_device or not functions[name].mentions.isdisjoint(kernels)}
        elif not is_host:
            users = {name for name in users if name in on_device or not _is_reference(functions[name].body)}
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


def _is_reference(body: str) -> bool:
    """Loops within loops, around arithmetic on floats."""
    depths = accumulate(1 if part == "cond" else -1 for part in _LOOP_PART.findall(body))
    return max(depths, default=0) > 1 and bool(_FLOAT_WORK.search(body))


def is_constructor(name: str) -> bool:
    return bool(_CONSTRUCTOR.search(name))
