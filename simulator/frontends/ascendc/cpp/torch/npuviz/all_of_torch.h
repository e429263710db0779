// What a binding with pybind11 or torch's C++ front end needs.
#pragma once

#include <torch/extension.h>
#include <torch/library.h>
