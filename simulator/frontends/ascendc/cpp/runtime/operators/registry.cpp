// What an operator's host registers, and the calls that the framework makes to it (opdef/process.py).
#include "core/host.h"
#include "register/op_def.h"
#include "register/tilingdata_base.h"
#include "scalar/scalar.h"

namespace npuviz {

namespace {

std::map<std::string, Operator> operators;

// The call that is being put together.
std::string called_name;
gert::TilingParseContext context;

struct Mirror {
    void* target;
    size_t bytes;
};
std::map<std::pair<const void*, const char*>, Mirror> mirrors;  // by a tiling struct's address and name

void describe(const Configuration& configuration) {
    for (const Port& port : configuration.ports) {
        Words numbers = port.types;
        numbers.insert(numbers.end(), port.formats.begin(), port.formats.end());
        ask::defined_port(port.name, port.is_output, port.option, port.has_computed_shape, port.types.size(), numbers);
        if (!port.initial_values.empty()) ask::defined_initial_values(port.initial_values);
    }
    for (const auto& [key, value] : configuration.settings) ask::defined_setting(key + "=" + value);
}

gert::Shape shape_of(Span sizes) {
    gert::Shape shape;
    for (int64_t axis = 0; axis < sizes.count; ++axis) shape.AppendDim(sizes.words[axis]);
    return shape;
}

// Runs an inference function on the call's tensors, and keeps what it says of the outputs.
template <class Context>
bool infer(ge::graphStatus (*function)(Context*)) {
    Context own;
    static_cast<gert::ExtendedKernelContext&>(own) = context;
    if (function && function(&own) != ge::GRAPH_SUCCESS) return false;
    return context.outputs = own.outputs, true;
}

}  // namespace

Operator& operator_named(const char* name) { return operators[name]; }

Port& Configuration::port(const char* name, bool is_output) {
    const auto known = std::find_if(ports.begin(), ports.end(),
                                    [&](Port& port) { return port.name == name && port.is_output == is_output; });
    return known != ports.end() ? *known : ports.emplace_back(Port{name, is_output});
}

Attribute& Operator::attribute(const char* name) {
    const auto known =
        std::find_if(attributes.begin(), attributes.end(), [&](Attribute& one) { return one.name == name; });
    return known != attributes.end() ? *known : attributes.emplace_back(Attribute{name});
}

ge::graphStatus infer_type_from_first_input(gert::InferDataTypeContext* context) {
    for (gert::Tensor& output : context->outputs.tensors) output.type = context->GetInputDataType(0);
    return ge::GRAPH_SUCCESS;
}

// The address of a struct's name tells it from one of that name in another namespace.
bool register_field(const char* owner, const char* type, const char* name, size_t length, bool is_struct) {
    return ask::defined_field(text_of("%s %s %s", owner, name, type), int64_t(owner), length, is_struct), true;
}

bool register_struct(const char* operator_name, const char* name) {
    return ask::registered_struct(text_of("%s %s", operator_name, name)), true;
}

void mirror_tiling(const void* data, const char* name, size_t bytes, void* target) {
    mirrors[{data, name}] = {target, bytes};
}

void end_mirror(const void* data, const char* name) {
    if (const auto ended = mirrors.extract({data, name}))
        save_tiling(ended.mapped().target, SIZE_MAX, data, ended.mapped().bytes);
}

void call_undefined(const char* symbol) { ask::refuse_library(text_of("undefined symbol: %s", symbol)); }

extern "C" void npuviz_describe_operators() {
    guarded([] {
        for (const auto& [name, registered] : operators) {
            if (!registered.is_defined) continue;
            ask::defined_operator(name, registered.tiling, registered.infer_shape);
            describe(registered);
            for (const Attribute& attribute : registered.attributes) {
                const gert::ContinuousVector& value = attribute.value;
                ask::defined_attribute(attribute.name, attribute.kind, attribute.has_default, int64_t(value.GetData()),
                                       value.bytes.size());
            }
            for (const auto& [chip, changes] : registered.chips) ask::defined_chip(chip), describe(changes);
        }
    });
}

extern "C" void npuviz_begin_call(const char* name) {
    context = {};
    context.name = (called_name = name).c_str();
}

extern "C" void npuviz_add_port(bool is_output) {
    gert::Ports& side = is_output ? context.outputs : context.inputs;
    side.ports.push_back({side.tensors.size(), 0});
}

extern "C" void npuviz_add_tensor(bool is_output, int64_t data, int64_t dtype, int64_t format, Span origin,
                                  Span stored) {
    gert::Ports& side = is_output ? context.outputs : context.inputs;
    side.tensors.emplace_back(reinterpret_cast<void*>(data), dtype, format, shape_of(origin), shape_of(stored));
    ++side.ports.back().count;
}

extern "C" void npuviz_add_attribute(int64_t count, int64_t data, int64_t size_bytes) {
    const auto* start = reinterpret_cast<const char*>(data);
    std::vector<char> bytes(start, start + size_bytes);
    bytes.resize(size_bytes + 8);  // ends a text, and code reads small types as wider ones
    context.attributes.values.push_back({size_t(count), bytes});
}

extern "C" void npuviz_run_tiling() {
    const auto tile = [] {
        const Operator& called = operators[called_name];
        if (called.parsing) context.compile_info = called.make_compile_info(), called.parsing(&context);
        if (called.tiling(&context) != ge::GRAPH_SUCCESS) return;
        while (!mirrors.empty()) std::apply(end_mirror, mirrors.begin()->first);
        const size_t bytes = std::min(context.data.used ? context.data.used : SIZE_MAX, context.data.GetCapacity());
        Words read;
        for (size_t at = 0; at < context.inputs.tensors.size(); ++at) {
            if (context.inputs.tensors[at].is_read) read.push_back(at);
        }
        ask::tiled(context.blocks, context.key, context.workspace_sizes[0], context.needs_zeros, context.schedule_mode,
                   int64_t(context.data.GetData()), bytes, read);
        scalar::pass_on_faults(context.data.GetData(), bytes);
        scalar::check_launch(context.blocks, &context.workspace_sizes[0]);
    };
    guarded([&] { scalar::trace_host(tile); });
}

extern "C" void npuviz_infer_outputs() {
    guarded([] {
        const Operator& called = operators[called_name];
        if (!infer(called.infer_shape) || !infer(called.infer_type)) return;
        for (const gert::Tensor& output : context.outputs.tensors) {
            Words sizes;
            for (size_t axis = 0; axis < output.shape.origin.GetDimNum(); ++axis)
                sizes.push_back(output.shape.origin[axis]);
            ask::inferred(output.type, sizes);
        }
    });
}

}  // namespace npuviz
