// From a filled-in instruction to a row of the recording.
#include "../scalar/scalar.h"
#include "cores.h"
#include "memory.h"

namespace npuviz {

namespace {

// The engine's, at which `setup.steps` points.
struct Counts {
    int64_t rows, values, writes, deltas, changes, faults;
    bool halted;
};

int64_t forced_ordering = -1;

Operand* operands_of(Row& row) { return reinterpret_cast<Operand*>(row.words() + 1); }

Site& site_for(Row& row, Place& place, int64_t ordering) {
    const int count = OP_FACTS[row.opcode].words;
    const int64_t* words = row.words();
    auto site = std::find_if(place.sites.begin(), place.sites.end(), [&](const Site& known) {
        return known.opcode == row.opcode && known.ordering == ordering;
    });
    if (site == place.sites.end()) {
        site = place.sites.insert(
            site, {row.opcode, ordering, -1, {words, words + count}, std::vector<int64_t>(count, -1), {}});
    }
    int64_t changed = 0;
    for (int at = 0; at < count; ++at) changed |= (words[at] ^ site->words[at]) & site->fixed_bits[at];
    if (site->id >= 0 && !changed) return *site;

    for (int at = 0; at < count; ++at) {
        if (site->fixed_bits[at] && words[at] != site->words[at]) site->fixed_bits[at] = 0, site->varying.push_back(at);
    }
    Words described(words, words + count);
    described.insert(described.end(), site->varying.begin(), site->varying.end());
    site->id = ask::site(place.id, row.opcode, ordering, described);
    return *site;
}

// False if this kind of core ignores it.
bool admit(Row& row) {
    const OpFacts& facts = OP_FACTS[row.opcode];
    const Operand* operands = operands_of(row);
    bool is_ignored = facts.pipe == (core().is_cube ? PIPE_V : PIPE_M);
    for (int at = 0; at < facts.operands; ++at) is_ignored |= operands[at].tensor == FOREIGN_TENSOR;
    if (is_ignored) {
        if (!launch.cube_cores || !launch.vector_cores) {
            report_warning("illegal-operand", {core().is_cube ? "cores.needs-vector" : "cores.needs-cube"});
        }
        return false;
    }
    for (int at = 0; at < facts.operands; ++at) {
        if (operands[at].tensor == UNSET_TENSOR) {
            stop("crash", {"runtime.operand-without-memory"});
        }
        if (operands[at].tensor >= 0) note_use(operands[at].tensor, at == 0 && row.opcode != op::Load().opcode);
    }
    return true;
}

void emit_ordered(Row& row, isa::Ordering ordering) {
    finish_raw_store();
    Operand* const operands = operands_of(row);
    if (OP_FACTS[row.opcode].operands == 2 && is_served(operands[0])) return emit_served(row, operands[1]);
    if (!admit(row)) return;
    scalar::before_row(row, forced_ordering >= 0);
    const Here at = here();
    running->log.note(*setup.steps, at.user_frames, current_stack.high);
    emit_at(row, *at.place, forced_ordering < 0 ? ordering : isa::Ordering(forced_ordering));
}

}  // namespace

void emit_at(Row& row, Place& place, isa::Ordering ordering) {
    check_time();
    row.scope = current_scope();
    const Site& site = site_for(row, place, ordering);
    int64_t values[MAX_WORDS];
    for (size_t at = 0; at < site.varying.size(); ++at) values[at] = row.words()[site.varying[at]];
    const Counts& counts = *reinterpret_cast<const Counts*>(setup.steps);
    const int64_t faults = counts.faults;
    int64_t status;
    while ((status = setup.issue(setup.machine, site.id, values)) && !counts.halted) ask::attend(status);
    if (counts.faults != faults) scalar::blame_arguments(true);
    scalar::after_row(row);
    if (status) ask::attend(status);
    for (const int result : OP_FACTS[row.opcode].results) {
        if (result) row.words()[result] = setup.machine_words[result];
    }
    ++core().steps;
    if (running->log.is_long()) running->log.send(running->context, running->stack.high);
}

void emit(Row& row) {
    emit_ordered(row, setup.auto_sync && !core().is_cube ? isa::Ordering::VECTOR_AUTO : isa::Ordering::NONE);
}

void emit_with_unit_flag(Row& row) { emit_ordered(row, isa::Ordering::UNIT_FLAG); }

KeptInOrder::KeptInOrder(isa::Ordering ordering) : outer(std::exchange(forced_ordering, ordering)) {}
KeptInOrder::~KeptInOrder() { forced_ordering = outer; }

}  // namespace npuviz
