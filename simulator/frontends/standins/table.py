"""Which of our modules stands in for which of the vendor's."""

ROOTS = ("te", "tbe", "topi", "impl", "mxIndex_impl", "mindspore", "pypto")

# Packages in which operator files live. Real files near the source come first in these.
HOME_PACKAGES = ("impl", "mxIndex_impl", "mindspore.ops._op_impl._custom_op")

_TIK = "*.tik"
_PLATFORM = "*platform *.platform_info* *.cce_conf *.cce_params *.cce_intrin"
_UTIL = "*topi.cce.util"

# A module under `simulator.frontends`, loaded on first use, and patterns for the modules that get its `__all__`.
PROVIDERS = {
    "standins.platform": f"{_PLATFORM} {_TIK} {_UTIL}",
    "standins.chips": f"{_PLATFORM} {_TIK} {_UTIL}",
    "standins.registration": "mindspore.ops *register *.fusion_manager *context *.operation *.platform_adapter",
    "standins.parameter_checks": f"*.para_check *.shape_util *.op_utils {_UTIL}",
    "standins.shapes": f"*.shape_util *.op_utils {_UTIL}",
    "standins.refusals": "*.error_manager* *.errormgr *.log",
    "tik.module": f"{_TIK} *.tik.api.* *.tik.tik_lib.*",
}
