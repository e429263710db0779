// The order that sync between cores guarantees, as vector clocks.
#include "meetings.h"

namespace npuviz {

bool Past::has(const Past& other) const {
    for (uint32_t at = 0; at < other.times.size(); ++at) {
        if (other.times[at] && !has(Moment{at, other.times[at]})) return false;
    }
    return true;
}

void Past::add(const Past& other) {
    times.resize(std::max(times.size(), other.times.size()));
    for (size_t at = 0; at < other.times.size(); ++at) times[at] = std::max(times[at], other.times[at]);
}

Past& own_past() {
    struct Known : CoreState {
        Past past;
    };
    return per_core<Known>().past;
}

Moment next_moment() {
    static uint32_t now = 0;
    const Moment moment{uint32_t(core().index + (core().is_cube ? vector_core_count() : 0)), ++now};
    std::vector<uint32_t>& times = own_past().times;
    times.resize(std::max<size_t>(times.size(), moment.core + 1));
    times[moment.core] = moment.time;
    return moment;
}

}  // namespace npuviz
