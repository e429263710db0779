"""Which parameter of its kernel a gtest program gives each file that it reads."""

import re

from simulator.frontends.ascendc.build.cpp_text import closing, code_only, split_list

_LAUNCH = re.compile(r"\bICPU_RUN_KF\s*(?=\()")
_READ = re.compile(r"\bReadFile\s*\((?P<path>[^,;]*),[^,;]*,[^,;]*?(?P<buffer>\w+)[\s)]*,")
_VARIABLE = re.compile(r"(\w+)(?:\.c_str\(\))?")
_FILE = re.compile(r'([^"/]+)\.bin"')
_BEFORE_PARAMETERS = 2  # the kernel and the number of blocks


def launched_files(text: str) -> dict[str, int]:
    """For the first launch, by the ending of a file's stem. The test may put the start together."""
    code = code_only(text)
    if not (launch := _LAUNCH.search(code)):
        return {}
    arguments = split_list(code[launch.end() + 1 : closing(code, launch.end())])[_BEFORE_PARAMETERS:]
    passed = ["".join(re.findall(r"\w+", argument)[-1:]) for argument in arguments]
    places = {}
    for read in _READ.finditer(code, 0, launch.start()):
        path = text[slice(*read.span("path"))].strip()
        if variable := _VARIABLE.fullmatch(path):
            path = "".join(re.findall(rf"\b{variable[1]}\s*=[^;]*", text[: read.start()])[-1:])
        if (file := _FILE.search(path)) and read["buffer"] in passed:
            places[file[1]] = passed.index(read["buffer"])
    return places
