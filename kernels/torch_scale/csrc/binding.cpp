// Makes the kernel torch.ops.scale_ops.scale.
#include <ATen/ATen.h>
#include <torch/library.h>

#include "torch_npu/csrc/core/npu/NPUStream.h"

void launch_scale(uint32_t blocks, void* stream, void* x, void* y, uint32_t rows, uint32_t width, float factor);

static at::Tensor scale(const at::Tensor& x, double factor)
{
    TORCH_CHECK(x.dim() == 2 && x.is_contiguous() && x.scalar_type() == at::kFloat, "x must be a float32 matrix");
    TORCH_CHECK(x.size(1) % 8 == 0, "a row must fill whole blocks of 32 bytes");
    at::Tensor y = at::empty_like(x);
    const uint32_t blocks = std::min<int64_t>(x.size(0), 4);
    launch_scale(blocks, c10_npu::getCurrentNPUStream().stream(), x.data_ptr(), y.data_ptr(), x.size(0), x.size(1), factor);
    return y;
}

TORCH_LIBRARY(scale_ops, m) { m.def("scale(Tensor x, float factor) -> Tensor"); }
TORCH_LIBRARY_IMPL(scale_ops, PrivateUse1, m) { m.impl("scale", scale); }
