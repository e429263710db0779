// Maths and activations, element by element.
#include "routine.h"

namespace npuviz::library {
namespace {

#define NPUVIZ_FORMULA(call, formula) Formula::formula,
constexpr Formula FORMULAS[] = {NPUVIZ_FORMULAS(NPUVIZ_FORMULA)};
#undef NPUVIZ_FORMULA

using F = Function;

struct Methods {
    Function function;
    Method for_half, for_float;
};
constexpr bool PACKED = true;
constexpr Methods METHODS[] = {
    {F::Acos, {3, 2, 1562, 56.3}, {4, 2, 1416, 79.2}},
    {F::Acosh, {2, 2, 222, 15.9, PACKED}, {1, 1, 173, 13.9, PACKED}},
    {F::Asin, {3, 2, 1487, 53.3}, {4, 2, 1366, 77.5}},
    {F::Asinh, {3, 3, 349, 20.6, PACKED}, {3, 3, 274, 17.7, PACKED}},
    {F::Atan, {6, 6, 1755, 110}, {5, 5, 1736, 99.7}},
    {F::Atanh, {2, 2, 199, 12.1, PACKED}, {1, 1, 150, 9.9, PACKED}},
    {F::Axpy, {2, 2, 126, 5.9}, {0, 0, 26, 1}},
    {F::Ceil, {1, 1, 76, 3.2}, {0, 0, 26, 1}},
    {F::ClampMax, {0, 0, 26, 0.5}, {0, 0, 26, 1}},
    {F::ClampMin, {0, 0, 26, 0.5}, {0, 0, 26, 1}},
    {F::Cos, {4, 4, 893, 46.2}, {3, 3, 848, 37.5}},
    {F::Cosh, {3, 3, 175, 11.2}, {2, 2, 125, 9.9}},
    {F::Digamma, {8, 7, 5214, 302}, {7, 6, 4527, 333}},
    {F::Erf, {4, 4, 644, 37.5}, {3, 3, 595, 35.5}},
    {F::Erfc, {6, 6, 1032, 63.1}, {5, 5, 1005, 53.8}},
    {F::Exp, {4, 4, 151, 6.9}, {3, 3, 125, 6.1}},  // before the terms of its series
    {F::FasterGelu, {1, 1, 103, 4.9}, {1, 1, 100, 7.9}},
    {F::FasterGeluV2, {3, 3, 330, 9.2}, {3, 3, 325, 16.9}},
    {F::Floor, {1, 1, 76, 3.2}, {0, 0, 26, 1}},
    {F::Fmod, {4, 3, 154, 12}, {0, 0, 102, 9}},
    {F::Frac, {2, 2, 101, 4.9}, {0, 0, 51, 3}},
    {F::GeGLU, {2, 2, 272, 16.8, PACKED}, {0, 0, 199, 13.9}},
    {F::Gelu, {2, 2, 329, 12.2}, {2, 2, 322, 20.7}},
    {F::Lgamma, {13, 6, 3070, 185}, {8, 7, 5718, 280}},
    {F::Log, {0, 0, 26, 2}, {0, 0, 25, 2}},
    {F::Log10, {0, 0, 51, 2.5}, {0, 0, 50, 3}},
    {F::Log2, {1, 1, 101, 5.2}, {0, 0, 50, 3}},
    {F::Power, {7, 6, 1150, 39.4}, {4, 3, 1130, 38}},
    {F::ReGlu, {3, 3, 102, 5.8}, {0, 0, 51, 3}},
    {F::Round, {1, 1, 76, 3.2}, {0, 0, 26, 1}},
    {F::Sigmoid, {1, 1, 106, 5.4, PACKED}, {1, 1, 103, 8.9, PACKED}},
    {F::Sign, {3, 1, 232, 5.3}, {3, 1, 228, 10.8}},
    {F::Sin, {4, 4, 719, 38.4}, {3, 3, 674, 30.5}},
    {F::Sinh, {2, 2, 199, 10.8}, {1, 1, 150, 8.9}},
    {F::SwiGLU, {3, 3, 199, 12.9, PACKED}, {0, 0, 125, 9.9}},
    {F::Swish, {0, 0, 103, 4.9}, {0, 0, 100, 7.9}},
    {F::Tan, {5, 5, 862, 45.9, PACKED}, {4, 4, 806, 50.3, PACKED}},
    {F::Tanh, {2, 2, 225, 13}, {1, 1, 175, 10.9}},
    {F::Trunc, {1, 1, 76, 3.2}, {0, 0, 26, 1}},
    {F::Xor, {1, 1, 78, 3.4, PACKED}, {}},
};

bool is_among(Function function, std::initializer_list<Function> some) {
    return std::find(some.begin(), some.end(), function) != some.end();
}

// One call, and the facts about it that choose among the vendor's methods.
struct Call {
    Function function;
    const View& dst;
    std::initializer_list<Input> sources;
    Options options;

    bool is_wide() const { return size_of(dst.dtype) == 4; }
    bool has_scalar() const {
        return std::any_of(sources.begin(), sources.end(), [](const Input& input) { return input.is_scalar(); });
    }
    bool is_gelu() const { return is_among(function, {F::Gelu, F::FasterGelu, F::FasterGeluV2}); }
    bool stays_narrow() const {
        if (is_wide()) return false;
        return is_gelu() ? !options.is_precise : is_among(function, {F::Log10, F::Sigmoid, F::Sign, F::Swish, F::Xor});
    }
    bool spoils_source() const {
        if (!options.reuses_source || !is_wide()) return false;
        return function == F::Exp ? options.terms > 0 : is_among(function, {F::Cos, F::Digamma, F::Lgamma, F::Sin});
    }

    Method method() const {
        const Methods& both = *std::find_if(std::begin(METHODS), std::end(METHODS), [&](const Methods& methods) {
            return methods.function == (function == F::Exp && options.terms == 0 ? F::Log : function);
        });
        Method method = is_wide() ? both.for_float : both.for_half;
        const auto add = [&](int slots, double start, double per_repeat) {
            method.slots += slots, method.written_slots += slots;
            method.start_cycles += start, method.repeat_cycles += per_repeat;
        };
        if (is_gelu() && !is_wide() && options.is_precise) method = both.for_float, add(1, 50, 2);
        if (options.is_fast) add(0, 25, -1);
        if (function == F::Exp) add(0, 73.6 * options.terms, 4.95 * options.terms), method.is_fine = true;
        if (function == F::Axpy && sources.begin()->view.dtype != dst.dtype) method = {1, 1, 76, 3.9};
        if (function == F::Power && dst.dtype == DType::int32) method = {6, 5, 1450, 59};
        if (function == F::Power && is_wide() && has_scalar()) add(1, 40, -4);
        if (spoils_source()) add(-1, 0, 0);
        method.slot_size = stays_narrow() ? 2 : 4;
        return method;
    }

    Need need(int64_t count) const {
        const int64_t size = size_of(dst.dtype);
        if (function == F::Power) return power_need(count, has_scalar(), dst.dtype == DType::int32, size);
        return elementwise_need(function, count, size, options.reuses_source);
    }

    // Whether the routine writes dst before it has done with this source.
    bool clobbers(const Input& source) const {
        if (is_among(function, {F::Acos, F::Asin, F::Sign, F::Swish, F::Xor}) || spoils_source()) return true;
        if (!is_wide()) return false;
        if (function == F::ReGlu) return &source == sources.begin();
        return is_among(function, {F::Digamma, F::Fmod, F::Frac, F::GeGLU, F::Power, F::SwiGLU});
    }
};

void check_types(Function function, const View& dst) {
    switch (function) {
        case F::Xor: return check_operands({dst}, types(DType::int16, DType::uint16));
        case F::Power: return check_operands({dst}, types(DType::float16, DType::float32, DType::int32));
        case F::ReGlu: return check_operands({dst}, types(DType::float16, DType::bfloat16, DType::float32));
        default: return check_operands({dst});
    }
}

// Reports a source that the call destroys before its last use.
bool is_clobbered(const Call& call, const Input& source, int64_t count) {
    if (!call.clobbers(source) || !span_of(call.dst, count).overlaps(span_of(source.view, count))) return false;
    const bool spares_some = is_among(call.function, {F::Acos, F::Asin, F::Power});
    if (spares_some) {
        report_warning("overlap", {"library.wrong-in-place-for-some", {{"tensor", name_of(source.view)}}});
    } else {
        report_error("overlap", {"library.wrong-in-place", {{"tensor", name_of(source.view)}}});
    }
    return true;
}

}  // namespace

void apply(Function function, const View& dst, std::initializer_list<Input> sources, const View& tmp, uint32_t count,
           Options options) {
    if (is_cube_core()) return;
    const Call call{function, dst, sources, options};
    check_types(function, dst);
    Routine routine{tmp};
    bool is_destroyed = false;
    for (const Input& input : sources) {
        if (input.is_scalar()) continue;
        check_operands({input.view}, types(input.view.dtype));
        if (count == WHOLE) count = input.view.count;
        is_destroyed |= is_clobbered(call, input, count);
        routine.operands.push_back(span_of(input.view, count));
    }
    routine.operands.push_back(span_of(dst, count));
    routine.follow(call.method(), count, call.need(count));
    if (call.stays_narrow() && dst.dtype == DType::float16) routine.precision = DType::float16;
    routine.estimates = options.is_fast;
    routine.run([&] {
        const Rows all{1, count};
        // In place, Swish divides its denominator by itself.
        if (is_destroyed && function == F::Swish) return all.copy(per_column(dst), 1);
        const Input* given = sources.begin();
        const auto source = [&](size_t index) {
            return index < sources.size() ? per_column(given[index]) : Strided(0);
        };
        all.set(per_column(dst), FORMULAS[static_cast<int>(function)], {source(0), source(1), source(2)});
        if (call.spoils_source()) spoil(routine.operands.front(), {routine.operands.back()});
    });
}

// The scalar unit writes the first block. Each further block of the first repeat, and each repeat, is one addition.
void ramp(const View& dst, Input first, Input step, int64_t count) {
    check_operands({dst}, types_of(op::Iota()));
    const int64_t blocks = ceil_div(count, per_block(dst));
    Routine routine;
    routine.cycles =
        12 * std::min(count, per_block(dst)) + 27 * (std::min<int64_t>(blocks, 8) + ceil_div(blocks, 8) - 2);
    routine.keeps_mask = blocks <= 1;
    routine.run([&] { Rows{1, count}.set(per_column(dst), Formula::RAMP, {per_row(first), per_row(step)}); });
    vec::finish_ramp(dst, count);
}

}  // namespace npuviz::library
