// One call of an operator, made as the framework makes it. The generated driver uses this.
#pragma once

#include "operator/definition.h"

namespace npuviz {

class Operator {
public:
    int64_t blocks = 0;
    uint8_t *workspace = nullptr, *tiling = nullptr;

    void add_port(bool is_output, std::vector<gert::Tensor> tensors) {
        gert::Ports& side = is_output ? context.outputs : context.inputs;
        side.ports.push_back({tensors.size()});
        side.tensors.insert(side.tensors.end(), tensors.begin(), tensors.end());
    }

    void set_attribute(const char* name, const std::string& text) {
        Attribute& attribute = named(name);
        if (attribute.kind != Attribute::TEXT) refuse("the attribute " + attribute.name + " takes numbers, not text");
        attribute.store<char>(Attribute::TEXT, text);
    }

    void set_attribute(const char* name, const std::vector<Argument>& numbers) {
        Attribute& attribute = named(name);
        std::vector<long double> values;
        for (const Argument& number : numbers) values.push_back(converted<long double>(number));
        if (attribute.kind == Attribute::TEXT) refuse("the attribute " + attribute.name + " takes text, not numbers");
        else if (attribute.kind == Attribute::FLOATS) attribute.store<float>(attribute.kind, values);
        else if (attribute.kind == Attribute::BOOLS) attribute.store<bool>(attribute.kind, values);
        else attribute.store<int64_t>(attribute.kind, values);
    }

    void run_tiling() {
        if (!registry.tiling) refuse("the operator registers no tiling function, by SetTiling or IMPL_OP_OPTILING");
        for (const Attribute& attribute : registry.attributes) {
            if (!attribute.has_value) refuse("the attribute " + attribute.name + " has no default, so give it in kwargs");
            context.attributes.values.push_back(attribute.value);
        }
        context.name = registry.name.c_str(), context.compile_info = registry.compile_info;
        if (registry.parsing) registry.parsing(&context);
        if (registry.tiling(&context) != ge::GRAPH_SUCCESS) refuse("the tiling function refuses these arguments");
        for (size_t port = 0; port < context.outputs.ports.size(); ++port) {
            const bool is_zeroed = std::count(registry.zeroed_outputs.begin(), registry.zeroed_outputs.end(), port);
            const gert::Tensor* output = context.outputs.in_port(port);
            if (output && (is_zeroed || context.needs_zeros)) aclrtMemset((void*)output->data, output->GetSize(), 0, output->GetSize());
        }
        blocks = context.blocks;
        workspace = device_workspace(context.workspace_sizes[0] + AscendC::RESERVED_WORKSPACE);
        tiling = device_copy(context.data.GetData(), context.data.used ? context.data.used : context.data.GetCapacity());
    }

private:
    gert::TilingParseContext context;

    [[noreturn]] static void refuse(const std::string& reason) { refuse_launch(reason.c_str()); }

    static Attribute& named(const char* name) {
        std::string known;
        for (Attribute& attribute : registry.attributes) {
            if (attribute.name == name) return attribute;
            known += (known.empty() ? "" : ", ") + attribute.name;
        }
        refuse(std::string("the operator has no attribute ") + name + (known.empty() ? "" : ": it has " + known));
    }
};

}  // namespace npuviz
