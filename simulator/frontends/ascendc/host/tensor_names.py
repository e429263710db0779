"""The names that the user's lines give to tensors and queues. In a shared function, they are its callers' names."""

import re
from dataclasses import dataclass
from functools import cache

from simulator.frontends.ascendc.build.cpp_text import closing, code_only, split_list, statements_at
from simulator.frontends.ascendc.host.places import Place
from simulator.recording.records import Frame
from simulator.text import read_text

_NAME = r"([A-Za-z_]\w*)(?:\s*\[[^\]]*\])*"
_TARGETS = [
    re.compile(rf"(?:AllocTensor|PopStackBuffer)\s*(?:<.*?>)?\s*\(\s*{_NAME}"),
    re.compile(rf"{_NAME}\s*=(?!=)"),
    re.compile(rf"LocalTensor\s*<.*?>\s*{_NAME}\s*[({{]"),
    re.compile(rf"{_NAME}\s*(?:\.|->)\s*SetGlobalBuffer"),
]
_CONTROL = re.compile(r"^(?:(?:else\s+)?(?:if|for)\s*\(.*\)|else)\s")
_CONSTRUCTS = re.compile(r"LocalTensor\s*<.*?>\s*(?=\w)")
_BODY_START = re.compile(r"\s*(?:const\s*|noexcept\s*)*(?:(?:->|:)[^;{]*)?\{")


@dataclass(frozen=True)
class _Function:
    parameters: list[str]
    rest: str  # of its body, from the line in question


@dataclass(frozen=True)
class _Call:
    """One declarator or expression of a statement, divided at the called name."""

    before: str
    after: str

    @property
    def arguments(self) -> list[str]:
        template = re.match(r"\w+\s*<", self.after)
        start = self.after.find("(", closing(self.after, template.end() - 1) if template else 0)
        return split_list(self.after[start + 1 : closing(self.after, start)]) if start >= 0 else []


class TensorNames:
    def __init__(self) -> None:
        self._code_of = cache(lambda file: code_only(read_text(file)))
        self._function_at = cache(self._find_function)

    def assigned(self, place: Place, *, has_owner: bool = False) -> str:
        """The variable that the tensor is put in. Nothing if there is none, or if its queue's name says more."""
        call, function = self._call(place, 0), self._function_at(place.frames[0])
        if outer := self._followed(place, 0, _target(call), call):
            receiver = _last_name(re.sub(r"(\.|->)\s*(template\s*)?$", "", call.before))
            is_shared = outer == _target(call) and receiver in function.parameters
            return "" if has_owner and is_shared and len(place.frames) > 1 else outer
        return ""

    def first_argument(self, place: Place) -> str:
        return self._passed_in(place, 0, _last_name("".join(self._call(place, 0).arguments[:1])))

    def users_argument(self, place: Place, position: int) -> str:
        """Of the user's call into a header library."""
        arguments = self._call(place, place.library_depth).arguments
        return self._passed_in(place, place.library_depth, _last_name("".join(arguments[position:][:1])))

    def _followed(self, place: Place, depth: int, name: str, call: _Call) -> str:
        """Out through `return`s and parameters."""
        function = self._function_at(place.frames[depth])
        is_returned = re.search(rf"\breturn\s+{name}\s*;", function.rest) if name else call.before.startswith("return")
        if is_returned and depth + 1 < len(place.frames):
            outer = self._call(place, depth + 1)
            is_argument = outer.before.count("(") > outer.before.count(")")
            return "" if is_argument else self._followed(place, depth + 1, _target(outer), outer)
        return self._passed_in(place, depth, name)

    def _passed_in(self, place: Place, depth: int, name: str) -> str:
        """What the callers know a parameter by; any other name stays."""
        parameters = self._function_at(place.frames[depth]).parameters
        if name and name in parameters and depth + 1 < len(place.frames):
            arguments = self._call(place, depth + 1).arguments
            if outer := _last_name("".join(arguments[parameters.index(name) :][:1])):
                return self._passed_in(place, depth + 1, outer)
        return name

    def _call(self, place: Place, depth: int) -> _Call:
        where, (called, turn) = place.frames[depth], place.calls[depth]
        statements = [_CONTROL.sub("", each) for each in statements_at(self._code_of(where.file), where.line)]
        parts = [part for statement in statements for part in _declarators(statement)]
        named = re.compile(rf"\b{re.escape(called)}\b")
        calls = [
            _Call(part[: found.start()], part[found.start() :]) for part in parts for found in named.finditer(part)
        ]
        return calls[turn % len(calls)] if calls else _Call("", "".join(parts[:1]))

    def _find_function(self, frame: Frame) -> _Function:
        code, name = self._code_of(frame.file), frame.function.rpartition("::")[2]
        lines = code.split("\n")
        start = sum(map(len, lines[: frame.line - 1])) + frame.line - 1
        end = start + len("".join(lines[frame.line - 1 : frame.line]))
        head = r"\]\s*\(" if name == "lambda" else rf"\b{re.escape(name)}\s*\("
        for found in reversed(list(re.finditer(head, code[:end]))):
            closed = closing(code, found.end() - 1)
            if (body := _BODY_START.match(code, closed + 1)) and (last := closing(code, body.end() - 1)) >= start:
                parameters = split_list(code[found.end() : closed])
                return _Function([_last_name(each.partition("=")[0]) for each in parameters], code[start:last])
        return _Function([], "")


def _declarators(statement: str) -> list[str]:
    """In `LocalTensor<T> a(...), b(...)` each gets the type, which names the call that it makes."""
    first, *others = split_list(
        statement.rpartition("{")[2] if re.search(r"\)\s*(const\s*)?\{", statement) else statement
    ) or [""]
    kind = _CONSTRUCTS.search(first)
    return [first, *(kind[0] + each if kind and re.match(r"\w+\s*[({]", each) else each for each in others)]


def _target(call: _Call) -> str:
    found = next(filter(None, (pattern.search(call.before + call.after) for pattern in _TARGETS)), None)
    return found[1] if found else ""


def _last_name(expression: str) -> str:
    """`this->queues[i]` gives `queues`."""
    names = re.findall(r"\b[A-Za-z_]\w*", re.sub(r"\[[^\]]*\]", "", expression))
    return names[-1] if names else ""
