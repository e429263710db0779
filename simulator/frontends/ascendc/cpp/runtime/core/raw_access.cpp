// The user's code is compiled to call a hook before each read and write. Those that reach the chip's memory become
// the scalar unit's loads and stores.
#include "raw_access.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "../scalar/scalar.h"
#include "cores.h"
#include "memory.h"
#include "npuviz/tiling_data.h"
#include "pinned_copies.h"

namespace npuviz {

namespace {

// The hook runs before its store, so the bytes are taken at the next chance.
struct {
    uintptr_t address = 0;
    std::vector<uint8_t> old_bytes;
    View view;
    Place* place = nullptr;
} pending;

// The program is about to touch these bytes, even if they lie outside their allocation.
void make_reachable(const View& view, uintptr_t address, size_t bytes) {
    if (view.buffer != Buffer::GM || (view.offset >= 0 && int64_t(bytes) <= bytes_left(view))) return;
    const uintptr_t first = address - address % getpagesize();
    mprotect(reinterpret_cast<void*>(first), address + bytes - first, PROT_READ | PROT_WRITE);
}

// Cuts an access into the pieces that one load or store can move.
template <class Visit>
void for_each_piece(const View& view, uintptr_t address, size_t bytes, Visit visit) {
    const DType own = tensors[view.tensor].dtype;
    for (size_t done = 0; done < bytes;) {
        size_t size = 8;
        while (size > bytes - done || (address + done) % size) size /= 2;
        visit(view.at_byte(done).as(size_t(size_of(own)) == size ? own : DType(size)),
              reinterpret_cast<void*>(address + done), size);
        done += size;
    }
}

Place& begin_access(const View& view, uintptr_t address, size_t bytes, bool is_write) {
    make_reachable(view, address, bytes);
    note_use(view.tensor, is_write);
    const Here at = here();
    running->log.note(*setup.steps, at.user_frames, current_stack.high);
    return *at.place;
}

// Scalar code reaches UB by pointer in ways that the vendor's compiler does order, such as `tensor(i)`.
isa::Ordering raw_ordering() { return setup.auto_sync ? isa::Ordering::VECTOR_AUTO : isa::Ordering::NONE; }

}  // namespace

bool is_chip_memory(uintptr_t address) {
    if (address - current_stack.low < current_stack.high - current_stack.low) return false;
    return address - ub_window < WINDOW_BYTES || allocation_near(address);
}

void before_read(const void* pointer, size_t bytes) {
    const auto address = uintptr_t(pointer);
    if (!running && has_pinned_copies) check_host_access(pointer, bytes, false);
    if (!running || !bytes || !is_chip_memory(address)) return;
    if (address < pending.address + pending.old_bytes.size() && pending.address < address + bytes) finish_raw_store();
    const View view = view_at(address, DType::uint8);
    if (view.tensor < 0) return;
    if (!pending.place) let_others_write();
    Place& place = begin_access(view, address, bytes, false);
    for_each_piece(view, address, bytes, [&](const View& piece, void* seen, size_t size) {
        op::Load load;
        load.src = piece;
        emit_at(load, place, raw_ordering());
        if (std::memcmp(seen, &load.value, size)) std::memcpy(seen, &load.value, size);
    });
}

void before_write(void* pointer, size_t bytes) {
    const auto address = uintptr_t(pointer);
    if (!running && has_pinned_copies) check_host_access(pointer, bytes, true);
    if (!running || !bytes || !is_chip_memory(address)) return;
    finish_raw_store();
    const View view = view_at(address, DType::uint8);
    if (view.tensor < 0) return;
    pending.place = &begin_access(view, address, bytes, true);
    pending.address = address, pending.view = view;
    pending.old_bytes.assign(static_cast<uint8_t*>(pointer), static_cast<uint8_t*>(pointer) + bytes);
}

void finish_raw_store() {
    if (!pending.place || !running) return;
    Place& place = *std::exchange(pending.place, nullptr);
    for_each_piece(pending.view, pending.address, pending.old_bytes.size(),
                   [&](const View& piece, void* written, size_t size) {
                       op::Store store;
                       store.dst = piece;
                       std::memcpy(&store.value, written, size);
                       // The journal needs the old bytes, so the engine makes the change again.
                       std::memcpy(written, &pending.old_bytes[uintptr_t(written) - pending.address], size);
                       emit_at(store, place, raw_ordering());
                   });
    pending.old_bytes.clear();
}

extern "C" {

void* npuviz_memmove(void* target, const void* source, size_t bytes) {
    before_read(source, bytes);
    before_write(target, bytes);
    return std::memmove(target, source, bytes);
}

void* npuviz_memset(void* target, int value, size_t bytes) {
    before_write(target, bytes);
    return std::memset(target, value, bytes);
}

void* npuviz_memcpy(void* target, const void* source, size_t bytes) { return npuviz_memmove(target, source, bytes); }
void* __tsan_memcpy(void* target, const void* source, size_t bytes) { return npuviz_memmove(target, source, bytes); }
void* __tsan_memmove(void* target, const void* source, size_t bytes) { return npuviz_memmove(target, source, bytes); }
void* __tsan_memset(void* target, int value, size_t bytes) { return npuviz_memset(target, value, bytes); }

#define HOOKS(bytes)                                                                        \
    void __tsan_read##bytes(void* pointer) { if (running || has_pinned_copies) before_read(pointer, bytes); }    \
    void __tsan_write##bytes(void* pointer) { if (running || has_pinned_copies) before_write(pointer, bytes); }  \
    void __tsan_unaligned_read##bytes(void* pointer) { before_read(pointer, bytes); }       \
    void __tsan_unaligned_write##bytes(void* pointer) { before_write(pointer, bytes); }
HOOKS(1)
HOOKS(2)
HOOKS(4)
HOOKS(8)
HOOKS(16)

void __tsan_read_range(void* pointer, size_t bytes) { before_read(pointer, bytes); }
void __tsan_write_range(void* pointer, size_t bytes) { before_write(pointer, bytes); }

// The rest of what instrumented code calls. Atomics are the host program's own, in shared_ptr and the like.
void __tsan_func_entry(void*) {}
void __tsan_func_exit() {}
void __tsan_vptr_read(void**) {}
void __tsan_vptr_update(void**, void*) {}
void __tsan_atomic_thread_fence(int) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
void __tsan_atomic_signal_fence(int) {}

#define FETCH(bits, T, verb) \
    T __tsan_atomic##bits##_fetch_##verb(T* at, T value, int) { return __atomic_fetch_##verb(at, value, __ATOMIC_SEQ_CST); }
#define COMPARE(bits, T, strength)                                                                       \
    int __tsan_atomic##bits##_compare_exchange_##strength(T* at, T* expected, T value, int, int) {       \
        return __atomic_compare_exchange_n(at, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST); \
    }
#define ATOMICS(bits, T)                                                                                        \
    T __tsan_atomic##bits##_load(T* at, int) { return __atomic_load_n(at, __ATOMIC_SEQ_CST); }                  \
    void __tsan_atomic##bits##_store(T* at, T value, int) { __atomic_store_n(at, value, __ATOMIC_SEQ_CST); }    \
    T __tsan_atomic##bits##_exchange(T* at, T value, int) { return __atomic_exchange_n(at, value, __ATOMIC_SEQ_CST); } \
    T __tsan_atomic##bits##_compare_exchange_val(T* at, T expected, T value, int, int) {                        \
        return __sync_val_compare_and_swap(at, expected, value);                                                \
    }                                                                                                           \
    FETCH(bits, T, add) FETCH(bits, T, sub) FETCH(bits, T, and) FETCH(bits, T, or) FETCH(bits, T, xor)          \
    COMPARE(bits, T, strong) COMPARE(bits, T, weak)
ATOMICS(8, uint8_t)
ATOMICS(16, uint16_t)
ATOMICS(32, uint32_t)
ATOMICS(64, uint64_t)

}  // extern "C"

void load_tiling(void* target, const void* source, size_t bytes) {
    if (!source) stop("crash", {"runtime.null-tiling"});
    // One source may read several structs, of which only one is for this tiling key.
    const Allocation* allocation = allocation_near(uintptr_t(source));
    const int64_t left = allocation ? allocation->start + allocation->bytes - uintptr_t(source) : bytes;
    const size_t copied = std::clamp<int64_t>(left, 0, bytes);
    npuviz_memmove(target, source, copied);
    scalar::note_copy(target, source, copied);
}

void save_tiling(void* target, size_t capacity, const void* data, size_t bytes) {
    if (bytes > capacity) stop("out-of-bounds", {"runtime.no-room-to-save", {{"size", bytes}, {"room", capacity}}});
    std::memcpy(target, data, bytes);
    scalar::note_copy(target, data, bytes);
}

}  // namespace npuviz
