#include "register/op_def_registry.h"
#include "register/tilingdata_base.h"

namespace optiling {
constexpr int PAIR = 2;
BEGIN_TILING_DATA_DEF(ScaleTilingData)
TILING_DATA_FIELD_DEF(float, factor);
TILING_DATA_FIELD_DEF_ARR(uint64_t, PAIR, lengths);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Scale, ScaleTilingData)

static ge::graphStatus Plan(gert::TilingContext* context) {
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    if (shape.GetDim(1) % 64 || context->GetOptionalInputShape(1)) {
        printf("rows must be whole tiles\n");
        return ge::GRAPH_FAILED;
    }
    ScaleTilingData plan;
    uint64_t lengths[PAIR] = {0, uint64_t(shape.GetDim(1))};
    plan.set_lengths(lengths);
    plan.set_factor(*context->GetAttrs()->GetFloat(0));
    plan.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(plan.GetDataSize());
    context->SetBlockDim(shape.GetDim(0));
    return context->SetTilingKey(7);
}
}  // namespace optiling

namespace ops {
struct Scale : OpDef {
    explicit Scale(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT});
        Input("bias").ParamType(OPTIONAL).DataType({ge::DT_FLOAT});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT});
        Attr("factor").AttrType(OPTIONAL).Float(3);
        AICore().SetTiling(optiling::Plan).AddConfig("ascend910b");
    }
};
OP_ADD(Scale);
}  // namespace ops
