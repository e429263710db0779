// The user's own C API headers include this.
#pragma once

#include "common_types.h"
