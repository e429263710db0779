#include "register/tilingdata_base.h"

namespace optiling {
BEGIN_TILING_DATA_DEF(SplitTiling)
TILING_DATA_FIELD_DEF(uint32_t, share);
TILING_DATA_FIELD_DEF(uint32_t, tail);
TILING_DATA_FIELD_DEF(uint32_t, unused);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Split, SplitTiling)
}
