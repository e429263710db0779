"""Choosing the chip, and asking about it."""

import re
from typing import Any

from simulator.chip import Buffer, Chip, load_chip
from simulator.errors import LoadError
from simulator.frontends.hosting import host
from simulator.frontends.tik.support import Level, has_call, level_of

__all__ = [
    "CceProductParams",
    "Dprofile",
    "api_check_support",
    "get_product_version",
    "get_soc_spec",
    "intrinsic_check_support",
    "set_current_compile_soc_info",
    "te_set_version",
]

# The vendor's names for chips, and the nearest of ours. The first that matches counts.
_CHIPS = {
    r"910b([1-4]).*": r"910B\1",
    r"910b|910_93.*": "910B1",
    r"910.*|cloud": "910",
    r"310[pb].*|[67]1\d.*|bs9sx1a.*|aic|vec": "310P",
    r"310|mini|hi3796.*|sd3403|hisi.*": "310",
}
_PRODUCTS = ("mini", "cloud", "aic", "aic")
_SOC_VERSIONS = ("Ascend310", "Ascend910", "Ascend310P", "Ascend910B")
_BUFFER_KEYS = {f"{buffer.name}_SIZE": buffer for buffer in Buffer}
_OLD_KEYS = {"Unified_Buffer": "UB_SIZE", "Device_core_num": "CORE_NUM"}


class _SocVersion(str):
    """The 310P was first called 710, and kernels test for either name."""

    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        return str(self) == ("Ascend310P" if str(other) == "Ascend710" else other)

    def __ne__(self, other: object) -> bool:
        return not self == other


def set_current_compile_soc_info(soc_version: str, *_: Any, **__: Any) -> str:
    short = str(soc_version).lower().removeprefix("ascend")
    for pattern, name in _CHIPS.items():
        if match := re.fullmatch(pattern, short):
            host().source_chip = load_chip(match.expand(name))
            return "success"
    if host().job.chip is None:
        raise LoadError(f"npuviz has no model of the chip {soc_version!r}: choose one with the chip option")
    return "success"


te_set_version = set_current_compile_soc_info


def get_soc_spec(key: str) -> Any:
    chip = host().chip()
    soc_version = _SocVersion(_SOC_VERSIONS[level_of(chip)])
    answers: dict[str, Any] = {key: chip.capacity.get(buffer, 0) for key, buffer in _BUFFER_KEYS.items()} | {
        "CORE_NUM": _core_count(chip),
        "SOC_VERSION": soc_version,
        "SHORT_SOC_VERSION": soc_version,
        "FULL_SOC_VERSION": f"Ascend{chip.name}",
        "AICORE_TYPE": "AiCore",
        "CUBE_VECTOR_SPLIT": chip.split,
        "CUBE_SIZE": [16, 16, 16],
    }
    if key not in answers:
        raise LoadError(f"npuviz cannot answer get_soc_spec({key!r}); it knows {', '.join(answers)}")
    return answers[key]


def get_product_version() -> str:
    return "1910" if level_of(host().chip()) is Level.MINI else "1980"


def api_check_support(intrinsic: str, dtype: str = "") -> bool:
    """`intrinsic` is like `tik.vdiv` or `te.lang.cce.vexp`."""
    family, _, name = intrinsic.rpartition(".")
    if family != "tik":
        name = {"vlog": "vln", "sum": "vcadd", "reduce_sum": "vcadd", "cast_to": "vconv"}.get(name, name)
        name = {"reduce_max": "vmax", "reduce_min": "vmin", "reduce_prod": "vmul"}.get(name, name)
        if not has_call(host().chip(), name):  # the DSL builds it from other instructions
            return dtype in ("", "float16") or has_call(host().chip(), "vexp", dtype)
    return has_call(host().chip(), name, dtype)


def intrinsic_check_support(intrinsic: str, dtype: str = "") -> bool:
    return has_call(host().chip(), intrinsic.removeprefix("Intrinsic_"), dtype)


class Dprofile:
    """With both names it chooses the chip; else it describes the present one."""

    def __init__(self, ai_core_arch: Any = None, ai_core_version: Any = None, ddk_version: Any = None) -> None:
        if ai_core_arch and ai_core_version:
            set_current_compile_soc_info(ai_core_version)
        self._chip = host().chip()
        self.ai_core_arch, self.ai_core_version = self._chip.generation, self.get_product_name()

    def get_product_name(self) -> str:
        return _PRODUCTS[level_of(self._chip)]

    def get_aicore_num(self) -> int:
        return _core_count(self._chip)

    def get_unified_buffer_size(self) -> int:
        return self._chip.capacity[Buffer.UB]

    def get_l1_buffer_size(self) -> int:
        return self._chip.capacity[Buffer.L1]

    def get_l0a_buffer_size(self) -> int:
        return self._chip.capacity[Buffer.L0A]

    def get_l0b_buffer_size(self) -> int:
        return self._chip.capacity[Buffer.L0B]

    def get_l0c_buffer_size(self) -> int:
        return self._chip.capacity[Buffer.L0C]


class CceProductParams:
    def getParams(self, key: str) -> Any:
        return get_soc_spec(_OLD_KEYS.get(key) or key.replace("_Buffer", "_SIZE"))


def _core_count(chip: Chip) -> int:
    return chip.core_count("vector" if chip.split else "coupled")
