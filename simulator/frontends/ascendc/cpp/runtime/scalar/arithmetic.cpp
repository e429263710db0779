// The hooks that work out the label of an operation's result.
#include "../core/memory.h"
#include "tracer.h"

namespace npuviz::scalar {

namespace {

constexpr uint64_t LEAST_MIXING_FACTOR = 1 << 20;

struct Term {
    uint64_t actual;
    const Fault* fault;

    Term(uint64_t value, Label label, int bits) : actual(unsigned_of(value, bits)), fault(fault_of(label)) {}
    bool is_unknown() const { return fault && !fault->has_ideal; }
    Wide ideal(int bits, bool is_signed) const { return fault ? fault->ideal() : reading_of(actual, bits, is_signed); }
};

// The one to name, of two operands' faults.
const Fault* worse(const Fault* first, const Fault* second) {
    return !first || (second && second->is_lost > first->is_lost) ? second : first;
}

Label with_ideal(Fault fault, Wide ideal, uint64_t actual, int bits, Source source) {
    actual = unsigned_of(actual, bits);
    if (ideal == reading_of(actual, bits, true) && ideal >= 0) return source;
    fault.has_ideal = true, fault.ideal_low = int64_t(ideal), fault.ideal_high = int64_t(ideal >> 64);
    fault.actual = actual, fault.is_lost = ideal != Wide(actual) && ideal != reading_of(actual, bits, true);
    return label_of(fault, source);
}

Label passed_on(const Fault& fault, uint64_t actual, int bits, Source source) {
    Fault next = without_ideal(fault, fault.is_lost);
    next.actual = unsigned_of(actual, bits);
    return label_of(next, source);
}

Fault fault_in(Cause cause, int operation, int bits, bool is_signed, uint64_t left, uint64_t right, uint64_t result) {
    Fault fault = new_fault(cause);
    fault.operation = operation, fault.bits = bits, fault.is_signed = is_signed;
    fault.left = reading_of(left, bits, is_signed), fault.right = reading_of(right, bits, is_signed);
    fault.result = reading_of(result, bits, is_signed), fault.actual = unsigned_of(result, bits);
    return fault;
}

// False if even 128 bits do not hold it.
bool calculate(Operation operation, Wide left, Wide right, Wide& result) {
    const int shift = right & 63;
    switch (operation) {
        case Operation::ADD: return !__builtin_add_overflow(left, right, &result);
        case Operation::SUBTRACT: return !__builtin_sub_overflow(left, right, &result);
        case Operation::MULTIPLY: return !__builtin_mul_overflow(left, right, &result);
        case Operation::SHIFT_LEFT: return !__builtin_mul_overflow(left, Wide(1) << shift, &result);
        case Operation::SHIFT_RIGHT: return result = left >> shift, true;
        case Operation::AND: return result = left & right, true;
        case Operation::DIVIDE: return result = right ? left / right : 0, right != 0;
        case Operation::REMAINDER: return result = right ? left % right : left, right != 0;
        default: return result = 0, false;
    }
}

// Hashes, generators and masks wrap on purpose.
bool is_bit_mixing(Operation operation, int bits, const Term& left, const Term& right) {
    if (operation == Operation::SHIFT_LEFT) return bits == 64 || signed_of(left.actual, bits) < 0;
    const auto mixes = [](const Term& term) { return term.actual % 2 && term.actual >= LEAST_MIXING_FACTOR; };
    return operation == Operation::MULTIPLY && ((mixes(left) && !left.fault) || (mixes(right) && !right.fault));
}

Label first_fault(Code code, const Term& left, const Term& right, uint64_t actual, Source source) {
    const auto operation = Operation(code.kind());
    const int bits = code.bits();
    const bool is_signed = code.has(Mark::SIGNED);
    Wide ideal;
    const bool is_exact = calculate(operation, left.ideal(bits, is_signed), right.ideal(bits, is_signed), ideal);
    Cause cause = ideal < 0 && !is_signed ? Cause::BELOW_ZERO : Cause::TOO_LARGE;
    if (is_exact && ideal == reading_of(actual, bits, is_signed)) {
        if (ideal >= 0 || operation != Operation::SUBTRACT || !left.actual) return source;
        cause = Cause::NEGATIVE;
    } else if (!is_signed && operation != Operation::SUBTRACT) {
        // A negative operand looks huge once it has been converted to unsigned.
        Wide other;
        const bool has_negative = signed_of(left.actual | right.actual, bits) < 0;
        if (has_negative && calculate(operation, left.ideal(bits, true), right.ideal(bits, true), other)) {
            if (other == Wide(unsigned_of(actual, bits))) return source;
            if (other == signed_of(actual, bits)) ideal = other, cause = Cause::BELOW_ZERO;
        }
    }
    if (cause == Cause::TOO_LARGE && is_bit_mixing(operation, bits, left, right)) return source;
    if (operation == Operation::SUBTRACT && !left.actual && code.has(Mark::NEGATES)) return source;
    const Fault fault = fault_in(cause, code.kind(), bits, is_signed, left.actual, right.actual, actual);
    return is_exact ? with_ideal(fault, ideal, actual, bits, source) : label_of(fault, source);
}

__attribute__((noinline)) Label result_label(Code code, uint64_t first, Label first_label, uint64_t second,
                                             Label second_label) {
    const auto operation = Operation(code.kind());
    const int bits = code.bits();
    const bool is_signed = code.has(Mark::SIGNED);
    const Source source = joined(first_label, second_label);
    Term left(first, first_label, bits), right(second, second_label, bits);
    Wide actual, ideal;
    calculate(operation, reading_of(first, bits, is_signed), reading_of(second, bits, is_signed), actual);
    const bool is_modular = operation <= Operation::SHIFT_LEFT;
    const Fault* fault = worse(left.fault, right.fault);
    if (!fault) return is_modular ? first_fault(code, left, right, actual, source) : source;

    const bool is_zeroed = (!left.fault && !left.actual) || (!right.fault && !right.actual);
    if (is_zeroed && (operation == Operation::MULTIPLY || operation == Operation::AND)) return source;
    if (!fault->is_unset() && is_bit_mixing(operation, bits, left, right)) return source;
    if (left.is_unknown() || right.is_unknown()) return passed_on(*fault, actual, bits, source);
    const bool reads_signed = is_signed || is_modular || operation == Operation::AND;
    if (!calculate(operation, left.ideal(bits, reads_signed), right.ideal(bits, reads_signed), ideal)) {
        return passed_on(without_ideal(*fault, true), actual, bits, source);
    }
    const bool is_right = ideal == reading_of(actual, bits, is_signed);
    if (is_right && (ideal >= 0 || fault->cause != Cause::NEGATIVE)) return source;
    // Modulo a power of two, a number that wrapped gives what it would have given.
    const bool is_cyclic = operation == Operation::REMAINDER && !(right.actual & (right.actual - 1));
    return is_cyclic && !right.fault ? source : with_ideal(*fault, ideal, actual, bits, source);
}

bool holds(Relation relation, Wide left, Wide right) {
    return relation == Relation::EQUAL ? left == right : relation == Relation::LESS ? left < right : left > right;
}

bool has_counted_down(const Fault& fault) {
    return fault.has_ideal && fault.ideal() == -1 && Operation(fault.operation) == Operation::ADD && !fault.left;
}

}  // namespace

NPUVIZ_HOOK(Label, calculate)(Code code, uint64_t left, Label left_label, uint64_t right, Label right_label) {
    if (!((left_label | right_label) >> 32)) {
        // Small operands, with a result that is small too, are sound however they are read.
        const int spare = 64 - code.bits();
        const uint64_t first = left << spare >> spare, second = right << spare >> spare;
        uint64_t result = 0;
        switch (Operation(code.kind())) {
            case Operation::ADD: result = first + second; break;
            case Operation::SUBTRACT: result = first - second; break;
            case Operation::MULTIPLY: result = __builtin_mul_overflow(first, second, &result) ? ~0ull : result; break;
            case Operation::SHIFT_LEFT: result = first >> 32 || second >= 32 ? ~0ull : first << second; break;
            default: break;
        }
        if (!((first | second | result) >> (63 - spare))) {
            return left_label | right_label ? joined(left_label, right_label) : 0;
        }
    }
    return tracer() ? result_label(code, left, left_label, right, right_label) : 0;
}

// The label is left in `npuviz_label`. A host's processor traps where the chip's goes on.
NPUVIZ_HOOK(uint64_t, divide)(Code code, uint64_t left, Label left_label, uint64_t right, Label right_label) {
    const int bits = code.bits();
    const bool is_signed = code.has(Mark::SIGNED), is_quotient = Operation(code.kind()) == Operation::DIVIDE;
    const uint64_t divisor = unsigned_of(right, bits);
    if (const volatile uint64_t trap = divisor; !trap && !running) {
        // A library's code serves the chip too, and counts on the host's compiler to drop a quotient that nobody reads.
        if (!here().place->is_in_library) return npuviz_label = 0, left / trap;
        report_warning("integer-overflow", {"scalar.host-by-zero"});
    }
    Label label = 0;
    if (!divisor && tracer() && !(fault_of(right_label) && fault_of(right_label)->is_lost)) {
        const Fault fault = fault_in(Cause::BY_ZERO, code.kind(), bits, is_signed, left, 0, is_quotient ? 0 : left);
        report(*tracer(), fault, Use::NOTHING);
        label = label_of(fault, joined(left_label, right_label));
    } else if (left_label | right_label) {
        label = result_label(code, left, left_label, right, right_label);
    }
    npuviz_label = label;
    if (!divisor) return is_quotient ? 0 : left;
    if (!is_signed) return is_quotient ? unsigned_of(left, bits) / divisor : unsigned_of(left, bits) % divisor;
    const int64_t dividend = signed_of(left, bits), by = signed_of(right, bits);
    if (by == -1) return is_quotient ? -uint64_t(dividend) : 0;
    return is_quotient ? dividend / by : dividend % by;
}

// The code's size is that of the value, and its `low` the bits of the result.
NPUVIZ_HOOK(Label, convert)(Code code, uint64_t value, Label label) {
    const int from = code.bits(), to = code.low();
    const Fault* fault = fault_of(label);
    if (!fault && (to > from || !(unsigned_of(value, from) >> (to - 1)) || !tracer())) return Source(label);
    const uint64_t result = reading_of(value, from, code.has(Mark::SIGNED));
    if (fault && !fault->has_ideal) return passed_on(*fault, result, to, label);
    if (fault) {
        const bool is_settled = to > from && fault->ideal() == reading_of(result, to, code.has(Mark::SIGNED));
        if (is_settled && (fault->ideal() >= 0 || fault->cause == Cause::NARROWED)) return Source(label);
        return with_ideal(*fault, fault->ideal(), result, to, label);
    }
    return narrowing(signed_of(value, from), to, label);
}

Label narrowing(int64_t value, int bits, Source source) {
    if (value - ub_window < WINDOW_BYTES) value -= ub_window;  // on the chip, a pointer into UB is its address there
    Fault fault = new_fault(Cause::NARROWED);
    fault.bits = bits, fault.left = value, fault.result = unsigned_of(value, bits);
    return with_ideal(fault, value, value, bits, source);
}

// The outcome has a fault only if it would have been the other one.
NPUVIZ_HOOK(Label, compare)(Code code, uint64_t first, Label first_label, uint64_t second, Label second_label) {
    if (!(first_label | second_label)) return 0;
    const int bits = code.bits();
    const bool is_signed = code.has(Mark::SIGNED);
    const auto relation = Relation(code.kind());
    const Source source = joined(first_label, second_label);
    const Term left(first, first_label, bits), right(second, second_label, bits);
    const Fault* fault = worse(left.fault, right.fault);
    if (!fault || has_counted_down(*fault)) return source;
    if (left.is_unknown() || right.is_unknown()) return fault->is_lost ? passed_on(*fault, 0, 8, source) : source;
    const bool outcome = holds(relation, reading_of(first, bits, is_signed), reading_of(second, bits, is_signed));
    if (outcome == holds(relation, left.ideal(bits, is_signed), right.ideal(bits, is_signed))) return source;
    if (relation == Relation::EQUAL && outcome == (left.ideal(bits, true) == right.ideal(bits, true))) return source;
    Fault wrong = *fault;
    wrong.is_lost = true;
    return label_of(wrong, source);
}

// For what is not integer arithmetic. Only an unset operand spoils that.
NPUVIZ_HOOK(Label, mix)(Label first, Label second) {
    if (!(first | second)) return 0;
    const Source source = joined(first, second);
    for (const Fault* fault : {fault_of(first), fault_of(second)}) {
        if (fault && fault->is_unset()) return label_of(*fault, source);
    }
    return source;
}

// Bits that are put together, as in a bit field or a hash.
NPUVIZ_HOOK(Label, merge)(Label first, Label second) { return joined(first, second); }

NPUVIZ_HOOK(Label, index)(Label pointer, Label index) {
    const Fault* fault = worse(fault_of(pointer), fault_of(index));
    if (!fault || (fault->cause == Cause::NEGATIVE && !fault->is_lost)) return 0;
    Fault moved = without_ideal(*fault, fault->is_lost);
    moved.is_offset |= fault == fault_of(index);
    return label_of(moved, 0);
}

// One of several values, chosen by a condition or by the way that the code has come.
NPUVIZ_HOOK(Label, choose)(Label condition, Label chosen) {
    Tracer* const self = tracer();
    if (!self) return 0;
    const Source source = Source(chosen) ? Source(chosen) : Source(condition);
    if (const Fault* fault = fault_of(condition)) return label_of(without_ideal(*fault, true), source);
    return self->steered(chosen | source);
}

}  // namespace npuviz::scalar
