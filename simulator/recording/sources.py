"""Reading source files as people save them."""

import codecs
import re
from pathlib import Path

from simulator.errors import LoadError

_MAX_BYTES = 64 << 20
_DECLARED_ENCODING = re.compile(rb"\A(?:.*\n)?[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)")


def read_source(path: str | Path) -> str:
    """The text, with "\\n" ending each line."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise LoadError(f"cannot read the file: {error.strerror}", str(path)) from None
    if len(data) > _MAX_BYTES:
        raise LoadError(f"the file is larger than {_MAX_BYTES >> 20} MiB, so it is no source file", str(path))
    return _decode(data).replace("\r\n", "\n").replace("\r", "\n")


def _decode(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace")
    declared = _DECLARED_ENCODING.match(data)
    for encoding in ("utf-8-sig", *([declared[1].decode()] if declared else []), "gb18030"):
        try:
            return data.decode(encoding)
        except (UnicodeDecodeError, LookupError):
            continue
    return data.decode("cp1252", errors="replace")
