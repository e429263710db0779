// For a deadlock at a meeting of many cores: those that have returned, and so will never come.
#include "meetings.h"

namespace npuviz {

namespace {

constexpr size_t MOST_NAMED = 4;

struct Ended {
    Member member;
    int64_t block, context;
    std::string name;
};

std::vector<Ended> ended_cores;

bool is_expected(const Ended& ended, const Series& series) {
    const auto [is_cube, rank] = ended.member;
    switch (series.form) {
        case ALL_CORES: return true;
        case ALL_VECTORS: return !is_cube && (series.id == 0 || rank < series.id);
        case SAME_KIND: return is_cube == bool(series.group);
        case VECTOR_PAIR: return !is_cube && ended.block == series.group;
        default: return false;
    }
}

Value named(std::vector<Value> names) {
    const size_t count = names.size();
    if (count <= MOST_NAMED) return in_series(names);
    names.erase(names.begin() + MOST_NAMED, names.end());
    return Message{"words.and-more", {{"first", in_series(names)}, {"count", count - MOST_NAMED}}};
}

}  // namespace

void note_ended_core(const Core& ended) {
    ended_cores.push_back({{ended.is_cube, ended.rank()}, ended.block, ended.context, ended.name()});
}

void forget_ended_cores() { ended_cores.clear(); }

Message with_absent_cores(const Message& wait, Series& series, size_t nth, const Place& place) {
    std::sort(ended_cores.begin(), ended_cores.end(), [](auto& one, auto& other) { return one.member < other.member; });
    std::map<int64_t, std::vector<Value>> by_turning;
    for (const Ended& ended : ended_cores) {
        if (!is_expected(ended, series) || series.signals[ended.member] > nth) continue;
        by_turning[ask::turning(ended.context, place.id)].push_back(ended.name);
    }
    std::vector<Value> said{wait};
    for (const auto& [turning, names] : by_turning) {
        if (turning < 0) said.push_back(Message{"meetings.returned", {{"cores", named(names)}}});
        else
            said.push_back(
                Message{"meetings.returned-at", {{"cores", named(names)}, {"line", line_of_place(turning)}}});
    }
    return by_turning.empty() ? wait : sentences(said);
}

}  // namespace npuviz
