#include "register/op_def_registry.h"
#include "split_tiling.h"

namespace optiling {
constexpr uint32_t BLOCKS = 4;

static uint32_t ShareOf(uint32_t rows) {
    return (rows + BLOCKS - 1) / BLOCKS;  // @rounding
}

static ge::graphStatus Tile(gert::TilingContext* context) {
    const uint32_t rows = context->GetInputShape(0)->GetStorageShape().GetDim(0);
    const uint32_t share = ShareOf(rows);  // @share
    const uint32_t tail = rows - share * (BLOCKS - 1);  // @tail
    SplitTiling tiling;  // @tiling
    tiling.set_share(share);
    tiling.set_tail(tail);
    tiling.set_unused(share - 1000);
    context->SetBlockDim(BLOCKS);
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    return ge::GRAPH_SUCCESS;
}
}

namespace ops {
class Split : public OpDef {
public:
    explicit Split(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        AICore().SetTiling(optiling::Tile).AddConfig("ascend910b");
    }
};
OP_ADD(Split);
}
