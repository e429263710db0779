"""What operators ask about the chip."""

from simulator.frontends.hosting import host

__all__ = [
    "BLOCK_IN",
    "BLOCK_OUT",
    "BLOCK_REDUCE",
    "BLOCK_VECTOR",
    "VERSION_CLOUD",
    "VERSION_MINI",
    "get_product_version",
]

BLOCK_IN = BLOCK_OUT = BLOCK_REDUCE = 16
BLOCK_VECTOR = 1
VERSION_MINI, VERSION_CLOUD = "1910", "1980"


def get_product_version() -> str:
    return VERSION_MINI if host().chip().name == "310" else VERSION_CLOUD
