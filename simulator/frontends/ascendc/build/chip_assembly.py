"""The few lines of the chip's own assembly that kernels hold, as the intrinsics that they stand for."""

import re
from collections.abc import Iterator

from simulator.frontends.ascendc.build.cpp_text import closing, quoted
from simulator.frontends.ascendc.build.preprocessed import Preprocessed

_STATEMENT = re.compile(r"asm(?:__)?\s*(?:(?:__)?volatile(?:__)?\s*)?\(")
# "l" is one of the chip's registers.
_FOR_THE_CHIP = re.compile(r'\(\s*"(?P<line>[^"]*?)(?:\\n)?"\s*:[\s:]*"[+=]?l"\s*\((?P<operand>.*)\)\s*\)', re.DOTALL)
_MEANINGS = {
    "MOV %0, SYS_CNT": "({}) = get_sys_cnt()",
    "MOV %0, PC": "({}) = get_pc()",
    "MOVEMASK MASK[0], %0": "npuviz::intrinsic::set_mask_word(0, {})",
    "MOVEMASK MASK[1], %0": "npuviz::intrinsic::set_mask_word(1, {})",
}


def assembly_edits(unit: Preprocessed) -> Iterator[tuple[int, int, str]]:
    """Each replaces from one position up to another. Any other instruction is refused if it runs."""
    code = unit.code
    for found in _STATEMENT.finditer(code):
        start, end = found.start() - 2 * found[0].startswith("asm__"), closing(code, found.end() - 1) + 1
        if parts := _FOR_THE_CHIP.fullmatch(unit.text, found.end() - 1, end):
            line = " ".join(parts["line"].replace("\\t", " ").split())
            if line in _MEANINGS:
                call = _MEANINGS[line].format(parts["operand"].replace("\n", " "))
            else:
                call = f'npuviz::intrinsic::refuse({quoted(line)}, "is the chip\'s own assembly")'
            yield start, end, call + "\n" * code.count("\n", start, end)
