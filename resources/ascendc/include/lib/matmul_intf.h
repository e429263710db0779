// Matmul itself is precompiled. Its old namespace is not, since `matmul` is a likely name for a user's function.
#pragma once

namespace matmul {
using namespace AscendC;
}
