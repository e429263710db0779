#include "kernel_operator.h"

extern "C" __global__ __aicore__ void broken() { AscendC::NoSuchCall(); }  // does not compile
extern "C" void call_broken() { broken<<<1, nullptr, nullptr>>>(); }
