// The user's own C API headers include this, and its neighbours, for names that npuviz has declared already.
#pragma once

#include "npuviz/constants.h"
