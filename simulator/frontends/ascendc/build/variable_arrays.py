"""g++, which builds the vendor's hosts, lets an array of variable length start as zeros. clang does not."""

import re

from simulator.frontends.ascendc.build.preprocessed import Preprocessed

COMPLAINT = "variable-sized object may not be initialized"

_PLACE = re.compile(rf"^(.+?):(\d+):\d+: error: {COMPLAINT}", re.MULTILINE)
_ZEROED = re.compile(
    r"(?P<name>\w+)\s*(?:\[[^;={}]*\]\s*)+(?P<value>=?\s*\{[\s{]*(?:0[0.]*[fFuUlL]*|false|nullptr)?[\s}]*\})\s*;"
)


def with_arrays_zeroed(unit: Preprocessed, errors: str) -> str:
    """The text, in which each array that the compiler's `errors` name is cleared by a statement of its own."""
    places = {(unit.files.get(file), int(line)) for file, line in _PLACE.findall(errors)}
    pieces, position = [], 0
    for array in _ZEROED.finditer(unit.code):
        if unit.place_of(array.start()) in places:
            lines = "\n" * array["value"].count("\n")
            pieces += [
                unit.text[position : array.start("value")],
                "; __builtin_memset({0}, 0, sizeof {0}){1}".format(array["name"], lines),
            ]
            position = array.end("value")
    return "".join([*pieces, unit.text[position:]])
