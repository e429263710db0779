#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <deque>
#include <map>

#include "cores.h"
#include "memory.h"
#include "npuviz/launch.h"

namespace npuviz {

std::vector<TensorInfo> tensors;

namespace {

constexpr uintptr_t MARGIN_UNIT = 32 << 20;
std::map<uintptr_t, Allocation> allocations;  // by the end of their margins
std::vector<uintptr_t> used_in_launch;        // the starts of those that have a tensor
uintptr_t lent_start, lent_bytes;             // the addresses of a framework's tensors

}  // namespace

static Allocation& map_at(uintptr_t start, uintptr_t margin, const Reply& allocated) {
    static const int file = open(setup.memory_file, O_RDWR | O_CLOEXEC);
    const uintptr_t bytes = allocated[1];
    if (!start || mmap(reinterpret_cast<void*>(start), bytes + 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file,
                       allocated[2]) == MAP_FAILED) {
        stop("limit", {"runtime.no-global-memory", {{"size", bytes}}});
    }
    return allocations[start + 2 * margin] = {allocated[0], start, bytes, margin,
                                              reinterpret_cast<uint8_t*>(allocated[3])};
}

// A framework's tensor becomes an allocation, at the address that it has, when it is first reached.
static Allocation* borrow(uintptr_t address) {
    if (address - lent_start >= lent_bytes) return nullptr;
    const Reply lent = ask::borrow(int64_t(address));
    return lent[0] < 0 ? nullptr : &map_at(lent[4], lent[5], lent);
}

extern "C" void npuviz_lend(int64_t start, int64_t size_bytes) { lent_start = start, lent_bytes = size_bytes; }

Allocation& adopt(const Reply& allocated) {
    const uintptr_t bytes = allocated[1], margin = round_up(bytes + 1, MARGIN_UNIT);
    auto* reserved = static_cast<char*>(mmap(nullptr, 3 * margin, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    return map_at(reserved == MAP_FAILED ? 0 : uintptr_t(reserved) + margin, margin, allocated);
}

// The latest to be freed stay, so that a use of one is reported by name. The addresses are never used again.
void release(Allocation& allocation) {
    constexpr size_t MOST_KEPT = 256;
    static std::deque<uintptr_t> freed;
    allocation.is_freed = true;
    ask::free(allocation.memory);
    freed.push_back(allocation.start + 2 * allocation.margin);
    if (freed.size() <= MOST_KEPT) return;
    const Allocation oldest = allocations.extract(freed.front()).mapped();
    mmap(reinterpret_cast<void*>(oldest.start), oldest.bytes + 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
         -1, 0);
    freed.pop_front();
}

Allocation* allocation_near(uintptr_t address) {
    const auto next = allocations.upper_bound(address);
    if (next != allocations.end() && address >= next->second.start - next->second.margin) return &next->second;
    return borrow(address);
}

void remember_tensor(int64_t id, const TensorInfo& info) {
    if (tensors.size() <= size_t(id)) tensors.resize(id + 1);
    tensors[id] = info;
}

// The first typed use of a parameter says what its elements are.
View view_in(Allocation& allocation, uintptr_t address, DType dtype, bool tells_type) {
    tells_type &= dtype != DType::uint8;
    if (allocation.tensor == NO_TENSOR || (tells_type && !allocation.is_typed)) {
        const int64_t told = tells_type ? int64_t(dtype == DType::int4 ? DType::int8 : dtype) : 0;
        const Reply reply = ask::global_tensor(here().place->id, allocation.memory, int64_t(allocation.start), told);
        allocation.tensor = reply[0], allocation.dtype = DType(reply[1]), allocation.is_typed = tells_type;
        used_in_launch.push_back(allocation.start);
        remember_tensor(reply[0], {Buffer::GM, allocation.dtype, 0, int64_t(allocation.bytes), -1, allocation.start});
        if (allocation.is_freed)
            report_error("out-of-bounds", {"runtime.freed-tensor", {{"tensor", tensor_name(allocation.tensor)}}});
    }
    View view;
    view.buffer = Buffer::GM, view.dtype = dtype, view.tensor = allocation.tensor,
    view.offset = address - allocation.start;
    return view;
}

void forget_global_tensors() {
    for (const uintptr_t start : std::exchange(used_in_launch, {})) {
        if (Allocation* allocation = allocation_near(start))
            allocation->tensor = NO_TENSOR, allocation->is_typed = false;
    }
}

View global_tensor(const void* pointer, uint64_t count, DType dtype) {
    View view;
    view.buffer = Buffer::GM, view.dtype = dtype, view.offset = int64_t(pointer);
    const uintptr_t address = in_global_memory(uintptr_t(pointer));
    if (Allocation* allocation = allocation_near(address)) view = view_in(*allocation, address, dtype, true);
    view.count = count;
    return view;
}

View global_scratch(const char* name, int64_t bytes, DType dtype) {
    Allocation& allocation = adopt(ask::allocate_scratch(bytes, name));
    return global_tensor(reinterpret_cast<void*>(allocation.start), bytes * 8 / width_of(dtype), dtype);
}

uint64_t global_size(const View& view) {
    if (view.lacks_size && running) report_warning("uninitialized", {"uninitialized.no-size"});
    return view.count;
}

void hint_l2(const View& view, AscendC::CacheMode mode) {
    if (view.tensor >= 0 && mode == AscendC::CacheMode::CACHE_MODE_DISABLE) ask::bypass_l2(view.tensor);
}

uint8_t* device_copy(const void* data, size_t bytes) {
    const Allocation& copy = adopt(ask::allocate_zeros(round_up(bytes, BLOCK_BYTES)));
    ask::write_from_host(copy.memory, 0, int64_t(data), int64_t(bytes));
    return reinterpret_cast<uint8_t*>(copy.start);
}

}  // namespace npuviz
