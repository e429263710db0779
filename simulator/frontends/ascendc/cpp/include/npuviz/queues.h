// TPipe, its queues and buffers, and the allocators of the static style.
#pragma once

#include "npuviz/sync.h"

namespace AscendC {

struct TPipe;

struct TQueConfig {
    bool nd2nz = false, nz2nd = false, scmBlockGroup = false;
    uint32_t bufferLen = 0, bufferNumber = 0, consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false, enableLoopQueue = false;
};

}  // namespace AscendC

namespace npuviz {

using AscendC::TPosition;

// The counts are here, not in the runtime, so that Variables finds them in the user's frames.
struct Queue {
    TPosition source, target;
    int16_t depth, id = -1;
    uint8_t buffers = 0, taken = 0, queued = 0;
    bool is_shared = false;  // a TSCM that is the same for both vector cores
};

constexpr bool shares_l1(int mask) { return mask & 4; }
constexpr bool shares_l1(const AscendC::TQueConfig* config) { return config->scmBlockGroup; }

// A range of one buffer: a TBuf's, or a pool's.
struct Range {
    TPosition position;
    int32_t label = -1;  // the name that InitBuffer gave it
    uint32_t address = 0, bytes = 0, used = 0;
    int buffers = 0, most_buffers = 0;  // in a pool
    bool was_moved = false;             // a pool that Reset has sent to address 0
};

struct Allocator;
void init_queue(Queue& queue, const Allocator& from, uint32_t buffers, uint32_t bytes);
void init_range(Range& range, const Allocator& from, uint32_t bytes, const Range* shared);
void init_buffer(Range& buffer, const Allocator& from, uint32_t bytes);
void reset_pool(Range& pool);
View range_tensor(const Range& range, DType dtype, int64_t count, uint32_t offset, bool exact);
void place_buffer(Queue& queue, const Range& pool, uint32_t index, uint32_t address, uint32_t bytes);
void place_range(Range& range, uint32_t address, uint32_t bytes);
View buffer_of_handle(AscendC::TBufHandle handle);
View stack_tensor(DType dtype);

View alloc_tensor(Queue& queue, DType dtype);
void enqueue(Queue& queue, const View& view, TPosition source, TPosition target);
View dequeue(Queue& queue, DType dtype);
void dequeue_in_place(Queue& queue, const View& view);
void free_tensor(Queue& queue, const View& view);
void free_events(Queue& queue);

void reset_modes();  // as InitSocState does
void open_pipe(AscendC::TPipe* pipe);
void reset_pipe(const Allocator& pipe);
void close_pipe(AscendC::TPipe* pipe, bool drains = true);
int lowest_free_event(pipe_t source, pipe_t target);
int take_event(pipe_t source, pipe_t target);
void release_event(pipe_t source, pipe_t target, int id);
void release_all_events();

constexpr TPosition queue_source(TPosition at) {
    if (at == TPosition::A2) return TPosition::A1;
    if (at == TPosition::B2) return TPosition::B1;
    if (at == TPosition::C2) return TPosition::C1;
    return at == TPosition::VECOUT || at == TPosition::CO1 || at == TPosition::CO2 ? at : TPosition::GM;
}

constexpr TPosition queue_target(TPosition at) { return queue_source(at) == at ? TPosition::GM : at; }

constexpr TPosition position_of(AscendC::Hardware memory) {
    constexpr TPosition positions[] = {TPosition::GM, TPosition::VECCALC, TPosition::A1, TPosition::A2,
                                       TPosition::B2, TPosition::CO1,     TPosition::C2, TPosition::C2PIPE2GM};
    return positions[int(memory)];
}

// What TPipe and TBufPool share.
struct Allocator {
    bool InitBuffer(Queue& queue, uint8_t buffers, uint32_t bytes) {
        return init_queue(queue, *this, buffers, bytes), true;
    }
    bool InitBuffer(Range& buffer, uint32_t bytes) { return init_buffer(buffer, *this, bytes), true; }
    bool InitBufPool(Range& part, uint32_t bytes) { return init_range(part, *this, bytes, nullptr), true; }
    bool InitBufPool(Range& part, uint32_t bytes, Range& shared) {
        return init_range(part, *this, bytes, &shared), true;
    }

    template <class Pool, class... Shared>
    auto InitBufPool(Pool& part, uint32_t bytes, Shared&... shared) -> decltype(part.npuviz_range, true) {
        return InitBufPool(part.npuviz_range, bytes, shared.npuviz_range...);
    }

    Range* pool = nullptr;  // or else the memory is a TPipe's
    int32_t pipe_id = 0;
};

}  // namespace npuviz

AscendC::TPipe* GetTPipePtr();

namespace AscendC {

using ::GetTPipePtr;

template <TPosition from, TPosition to, int32_t capacity, auto mask = 0>
struct TQueBind : npuviz::Queue {
    TQueBind() : Queue{from, to, capacity} { is_shared = npuviz::shares_l1(mask); }

    template <class T>
    LocalTensor<T> AllocTensor() {
        return LocalTensor<T>(npuviz::alloc_tensor(*this, npuviz::dtype_of<T>));
    }
    template <class T>
    void AllocTensor(LocalTensor<T>& tensor) {
        tensor.view = npuviz::alloc_tensor(*this, npuviz::dtype_of<T>);
    }
    template <class T>
    void FreeTensor(const LocalTensor<T>& tensor) {
        npuviz::free_tensor(*this, tensor.view);
    }

    template <class T>
    bool EnQue(const LocalTensor<T>& tensor) {
        return npuviz::enqueue(*this, tensor.view, from, to), true;
    }
    template <TPosition thisFrom, TPosition thisTo, class T>
    bool EnQue(const LocalTensor<T>& tensor) {
        return npuviz::enqueue(*this, tensor.view, thisFrom, thisTo), true;
    }

    template <class T = uint8_t>
    LocalTensor<T> DeQue() {
        return LocalTensor<T>(npuviz::dequeue(*this, npuviz::dtype_of<T>));
    }
    template <TPosition, TPosition, class T>
    LocalTensor<T> DeQue() {
        return LocalTensor<T>(npuviz::dequeue(*this, npuviz::dtype_of<T>));
    }
    template <class T>
    void DeQue(LocalTensor<T>& tensor) {
        npuviz::dequeue_in_place(*this, tensor.view);
    }

    bool VacantInQue() const { return queued < depth; }
    bool HasTensorInQue() const { return queued > 0; }
    int32_t GetTensorCountInQue() const { return queued; }
    bool HasIdleBuffer() const { return taken < buffers; }
    void FreeAllEvent() { npuviz::free_events(*this); }
    TBuffAddr GetBufferAddr(TBufHandle handle) const {
        return npuviz::buffer_address(npuviz::buffer_of_handle(handle));
    }

    // For a pool of the user's own, which places each buffer in turn.
    void InitStartBufHandle(TBufHandle, uint8_t count, uint32_t) { buffers = count; }
    template <class Pool>
    void InitBufHandle(Pool* pool, uint32_t index, TBufHandle, uint32_t address, uint32_t bytes) {
        npuviz::place_buffer(*this, pool->npuviz_range, index, address, bytes);
    }
};

template <TPosition at, int32_t capacity, auto mask = 0>
struct TQue : TQueBind<npuviz::queue_source(at), npuviz::queue_target(at), capacity, mask> {};

template <TPosition from, int32_t capacity = 1, auto mask = 0>
using TSCM = TQueBind<from, TPosition::TSCM, capacity, mask>;

template <TPosition at = TPosition::LCM>
struct TBuf : npuviz::Range {
    TBuf() : Range{at} {}

    template <class T>
    LocalTensor<T> Get() const {
        return LocalTensor<T>(npuviz::range_tensor(*this, npuviz::dtype_of<T>, -1, 0, false));
    }
    template <class T>
    LocalTensor<T> Get(uint32_t count) const {
        return LocalTensor<T>(npuviz::range_tensor(*this, npuviz::dtype_of<T>, count, 0, false));
    }
    template <class T>
    LocalTensor<T> GetWithOffset(uint32_t count, uint32_t offset) const {
        return LocalTensor<T>(npuviz::range_tensor(*this, npuviz::dtype_of<T>, count, offset, true));
    }

    // A TBuf takes a queue's calls too, and they imply no sync.
    template <class T>
    LocalTensor<T> AllocTensor() const {
        return Get<T>();
    }
    template <class T>
    void EnQue(const LocalTensor<T>&) const {}
    template <class T>
    LocalTensor<T> DeQue() const {
        return Get<T>();
    }
    template <class T>
    void FreeTensor(const LocalTensor<T>&) const {}
    uint32_t GetBufLen() const { return bytes; }
    TBuffAddr GetBufferAddr(TBufHandle) const { return npuviz::buffer_address(Get<uint8_t>().view); }

    void InitStartBufHandle(TBufHandle, uint8_t, uint32_t) {}
    void InitBufHandle(const void*, uint32_t, TBufHandle, uint32_t start, uint32_t length) {
        npuviz::place_range(*this, start, length);
    }
};

template <TPosition at, uint32_t bufIDSize = 4>
struct TBufPool : npuviz::Range, npuviz::Allocator {
    TBufPool() : Range{at}, Allocator{this} { most_buffers = bufIDSize; }
    ~TBufPool() { Reset(); }
    void Reset() { npuviz::reset_pool(*this); }
};

struct TPipe : npuviz::Allocator {
    TPipe() { npuviz::reset_modes(), npuviz::open_pipe(this); }
    ~TPipe() { npuviz::close_pipe(this); }
    void Init() { npuviz::open_pipe(this); }
    void Destroy() { npuviz::close_pipe(this); }
    void DestroyWithoutPipeAll() { npuviz::close_pipe(this, false); }
    void Reset() { npuviz::reset_pipe(*this); }

    TEventID FetchEventID(HardEvent event) {
        return npuviz::lowest_free_event(npuviz::source_of(event), npuviz::target_of(event));
    }
    template <HardEvent event>
    TEventID FetchEventID() {
        return FetchEventID(event);
    }
    template <HardEvent event>
    TEventID AllocEventID() {
        return npuviz::take_event(npuviz::source_of(event), npuviz::target_of(event));
    }
    template <HardEvent event>
    void ReleaseEventID(TEventID id) {
        npuviz::release_event(npuviz::source_of(event), npuviz::target_of(event), id);
    }
};

template <class T, TPosition>
bool PopStackBuffer(LocalTensor<T>& tensor) {
    tensor.view = npuviz::stack_tensor(npuviz::dtype_of<T>);
    return tensor.view.count > 0;
}

template <Hardware memory = Hardware::UB>
struct LocalMemAllocator {
    uint32_t GetCurAddr() const { return next; }

    template <TPosition at, class T>
    LocalTensor<T> Alloc(uint32_t count) {
        const uint32_t address = next;
        next += (npuviz::bytes_of(npuviz::dtype_of<T>, count) + ONE_BLK_SIZE - 1) / ONE_BLK_SIZE * ONE_BLK_SIZE;
        return LocalTensor<T>(at, address, count);
    }
    template <class T>
    LocalTensor<T> Alloc(uint32_t count) {
        return Alloc<npuviz::position_of(memory), T>(count);
    }
    template <TPosition at, class T, uint32_t count>
    LocalTensor<T> Alloc() {
        return Alloc<at, T>(count);
    }
    template <class T, uint32_t count>
    LocalTensor<T> Alloc() {
        return Alloc<T>(count);
    }

    uint32_t next = 0;
};

}  // namespace AscendC

// The members of a pool that the user writes.
#define EXTERN_IMPL_BUFPOOL(Pool, position, most_buffers)                                       \
public:                                                                                         \
    static constexpr AscendC::TPosition poolPos = position;                                     \
    void Init() { npuviz_range.used = npuviz_range.buffers = 0; }                               \
    void Reset() { npuviz::reset_pool(npuviz_range); }                                          \
    AscendC::TBufHandle GetBufHandle(uint8_t) { return nullptr; }                               \
    uint32_t GetCurAddr() { return npuviz_range.address + npuviz_range.used; }                  \
    void SetCurAddr(uint32_t address) { npuviz_range.used = address - npuviz_range.address; }   \
    uint8_t GetCurBufSize() { return npuviz_range.buffers; }                                    \
    void SetCurBufSize(uint8_t count) { npuviz_range.buffers = count; }                         \
    npuviz::Range npuviz_range { position }
