"""Options that tune the vendor's compiler. They can be set and read back, and do not change a run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

from simulator.frontends.pypto import tiles

_GROUPS = ("pass", "host", "codegen", "debug", "verify", "operation", "runtime", "print")
_SETTERS: dict[str, Callable[..., None]] = {
    "vec_tile_shapes": tiles.set_vec_tile_shapes,
    "cube_tile_shapes": tiles.set_cube_tile_shapes,
}
_settings: dict[str, dict[str, Any]] = {}

npuarch = "DAV_2201"  # `pypto.platform.npuarch`: the architecture of the 910B chips

__all__ = [f"{verb}_{group}_options" for group in _GROUPS for verb in ("set", "get")]
__all__ += ["get_global_config", "npuarch", "options", "reset_options", "set_build_static", "set_global_config"]
__all__ += ["set_matrix_size", "set_options", "set_semantic_label", "set_verify_golden_data"]


def _setter(group: str) -> Callable[..., None]:
    return lambda **values: _settings.setdefault(group, {}).update(values)


def _getter(group: str) -> Callable[[], dict[str, Any]]:
    return lambda: dict(_settings.get(group, {}))


for _group in _GROUPS:
    globals()[f"set_{_group}_options"], globals()[f"get_{_group}_options"] = _setter(_group), _getter(_group)


def set_options(**groups: Any) -> None:
    for name, values in groups.items():
        if name in _SETTERS and values:
            _SETTERS[name](*values)
        elif values:
            _setter(name.removesuffix("_options"))(**(values if isinstance(values, dict) else {name: values}))


@contextmanager
def options(name: str = "", **groups: Any) -> Iterator[None]:
    """Also a decorator."""
    before = deepcopy(_settings)
    set_options(**groups)
    try:
        yield
    finally:
        reset_options()
        _settings.update(before)


def reset_options() -> None:
    _settings.clear()


def set_global_config(key: str, value: Any) -> None:
    _settings.setdefault("global", {})[key] = value


def get_global_config(key: str) -> Any:
    return _settings.get("global", {}).get(key)


def set_matrix_size(size: Any) -> None:
    set_global_config("matrix_size", size)


def set_semantic_label(label: str) -> None:
    set_global_config("semantic_label", label)


def set_verify_golden_data(in_out_tensors: Any = None, goldens: Any = None) -> None:
    """For the vendor's pass that verifies its own compiler. To compare outputs here, give the run `expected`."""
    set_global_config("goldens", len(goldens or ()))


def set_build_static(static: bool) -> None:
    set_global_config("build_static", static)
