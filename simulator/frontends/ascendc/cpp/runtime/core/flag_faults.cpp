// Misuse of the cross-core flags that the order of one run need not show.
#include "meetings.h"
#include "memory.h"

namespace npuviz {

bool lacks_batch_mode;

namespace {

// The flags that library calls use on this core.
struct Owners : CoreState {
    struct SyncAllCall {
        Moment arrival;
        Place* place;
    } latest_sync_all[FLAG_IDS] = {};
    int matmuls = 0, matmul_flags = 0;
    bool is_told[FLAG_IDS] = {};
};

// A core that waits for its own sets keeps count by itself.
bool is_one_way(const Series& series) { return series.form == TO_CUBE || series.form == TO_VECTORS; }

void check_certain_overflow(Series& series, size_t nth) {
    const size_t excess = nth + MAX_FLAG_COUNT;
    if (!is_one_way(series) || series.has_overflowed || !series.is_complete(excess)) return;
    if (!own_past().has(series.meetings[excess].past)) return;
    series.has_overflowed = true;
    report_at(*series.meetings[excess].last_signal, "unpaired-flag", "error",
              {"meetings.overflows",
               {{"flag", series.id},
                {"sets", MAX_FLAG_COUNT + 1},
                {"core", core().name()},
                {"line", line_of_place(here().place->id)},
                {"most", MAX_FLAG_COUNT}}});
}

void check_possible_overflow(const Series& series) {
    if (!is_one_way(series) || series.has_overflowed) return;
    for (const auto& [member, waits] : series.waits) {
        for (size_t nth = 0; nth < waits.size() && series.is_complete(nth + MAX_FLAG_COUNT); ++nth) {
            const Meeting& excess = series.meetings[nth + MAX_FLAG_COUNT];
            if (excess.past.has(waits[nth])) continue;
            return report_at(*excess.last_signal, "unpaired-flag", "warning",
                             {"meetings.may-overflow",
                              {{"flag", series.id}, {"sets", series.meetings.size()}, {"most", MAX_FLAG_COUNT}}});
        }
    }
}

void check_left_raised(const Series& series) {
    size_t waited = 0;
    for (const auto& [member, waits] : series.waits) waited = std::max(waited, waits.size());
    if (series.meetings.size() <= waited) return;
    const Message raised{"cores.flag-left-raised",
                         {{"flag", series.id}, {"sets", series.meetings.size()}, {"waits", waited}}};
    const bool overflows = series.meetings.size() - waited > MAX_FLAG_COUNT;
    report_at(*series.meetings.back().last_signal, "unpaired-flag", overflows ? "error" : "warning",
              overflows ? sentences({raised, Message{"cores.counter-overflows", {{"most", MAX_FLAG_COUNT}}}}) : raised);
}

}  // namespace

void check_flag_wait(Series& series, size_t nth) {
    check_certain_overflow(series, nth);
    auto& [arrival, place] = per_core<Owners>().latest_sync_all[series.id];
    if (!place || series.meetings[nth].past.has(arrival)) return;
    report_at(*std::exchange(place, nullptr), "unpaired-flag", "warning",
              {"meetings.sync-all-takes-flag",
               {{"flag", series.id}, {"line", line_of_place(series.meetings[nth].last_signal->id)}}});
}

void check_flag_at_end(const Series& series) {
    if (series.form > TO_CUBE) return;
    check_left_raised(series);
    check_possible_overflow(series);
}

void check_flag_is_free(int id) {
    Owners& owners = per_core<Owners>();
    if (id >= owners.matmul_flags || std::exchange(owners.is_told[id], true)) return;
    report_warning("unpaired-flag", {"meetings.flag-of-matmul",
                                     {{"flag", id}, {"count", owners.matmuls}, {"free", owners.matmul_flags}}});
}

void note_flags_of_sync_all(bool vector_cores_only) {
    auto& latest = per_core<Owners>().latest_sync_all;
    const Owners::SyncAllCall call{next_moment(), here().place};
    if (!core().is_cube) latest[vector_cores_only ? AscendC::SYNC_AIV_ONLY_ALL : AscendC::SYNC_AIC_AIV_FLAG] = call;
    else if (!vector_cores_only) latest[AscendC::SYNC_AIC_FLAG] = latest[AscendC::SYNC_AIV_FLAG] = call;
}

void note_served_matmul(bool sends_messages) {
    Owners& owners = per_core<Owners>();
    ++owners.matmuls, owners.matmul_flags += sends_messages ? 2 : 1;
    const Allocation* workspace = operator_workspace ? allocation_near(uintptr_t(operator_workspace)) : nullptr;
    if (sends_messages && workspace && workspace->bytes < AscendC::RESERVED_WORKSPACE) {
        report_warning("out-of-bounds",
                       {"meetings.no-system-workspace",
                        {{"size", byte_size(workspace->bytes)}, {"needed", byte_size(AscendC::RESERVED_WORKSPACE)}}});
    }
}

void require_batch_mode() {
    if (!lacks_batch_mode || launch.blocks == 1) return;
    lacks_batch_mode = false;  // one finding says it for the launch
    report_warning("deadlock", {"meetings.no-batch-mode", {{"blocks", launch.blocks}}});
}

}  // namespace npuviz
