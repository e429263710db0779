#include "labels.h"

#include "../core/host.h"

namespace npuviz::scalar {

namespace {

constexpr uint32_t LIVE_FAULTS = 1 << 14, MAX_PAIRS = 1 << 22, KNOWN_PAIRS = 1 << 12;
constexpr size_t BATCH_WORDS = 1 << 17;

std::vector<Fault> faults;
uint32_t fault_count;

struct Pair {
    Source first, second;
};
std::vector<Pair> pairs(1);
Source known_pairs[KNOWN_PAIRS];  // by a hash of their halves, so that a loop makes each once
size_t pairs_sent;
std::vector<uint32_t> sources, work;  // each a step, then its word

bool holds(Source whole, Source part) {
    return whole == part || (whole % 2 == 0 && (pairs[whole / 2].first == part || pairs[whole / 2].second == part));
}

void send(Table table, const void* data, size_t bytes) {
    if (bytes) ask::scalar_table(int64_t(table), int64_t(data), bytes);
}

}  // namespace

Label label_of(const Fault& fault, Source source) {
    if (faults.empty()) faults.resize(LIVE_FAULTS);
    if (!++fault_count) ++fault_count;
    faults[fault_count % LIVE_FAULTS] = fault;
    return Label(fault_count) << 32 | source;
}

const Fault* find_fault(Label label) {
    const uint32_t number = label >> 32;
    return fault_count - number < LIVE_FAULTS - 1 ? &faults[number % LIVE_FAULTS] : nullptr;
}

Fault without_ideal(Fault fault, bool is_lost) {
    fault.has_ideal = false, fault.is_lost = is_lost;
    return fault;
}

Source joined(Source first, Source second) {
    if (!first || !second) return first | second;
    if (holds(first, second)) return first;
    if (holds(second, first)) return second;
    Source& known = known_pairs[(first * 0x9e3779b1 + second * 0x85ebca6b) >> 20];
    if (pairs[known / 2].first == first && pairs[known / 2].second == second) return known;
    if (pairs.size() == MAX_PAIRS) return second;
    pairs.push_back({first, second});
    return known = 2 * (pairs.size() - 1);
}

void note_source(int64_t step, Source source) {
    sources.push_back(step), sources.push_back(source);
    if (sources.size() >= BATCH_WORDS) send_notes();
}

void note_work(int64_t step, uint32_t operations) {
    work.push_back(step), work.push_back(operations);
    if (work.size() >= BATCH_WORDS) send_notes();
}

void send_notes() {
    if (!sources.empty()) {
        const size_t first = std::exchange(pairs_sent, pairs.size());
        send(Table::PAIRS, pairs.data() + first, (pairs.size() - first) * sizeof(Pair));
    }
    send(Table::SOURCES, sources.data(), 4 * sources.size());
    send(Table::WORK, work.data(), 4 * work.size());
    sources.clear(), work.clear();
}

}  // namespace npuviz::scalar
