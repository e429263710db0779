"""torch itself, which is optional, and is imported only by the user's code."""

import importlib
from typing import Any

REQUIREMENT = "torch>=2.13,<2.14"  # as in pyproject.toml
HOW_TO_INSTALL = f'run `pip install "{REQUIREMENT}"`; its build for the CPU is enough'


def torch() -> Any:
    return importlib.import_module("torch")


def internals() -> Any:
    return importlib.import_module("torch._C")


def on_cpu_key(operator: Any, *args: Any, **kwargs: Any) -> Any:
    """For operators that touch no element, whose code for the CPU serves any device."""
    return operator.redispatch(internals().DispatchKeySet(internals().DispatchKey.CPU), *args, **kwargs)
