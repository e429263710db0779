// OpDef and IMPL_OP_OPTILING, which say what an operator's attributes and tiling function are.
#pragma once

#include <deque>

#include "operator/contexts.h"

namespace npuviz {

struct Attribute {
    enum Kind { INTEGERS, FLOATS, BOOLS, TEXT } kind = INTEGERS;
    std::string name;
    bool has_value = false;
    gert::ContinuousVector value;

    template <class Element, class Values>
    Attribute& store(Kind given, const Values& values) {
        kind = given, has_value = true, value = {size_t(values.size()), {}};
        for (const Element element : values) value.bytes.insert(value.bytes.end(), (char*)&element, (char*)(&element + 1));
        value.bytes.resize(value.bytes.size() + 8);  // ends a text, and code reads small types as wider ones
        return *this;
    }
};

// What the program's static initialisers have registered.
struct Registry {
    using Tiling = ge::graphStatus (*)(gert::TilingContext*);
    using Parsing = ge::graphStatus (*)(gert::TilingParseContext*);

    std::string name;
    Tiling tiling = nullptr;
    Parsing parsing = nullptr;
    void* compile_info = nullptr;
    std::deque<Attribute> attributes;
    std::vector<size_t> zeroed_outputs;
    size_t outputs = 0;
};
inline Registry registry;

}  // namespace npuviz

// A call that only the framework's own compiler heeds.
#define NPUVIZ_IGNORED(Owner, call) \
    template <class... Values>      \
    Owner& call(Values...) { return *this; }
#define NPUVIZ_IGNORED_LIST(Owner, call, Element) \
    Owner& call(std::vector<Element>) { return *this; }

namespace gert {

struct OpImplRegisterV2 {
    explicit OpImplRegisterV2(const char* name) { npuviz::registry.name = name; }

    OpImplRegisterV2& Tiling(npuviz::Registry::Tiling function, size_t = 0) { return npuviz::registry.tiling = function, *this; }
    template <class Info>
    OpImplRegisterV2& TilingParse(npuviz::Registry::Parsing function) {
        return npuviz::registry.parsing = function, npuviz::registry.compile_info = new Info(), *this;
    }
    NPUVIZ_IGNORED(OpImplRegisterV2, InferShape)
    NPUVIZ_IGNORED(OpImplRegisterV2, InferShapeRange)
    NPUVIZ_IGNORED(OpImplRegisterV2, InferDataType)
    NPUVIZ_IGNORED(OpImplRegisterV2, InferOutDataTypeSameWithFirstInput)
    NPUVIZ_IGNORED(OpImplRegisterV2, PrivateAttr)
    NPUVIZ_IGNORED(OpImplRegisterV2, GenSimplifiedKey)
    NPUVIZ_IGNORED_LIST(OpImplRegisterV2, InputsDataDependency, int32_t)
    NPUVIZ_IGNORED_LIST(OpImplRegisterV2, TilingInputsDataDependency, int32_t)
};

}  // namespace gert

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class DependScope { ALL, TILING };

// The ports' names and kinds are read from the source, as the kernel's macros need them before it is compiled.
struct OpParamDef {
    int64_t output = -1;

    template <class Value>
    OpParamDef& InitValue(Value value) {
        if (value != 0) npuviz::unsupported("a value other than 0");
        if (output >= 0) npuviz::registry.zeroed_outputs.push_back(output);
        return *this;
    }
    NPUVIZ_IGNORED_LIST(OpParamDef, DataType, ge::DataType)
    NPUVIZ_IGNORED_LIST(OpParamDef, DataTypeList, ge::DataType)
    NPUVIZ_IGNORED_LIST(OpParamDef, Format, ge::Format)
    NPUVIZ_IGNORED_LIST(OpParamDef, FormatList, ge::Format)
    NPUVIZ_IGNORED_LIST(OpParamDef, UnknownShapeFormat, ge::Format)
    NPUVIZ_IGNORED(OpParamDef, ParamType)
    NPUVIZ_IGNORED(OpParamDef, AutoContiguous)
    NPUVIZ_IGNORED(OpParamDef, IgnoreContiguous)
    NPUVIZ_IGNORED(OpParamDef, ValueDepend)
    NPUVIZ_IGNORED(OpParamDef, Scalar)
    NPUVIZ_IGNORED(OpParamDef, ScalarList)
    NPUVIZ_IGNORED(OpParamDef, To)
    NPUVIZ_IGNORED(OpParamDef, Follow)
    NPUVIZ_IGNORED(OpParamDef, Version)
    NPUVIZ_IGNORED(OpParamDef, Comment)
    NPUVIZ_IGNORED(OpParamDef, OutputShapeDependOnCompute)
};

struct OpAttrDef {
    using Attribute = npuviz::Attribute;
    Attribute& attribute;

    OpAttrDef& Int(int64_t value) { return ListInt({value}); }
    OpAttrDef& Float(float value) { return ListFloat({value}); }
    OpAttrDef& Bool(bool value) { return ListBool({value}); }
    OpAttrDef& ListInt(std::vector<int64_t> values) { return attribute.store<int64_t>(Attribute::INTEGERS, values), *this; }
    OpAttrDef& ListFloat(std::vector<float> values) { return attribute.store<float>(Attribute::FLOATS, values), *this; }
    OpAttrDef& ListBool(std::vector<bool> values) { return attribute.store<bool>(Attribute::BOOLS, values), *this; }
    OpAttrDef& String(std::string text) { return attribute.store<char>(Attribute::TEXT, text), *this; }

    OpAttrDef& Int() { return without_default(Attribute::INTEGERS); }
    OpAttrDef& Float() { return without_default(Attribute::FLOATS); }
    OpAttrDef& Bool() { return without_default(Attribute::BOOLS); }
    OpAttrDef& ListInt() { return Int(); }
    OpAttrDef& ListFloat() { return Float(); }
    OpAttrDef& ListBool() { return Bool(); }
    OpAttrDef& String() { return without_default(Attribute::TEXT); }
    NPUVIZ_IGNORED(OpAttrDef, AttrType)
    NPUVIZ_IGNORED(OpAttrDef, Version)
    NPUVIZ_IGNORED(OpAttrDef, Comment)

private:
    OpAttrDef& without_default(Attribute::Kind kind) { return attribute.kind = kind, *this; }
};

struct OpAICoreConfig {
    OpAICoreConfig(const char* = "") {}
    OpParamDef Input(const char*) { return {}; }
    OpParamDef Output(const char*) { return {}; }
    NPUVIZ_IGNORED(OpAICoreConfig, DynamicCompileStaticFlag)
    NPUVIZ_IGNORED(OpAICoreConfig, DynamicFormatFlag)
    NPUVIZ_IGNORED(OpAICoreConfig, DynamicRankSupportFlag)
    NPUVIZ_IGNORED(OpAICoreConfig, DynamicShapeSupportFlag)
    NPUVIZ_IGNORED(OpAICoreConfig, NeedCheckSupportFlag)
    NPUVIZ_IGNORED(OpAICoreConfig, PrecisionReduceFlag)
    NPUVIZ_IGNORED(OpAICoreConfig, ExtendCfgInfo)
};

struct OpAICoreDef {
    OpAICoreDef& SetTiling(npuviz::Registry::Tiling function) { return npuviz::registry.tiling = function, *this; }
    NPUVIZ_IGNORED(OpAICoreDef, AddConfig)
    NPUVIZ_IGNORED(OpAICoreDef, SetCheckSupport)
    NPUVIZ_IGNORED(OpAICoreDef, SetOpSelectFormat)
};

struct OpDef {
    explicit OpDef(const char* name) {
        npuviz::registry.name = name;
        npuviz::registry.attributes.clear(), npuviz::registry.zeroed_outputs.clear(), npuviz::registry.outputs = 0;
    }

    OpParamDef Input(const char*) { return {}; }
    OpParamDef Output(const char*) { return {int64_t(npuviz::registry.outputs++)}; }
    OpAttrDef Attr(const char* name) { return {npuviz::registry.attributes.emplace_back(npuviz::Attribute{{}, name})}; }
    OpAICoreDef AICore() { return {}; }
    NPUVIZ_IGNORED(OpDef, SetInferShape)
    NPUVIZ_IGNORED(OpDef, SetInferShapeRange)
    NPUVIZ_IGNORED(OpDef, SetInferDataType)
    NPUVIZ_IGNORED(OpDef, FormatMatchMode)
    NPUVIZ_IGNORED(OpDef, Comment)
    NPUVIZ_IGNORED(OpDef, EnableFallBack)
};

}  // namespace ops

#undef NPUVIZ_IGNORED
#undef NPUVIZ_IGNORED_LIST

#define NPUVIZ_JOINED(left, right) left##right
#define NPUVIZ_NUMBERED(name, number) NPUVIZ_JOINED(name, number)
#define OP_ADD(Operator, ...) static const Operator NPUVIZ_NUMBERED(npuviz_operator, __COUNTER__)(#Operator)
#define IMPL_OP(Operator) \
    static const gert::OpImplRegisterV2 NPUVIZ_NUMBERED(npuviz_registered, __COUNTER__) = gert::OpImplRegisterV2(#Operator)
#define IMPL_OP_OPTILING IMPL_OP
#define IMPL_OP_INFERSHAPE IMPL_OP
#define ASCENDC_EXTERN_C
