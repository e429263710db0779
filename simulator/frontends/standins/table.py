"""Which of our modules stands in for which of the vendor's."""

ROOTS = ("te", "tbe", "topi", "impl", "mxIndex_impl", "mindspore", "pypto", "torch_npu", "torchair")

# Packages in which operator files live. Real files near the source come first in these.
HOME_PACKAGES = ("impl", "mxIndex_impl", "mindspore.ops._op_impl._custom_op")

_TIK = "*.tik"
_PLATFORM = "*platform *.platform_info* *.cce_conf *.cce_params *.cce_intrin"
_UTIL = "*topi.cce.util"
_DSL = (
    "te.lang.cce te.lang.dynamic te.lang.cce.te_compute* *.platform_adapter.tbe tbe.dsl tbe.dsl.api tbe.dsl.compute.*"
)
_TVM = "*.tvm *.tvm.api *.tvm.te *.tvm.target *.tvm.tensor *.tvm.expr *.tvm.tir"
_TVM += " *.tvm.schedule *.tvm.build_module"
_PYPTO = "pypto pypto.op pypto.op.* pypto.operation pypto.operator pypto.pypto_impl pypto.converter"
_PYPTO_PARTS = (
    "enums goldens tensors tiles elementwise reductions views shapes cube indices control printing arguments kernels"
)

# A module under `simulator.frontends`, loaded on first use, and patterns for the modules that get its `__all__`.
PROVIDERS = {
    "standins.platform": f"{_PLATFORM} {_TIK} {_UTIL}",
    "standins.chips": f"{_PLATFORM} {_TIK} {_UTIL}",
    "standins.registration": "mindspore.ops *register *.fusion_manager *context *.operation *.platform_adapter "
    "*.bank_manager *.cce_policy",
    "standins.parameter_checks": f"*.para_check *.shape_util *.op_utils {_UTIL}",
    "standins.shapes": f"te.lang.cce.util *compute.util *compute.common *.cube_util *.shape_util *.op_utils {_UTIL}",
    "standins.compiler": "*platform *.cce_build *.buildcfg *.cce_emitinsn_params *.rl_bank *.bank_manager *.tvm",
    "standins.refusals": "*.error_manager* *.errormgr *.log",
    "standins.tik": f"{_TIK} *.tik.api.* *.tik.tik_lib.*",
    "tik.scatter": "te.utils.scatter te.utils.scatter.scatter",
    "dsl.compute": _DSL,
    "dsl.structure": _DSL,
    "dsl.rows": _DSL,
    "dsl.pooling": _DSL,
    "dsl.variables": f"{_DSL} *.operation te.lang.base",
    "dsl.building": f"{_DSL} *topi.generic te.utils.cce *.shape_util te.lang.base *.platform_adapter "
    "*.cce_schedule *.split_schedule",
    "dsl.helpers": f"*.para_check *.shape_util *.op_utils *.fusion_manager *.buildcfg {_UTIL}",
    "dsl.tvm": _TVM,
    "dsl.formulas": _TVM,
    **{f"pypto.{part}": f"{_PYPTO} pypto.frontend pypto.runtime" for part in _PYPTO_PARTS.split()},
    "pypto.scalars": f"{_PYPTO} pypto.frontend pypto.runtime pypto.symbolic_scalar",
    "pypto.options": f"{_PYPTO} pypto.platform pypto.experimental",
    "pypto.architecture": "pypto.platform",
    "pypto.distributed": "pypto.distributed pypto.experimental",
    "pypto.experimental": "pypto.experimental pypto.pypto_impl",
    "pypto.experts": "pypto.experimental",
    "torch_device.torch_npu": "torch_npu",
    "torch_device.testcase": "torch_npu.testing.testcase",
}

# What must happen as soon as one of the vendor's modules is imported.
ON_IMPORT = {"torch_npu": "torch_device.installing:require_device"}
