// What the framework passes to an operator's tiling and inference functions.
#pragma once

#include "exe_graph/runtime/tensor.h"
#include "npuviz/platform.h"
#include "npuviz/tiling_data.h"
#include "npuviz/constants.h"
#include "npuviz/view.h"

namespace gert {

struct AnchorInstanceInfo {
    size_t start, count;
    size_t GetInstanceStart() const { return start; }
    size_t GetInstanceNum() const { return count; }
};

// Inputs and outputs are numbered in two ways: by port, as the OpDef lists them, and over the tensors that are there.
struct Ports {
    std::vector<Tensor> tensors;
    std::vector<AnchorInstanceInfo> ports;

    Tensor* at(size_t position) { return position < tensors.size() ? &tensors[position] : nullptr; }
    Tensor* in_port(size_t port, size_t member = 0) {
        if (port >= ports.size() || member >= ports[port].count) return nullptr;
        return at(ports[port].start + member);
    }
    const AnchorInstanceInfo* instances(size_t port) const { return port < ports.size() ? &ports[port] : nullptr; }
};

struct ExtendedKernelContext {
    const char* GetNodeName() const { return name; }
    const char* GetNodeType() const { return name; }
    const RuntimeAttrs* GetAttrs() const { return &attributes; }
    const ExtendedKernelContext* GetComputeNodeInfo() const { return this; }
    size_t GetComputeNodeInputNum() const { return inputs.tensors.size(); }
    size_t GetComputeNodeOutputNum() const { return outputs.tensors.size(); }
    size_t GetInputsNum() const { return inputs.tensors.size(); }
    size_t GetOutputsNum() const { return outputs.tensors.size(); }
    const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t port) const { return inputs.instances(port); }
    const AnchorInstanceInfo* GetInputInstanceInfo(size_t port) const { return inputs.instances(port); }
    const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t port) const { return outputs.instances(port); }
    const AnchorInstanceInfo* GetOutputInstanceInfo(size_t port) const { return outputs.instances(port); }
    size_t GetIrInputsNum() const { return inputs.ports.size(); }
    size_t GetIrOutputsNum() const { return outputs.ports.size(); }

    const Tensor* GetInputDesc(size_t position) const { return inputs.at(position); }
    const Tensor* GetOutputDesc(size_t position) const { return outputs.at(position); }
    const Tensor* GetInputTdInfo(size_t position) const { return inputs.at(position); }
    const Tensor* GetOutputTdInfo(size_t position) const { return outputs.at(position); }
    const Tensor* GetRequiredInputDesc(size_t port) const { return inputs.in_port(port); }
    const Tensor* GetOptionalInputDesc(size_t port) const { return inputs.in_port(port); }
    const Tensor* GetDynamicInputDesc(size_t port, size_t member) const { return inputs.in_port(port, member); }
    const Tensor* GetInputTensor(size_t position) const { return inputs.at(position); }
    const Tensor* GetRequiredInputTensor(size_t port) const { return inputs.in_port(port); }
    const Tensor* GetOptionalInputTensor(size_t port) const { return inputs.in_port(port); }
    const Tensor* GetDynamicInputTensor(size_t port, size_t member) const { return inputs.in_port(port, member); }

    const char* name = "";
    mutable Ports inputs, outputs;
    RuntimeAttrs attributes;
};

using ComputeNodeInfo = ExtendedKernelContext;

// The shape calls, which give a StorageShape while tiling and a plain Shape while inferring.
template <class Kind>
struct ShapeContext : ExtendedKernelContext {
    const Kind* GetInputShape(size_t position) const { return shape_of(inputs.at(position)); }
    const Kind* GetRequiredInputShape(size_t port) const { return shape_of(inputs.in_port(port)); }
    const Kind* GetOptionalInputShape(size_t port) const { return shape_of(inputs.in_port(port)); }
    const Kind* GetDynamicInputShape(size_t port, size_t member) const {
        return shape_of(inputs.in_port(port, member));
    }
    Kind* GetOutputShape(size_t position) const { return shape_of(outputs.at(position)); }

private:
    static Kind* shape_of(Tensor* tensor) {
        if constexpr (std::is_same_v<Kind, Shape>) return tensor ? &tensor->shape.origin : nullptr;
        else return tensor ? &tensor->shape : nullptr;
    }
};

struct InferShapeContext : ShapeContext<Shape> {};

struct InferShapeRangeContext : ExtendedKernelContext {
    const Range<Shape>* GetInputShapeRange(size_t) const { npuviz::unsupported("shape ranges"); }
    const Range<Shape>* GetRequiredInputShapeRange(size_t port) const { return GetInputShapeRange(port); }
    const Range<Shape>* GetOptionalInputShapeRange(size_t port) const { return GetInputShapeRange(port); }
    const Range<Shape>* GetDynamicInputShapeRange(size_t port, size_t) const { return GetInputShapeRange(port); }
    const Range<Tensor>* GetInputTensorRange(size_t) const { npuviz::unsupported("shape ranges"); }
    Range<Shape>* GetOutputShapeRange(size_t) const { npuviz::unsupported("shape ranges"); }
};

struct InferDataTypeContext : ExtendedKernelContext {
    ge::DataType GetInputDataType(size_t position) const { return type_of(inputs.at(position)); }
    ge::DataType GetRequiredInputDataType(size_t port) const { return type_of(inputs.in_port(port)); }
    ge::DataType GetOptionalInputDataType(size_t port) const { return type_of(inputs.in_port(port)); }
    ge::DataType GetDynamicInputDataType(size_t port, size_t member) const {
        return type_of(inputs.in_port(port, member));
    }
    ge::DataType GetOutputDataType(size_t position) const { return type_of(outputs.at(position)); }
    ge::graphStatus SetOutputDataType(size_t position, ge::DataType type) {
        return outputs.tensors.at(position).type = type, ge::GRAPH_SUCCESS;
    }

private:
    static ge::DataType type_of(const Tensor* tensor) { return tensor ? tensor->type : ge::DT_UNDEFINED; }
};

struct TilingData {
    void* GetData() { return bytes.data(); }
    const void* GetData() const { return bytes.data(); }
    size_t GetCapacity() const { return bytes.size(); }
    size_t GetDataSize() const { return used; }
    void SetDataSize(size_t given) { used = given; }
    template <class T>
    ge::graphStatus Append(const T* values, size_t count) {
        npuviz::save_tiling(&bytes[used], bytes.size() - used, values, count * sizeof(T));
        return used += count * sizeof(T), ge::GRAPH_SUCCESS;
    }
    template <class T>
    ge::graphStatus Append(const T& value) {
        return Append(&value, 1);
    }

    std::vector<char> bytes = std::vector<char>(64 << 10);
    size_t used = 0;
};

struct TilingContext : ShapeContext<StorageShape> {
    fe::PlatFormInfos* GetPlatformInfo() const { return &platform; }
    const void* GetCompileInfo() const { return compile_info; }
    template <class T>
    const T* GetCompileInfo() const {
        return static_cast<const T*>(compile_info);
    }
    template <class T>
    T* GetCompiledInfo() {
        return static_cast<T*>(compile_info);
    }
    const char* GetCompiledJson() const { return "{}"; }
    int32_t GetDeterministic() const { return 0; }
    int32_t GetDeterministicLevel() const { return 0; }

    // Tensors are always contiguous.
    bool InputIsView(size_t) const { return false; }
    bool OutputIsView(size_t) const { return false; }
    bool OptionalInputIsView(size_t) const { return false; }
    const Stride* GetInputStride(size_t) const { return nullptr; }
    const Stride* GetRequiredInputStride(size_t) const { return nullptr; }
    const Stride* GetOptionalInputStride(size_t) const { return nullptr; }
    const Stride* GetDynamicInputStride(size_t, size_t) const { return nullptr; }
    int64_t GetInputOffset(size_t) const { return -1; }

    ge::graphStatus SetBlockDim(uint32_t given) { return blocks = given, ge::GRAPH_SUCCESS; }
    ge::graphStatus SetSimdNumBlocks(uint32_t given) { return SetBlockDim(given); }
    uint32_t GetBlockDim() const { return blocks; }
    uint32_t GetSimdNumBlocks() const { return blocks; }
    ge::graphStatus SetTilingKey(uint64_t given) { return key = given, ge::GRAPH_SUCCESS; }
    uint64_t GetTilingKey() const { return key; }
    ge::graphStatus SetScheduleMode(uint32_t given) { return schedule_mode = given, ge::GRAPH_SUCCESS; }
    uint32_t GetScheduleMode() const { return schedule_mode; }
    ge::graphStatus SetLocalMemorySize(uint32_t) {
        return ge::GRAPH_SUCCESS;
    }  // only later chips share UB with a cache
    ge::graphStatus SetDynUBufSize(uint32_t bytes) { return SetLocalMemorySize(bytes); }
    ge::graphStatus SetAicpuBlockDim(uint32_t) { return ge::GRAPH_SUCCESS; }  // no kernel runs on the AI CPU
    ge::graphStatus SetNeedAtomic(bool given) { return needs_zeros = given, ge::GRAPH_SUCCESS; }

    size_t* GetWorkspaceSizes(size_t) { return workspace_sizes; }
    size_t GetWorkspaceNum() const { return std::size(workspace_sizes); }
    TilingData* GetRawTilingData() { return &data; }
    template <class T>
    T* GetTilingData() {
        return data.used = sizeof(T), static_cast<T*>(data.GetData());
    }

    mutable fe::PlatFormInfos platform;
    void* compile_info = nullptr;
    uint32_t blocks = 0, schedule_mode = 0;
    uint64_t key = 0;
    bool needs_zeros = false;
    size_t workspace_sizes[16] = {};
    TilingData data;
};

struct TilingParseContext : TilingContext {};

}  // namespace gert
