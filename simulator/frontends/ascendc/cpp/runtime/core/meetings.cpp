// The calls that make cores meet.
#include "meetings.h"

#include <set>

namespace npuviz {

namespace {

std::map<std::tuple<Form, int64_t, int>, Series> all_series;  // by form, group and id
int64_t channels = 0;

Series& series_of(Form form, int64_t group, int id) {
    return all_series.try_emplace({form, group, id}, Series{form, group, id}).first->second;
}

Member me() { return {core().is_cube, core().rank()}; }
int64_t cores_of_my_kind() { return launch.blocks * (core().is_cube ? 1 : launch.vector_cores); }

void emit_signal(int64_t channel, pipe_t pipe) {
    op::Signal signal;
    signal.channel = channel, signal.pipe = pipe;
    emit(signal);
}

void emit_await(int64_t channel) {
    op::Await await;
    await.channel = channel;
    emit(await);
}

void signal(Series& series, int64_t senders, pipe_t pipe) {
    const size_t nth = series.signals[me()]++;
    if (nth == series.meetings.size()) series.meetings.push_back({channels++});
    Meeting& meeting = series.meetings[nth];
    series.senders = senders, meeting.last_signal = here().place;
    ++meeting.arrivals;
    next_moment(), meeting.past.add(own_past());
    emit_signal(meeting.channel, pipe);
}

Message endless_wait(Series& series, size_t nth, const Value& who, const Value& line, const Value& what) {
    if (nth >= series.meetings.size()) {
        return {"cores.waits-for-set",
                {{"who", who}, {"line", line}, {"what", what}, {"waits", nth + 1}, {"sets", nth}}};
    }
    return {"cores.waits-for-cores",
            {{"who", who},
             {"line", line},
             {"what", what},
             {"waits", nth + 1},
             {"arrived", series.meetings[nth].arrivals},
             {"count", series.senders}}};
}

// Waits for whichever of the series is ready first.
void await(const std::vector<Series*>& choices, const Value& what) {
    const Member member = me();
    const auto ready = [=] {
        const auto found =
            std::find_if(choices.begin(), choices.end(), [&](Series* series) { return series->is_ready_for(member); });
        return found == choices.end() ? nullptr : *found;
    };
    const auto is_less_used = [](Series* one, Series* other) { return one->meetings.size() < other->meetings.size(); };
    wait_until(ready, [=, waiter = running](const Value& who, const Value& line) {
        Series& series = **std::max_element(choices.begin(), choices.end(), is_less_used);
        const size_t nth = series.waits[member].size();
        return with_absent_cores(endless_wait(series, nth, who, line, what), series, nth, *waiter->waits_at);
    });
    Series& series = *ready();
    const size_t nth = series.waits[member].size();
    if (series.form <= TO_CUBE) check_flag_wait(series, nth);
    series.waits[member].push_back(next_moment());
    own_past().add(series.meetings[nth].past);
    emit_await(series.meetings[nth].channel);
}

// Of a flag that this core both sets and waits for.
int64_t unanswered_sets(Series& series) { return int64_t(series.signals[me()]) - int64_t(series.waits[me()].size()); }

void require_meeting_kernel() {
    if (launch.meets) return;
    report_warning("deadlock",
                   {"cores.no-cross-core-flags", {{"cubes", launch.cube_cores}, {"vectors", launch.vector_cores}}});
}

void sync_all(bool vector_cores_only, int used_cores) {
    if (vector_cores_only && core().is_cube) return;
    // The cube cores are awaited even in a kernel that has none, which then hangs as on the chip.
    const int64_t everyone = launch.blocks * (launch.vector_cores + !vector_cores_only);
    const bool is_subset = used_cores > 0 && vector_cores_only;
    Series& series = series_of(vector_cores_only ? ALL_VECTORS : ALL_CORES, 0, is_subset ? used_cores : 0);
    barrier(PIPE_ALL);
    if (!is_subset || core().rank() < used_cores) signal(series, is_subset ? used_cores : everyone, PIPE_S);
    await({&series}, "SyncAll");
}

// A call that polls global memory does so in UB, a block for each core, and leaves their counts there.
void leave_counts(const View& copy, int64_t cores, int64_t count) {
    for (int64_t slot = 0; slot < cores; ++slot) store_bits(copy.at_byte(slot * BLOCK_BYTES), 0, count);
    barrier(PIPE_ALL);
}

}  // namespace

void reset_meetings() { all_series.clear(), forget_ended_cores(); }

void report_leftover_meetings() {
    for (const auto& [key, series] : all_series) check_flag_at_end(series);
}

void set_cross_core_flag(int mode, pipe_t pipe, int id) {
    require_meeting_kernel();
    const Core& sender = core();
    if (id >= FLAG_IDS)
        report_warning("illegal-operand", {"cores.wide-flag-id", {{"flag", id}, {"kept", id % FLAG_IDS}}});
    if (mode > 2 || pipe == PIPE_S || pipe == PIPE_ALL) {
        report_error("illegal-operand", {"cores.flag-mode", {{"mode", mode}, {"pipe", name_of(pipe)}}});
    }
    // A pipe that this kind of core lacks has no work to wait for.
    const bool has_pipe = pipe != PIPE_ALL &&
                          (sender.is_cube ? pipe != PIPE_V : pipe == PIPE_V || pipe == PIPE_MTE2 || pipe == PIPE_MTE3);
    pipe = has_pipe ? pipe : PIPE_S, id %= FLAG_IDS;
    if (mode == 0) require_batch_mode();
    if (mode < 2) check_flag_is_free(id);
    if (mode == 0) signal(series_of(SAME_KIND, sender.is_cube, id), cores_of_my_kind(), pipe);
    else if (mode == 1) signal(series_of(VECTOR_PAIR, sender.block, id), launch.vector_cores, pipe);
    else if (sender.is_cube) signal(series_of(TO_VECTORS, sender.block, id), 1, pipe);
    else signal(series_of(TO_CUBE, sender.block, id), launch.vector_cores, pipe);
}

void wait_cross_core_flag(int id) {
    const Core& waiter = core();
    id %= FLAG_IDS;
    check_flag_is_free(id);
    std::vector<Series*> choices{&series_of(waiter.is_cube ? TO_CUBE : TO_VECTORS, waiter.block, id),
                                 &series_of(SAME_KIND, waiter.is_cube, id)};
    if (!waiter.is_cube) choices.push_back(&series_of(VECTOR_PAIR, waiter.block, id));
    for (size_t at = 1; at < choices.size(); ++at) {
        if (const int64_t sets = unanswered_sets(*choices[at]); sets > MAX_FLAG_COUNT) {
            report_warning("unpaired-flag",
                           {"cores.too-many-sets", {{"flag", id}, {"sets", sets}, {"most", MAX_FLAG_COUNT}}});
        }
    }
    await(choices, Message{"cores.cross-core-flag", {{"flag", id}}});
}

void sync_all_by_polling(bool vector_cores_only, int used_cores, const View& counts, const View& copy) {
    struct Rounds : CoreState {
        int64_t done = 0;
        std::set<uint64_t> workspaces;
    };
    sync_all(true, used_cores);  // the cube cores never take part
    if (core().is_cube) return;
    const int64_t cores = used_cores ? used_cores : launch.blocks * (vector_cores_only ? 1 : launch.vector_cores);
    if (counts.tensor >= 0 && bytes_left(counts) < cores * BLOCK_BYTES) {
        report_error("out-of-bounds", {"queues.too-few-counts",
                                       {{"tensor", name_of(counts)},
                                        {"cores", cores},
                                        {"needed", cores * BLOCK_BYTES},
                                        {"size", bytes_left(counts)}}});
    } else if (counts.tensor >= 0 && core().rank() == 0) {
        if (per_core<Rounds>().workspaces.insert(address_of(counts)).second) {
            ask::check_counts(here().place->id, counts.tensor, counts.offset, cores);
        }
    }
    leave_counts(copy, cores, ++per_core<Rounds>().done);
}

void sync_all_by_flags(bool vector_cores_only) {
    require_meeting_kernel();
    const int id = core().is_cube ? AscendC::SYNC_AIC_FLAG : AscendC::SYNC_AIV_ONLY_ALL;
    if (vector_cores_only != core().is_cube && unanswered_sets(series_of(SAME_KIND, core().is_cube, id)) > 0) {
        report_warning("unpaired-flag", {"cores.flag-of-sync-all", {{"flag", id}}});
    }
    require_batch_mode();
    note_flags_of_sync_all(vector_cores_only);
    sync_all(vector_cores_only, 0);
}

void arrive_at_group(const void* workspace, int64_t arrivals) {
    if (!core().is_cube) signal(series_of(GROUP, int64_t(workspace), 0), arrivals, PIPE_MTE3);
}

void await_group(const void* workspace) {
    if (!core().is_cube) await({&series_of(GROUP, int64_t(workspace), 0)}, "GroupBarrier");
}

void signal_block(int64_t block, int id, const View& copy) {
    if (core().is_cube) return;
    barrier(PIPE_ALL);
    signal(series_of(BLOCK_EVENT, block, id), 1, PIPE_S);
    leave_counts(copy, 1, 1);
}

void await_block(int64_t block, int id, const View& copy) {
    if (core().is_cube) return;
    barrier(PIPE_ALL);
    await({&series_of(BLOCK_EVENT, block, id)}, Message{"cores.block-event", {{"block", block}, {"event", id}}});
    leave_counts(copy, 1, 0);
}

void notify_next_block() {
    if (core().is_cube) return;
    barrier(PIPE_ALL);
    signal(series_of(NEXT_BLOCK, (core().rank() + 1) % cores_of_my_kind(), 0), 1, PIPE_S);
}

// The first block's turn comes round again after the last's.
void await_previous_block() {
    struct Turns : CoreState {
        int64_t taken = 0;
    };
    if (core().is_cube) return;
    barrier(PIPE_ALL);
    if (per_core<Turns>().taken++ == 0 && core().rank() == 0) return;
    await({&series_of(NEXT_BLOCK, core().rank(), 0)}, Message{"cores.previous-block"});
}

Ticket on_cube_core(const std::function<void()>& work) {
    Core& client = core();
    if (client.is_cube) return work(), -1;
    Core* server = cube_core_of_block();
    if (!server) {
        stop("deadlock", {"cores.no-cube-to-serve"});
    }
    const int64_t request = channels++, done = channels++;
    emit_signal(request, PIPE_MTE3);
    const Past& requested = own_past();
    act_as(*server);
    own_past().add(requested);  // a callback may set flags
    emit_await(request);
    work();
    emit_signal(done, PIPE_FIX);
    act_as(client);
    return done;
}

void await_ticket(Ticket ticket) {
    if (ticket >= 0) emit_await(ticket);
}

}  // namespace npuviz
