// Comes before every source that is built for a core, with any `main` beside its kernels.
#pragma once

#include "prelude.h"

#include "npuviz/everything.h"  // written by build/headers.py: all of npuviz/

// Libraries that also build for the host alone include the kernel API only under this.
#define __CCE__ 1

// clang's own type of this name is not the vendor's.
#define __bf16 bfloat16_t

// Each function keeps a frame of its own, so that an instruction is at the line that made it.
#define always_inline __noinline__
