#include <algorithm>

#include "rows.h"

namespace npuviz::library {
namespace {

Operand first_row(const Strided& operand, int64_t first) {
    return operand.is_scalar() ? operand.view : operand.view.at(first * operand.steps[0]);
}

}  // namespace

void Rows::fold(const Strided& dst, Fold how, Formula formula, Sources sources, float factor, int copies) const {
    op::Formula row;
    row.formula = formula, row.rows = count, row.groups = groups, row.columns = columns;
    row.dst = first_row(dst, first);
    std::copy_n(dst.steps, 3, row.dst_step);
    int index = 0;
    for (const Strided& source : sources) {
        row.src[index] = first_row(source, first);
        row.constant[index] = source.bits;
        std::copy_n(source.steps, 3, row.src_step + 3 * index++);
    }
    row.fold = how, row.factor = bits_of(factor), row.copies = copies;
    submit(row);
}

void Rows::set(const Strided& dst, Formula formula, Sources sources) const { fold(dst, Fold::NONE, formula, sources); }

void Rows::set_each(const Strided& dst, Formula formula, Sources sources) const {
    with_columns(1).set(dst, formula, sources);
}

void check_operands(std::initializer_list<View> tensors, Types allowed) {
    if (is_cube_core()) return;
    vec::require_type(*tensors.begin(), allowed);
    for (const View& tensor : tensors) {
        if (tensor.tensor >= 0 && tensor.buffer == Buffer::UB && local_address(tensor) % BLOCK_BYTES) {
            report_error("misaligned",
                         {"vector.misaligned-operand", {{"tensor", name_of(tensor)}, {"byte", local_address(tensor)}}});
        }
    }
}

void check_pitch(const View& tensor, int64_t pitch, const Value& parameter) {
    if (!is_cube_core() && pitch % per_block(tensor)) {
        report_error("illegal-operand", {"vector.ragged-rows",
                                         {{"parameter", parameter},
                                          {"value", pitch},
                                          {"dtype", name_of(tensor.dtype)},
                                          {"padded", round_up(pitch, per_block(tensor))}}});
    }
}

}  // namespace npuviz::library
