// The attributes say what the tiling function asks for.
#include "register/op_def_registry.h"

namespace ops {

static ge::graphStatus Tile(gert::TilingContext* context) {
    context->SetBlockDim(4);
    if (*context->GetAttrs()->GetInt(0)) context->SetScheduleMode(1);
    context->GetWorkspaceSizes(1)[0] = *context->GetAttrs()->GetInt(1);
    *context->GetTilingData<int64_t>() = 0;
    return ge::GRAPH_SUCCESS;
}

class Exchange : public OpDef {
public:
    explicit Exchange(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND});
        Attr("batched").Int();
        Attr("workspace_bytes").Int();
        AICore().SetTiling(Tile).AddConfig("ascend910b");
    }
};
OP_ADD(Exchange);

}  // namespace ops
