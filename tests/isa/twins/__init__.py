"""Each instruction once more, in plain NumPy, with the legal uses on which the engine must agree with it."""

from tests.isa.twins import conversion, cube, elementwise, moves, proposals, rearranging, reduction, selection, windows
from tests.isa.twins.registry import TWINS

__all__ = [
    "TWINS",
    "conversion",
    "cube",
    "elementwise",
    "moves",
    "proposals",
    "rearranging",
    "reduction",
    "selection",
    "windows",
]
