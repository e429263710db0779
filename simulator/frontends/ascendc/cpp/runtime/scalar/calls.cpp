// The hooks around calls. Labels go into and out of a traced function exactly. Of any other, such as the API's, we see
// what it is given, what it changes and which instructions it issues.
#include "../core/memory.h"
#include "../core/raw_access.h"
#include "tracer.h"

namespace npuviz::scalar {

namespace {

constexpr size_t MAX_HANDED_OVER = 1024;

bool row_has(Row& row, const Input& input) {
    const OpFacts& facts = OP_FACTS[row.opcode];
    const int64_t* const fields = row.words() + 1 + facts.operands * sizeof(Operand) / 8;
    return std::any_of(fields, static_cast<const int64_t*>(row.words() + facts.words),
                       [&](int64_t word) { return unsigned_of(word, 8 * input.bytes) == input.value; });
}

// The scalar that an instruction takes is the argument with its bits. Else it has been converted from them all.
Source source_of_scalar(const Tracer& self, Row& row, bool is_inside_library) {
    Source equal = 0, all = 0;
    for (const Input& input : self.inputs) {
        if (!Source(input.label) || !input.code.has(Mark::DATA)) continue;
        all = joined(all, input.label);
        if (row_has(row, input)) equal = joined(equal, input.label);
    }
    return equal || is_inside_library ? equal : all;
}

Label label_from_inputs(const Tracer& self) {
    Source source = 0;
    const Fault* worst = nullptr;
    for (const Input& input : self.inputs) {
        source = joined(source, input.label);
        const Fault* fault = fault_of(input.label);
        const bool is_sound = fault && !fault->is_lost && (fault->cause == Cause::NEGATIVE || fault->ideal() >= 0);
        if (fault && !is_sound && (!worst || fault->is_lost > worst->is_lost)) worst = fault;
    }
    if (self.has_issued) return self.loaded;
    return worst ? label_of(without_ideal(*worst, worst->is_lost), source) : source;
}

// In a kernel's own function, the host. A launch passes on its arguments after one of its own, as `<<<>>>` does.
const Tracer* launcher_of(const Tracer& self) { return self.core && self.frames.size() == 1 ? host_tracer : nullptr; }

// A number that is passed by reference. It may be for the call to set, so it is judged afterwards.
bool is_unset_number(const Object& object) {
    return object.bytes > 1 && object.bytes <= 8 && !object.code.has(Mark::NEW) &&
           is_unset(object.address, object.bytes);
}

// A constructor of a struct of parameters: each argument's label goes to the field that has its value.
void label_fields(const Tracer& self, const Object& object) {
    for (const Input& input : self.inputs) {
        const int bytes = std::min(input.bytes, 2);
        for (uintptr_t at = object.address; input.label && at + bytes <= object.address + object.kept_bytes;
             at += bytes) {
            if (std::memcmp(reinterpret_cast<void*>(at), &input.value, bytes) || is_marked(at, bytes)) continue;
            set_label(at, bytes, input.label);
            break;
        }
    }
}

void note_changes(Tracer& self, const Object& object, Label label) {
    const bool is_new = object.code.has(Mark::NEW);
    const size_t bytes = object.kept_bytes;
    const auto* now = reinterpret_cast<const uint8_t*>(object.address);
    if (is_new) {
        clear_labels(object.address, object.bytes);
        self.log_bytes(uint32_t(Kind::CHANGE), object.address, object.bytes);
    } else {
        if (!std::memcmp(object.before, now, bytes)) return;
        if (!object.bytes) clear_labels(object.address, unset_bytes_from(object.address));
        for (size_t at = 0; at < bytes; at += 8) {
            const size_t length = std::min<size_t>(bytes - at, 8);
            if (!std::memcmp(object.before + at, now + at, length)) continue;
            self.log_bytes(uint32_t(Kind::CHANGE), object.address + at, length);
        }
        if (object.bytes == sizeof(View) || object.bytes <= 8) clear_labels(object.address, object.bytes);
    }
    if (object.bytes && object.bytes <= 8 && Source(label) && !(label >> 32)) {
        set_label(object.address, object.bytes, label);
    } else if (object.bytes == sizeof(View) && !object.code.has(Mark::FIELDS)) {
        if (const Fault* fault = fault_of(label)) {
            Fault moved = *fault;
            moved.is_offset = true;
            set_label(object.address, object.bytes, label_of(moved, 0));
        }
    } else if (is_new && label) {
        label_fields(self, object);
    }
}

}  // namespace

Label with_narrowing(Tracer& self, Label label, uint64_t value) {
    const Fault* fault = fault_of(self.narrowed);
    if (!fault || uint64_t(fault->actual) != value) return label;
    const Label narrowed = std::exchange(self.narrowed, 0);
    return label >> 32 ? label : narrowed | label;
}

void before_row(Row& row, bool is_inside_library) {
    Tracer* const self = tracer();
    if (!self) return;
    self->stored = 0;
    if (self->is_astray && OP_FACTS[row.opcode].operands) report(*self, self->wrong_turn, Use::CALL);
    if (std::any_of(self->objects, self->objects + self->object_count, is_unset_number)) {
        self->issued_at = here().place->id;
    }
    if (row.opcode == op::Store().opcode) self->stored = self->loaded;  // a call may pass on what it has loaded
    if (self->inputs.empty()) return;
    for (const Input& input : self->inputs) {
        const Fault* fault = fault_of(input.label);
        if (!fault || !fault->is_lost) continue;
        if (input.code.has(Mark::DATA)) {
            if (fault->is_unset() && (!input.is_member || row_has(row, input))) report(*self, *fault, Use::OPERAND);
        } else if (fault->is_offset) {
            report(*self, *fault, Use::ADDRESS);
        } else {
            report(*self, *fault, input.is_member ? Use::FIELD : Use::OPERAND, &row);
        }
    }
    self->stored = joined(self->stored, source_of_scalar(*self, row, is_inside_library));
}

void after_row(const Row& row) {
    Tracer* const self = tracer();
    if (!self) return;
    const int64_t step = *setup.steps - 1;
    self->has_issued = true;
    if (row.opcode == op::Load().opcode) self->loaded = joined(self->loaded, 2 * step + 1);
    else if (self->stored) note_source(step, std::exchange(self->stored, 0));
    if (&core() != running) return;
    self->log(uint32_t(Kind::ROW), 0, step), self->has_rows = true;
    if (self->work) note_work(step, std::exchange(self->work, 0));
}

void blame_arguments(bool is_after_row) {
    Tracer* const self = running ? tracer() : nullptr;
    if (!self) return;
    self->has_finding = true;
    for (const Input& input : self->inputs) {
        const Fault* fault = fault_of(input.label);
        if (!fault || input.code.has(Mark::DATA)) continue;
        if (!fault->is_lost && (fault->cause == Cause::NEGATIVE || fault->ideal() >= 0)) continue;
        if (fault->is_lost && self->has_issued && is_after_row) continue;  // `before_row` has judged it
        report(*self, *fault, fault->is_offset ? Use::ADDRESS : Use::OPERAND, nullptr, is_after_row);
    }
}

NPUVIZ_HOOK(void, pass)(Code code, uint64_t value, Label label) {
    Tracer* const self = tracer();
    if (!self) return;
    value = unsigned_of(value, code.bits());
    self->log(code.word, 0, value);
    if (self->narrowed) label = with_narrowing(*self, label, value);
    if (label) self->inputs.push_back({code, value, label, code.bytes(), false});
}

// With 0 for `bytes`, its size is not known.
NPUVIZ_HOOK(void, pass_object)(Code code, uintptr_t address, size_t bytes, Label pointer) {
    Tracer* const self = tracer();
    if (!self) return;
    self->passed_objects[code.position()] = address;
    self->log(code.word, address, bytes);
    if (pointer >> 32) self->inputs.push_back({code, address, pointer, 8, false});
    const bool is_on_stack = self->is_on_stack(address);
    if (!is_on_stack && (!bytes || !address || is_chip_memory(address))) return;
    if (!code.has(Mark::NEW) && bytes <= Object::MAX_BYTES) {
        for_each_label(address, bytes, [&](uintptr_t at, int size, Label label) {
            uint64_t value = 0;
            std::memcpy(&value, reinterpret_cast<void*>(at), size = std::min(size, 8));
            self->inputs.push_back({code, value, label, size, bytes > 8});
        });
    }
    if (self->object_count == Tracer::MAX_OBJECTS) return;
    Object& object = self->objects[self->object_count++];
    object.code = code, object.address = address, object.bytes = bytes;
    object.kept_bytes = std::min(bytes ? bytes : self->stack.high - address, Object::MAX_BYTES);
    if (!code.has(Mark::NEW)) std::memcpy(object.before, reinterpret_cast<void*>(address), object.kept_bytes);
}

NPUVIZ_HOOK(Label, parameter)(Code code, uint64_t value) {
    Tracer* const self = tracer();
    if (!self) return 0;
    const Tracer* const launcher = launcher_of(*self);
    for (const Input& input : launcher ? launcher->inputs : self->parameters) {
        const int shift = input.code.position() - code.position();
        const bool is_it = shift == (launcher ? 1 : 0) || (shift == 1 && self->is_main);
        if (is_it && !input.is_member && input.value == unsigned_of(value, code.bits())) return input.label;
    }
    return 0;
}

// A struct that is passed by value, which the call itself has copied.
NPUVIZ_HOOK(void, receive)(Code code, uintptr_t address, size_t bytes) {
    Tracer* const self = tracer();
    if (!self) return;
    const Tracer& caller = launcher_of(*self) ? *launcher_of(*self) : *self;
    clear_labels(address, bytes);
    for (const int position : {code.position(), (code.position() + 1) % 16}) {
        const uintptr_t source = caller.passed_objects[position];
        if (!caller.is_on_stack(source) || source + bytes > caller.stack.high) continue;
        if (std::memcmp(reinterpret_cast<void*>(source), reinterpret_cast<void*>(address), bytes)) continue;
        self->log(code.word, source, bytes), copy_labels(address, source, bytes);
        break;
    }
    self->log_bytes(uint32_t(Kind::CHANGE), address, bytes);
}

NPUVIZ_HOOK(void, give)(Code code, uint64_t value, Label label) {
    Tracer* const self = tracer();
    if (!self) return;
    if (self->has_raw_store) self->has_raw_store = false, finish_raw_store();
    const uintptr_t frame = *static_cast<const uintptr_t*>(__builtin_frame_address(0));
    self->returned = self->steered(label), self->has_returned = true;
    self->is_astray &= frame < self->fork.pointer;
    while (!self->frames.empty() && self->frames.back().pointer <= frame) self->frames.pop_back();
    self->log(code.word, 0, unsigned_of(value, code.bits()));
}

NPUVIZ_HOOK(Label, result)(Code code, uint64_t value) {
    Tracer* const self = tracer();
    if (!self) return 0;
    const bool is_traced = code.has(Mark::TRACED) || (self->has_returned && code.has(Mark::UNKNOWN));
    Label label = is_traced ? self->returned : self->inputs.empty() ? self->loaded : label_from_inputs(*self);
    for (int at = 0; at < self->object_count; ++at) {
        const Object& object = self->objects[at];
        // A constructor takes its arguments wide, and has narrowed one.
        if (const Fault* fault = object.code.has(Mark::FIELDS) ? fault_of(self->narrowed) : nullptr) {
            self->inputs.push_back(
                {code, uint64_t(fault->actual), label = self->narrowed, int(fault->bits / 8), false});
        }
        if (!is_traced && is_unset_number(object)) {
            const bool is_half_to_float = object.bytes == 2 && code.bytes() == 4;
            if (self->issued_at >= 0) report(*self, *fault_of(unset_label(*self, object.address)), Use::OPERAND);
            else if (is_half_to_float) label = unset_label(*self, object.address);
        }
        note_changes(*self, object, label);
    }
    if (!self->core && !self->is_main && label >> 32 && !is_traced && self->handed_over.size() < MAX_HANDED_OVER) {
        for (const Input& input : self->inputs) {
            if (const Fault* fault = fault_of(input.label)) self->handed_over.push_back(*fault);
        }
    }
    self->log(code.word, 0, unsigned_of(value, code.bits()));
    self->inputs.clear(), self->issued_at = -1;
    self->object_count = 0, self->has_returned = self->has_issued = false, self->loaded = 0;
    if (!is_traced) self->narrowed = 0;
    return label;
}

// The compiler's own check sees what labels cannot: a constant that does not fit, and what our constructors narrow.
struct TypeDescription {
    uint16_t kind, signedness_and_size;
};
struct CheckedConversion {
    const char* file;
    uint32_t line, column;
    const TypeDescription *from, *to;
};

extern "C" void __ubsan_handle_implicit_conversion(const CheckedConversion* conversion, uint64_t value, uint64_t) {
    Tracer* const self = tracer();
    const int from = 1 << (conversion->from->signedness_and_size >> 1);
    if (!self || from > 64) return;
    const Label label = narrowing(signed_of(value, from), 1 << (conversion->to->signedness_and_size >> 1), 0);
    if (fault_of(label) && fault_of(label)->is_lost) self->narrowed = label;
}

}  // namespace npuviz::scalar
