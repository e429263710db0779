// Sync between cores. Every form is a series of meetings: the nth is complete once each sender has signalled n times,
// and a receiver's nth wait awaits it.
#pragma once

#include <map>

#include "cores.h"

namespace npuviz {

constexpr int FLAG_IDS = 16, MAX_FLAG_COUNT = 15;
enum Form { SAME_KIND, VECTOR_PAIR, TO_VECTORS, TO_CUBE, ALL_CORES, ALL_VECTORS, BLOCK_EVENT, NEXT_BLOCK, GROUP };

using Member = std::pair<bool, int64_t>;  // whether it is a cube core, and its rank

// A signal or a wait of one physical core.
struct Moment {
    uint32_t core, time;
};

// What has surely happened, whatever the timing: the latest such moment of each physical core.
struct Past {
    std::vector<uint32_t> times;

    bool has(Moment moment) const { return moment.core < times.size() && moment.time <= times[moment.core]; }
    bool has(const Past& other) const;
    void add(const Past& other);
};

Past& own_past();
Moment next_moment();  // of the current core

struct Meeting {
    int64_t channel;
    int64_t arrivals = 0;
    Past past = {};  // of all who have arrived
    Place* last_signal = nullptr;
};

struct Series {
    Form form;
    int64_t group;
    int id;
    int64_t senders = 1;
    std::vector<Meeting> meetings = {};
    std::map<Member, size_t> signals = {};
    std::map<Member, std::vector<Moment>> waits = {};
    bool has_overflowed = false;

    bool is_complete(size_t nth) const { return nth < meetings.size() && meetings[nth].arrivals == senders; }
    bool is_ready_for(Member member) { return is_complete(waits[member].size()); }
};

// flag_faults.cpp: the cross-core flags are counters, which the kernel shares with SyncAll and Matmul.
void check_flag_wait(Series& series, size_t nth);  // just before the current core's wait takes that meeting
void check_flag_at_end(const Series& series);
void check_flag_is_free(int id);  // of one that reaches this vector core
void note_flags_of_sync_all(bool vector_cores_only);
void require_batch_mode();

// absent_cores.cpp
void forget_ended_cores();
// Adds which cores have ended short of a meeting at which the place waits.
Message with_absent_cores(const Message& wait, Series& series, size_t nth, const Place& place);

}  // namespace npuviz
