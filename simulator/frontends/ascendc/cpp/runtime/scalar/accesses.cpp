// The hooks that read and write memory for the user's code.
#include "../core/memory.h"
#include "../core/raw_access.h"
#include "tracer.h"

uint64_t npuviz_label;

namespace npuviz::scalar {

namespace {

constexpr size_t MAX_UNSET_BYTES = 256 << 10;
constexpr size_t MAX_FOLLOWED_BYTES = 256 << 10;  // of a copy; more is data

template <class T>
using Unaligned __attribute__((aligned(1))) = T;

inline uint64_t load(uintptr_t address, int bytes) {
    if (bytes == 4) return *reinterpret_cast<volatile Unaligned<uint32_t>*>(address);
    if (bytes == 8) return *reinterpret_cast<volatile Unaligned<uint64_t>*>(address);
    if (bytes == 2) return *reinterpret_cast<volatile Unaligned<uint16_t>*>(address);
    return *reinterpret_cast<volatile uint8_t*>(address);
}

inline void store(uintptr_t address, int bytes, uint64_t value) {
    if (bytes == 4) *reinterpret_cast<volatile Unaligned<uint32_t>*>(address) = value;
    else if (bytes == 8) *reinterpret_cast<volatile Unaligned<uint64_t>*>(address) = value;
    else if (bytes == 2) *reinterpret_cast<volatile Unaligned<uint16_t>*>(address) = value;
    else *reinterpret_cast<volatile uint8_t*>(address) = value;
}

// True if the pointer is sound in itself, and a wrong turn chose it, as in std::min.
bool check_pointer(Tracer& self, Label label) {
    const Fault* fault = fault_of(label);
    if (!fault || !fault->is_lost) return false;
    if (fault->is_offset || fault->is_unset()) report(self, *fault, Use::ADDRESS);
    return !fault->is_offset;
}

void give_to_chip(Tracer& self, Label label) {
    if (const Fault* fault = fault_of(label); fault && fault->is_unset()) report(self, *fault, Use::OPERAND);
    self.stored = label, self.has_raw_store = true;
}

}  // namespace

Label unset_label(const Tracer& self, uintptr_t address) {
    Fault fault = new_fault(Cause::UNSET);
    for (const Frame& frame : self.frames) {
        if (frame.pointer > address) fault.owner = frame.counter, fault.offset = address - frame.pointer;
    }
    return label_of(fault, 0);
}

void note_copy(void* target, const void* source, size_t bytes) {
    Tracer* const self = tracer();
    if (!self) return;
    if (bytes > MAX_FOLLOWED_BYTES) return;
    copy_labels(uintptr_t(target), uintptr_t(source), bytes);
    self->log_bytes(uint32_t(Kind::CHANGE), uintptr_t(target), bytes);
}

// What nothing has set reads as 0, so that one fault does not bring on others. The label is left in `npuviz_label`.
NPUVIZ_HOOK(uint64_t, read)(Code code, uintptr_t address, Label pointer) {
    Tracer* const self = tracer();
    const int bytes = code.bytes();
    if (!self) return before_read(reinterpret_cast<void*>(address), bytes), npuviz_label = 0, load(address, bytes);
    const bool is_chosen = pointer >> 32 && check_pointer(*self, pointer);
    Label label = 0;
    if (!self->is_on_stack(address) && (self->is_main || is_chip_memory(address))) {
        self->loaded = 0;
        before_read(reinterpret_cast<void*>(address), bytes);
        label = std::exchange(self->loaded, 0);
    }
    uint64_t value = load(address, bytes);
    self->log(code.word, address, value);
    if (is_marked(address, bytes)) {
        if (is_unset(address, bytes)) label = unset_label(*self, address), value = 0;
        else label |= label_at(address, bytes);
    }
    npuviz_label = is_chosen ? (pointer & ~Label(UINT32_MAX)) | Source(label) : label;
    return value;
}

NPUVIZ_HOOK(void, write)(Code code, uintptr_t address, Label pointer, uint64_t value, Label label) {
    Tracer* const self = tracer();
    const int bytes = code.bytes();
    if (!self) return before_write(reinterpret_cast<void*>(address), bytes), store(address, bytes, value);
    if (pointer >> 32) check_pointer(*self, pointer);
    if (self->narrowed) label = with_narrowing(*self, label, unsigned_of(value, code.bits()));
    if (self->is_main) {
        before_write(reinterpret_cast<void*>(address), bytes);
    } else if (!self->is_on_stack(address) && is_chip_memory(address)) {
        before_write(reinterpret_cast<void*>(address), bytes);
        give_to_chip(*self, label);
        return store(address, bytes, value);
    }
    store(address, bytes, value);
    self->log(code.word, address, unsigned_of(value, code.bits()));
    if ((label = self->steered(label))) set_label(address, bytes, label);
    else if (is_marked(address, bytes)) std::memset(page_of(address)->marks + address % PAGE_BYTES, 0, bytes);
}

// A variable's life begins.
NPUVIZ_HOOK(void, declare)(uintptr_t address, size_t bytes) {
    Tracer* const self = tracer();
    if (!self || self->is_main || bytes > MAX_UNSET_BYTES) return;
    mark_unset(address, bytes);
    self->log(uint32_t(Kind::DECLARE), address, bytes);
}

// After a struct has been copied from `source`, or else filled or stored whole.
NPUVIZ_HOOK(void, copied)(Code code, uintptr_t target, uintptr_t source, size_t bytes, Label label) {
    Tracer* const self = tracer();
    if (!self || !bytes) return;
    if (!self->is_on_stack(target) && is_chip_memory(target)) {
        return give_to_chip(*self, source && bytes <= 8 ? label_at(source, bytes) : label);
    }
    if (source) self->log(code.word, source, bytes), copy_labels(target, source, bytes);
    else clear_labels(target, bytes);
    if (source && bytes <= 8 && self->loaded && is_chip_memory(source)) label = std::exchange(self->loaded, 0);
    if (label || (self->is_astray && bytes == sizeof(View))) set_label(target, bytes, self->steered(label));
    self->log_bytes(uint32_t(Kind::CHANGE), target, bytes);
}

// Of a struct that is loaded whole.
NPUVIZ_HOOK(Label, peek)(uintptr_t address, size_t bytes) { return tracer() ? Source(label_at(address, bytes)) : 0; }

}  // namespace npuviz::scalar
