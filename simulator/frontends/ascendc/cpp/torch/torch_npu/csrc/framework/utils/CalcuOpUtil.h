#include "npuviz/torch_npu.h"
