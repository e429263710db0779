"""A compiler's complaint, as one error at the user's line."""

import re
from collections.abc import Mapping
from pathlib import Path

from simulator.errors import LoadError
from simulator.frontends.ascendc.mirror import UserFile

_PLACE = re.compile(r"^(?:In file included from |\s+from )?(?P<file>[^\s|].*?):(?P<line>\d+)[:,](?:\d+:)?(?P<rest>.*)$")
_ERROR = re.compile(r"\berror: (.*)")
_MISSING_FILE = re.compile(r"(?:'(.+)' file not found|(.+): No such file or directory)")
_MISSING_MEMBER = re.compile(
    r"'(?P<a>\w+)' is not a member of '(?P<owner_a>[^']+)'"
    r"|'(?P<b>\w+)' in namespace '(?P<owner_b>[^']+)' does not name"
    r"|no (?:member|type|template) named '(?P<c>\w+)' in (?:namespace )?'(?P<owner_c>[^']+)'"
    r"|'(?:const )?(?:struct |class )?(?P<owner_d>[^']+)'(?: \{aka '[^']+'\})? has no member named '(?P<d>\w+)'"
    r"|'(?P<owner_e>AscendC)::(?P<e>\w+)' has not been declared"
)
_UNDECLARED = re.compile(
    r"'(\w+)' (?:was not declared in this scope|has not been declared|does not name a type)"
    r"|(?:undeclared identifier|unknown type name|no template named) '(\w+)'"
)
_NO_OVERLOAD = re.compile(r"no matching (?:member )?function for call to '(?:[^'(]*::)?(\w+)")
_VENDOR_SCOPES = ("AscendC", "matmul", "platform_ascendc", "gert", "ge", "npuviz")
_MAX_MESSAGE = 600


def explain(output: str, files: Mapping[Path, UserFile], source: Path) -> LoadError:
    lines = output.splitlines()
    first = next((position for position, line in enumerate(lines) if _ERROR.search(line)), None)
    if first is None or not _PLACE.match(lines[first]):
        return LoadError(f"the program does not link: {_tidy(output.strip())}", str(source))
    # An error inside our templates is the user's where they are used, which g++ says before it and clang++ after.
    before = [line for line in lines[:first] if re.search(r"required (from|by)", line)]
    places = filter(None, map(_PLACE.match, [*lines[first:][:1], *before, *lines[first + 1 :]]))
    place = next((found for found in places if Path(found["file"]) in files), None)
    message = _reworded(_ERROR.findall(lines[first])[0])
    return LoadError(message, place["file"], int(place["line"])) if place else LoadError(message, str(source))


def _reworded(message: str) -> str:
    if ours := re.search(r"the tiling field .*", message):
        return ours[0]
    if missing := _MISSING_FILE.search(message):
        header = missing[1] or missing[2]
        return f"cannot find {header}: npuviz has no such header; if it is yours, add its folder with -I"
    if member := _MISSING_MEMBER.search(message):
        group = next(name for name in "abcde" if member[name])
        owner = re.sub(r"<.*", "", member[f"owner_{group}"])
        if owner.startswith(_VENDOR_SCOPES):
            return f"npuviz does not support {owner}::{member[group]}{_suggestion(message)}"
    if undeclared := _UNDECLARED.search(message):
        name = undeclared[1] or undeclared[2]
        return f"{name} is not declared{_suggestion(message)}; if it is the vendor's, npuviz does not support it"
    if _NO_OVERLOAD.search(message):
        return f"{_tidy(message)}; if the vendor has this form of the call, npuviz does not support it"
    return _tidy(message)


def _suggestion(message: str) -> str:
    near = re.search(r"did you mean '([^']+)'", message)
    return f" (did you mean {near[1]}?)" if near else ""


def _tidy(message: str) -> str:
    for ours, theirs in (
        ("npuviz::SmallFloat<10>", "half"),
        ("npuviz::SmallFloat<7>", "bfloat16_t"),
        ("AscendC::", ""),
    ):
        message = message.replace(ours, theirs)
    return re.sub(r" \{aka '[^']*'\}| \(aka '[^']*'\)| \[-\S+\]$", "", message)[:_MAX_MESSAGE]
