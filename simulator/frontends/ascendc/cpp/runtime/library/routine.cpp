#include "routine.h"

#include <cmath>

namespace npuviz::library {
namespace {

constexpr int64_t FLOAT_BYTES = 4;

// The formulas of the routine that is running.
struct Pending : CoreState {
    std::vector<op::Formula>* rows = nullptr;
};

int64_t free_bytes() { return std::max<int64_t>(capacity_of(Buffer::UB) - allocated_bytes(Buffer::UB), 0); }
int64_t physical_room(const View& tmp) { return !is_given(tmp) ? free_bytes() : tmp.tensor < 0 ? 0 : bytes_left(tmp); }

double size_of_work(const op::Formula& row) { return double(row.rows) * row.groups * row.columns; }

bool is_at(const Operand& first, const Operand& second) {
    return first.tensor != NO_TENSOR && first.tensor == second.tensor && first.offset == second.offset;
}

bool waits_for(const op::Formula& row, const op::Formula& earlier) {
    const auto reads = [](const op::Formula& reader, const Operand& result) {
        return std::any_of(std::begin(reader.src), std::end(reader.src), [&](auto& src) { return is_at(src, result); });
    };
    return reads(row, earlier.dst) || reads(earlier, row.dst) || is_at(row.dst, earlier.dst);
}

}  // namespace

bool Span::overlaps(const Span& other) const {
    if (view.tensor < 0 || other.view.tensor < 0 || view.buffer != other.view.buffer) return false;
    const int64_t start = local_address(view), other_start = local_address(other.view);
    return std::max(start, other_start) < std::min(start + bytes, other_start + other.bytes);
}

Strided Batch::temporary(int64_t floats_per_row) {
    const View origin = unused.at(-first * floats_per_row);  // where row 0 would be
    unused = unused.at(count * floats_per_row);
    return floats_per_row == 1 ? per_row(origin) : rows_of(origin, floats_per_row);
}

// The vendor's stack ends 8 KiB short of UB's end. Once buffers pass that point, it takes the stack to be endless.
int64_t Routine::room() const {
    if (is_given(tmp)) return bytes_of(tmp.dtype, tmp.count);
    return free_bytes() >= AscendC::TMP_UB_SIZE ? free_bytes() - AscendC::TMP_UB_SIZE : free_bytes();
}

int64_t Routine::split(int64_t rows, int64_t planned, int64_t fixed_bytes, int64_t row_bytes) {
    if (rows <= 0 || row_bytes <= 0) return 1;
    if (planned <= 0) least_bytes = fixed_bytes + row_bytes, planned = (room() - fixed_bytes) / row_bytes;
    const int64_t round = std::clamp<int64_t>(planned, 1, rows);
    spoiled = {fixed_bytes + round * row_bytes};
    return round;
}

void Routine::take(Need need, int64_t used_bytes) {
    advised_bytes = std::min(need.least, used_bytes);
    spoiled = {std::min({used_bytes, room(), physical_room(tmp)})};
}

void Routine::follow(const Method& method, int64_t count, Need need) {
    int64_t round = count;
    if (method.slots && count > 0) {
        const int64_t grain = method.is_fine ? BLOCK_BYTES / method.slot_size : 32;
        const int64_t element_bytes = method.slots * method.slot_size;
        const int64_t slot = std::max(room() / element_bytes / grain, int64_t{1}) * grain;
        round = std::min(slot, count);
        least_bytes = grain * element_bytes, advised_bytes = std::min(need.least, count * element_bytes);
        const int64_t pitch = method.is_packed ? round_up(round, grain) : slot;
        spoiled = {round * method.slot_size, method.written_slots, pitch * method.slot_size};
    }
    cycles = count > 0 ? ceil_div(count, round) * method.start_cycles + method.repeat_cycles * count / 64 : 0;
}

void Routine::check_scratch() {
    const int64_t end = spoiled.bytes ? (spoiled.runs - 1) * spoiled.pitch + spoiled.bytes : 0;
    const auto shortage = [&](int64_t needed, int64_t had) {
        const Message where = is_given(tmp) ? Message{"library.in-tensor", {{"tensor", name_of(tmp)}, {"bytes", had}}}
                                            : Message{"library.in-free-memory", {{"bytes", had}}};
        return Message{"library.too-little-scratch", {{"needed", needed}, {"supply", where}}};
    };
    if (room() < least_bytes || physical_room(tmp) < end) {
        const bool is_cramped = room() < least_bytes;
        report_error("illegal-operand", is_cramped ? shortage(std::max(least_bytes, advised_bytes), room())
                                                   : shortage(end, physical_room(tmp)));
        spoiled = {};
    } else if (room() < advised_bytes) {
        report_warning("illegal-operand", shortage(advised_bytes, room()));
    }
    for (const Span& operand : operands) {
        for (int64_t run = 0; is_given(tmp) && run < spoiled.runs; ++run) {
            if (!operand.overlaps({tmp.at_byte(run * spoiled.pitch), spoiled.bytes})) continue;
            report_warning("overlap", {"library.scratch-on-operand", {{"tensor", name_of(operand.view)}}});
            spoiled = {};  // whether the data survives depends on the routine's order
        }
    }
    if (!is_given(tmp)) spoiled.runs = 1;  // so that views of UB do not show it as full
}

View Routine::memory(int64_t bytes) const {
    if (!is_given(tmp) || spoiled.bytes < bytes) return free_memory(bytes, spoiled.bytes);
    View view = tmp.as(DType::float32);
    view.count = spoiled.bytes / FLOAT_BYTES;
    return view;
}

void Routine::emit_shares(std::vector<op::Formula>& rows) const {
    double work = 0, waits = 1;
    for (size_t index = 0; index < rows.size(); ++index) {
        work += size_of_work(rows[index]), waits += index && waits_for(rows[index], rows[index - 1]);
    }
    if (spoiled.bytes) {
        op::Formula& first = rows.front();
        first.scratch = memory(spoiled.bytes), first.scratch_bytes = spoiled.bytes;
        first.further_scratch = spoiled.runs - 1, first.scratch_pitch = spoiled.runs > 1 ? spoiled.pitch : 0;
    }
    for (op::Formula& row : rows) {
        row.precision = static_cast<int64_t>(precision), row.estimates = estimates;
        row.cycles =
            std::max<int64_t>(std::lround((cycles - waits * LATENCY) * size_of_work(row) / std::max(work, 1.0)), 1);
        if (&row == &rows.back() && scalar_unit != NOT_AT_ALL) {
            hand_over(PIPE_V, PIPE_S);
            if (scalar_unit == READS_AND_RELEASES) hand_over(PIPE_S, PIPE_V);
        }
        emit(row);
    }
}

void Routine::run(const std::function<void()>& work) {
    if (is_cube_core()) return;
    check_scratch();
    const VectorOrder order;
    std::vector<op::Formula> rows;
    per_core<Pending>().rows = cycles > 0 ? &rows : nullptr;
    work();
    per_core<Pending>().rows = nullptr;
    if (!rows.empty()) emit_shares(rows);
    if (!keeps_mask) vec::reset_mask();
}

void Routine::in_batches(const Rows& rows, int64_t floats_per_row, const std::function<void(Batch&)>& work) const {
    if (rows.count <= 0) return;
    const View floats = memory(FLOAT_BYTES * floats_per_row);
    const int64_t most = std::max<int64_t>(floats.count / floats_per_row, 1);
    for (int64_t first = 0; first < rows.count; first += most) {
        Batch batch{{std::min(most, rows.count - first), rows.columns, rows.groups, first}, floats};
        work(batch);
    }
}

void Routine::run_in_batches(const Rows& rows, int64_t floats_per_row, const std::function<void(Batch&)>& work) {
    run([&] { in_batches(rows, floats_per_row, work); });
}

void submit(op::Formula& row) {
    if (std::vector<op::Formula>* rows = per_core<Pending>().rows) return rows->push_back(row);
    const VectorOrder order;
    emit(row);
}

void spoil(const Span& source, std::initializer_list<Span> results) {
    if (std::any_of(results.begin(), results.end(), [&](const Span& result) { return result.overlaps(source); }))
        return;
    Rows{1, source.bytes}.copy(per_column(source.view.as(DType::uint8)), per_row(uint8_t{0xFF}));
}

View free_memory(int64_t least_bytes, int64_t most_bytes) {
    const int64_t bytes = std::max(least_bytes, std::min(most_bytes, free_bytes()));
    return scratch_tensor("library scratch", bytes, DType::float32);
}

}  // namespace npuviz::library
