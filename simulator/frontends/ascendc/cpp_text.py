"""Just enough reading of C++ to find things in it. Results are positions, which hold for the original text too."""

import re

_NOT_CODE = re.compile(
    r"""//(?:\\\n|[^\n])*|/\*.*?\*/|R"(\w*)\(.*?\)\1"|"(?:\\.|[^"\\\n])*"|(?<![\w'])'(?:\\.|[^'\\\n])+'""", re.DOTALL
)
MAIN = re.compile(r"\bint(?:32_t)?\s+main\s*\(")
_CLOSERS = {"(": ")", "{": "}", "<": ">", "[": "]"}


def code_only(text: str) -> str:
    """The text with its comments and literals turned into spaces."""
    return _NOT_CODE.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), text)


def closing(code: str, start: int) -> int:
    """Where the bracket at `start` closes, or the end of the code."""
    opener, depth = code[start], 0
    for found in re.compile(f"[{re.escape(opener + _CLOSERS[opener])}]").finditer(code, start):
        depth += 1 if found[0] == opener else -1
        if depth == 0:
            return found.start()
    return len(code)


def split_list(code: str) -> list[str]:
    """The parts between commas that are in no bracket."""
    parts, depth, start = [], 0, 0
    for found in re.finditer(r"->|[(\[{<>}\]),]", code):
        depth += (found[0] in "([{<") - (found[0] in ")]}>")
        if found[0] == "," and depth == 0:
            parts.append(code[start : found.start()].strip())
            start = found.end()
    return [part for part in (*parts, code[start:].strip()) if part]


def scope_at(code: str, position: int) -> str:
    """The named namespaces around a position, as in `outer::inner::`."""
    opened = re.compile(r"\bnamespace\s+([\w:]+)\s*\{").finditer(code, 0, position)
    return "".join(f"{found[1]}::" for found in opened if closing(code, found.end() - 1) > position)


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def statements_at(code: str, line: int) -> list[str]:
    """Those that start, or go on, at a line."""
    lines = code.split("\n")
    before = re.split(r"[;{}]", "\n".join(lines[max(line - 4, 0) : line - 1]))[-1]
    own, after = "".join(lines[line - 1 : line]), "\n".join(lines[line : line + 3]).partition(";")[0]
    text = "\n".join([before, own, "" if own.rstrip().endswith(";") else after])
    return [statement.strip() for statement in re.sub(r"(?m)^\s*#.*$", "", text).split(";")]


def plain_function_name(demangled: str) -> str:
    """`void ns::Kernel<half>::Process<3>(int) const` gives `ns::Kernel::Process`."""
    name = re.sub(r"operator(\(\)|[<>=!]+)", "operator", demangled.replace("(anonymous namespace)::", ""))
    for brackets in (r"<[^<>]*>", r"\([^()]*\)"):
        count = 1
        while count:
            name, count = re.subn(brackets, "", name)
    name = re.sub(r"\{lambda#\d+\}::operator|\$_\d+::operator", "lambda", name.replace(" const", ""))
    return name.split()[-1] if name.split() else name


def quoted(text: str) -> str:
    """As a string literal."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
