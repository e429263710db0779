// What the high-level calls are composed of: formulas over rows.
#pragma once

#include "../vector/lanes.h"
#include "npuviz/library/lowering.h"

namespace npuviz::library {

using isa::Fold;
using isa::Formula;

// An operand, with its steps in elements from row to row, from group to group, and from column to column.
struct Strided : Input {
    int64_t steps[3];

    Strided(const Input& input, int64_t row, int64_t group, int64_t column) : Input(input), steps{row, group, column} {}
    Strided(float scalar) : Strided(Input(scalar), 0, 0, 0) {}

    Strided at(int64_t elements) const { return {view.at(elements), steps[0], steps[1], steps[2]}; }
};
using Sources = std::initializer_list<Strided>;

inline Strided rows_of(const Input& input, int64_t pitch) { return {input, pitch, 0, 1}; }
inline Strided per_row(const Input& input, int64_t step = 1) { return {input, step, 0, 0}; }
inline Strided per_column(const Input& input) { return {input, 0, 0, 1}; }
inline int64_t per_block(const View& view) { return BLOCK_BYTES / size_of(view.dtype); }
inline bool is_given(const View& view) { return view.tensor != UNSET_TENSOR; }

// A call orders its own vector instructions even with automatic sync off, but leaves other pipes to the user.
struct VectorOrder : KeptInOrder {
    VectorOrder() : KeptInOrder(isa::Ordering::VECTOR_AUTO) {}
};

// Rows `first` to `first + count` of operands whose rows are `groups` runs of `columns`.
struct Rows {
    int64_t count, columns, groups = 1, first = 0;

    Rows with_columns(int64_t other, int64_t other_groups = 1) const { return {count, other, other_groups, first}; }

    void set(const Strided& dst, Formula formula, Sources sources) const;
    void copy(const Strided& dst, const Strided& src) const { set(dst, Formula::COPY, {src}); }
    // Once for each row.
    void set_each(const Strided& dst, Formula formula, Sources sources) const;
    // Writes `factor` times each row's result to `copies` adjoining elements.
    void fold(const Strided& dst, Fold how, Formula formula, Sources sources, float factor = 1, int copies = 1) const;
};

// Emits a formula, or keeps it for the routine that is running.
void submit(op::Formula& row);

// Reports a tensor that is not on a block's boundary, and a first one whose type is not among those allowed.
void check_operands(std::initializer_list<View> tensors, Types allowed = vec::FLOATS);
// Reports rows that are not whole blocks.
void check_pitch(const View& tensor, int64_t pitch, const Value& parameter);

}  // namespace npuviz::library
