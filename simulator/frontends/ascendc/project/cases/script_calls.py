"""How a gtest program calls its gen_data.py, as far as its literals tell."""

import re
import shlex

from simulator.frontends.ascendc.build.cpp_text import closing, code_only, split_list

_TEXT_VARIABLE = re.compile(r'(?<![\w.>])(\w+)\s*=\s*("[^"\n]*")\s*;')
_NUMBER = r"(-?\d+(?:\.\d*)?(?:e-?\d+)?)[fuUlL]*"
_NUMBER_VARIABLE = re.compile(rf"(?<![\w.>])(\w+)\s*=\s*{_NUMBER}\s*[,;]")
_COMMAND = re.compile(r'"([^"\n]*?)\bgen_data\.py([^"\n]*)"[\s)]*(?:[;,]|\.c_str)')
_RUN_GEN_DATA = re.compile(r"\bRunGenData\s*\(([^,;]*),\s*\{([^;]*)\}\s*\)")  # of the vendor's test framework
_LITERAL = re.compile(r'"([^"\n]*)"')
_ITEM = re.compile(r'(?:"[^"\n]*"|[^,"])+')
_CALL = re.compile(r"\b(\w+)\s*(?:<[^;(){}]*>)?\s*(?=\()")


def command_in(code: str) -> tuple[str, str] | None:
    """The text that names the script's folder, and its arguments. They may be joined from literals and variables."""
    texts = dict(reversed(_TEXT_VARIABLE.findall(code)))
    for variable, number in _NUMBER_VARIABLE.findall(code):
        code = re.sub(rf"(?:std::)?to_string\(\s*{variable}\s*\)", f'"{number}"', code)
    for variable, literal in texts.items():
        code = re.sub(rf"\+\s*{variable}\b", literal.replace("\\", r"\\"), code)
    code = re.sub(r'(?<!\\)"\s*(\)\s*(?=[+"]))?\+?\s*"', "", code)
    if call := _RUN_GEN_DATA.search(code):
        items = [item.strip() for item in _ITEM.findall(call[2])]
        literals = [_LITERAL.fullmatch(texts.get(item, item)) for item in items]
        words = [shlex.quote(found[1].strip("'")) for found in literals if found]
        return (call[1], " ".join(words)) if len(words) == len(items) else None
    found = _COMMAND.search(code)
    return (found[1], found[2]) if found else None


def helpers_of(text: str) -> dict[str, tuple[list[str], str]]:
    """The names of the parameters, and the body, of each function that runs the script."""
    code, helpers = code_only(text), {}
    for found in re.finditer(r"\bvoid\s+(\w+)\s*(\([^;{}]*\))\s*(?=\{)", code):
        body = text[found.end() : closing(code, found.end())]
        if "gen_data.py" in body or "RunGenData" in body:
            parameters = split_list(found[2][1:-1])
            helpers[found[1]] = ["".join(re.findall(r"\w+", each.partition("=")[0])[-1:]) for each in parameters], body
    return helpers


def with_helper(test: str, helpers: dict[str, tuple[list[str], str]]) -> str:
    """A test that leaves the work to a helper reads as if it set the helper's parameters, and then had its body."""
    code = code_only(test)
    if not (call := next((found for found in _CALL.finditer(code) if found[1] in helpers), None)):
        return test
    parameters, body = helpers[call[1]]
    inside = test[call.end() + 1 : closing(code, call.end())]
    settings = (f"{name} = {value};" for name, value in zip(parameters, split_list(inside), strict=False))
    return "\n".join([test[: call.start()], *settings, body])
