// The intrinsics that the simulator cannot model. Libraries mention them, so each is declared, and refuses if called.
#pragma once

#include "npuviz/view.h"

namespace npuviz::intrinsic {

[[noreturn]] void refuse(const char* name, const char* purpose);

}  // namespace npuviz::intrinsic

#define NPUVIZ_REFUSED(name, purpose)              \
    template <class... Arguments>                  \
    int64_t name(const Arguments&...) {            \
        npuviz::intrinsic::refuse(#name, purpose); \
    }
NPUVIZ_REFUSED(mad_sp, "is for 4:2 sparse matrices")
NPUVIZ_REFUSED(load_cbuf_to_cb_sp, "is for 4:2 sparse matrices")
NPUVIZ_REFUSED(copy_matrix_cbuf_to_cc, "copies from L1 into L0C")
NPUVIZ_REFUSED(copy_matrix_cc_to_cbuf_b4, "gives int4 results")
NPUVIZ_REFUSED(copy_ubuf_to_gm_align_v2, "only other chips have")
NPUVIZ_REFUSED(img2colv2_cbuf_to_ub, "only other chips have")
NPUVIZ_REFUSED(vaddreluconv_vdeqs162b8, "adds and quantises at once")
NPUVIZ_REFUSED(hset_flag, "attaches a flag to an instruction")
NPUVIZ_REFUSED(hwait_flag, "attaches a flag to an instruction")
NPUVIZ_REFUSED(get_status, "reads the core's record of exceptions")
NPUVIZ_REFUSED(get_overflow_status, "reads the core's record of exceptions")
NPUVIZ_REFUSED(get_para_base, "reads where the chip's own memory lies")
NPUVIZ_REFUSED(get_smmu_tag_ver, "reads where the chip's own memory lies")
NPUVIZ_REFUSED(get_stack_phy_base, "reads where the chip's own memory lies")
NPUVIZ_REFUSED(get_sys_va_base, "reads where the chip's own memory lies")
NPUVIZ_REFUSED(set_data_exp_0, "watches a range of memory")
NPUVIZ_REFUSED(set_data_exp_1, "watches a range of memory")
NPUVIZ_REFUSED(set_data_exp_2, "watches a range of memory")
NPUVIZ_REFUSED(set_data_exp_3, "watches a range of memory")
NPUVIZ_REFUSED(load_image_to_cbuf, "is for image preprocessing (AIPP)")
NPUVIZ_REFUSED(set_aipp_spr_0, "is for image preprocessing (AIPP)")
NPUVIZ_REFUSED(set_aipp_spr_1, "is for image preprocessing (AIPP)")
NPUVIZ_REFUSED(set_aipp_spr_2, "is for image preprocessing (AIPP)")
NPUVIZ_REFUSED(set_aipp_spr_3, "is for image preprocessing (AIPP)")
NPUVIZ_REFUSED(set_aipp_spr_4, "is for image preprocessing (AIPP)")
NPUVIZ_REFUSED(set_aipp_spr_5, "is for image preprocessing (AIPP)")
NPUVIZ_REFUSED(set_aipp_spr_6, "is for image preprocessing (AIPP)")
NPUVIZ_REFUSED(set_aipp_spr_7, "is for image preprocessing (AIPP)")
NPUVIZ_REFUSED(set_aipp_spr_8, "is for image preprocessing (AIPP)")
NPUVIZ_REFUSED(set_aipp_spr_9, "is for image preprocessing (AIPP)")
NPUVIZ_REFUSED(set_aipp_spr_18, "is for image preprocessing (AIPP)")
NPUVIZ_REFUSED(set_aipp_spr_19, "is for image preprocessing (AIPP)")
NPUVIZ_REFUSED(set_aipp_spr_20, "is for image preprocessing (AIPP)")
NPUVIZ_REFUSED(set_aipp_spr_21, "is for image preprocessing (AIPP)")
#undef NPUVIZ_REFUSED
