"""Why a header or a name is not there: it is the user's, the vendor's, another library's, or a later chip's."""

import os
import re
from itertools import islice
from pathlib import Path

_LATER = "is only for later chips, such as the Ascend 950, which npuviz does not simulate"
_HCCL = "belongs to HCCL, which npuviz does not support: it simulates one chip"
_CONVOLUTION = "belongs to the vendor's convolution library, which npuviz does not support"
_AI_CPU = "is for kernels on the AI CPU, which npuviz does not simulate"

_HEADERS = {
    r"(?:.*/)?hccl/.*|(?:.*/)?hccl\w*\.h|shmem\w*\.h": _HCCL,
    r"(?:lib|adv_api|tiling)/conv(?:_backprop)?/.*": _CONVOLUTION,
    r"(?:op_common/)?atvoss/.*|(?:.*/)?(?:simt_api|micro_api|reg_compute)/.*": _LATER,
    r"(?:.*/)?aicpu\w*(?:/.*|\.h)": _AI_CPU,
    r"(?:torch|torch_npu|ATen|c10|pybind11)/.*": "is for a Python binding: open the test or script that loads it, "
    "or a kernel in a file of its own",
    r"gtest/.*": "is a part of GoogleTest that npuviz lacks: it has only gtest/gtest.h",
}
_VENDORS_HEADER = re.compile(
    r"(?:acl|aclnn\w*|adv_api|ascendc|basic_api|c_api|exe_graph|graph|opdev|register|tensor_api)/.*"
    r"|kernel_(?:operator|struct)_\w+\.h|any_value\.h"
)
_OTHER_LIBRARIES = {"catlass": "CATLASS", "tla": "CATLASS", "pto": "PTO-ISA"}
_NAMES = {
    r"Hccl\w*|GetHcclContext|Mc2\w+|MC2": _HCCL,
    r"Conv[23]d(?:Api|Tiling\w*)|ConvBackprop\w+|TConv3D\w*Tiling": _CONVOLUTION,
    r"MicroAPI|Reg|RegTensor|MaskReg|Simt|VF_CALL|asc_vf_call|Scatter|VECTOR_REG_WIDTH|__VEC_SCOPE__"
    r"|__sim[dt]_(?:vf|callee)__|__local_mem__|hifloat8_t|float[48]_e\dm\w+_t|FixpipeParams(?:C310|Arch3510)": _LATER,
    r"__aicpu__": _AI_CPU,
}
_MAX_SEARCHED_FOLDERS = 2000


def absent_header(header: str, including: Path) -> str:
    """`including` is the file with the #include."""
    if reason := _reason(header, _HEADERS):
        return f"it {reason}"
    if folder := _folder_holding(header, including):
        return f"there is one in {folder}; if that is the one, add that folder with -I"
    if library := _OTHER_LIBRARIES.get(header.partition("/")[0]):
        return f"it belongs to {library}, a separate library that does not come with npuviz"
    if _VENDORS_HEADER.fullmatch(header):
        return "it is the vendor's, and npuviz does not support it"
    if header.startswith("../") or Path(header).is_absolute():
        return f"there is no file {os.path.normpath(including.parent / header)}"
    return "npuviz has no such header; if it is yours, add its folder with -I"


def absent_name(name: str) -> str:
    """A sentence about a name that npuviz is known to lack, or nothing."""
    return f"{name} {reason}" if (reason := _reason(name, _NAMES)) else ""


def _reason(text: str, reasons: dict[str, str]) -> str:
    return next((reason for pattern, reason in reasons.items() if re.fullmatch(pattern, text)), "")


def _folder_holding(header: str, including: Path) -> Path | None:
    """The nearest from which -I would find it, among the including file's neighbours."""
    if header.startswith("../") or Path(header).is_absolute():
        return None
    for top in including.parents[:2]:
        for folder, inner, _ in islice(os.walk(top), _MAX_SEARCHED_FOLDERS):
            inner[:] = sorted(name for name in inner if not name.startswith("."))
            if os.access(Path(folder, header), os.R_OK):
                return Path(folder)
    return None
