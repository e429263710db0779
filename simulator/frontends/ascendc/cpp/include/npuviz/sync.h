// Flags and barriers, within a core and between cores.
#pragma once

#include "npuviz/intrinsics/registers.h"
#include "npuviz/intrinsics/sync.h"
#include "npuviz/tensors.h"

namespace AscendC {

// Each is its source pipe times 8, plus its target pipe.
#define NPUVIZ_EVENT(source, target) source##_##target = PIPE_##source * 8 + PIPE_##target
#define NPUVIZ_EVENTS(source)                                                                              \
    NPUVIZ_EVENT(source, S), NPUVIZ_EVENT(source, V), NPUVIZ_EVENT(source, M), NPUVIZ_EVENT(source, MTE1), \
        NPUVIZ_EVENT(source, MTE2), NPUVIZ_EVENT(source, MTE3), NPUVIZ_EVENT(source, FIX)
enum class HardEvent : uint8_t {
    NPUVIZ_EVENTS(S),
    NPUVIZ_EVENTS(V),
    NPUVIZ_EVENTS(M),
    NPUVIZ_EVENTS(MTE1),
    NPUVIZ_EVENTS(MTE2),
    NPUVIZ_EVENTS(MTE3),
    NPUVIZ_EVENTS(FIX),
    MAX
};
#undef NPUVIZ_EVENTS
#undef NPUVIZ_EVENT

using TEventID = int8_t;
constexpr TEventID INVALID_TEVENTID = -1;
// The cross-core flags that SyncAll uses.
constexpr uint16_t SYNC_AIC_FLAG = 11, SYNC_AIV_FLAG = 12, SYNC_AIC_AIV_FLAG = 13, SYNC_AIV_ONLY_ALL = 14;
enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE };
enum class MemDsbT { ALL, DDR, UB, SEQ };

}  // namespace AscendC

namespace npuviz {

constexpr pipe_t source_of(AscendC::HardEvent event) { return pipe_t(int(event) / 8); }
constexpr pipe_t target_of(AscendC::HardEvent event) { return pipe_t(int(event) % 8); }

void barrier(pipe_t pipe);

void set_cross_core_flag(int mode, pipe_t pipe, int id);
void wait_cross_core_flag(int id);
void sync_all_by_polling(bool vector_cores_only, int used_cores, const View& counts, const View& copy);
void sync_all_by_flags(bool vector_cores_only);
void arrive_at_group(const void* workspace, int64_t arrivals);
void await_group(const void* workspace);
void signal_block(int64_t block, int id, const View& copy);
void await_block(int64_t block, int id, const View& copy);
void notify_next_block();
void await_previous_block();

}  // namespace npuviz

namespace AscendC {

template <HardEvent event>
void SetFlag(int32_t id) {
    if (event == HardEvent::V_V || event == HardEvent::FIX_FIX) return npuviz::barrier(npuviz::source_of(event));
    npuviz::set_flag(npuviz::source_of(event), npuviz::target_of(event), id);
}
template <HardEvent event>
void WaitFlag(int32_t id) {
    if (event == HardEvent::V_V) return;  // a pipe has no flag to itself: the set is a barrier
    if (event == HardEvent::FIX_FIX) return npuviz::barrier(PIPE_FIX);
    npuviz::wait_flag(npuviz::source_of(event), npuviz::target_of(event), id);
}
template <pipe_t pipe>
void PipeBarrier() {
    npuviz::barrier(pipe);
}
template <MemDsbT>
void DataSyncBarrier() {
    npuviz::barrier(PIPE_ALL);
}

template <pipe_t source, pipe_t target>
struct TQueSync {
    void SetFlag(TEventID id) { npuviz::set_flag(source, target, id); }
    void WaitFlag(TEventID id) { npuviz::wait_flag(source, target, id); }
};

template <uint8_t mode, pipe_t pipe>
void CrossCoreSetFlag(uint16_t id) {
    npuviz::set_cross_core_flag(mode, pipe, id);
}
template <uint8_t = 0, pipe_t = PIPE_S>
void CrossCoreWaitFlag(uint16_t id) {
    npuviz::wait_cross_core_flag(id);
}
template <pipe_t pipe>
void NotifyEvent(uint16_t id) {
    npuviz::set_cross_core_flag(2, pipe, id);
}
template <pipe_t = PIPE_S>
void WaitEvent(uint16_t id) {
    npuviz::wait_cross_core_flag(id);
}

template <bool isAIVOnly = true>
void SyncAll() {
    npuviz::sync_all_by_flags(isAIVOnly);
}

// What ffts_cross_core_sync takes.
constexpr uint16_t GetffstMsg(uint16_t mode, uint16_t id) { return 1 | (mode & 3) << 4 | (id & 15) << 8; }
inline void SetSyncBaseAddr(uint64_t config) { set_ffts_base_addr(config); }

// On the chip the calls below poll their workspaces. Here they are the meetings that they stand for.
template <bool isAIVOnly = true>
void SyncAll(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace, int32_t usedCores = 0) {
    npuviz::sync_all_by_polling(isAIVOnly, usedCores, gmWorkspace.view, ubWorkspace.view);
}
template <bool = true>
void IBSet(const GlobalTensor<int32_t>&, const LocalTensor<int32_t>& ubWorkspace, int32_t block, int32_t id) {
    npuviz::signal_block(block, id, ubWorkspace.view);
}
template <bool = true>
void IBWait(const GlobalTensor<int32_t>&, const LocalTensor<int32_t>& ubWorkspace, int32_t block, int32_t id) {
    npuviz::await_block(block, id, ubWorkspace.view);
}
inline void InitDetermineComputeWorkspace(GlobalTensor<int32_t>&, LocalTensor<int32_t>&) { npuviz::barrier(PIPE_ALL); }
inline void NotifyNextBlock(GlobalTensor<int32_t>&, LocalTensor<int32_t>&) { npuviz::notify_next_block(); }
inline void WaitPreBlock(GlobalTensor<int32_t>&, LocalTensor<int32_t>&) { npuviz::await_previous_block(); }

template <PipeMode>
class GroupBarrier {
public:
    GroupBarrier(GM_ADDR workspace, uint32_t arriveSize, uint32_t waitSize)
        : workspace(workspace), arriving(arriveSize), waiting(waitSize) {}

    void Arrive(uint32_t) { npuviz::arrive_at_group(workspace, arriving); }
    void Wait(uint32_t) { npuviz::await_group(workspace); }
    uint64_t GetWorkspaceLen() const { return 512 * (arriving > waiting ? arriving : waiting); }

private:
    uint8_t* workspace;
    uint32_t arriving, waiting;
};

// These overlap one launch with the next; here launches always run one after another.
template <pipe_t = PIPE_MTE3, pipe_t = PIPE_FIX>
void SetNextTaskStart() {}
inline void WaitPreTaskEnd() {}

}  // namespace AscendC
