"""Which of our modules stands in for which of the vendor's."""

ROOTS = ("te", "tbe", "topi", "impl", "mxIndex_impl", "mindspore", "pypto")

# Packages in which operator files live. Real files near the source come first in these.
HOME_PACKAGES = ("impl", "mxIndex_impl", "mindspore.ops._op_impl._custom_op")

# A module under `simulator.frontends`, imported on first use, and the vendor's modules that get its `__all__`.
PROVIDERS = {
    "standins.registration": "mindspore.ops.op_info_register mindspore.ops te.platform.fusion_manager te.platform",
    "standins.parameter_checks": "topi.cce.util tbe.tvm.topi.cce.util te.utils.para_check tbe.common.utils.para_check",
    "standins.shapes": "topi.cce.util tbe.tvm.topi.cce.util te.utils.shape_util tbe.common.utils.shape_util",
    "standins.platform": "te.platform te.platform.cce_conf te.platform.cce_params tbe.common.platform topi.cce.util tbe.tvm.topi.cce.util",
}
