"""The conditions of CMake's `if`, as a configuration with the project's defaults would decide them."""

import operator
import re
from collections.abc import Callable, Mapping
from pathlib import Path

_FALSE = re.compile(r"|0|OFF|NO|FALSE|N|IGNORE|(.*-)?NOTFOUND", re.IGNORECASE)
_TRUE = re.compile(r"ON|YES|TRUE|Y|[1-9]\d*", re.IGNORECASE)
_ORDERS: dict[str, Callable[[list[int], list[int]], bool]] = {
    "EQUAL": operator.eq,
    "LESS": operator.lt,
    "GREATER": operator.gt,
    "LESS_EQUAL": operator.le,
    "GREATER_EQUAL": operator.ge,
}


def holds(words: list[str], variables: Mapping[str, str]) -> bool:
    """The words have their variables filled in. What cannot be told is false."""
    while ")" in words and "(" in words[: words.index(")")]:
        end = words.index(")")
        start = max(at for at in range(end) if words[at] == "(")
        words = [*words[:start], str(int(holds(words[start + 1 : end], variables))), *words[end + 1 :]]
    if joins := [at for at, word in enumerate(words) if word in ("AND", "OR")]:  # from left to right
        sides = holds(words[: joins[-1]], variables), holds(words[joins[-1] + 1 :], variables)
        return all(sides) if words[joins[-1]] == "AND" else any(sides)
    match words:
        case ["NOT", *rest]:
            return not holds(rest, variables)
        case ["DEFINED", name]:
            return name in variables
        case ["EXISTS" | "IS_DIRECTORY", path]:
            return bool(path) and Path(path).exists()
        case [left, relation, right]:
            return _relates(variables.get(left, left), relation, variables.get(right, right))
        case [word]:
            return bool(_TRUE.fullmatch(word)) or not _FALSE.fullmatch(variables.get(word, ""))
    return False


def _relates(left: str, relation: str, right: str) -> bool:
    if relation == "MATCHES":
        try:
            return bool(re.search(right, left, re.IGNORECASE))  # projects spell a chip's name in either case
        except re.error:
            return False
    if order := _ORDERS.get(relation.removeprefix("VERSION_")):
        return order(*([int(part) for part in re.findall(r"\d+", side)] for side in (left, right)))
    return left in right.split(";") if relation == "IN_LIST" else relation == "STREQUAL" and left == right
