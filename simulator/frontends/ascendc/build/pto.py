"""The edits that PTO-ISA's preprocessed text needs: where it leans on the vendor's compiler, and to show its tiles."""

import re
from collections.abc import Iterator

_IS_USED = re.compile(r"void TASSIGN_IMPL\b")
_TYPE = "npuviz::pto::type_of<npuviz::TileOf<decltype(this)>>"
# What goes after each match.
_INSERTED = {
    re.compile(r"void\s+assignData\s*\(\s*TileDType\s+data\s*\)\s*\{"): (
        f" npuviz::pto::place_tile({_TYPE}, this, (uint64_t)data);"
    ),
    re.compile(r"TileDType\s*&\s*data\s*\(\s*\)\s*(?:const\s*)?\{"): (
        f" npuviz::pto::use_tile({_TYPE}, this, (uint64_t)data_);"
    ),
    re.compile(r"GlobalTensor\s*\(\s*DType\s*\*\s*data\b[^{};]*\{"): " npuviz::pto::type_global(data);",
    re.compile(r"void\s+SetAddr\s*\(\s*DType\s*\*\s*addr\s*\)\s*\{"): " npuviz::pto::type_global(addr);",
}
_SPECIALISED_FOR_GM = re.compile(r"struct\s+remove_gm\s*<\s*(T)\s*>")
_REDECLARED = re.compile(r"^uint32_t get_block_idx\(\);", re.MULTILINE)
_OPENS_NAMESPACE = re.compile(r"using\s+namespace\s+pto\s*;")
_BARE_INT4 = re.compile(r"(?<![\w:])int4b_t\b")


def pto_edits(code: str) -> Iterator[tuple[int, int, str]]:
    """Each replaces from one position up to another."""
    if not _IS_USED.search(code):
        return
    for pattern, inserted in _INSERTED.items():
        yield from ((found.end(), found.end(), inserted) for found in pattern.finditer(code))
    yield from ((*found.span(1), "npuviz::InGlobalMemory<T>") for found in _SPECIALISED_FOR_GM.finditer(code))
    yield from ((*found.span(), "") for found in _REDECLARED.finditer(code))
    # Ascend C's int4b_t is always declared here, and would make PTO-ISA's own ambiguous.
    if opened := _OPENS_NAMESPACE.search(code):
        yield from ((found.start(), found.start(), "::pto::") for found in _BARE_INT4.finditer(code, opened.end()))
