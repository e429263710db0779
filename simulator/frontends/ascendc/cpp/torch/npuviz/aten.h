// The part of torch that a binding with TORCH_LIBRARY needs.
#pragma once

#include <ATen/ATen.h>
#include <torch/library.h>
