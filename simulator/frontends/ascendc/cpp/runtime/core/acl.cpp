// Device memory and facts about the chip, for host code.
#include "npuviz/acl.h"

#include <cerrno>
#include <cstring>
#include <deque>
#include <map>

#include "../scalar/scalar.h"
#include "files.h"
#include "memory.h"
#include "npuviz/launch.h"
#include "pinned_copies.h"

using namespace npuviz;

namespace {

std::map<void*, size_t> host_allocations;

// Vendor samples read host memory that they have freed, which works with the real runtime. So the latest frees wait.
void free_later(void* pointer, size_t bytes) {
    constexpr size_t MOST_WAITING_BYTES = 256 << 20;
    static std::deque<std::pair<void*, size_t>> waiting;
    static size_t waiting_bytes = 0;
    for (; waiting_bytes > MOST_WAITING_BYTES; waiting.pop_front()) {
        std::free(waiting.front().first);
        waiting_bytes -= waiting.front().second;
    }
    waiting.emplace_back(pointer, bytes);
    waiting_bytes += bytes;
}

// Whether the bytes lie inside their allocation, if they are the device's at all.
bool fits(const Allocation* allocation, const void* pointer, size_t bytes) {
    if (!allocation) return true;
    if (allocation->is_freed) report_error("out-of-bounds", {"runtime.freed-memory"});
    const uintptr_t offset = uintptr_t(pointer) - allocation->start;
    if (offset <= allocation->bytes && bytes <= allocation->bytes - offset) return true;
    report_error("out-of-bounds",
                 {"runtime.past-allocation", {{"low", offset}, {"high", offset + bytes}, {"size", allocation->bytes}}});
    return false;
}

aclError refuse_size(size_t capacity, size_t bytes) {
    report_error("out-of-bounds", {"runtime.no-room-to-write", {{"size", bytes}, {"room", capacity}}});
    return ACL_ERROR_INVALID_PARAM;
}

// As host/streams.py numbers them.
constexpr int64_t HOST_STREAM = -1;
enum class Action { READS, WRITES, FREES };

void note_host_use(int64_t stream, const Allocation& allocation, const void* pointer, size_t bytes, Action action) {
    const int64_t start = uintptr_t(pointer) - allocation.start;
    ask::use_memory(here().place->id, stream, allocation.memory, start, start + bytes, int64_t(action));
}

// The start of the allocation from aclrtMallocHost that holds an address, or 0.
int64_t pinned_start(const void* pointer) {
    const auto next = host_allocations.upper_bound(const_cast<void*>(pointer));
    if (next == host_allocations.begin()) return 0;
    const auto& [start, bytes] = *std::prev(next);
    return uintptr_t(pointer) - uintptr_t(start) < bytes ? int64_t(start) : 0;
}

aclError copy(void* target, size_t capacity, const void* source, size_t bytes, aclrtMemcpyKind kind, int64_t stream) {
    if (bytes > capacity) return refuse_size(capacity, bytes);
    const Allocation *into = allocation_near(uintptr_t(target)), *from = allocation_near(uintptr_t(source));
    if (bytes && (!target || !source)) report_error("out-of-bounds", {"runtime.null-pointer"});
    if (!target || !source || !fits(into, target, bytes) || !fits(from, source, bytes)) return ACL_ERROR_INVALID_PARAM;
    if ((kind == ACL_MEMCPY_HOST_TO_DEVICE && from && !into) || (kind == ACL_MEMCPY_DEVICE_TO_HOST && into && !from)) {
        report_warning("illegal-operand", {"runtime.wrong-direction"});
    }
    if (into) note_host_use(stream, *into, target, bytes, Action::WRITES);
    if (from) {
        note_host_use(stream, *from, source, bytes, Action::READS);
        ask::read_by_host(from->memory);
        source = from->image + (uintptr_t(source) - from->start);
    }
    if (into)
        ask::write_from_host(into->memory, int64_t(uintptr_t(target) - into->start), int64_t(source), int64_t(bytes));
    else std::memmove(target, source, bytes);
    scalar::note_copy(target, source, bytes);
    return ACL_SUCCESS;
}

aclError fill(void* target, size_t capacity, int32_t value, size_t bytes, int64_t stream) {
    if (bytes > capacity) return refuse_size(capacity, bytes);
    return copy(target, capacity, std::vector<uint8_t>(bytes + 1, value).data(), bytes, ACL_MEMCPY_DEFAULT, stream);
}

}  // namespace

aclError aclrtMalloc(void** pointer, size_t bytes, aclrtMemMallocPolicy) {
    *pointer = reinterpret_cast<void*>(adopt(ask::allocate(int64_t(bytes), false)).start);
    return ACL_SUCCESS;
}

aclError aclrtFree(void* pointer) {
    Allocation* allocation = allocation_near(uintptr_t(pointer));
    if (!allocation) return ACL_ERROR_INVALID_PARAM;
    if (allocation->is_freed || allocation->start != uintptr_t(pointer)) {
        report_warning("out-of-bounds", {"runtime.bad-free"});
        return ACL_ERROR_INVALID_PARAM;
    }
    note_host_use(HOST_STREAM, *allocation, pointer, allocation->bytes, Action::FREES);
    release(*allocation);
    return ACL_SUCCESS;
}

// Like the real ones, these are whole pages, which forgive a program that writes a little past its size.
aclError aclrtMallocHost(void** pointer, size_t bytes) {
    bytes = round_up(bytes + 1, 4096);
    *pointer = std::calloc(bytes, 1);
    host_allocations[*pointer] = bytes;
    return *pointer ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}

aclError aclrtFreeHost(void* pointer) {
    const auto allocation = host_allocations.extract(pointer);
    if (!allocation) return ACL_ERROR_INVALID_PARAM;
    ask::free_pinned(int64_t(pointer));
    free_later(pointer, allocation.mapped());
    return ACL_SUCCESS;
}

aclError aclrtMemcpy(void* target, size_t capacity, const void* source, size_t bytes, aclrtMemcpyKind kind) {
    return copy(target, capacity, source, bytes, kind, HOST_STREAM);
}

// It returns early only if the host's memory is pinned.
aclError aclrtMemcpyAsync(void* target, size_t capacity, const void* source, size_t bytes, aclrtMemcpyKind kind,
                          aclrtStream stream) {
    if (const aclError failure = copy(target, capacity, source, bytes, kind, int64_t(stream))) return failure;
    for (const void* side : {static_cast<const void*>(target), source}) {
        if (!allocation_near(uintptr_t(side)) && !pinned_start(side)) return aclrtSynchronizeStream(stream);
    }
    if (const int64_t pinned = pinned_start(target)) ask::fetch(here().place->id, int64_t(stream), pinned);
    if (pinned_start(target)) note_pinned_copy(int64_t(stream), target, bytes, true);
    if (pinned_start(source)) note_pinned_copy(int64_t(stream), source, bytes, false);
    return ACL_SUCCESS;
}

aclError aclrtMemset(void* target, size_t capacity, int32_t value, size_t bytes) {
    return fill(target, capacity, value, bytes, HOST_STREAM);
}

aclError aclrtMemsetAsync(void* target, size_t capacity, int32_t value, size_t bytes, aclrtStream stream) {
    return fill(target, capacity, value, bytes, int64_t(stream));
}

aclError aclrtSynchronizeStream(aclrtStream stream) { return ask::wait_for_stream(int64_t(stream)), ACL_SUCCESS; }
aclError aclrtSynchronizeDevice() { return ask::wait_for_device(), ACL_SUCCESS; }
aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
    return ask::record_event(int64_t(stream), int64_t(event)), ACL_SUCCESS;
}
aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
    return ask::wait_for_event(int64_t(stream), int64_t(event)), ACL_SUCCESS;
}
aclError aclrtSynchronizeEvent(aclrtEvent event) {
    return ask::wait_for_event(HOST_STREAM, int64_t(event)), ACL_SUCCESS;
}
void npuviz::set_stream(void* stream) { ask::launch_on(here().place->id, int64_t(stream)); }

aclError npuviz::new_handle(void** handle) {
    static uintptr_t count = 0;
    return *handle = reinterpret_cast<void*>(++count), ACL_SUCCESS;
}

aclError aclrtGetDeviceInfo(uint32_t, aclrtDevAttr attribute, int64_t* value) {
    *value = attribute == ACL_DEV_ATTR_VECTOR_CORE_NUM ? vector_core_count() : cube_core_count();
    return ACL_SUCCESS;
}

const char* aclrtGetSocName() { return setup.soc_version; }

errno_t memcpy_s(void* target, size_t capacity, const void* source, size_t bytes) {
    return bytes > capacity ? ERANGE
                            : (std::memmove(target, source, bytes), scalar::note_copy(target, source, bytes), EOK);
}

errno_t memset_s(void* target, size_t capacity, int value, size_t bytes) {
    return bytes > capacity ? ERANGE : (std::memset(target, value, bytes), EOK);
}

void* npuviz::gm_alloc(size_t bytes) {
    return reinterpret_cast<void*>(adopt(ask::allocate(int64_t(bytes), true)).start);
}

void npuviz::gm_free(void* pointer) { aclrtFree(pointer); }

bool npuviz::read_file(const char* path, size_t& size, void* buffer, size_t capacity) {
    std::FILE* file = open_to_read(path);
    if (!file) ask::refuse(here().place->id, text_of("cannot read %s: %s", path, std::strerror(errno)));
    std::fseek(file, 0, SEEK_END);
    const size_t found = std::ftell(file);
    if (found > capacity) {
        ask::refuse(here().place->id,
                    text_of("%s has %zu bytes, but the program has room for %zu", path, found, capacity));
    }
    std::rewind(file);
    size = std::fread(buffer, 1, found, file);
    std::fclose(file);
    return true;
}
