// The 16-bit floats of the vendor's host library.
#pragma once

#include "op_common/op_host/util/fp16.h"

namespace op {

using Ops::Base::fp16_t;
using bfloat16 = bfloat16_t;

}  // namespace op
