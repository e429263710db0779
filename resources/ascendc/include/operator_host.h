// Stands for all the vendor's headers that an operator's host code includes. Few programs need it, so it is not
// precompiled.
#pragma once

#include <numeric>
#include <set>
#include <sstream>
#include <unordered_map>

#include "operator/call.h"
#include "operator/type_utils.h"
