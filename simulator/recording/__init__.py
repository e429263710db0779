"""A run as tables in a folder: `recorder` writes them as the kernel runs, and `recording` reads them."""

from simulator.isa.table import NATIVE_MODULES as _INSTRUCTION_MODULES

NATIVE_MODULES = (
    "simulator.engine.issuing",
    "simulator.engine.decoding",
    "simulator.engine.garbage",
    "simulator.engine.journal",
    *_INSTRUCTION_MODULES,
)
