// ReduceMax, ReduceMin and the repeat form of ReduceSum. They reduce the repeats' results again, in rounds, in their
// work tensor, and leave the mask of the last round.
#include <optional>

#include "lanes.h"
#include "npuviz/vector/reductions.h"

namespace npuviz::vec {
namespace {

struct Rounds {
    Combine combine;
    View work;

    int64_t lanes() const { return lanes_of(work.dtype); }
    int64_t width() const { return combine == Combine::SUM ? 1 : 2; }  // a maximum comes with its index

    // The mask for so many results of a round of maxima.
    struct Values {
        uint64_t words[2] = {};
        explicit Values(int64_t count) {
            for (int64_t lane = 0; lane < 2 * count; lane += 2) words[lane / 64] |= uint64_t{1} << lane % 64;
        }
    };

    void first(const View& src, const Reduced& given) const {
        for (int64_t done = 0; done < given.repeat; done += AscendC::MAX_REPEAT_TIMES) {
            Reduced part = given;
            part.repeat = std::min<int64_t>(given.repeat - done, AscendC::MAX_REPEAT_TIMES);
            reduce_groups(combine, Group::REPEAT, work.at(done * width()),
                          src.at_byte(done * given.src_repeat_stride * BLOCK_BYTES), part);
        }
        barrier(PIPE_V);
    }

    // Gives the number of results.
    int64_t again(const View& to, const View& from, int64_t count) const {
        const int64_t per_repeat = lanes() / 2, repeats = count / per_repeat;
        if (repeats)
            reduce_groups(combine, Group::REPEAT, to, from, {Values(per_repeat).words, repeats, 1, 1, 8, true});
        if (count % per_repeat) {
            std::optional<KeptInOrder> kept;  // in place, it overwrites what the whole repeats read
            if (repeats) kept.emplace();
            reduce_groups(combine, Group::REPEAT, to.at(2 * repeats), from.at(repeats * lanes()),
                          {Values(count % per_repeat).words, 1, 1, 1, 8, true});
        }
        barrier(PIPE_V);
        return ceil_div(count, per_repeat);
    }

    // One repeat. On the chip the scalar unit takes the value from `slot` to `dst`; here the instruction writes both.
    void last(const View& dst, const View* slot, const View& from, const Mask& mask) const {
        static const fields::Vector instructions[] = {op::ReduceAdd(), op::ReduceMax(), op::ReduceMin()};
        fields::Vector row = instructions[static_cast<int>(combine)];
        row.dst = dst, row.src0 = from, row.mode = combine == Combine::SUM ? 0 : int64_t{isa::Report::VALUE};
        if (slot) row.extra = *slot;
        vec::cover(row, lanes(), mask, 1, true);
        emit(row);
        if (slot && combine != Combine::SUM) note_extreme(combine, *slot);
    }

    void sum(const View& dst, const View& src, const Reduced& given) const {
        first(src, given);
        const uint64_t count[2] = {uint64_t(given.repeat), 0};
        if (given.repeat <= lanes()) {
            last(dst, &work, work, given.repeat);
            set_mask_mode(AscendC::MaskMode::NORMAL), set_mask_bits(0, given.repeat);
            barrier(PIPE_V);
            return pass_through_scalar_unit();
        }
        set_mask_mode(AscendC::MaskMode::COUNTER);
        reduce_groups(combine, Group::REPEAT, work, work, {count, 1, 1, 1, 8, true});
        set_mask_mode(AscendC::MaskMode::NORMAL);
        barrier(PIPE_V);
        reduce_groups(combine, Group::REPEAT, dst, work, {ceil_div(given.repeat, lanes()), 1, 1, 1, 8, true});
    }

    void value(const View& dst, const View& src, const Reduced& given) const {
        if (given.repeat == 1) {
            last(dst, &work, src, given.mask);
        } else if (combine == Combine::SUM) {
            return sum(dst, src, given);
        } else {
            first(src, given);
            int64_t count = given.repeat;
            do count = again(work, work, count);
            while (2 * count > lanes());
            last(dst, &work, work, Values(count).words);
        }
        pass_through_scalar_unit();
    }

    // Each round is kept after the one before, and the scalar unit follows their indices back to the source.
    void value_and_index(const View& dst, const View& src, const Reduced& given) const {
        if (given.repeat == 1) return reduce_groups(combine, Group::REPEAT, dst, src, given);
        std::vector<View> rounds{work};
        std::vector<int64_t> counts{given.repeat};
        while (counts.back() > 1) {
            rounds.push_back(rounds.back().at_byte(round_up(bytes_of(work.dtype, 2 * counts.back()), BLOCK_BYTES)));
            counts.push_back(ceil_div(2 * counts.back(), lanes()));
        }
        require_room(rounds.back().offset - work.offset + bytes_of(work.dtype, 2));
        first(src, given);
        const size_t inner = rounds.size() - 2;
        for (size_t round = 0; round < inner; ++round) again(rounds[round + 1], rounds[round], counts[round]);
        last(dst, &rounds.back(), rounds[inner], Values(counts[inner]).words);
        if (!inner) barrier(PIPE_V);
        hand_over_by_fetched_id(PIPE_V, PIPE_S);
        int64_t best = 0;
        for (size_t round = inner + 1; round > 0; --round) {
            best = (best * lanes() + load_bits(rounds[round], 2 * best + 1) % lanes()) / 2;
        }
        const int64_t repeat_elems = given.src_repeat_stride * BLOCK_BYTES / size_of(src.dtype);
        store_index(dst, best * repeat_elems + load_bits(work, 2 * best + 1));
    }

    // The whole repeats' best meets the tail's in the first two elements of `work`.
    void with_tail(const View& dst, const View& src, const Reduced& body, int64_t tail, bool with_index) const {
        const int64_t tail_start = body.repeat * lanes();
        if (!with_index) {
            value(work, src, body);
            hand_over_by_fetched_id(PIPE_V, PIPE_S);
            last(work.at(1), nullptr, src.at(tail_start), tail);
            pass_through_scalar_unit();
            hand_over_by_fetched_id(PIPE_V, PIPE_S), hand_over_by_fetched_id(PIPE_S, PIPE_V);
            return value(dst, work, {2, 1, 1, 1, 8, true});
        }
        int64_t values[2], indices[2];
        for (const int part : {0, 1}) {
            std::optional<KeptInOrder> kept;  // the tail's result replaces what the scalar unit has just read
            if (part) kept.emplace();
            value_and_index(dst, src.at(part * tail_start), part ? Reduced{tail, 1, 1, 1, 8, true} : body);
            hand_over_by_fetched_id(PIPE_V, PIPE_S);
            values[part] = load_bits(dst, 0), indices[part] = part * tail_start + load_bits(dst, 1);
        }
        for (const int part : {0, 1}) store_bits(work, part, values[part]);
        hand_over_by_fetched_id(PIPE_S, PIPE_V);
        value_and_index(dst, work, {2, 1, 1, 1, 8, true});
        hand_over_by_fetched_id(PIPE_V, PIPE_S);
        store_index(dst, indices[load_bits(dst, 1) == 1]);
    }

    static void store_index(const View& dst, int64_t index) {
        store_bits(dst, 1, index);
        hand_over_by_fetched_id(PIPE_S, PIPE_V);
        hand_over_by_fetched_id(PIPE_S, PIPE_MTE3);
    }

    void require_room(int64_t bytes) const {
        if (work.tensor < 0 || bytes <= bytes_left(work)) return;
        report_error("out-of-bounds", {"vector.second-round",
                                       {{"tensor", name_of(work)}, {"needed", bytes}, {"size", bytes_left(work)}}});
    }
};

}  // namespace

void reduce_all(Combine combine, const View& dst, const View& src, const View& work, const Reduced& lanes,
                bool with_index) {
    if (is_cube_core()) return emit(op::ReduceAdd());
    const Mask& mask = lanes.mask;
    const bool is_empty = mask.words ? !mask.words[0] && (lanes_of(src.dtype) <= 64 || !mask.words[1]) : !mask.leading;
    if (is_empty || lanes.repeat <= 0 || !require_type(src, FLOATS)) return;
    const Rounds rounds{combine, work.as(src.dtype)};
    if (with_index) rounds.value_and_index(dst, src, lanes);
    else rounds.value(dst, src, lanes);
    if (lanes.repeat > 1) abandon_mask();
}

void reduce_all(Combine combine, const View& dst, const View& src, const View& work, int64_t count, bool with_index) {
    const int64_t lanes = lanes_of(src.dtype);
    const Reduced body{std::min(count, lanes), std::max<int64_t>(count / lanes, 1), 1, 1, 8, true};
    if (count < lanes || count % lanes == 0 || is_cube_core()) reduce_all(combine, dst, src, work, body, with_index);
    else if (require_type(src, FLOATS)) Rounds{combine, work}.with_tail(dst, src, body, count % lanes, with_index);
    if (count) abandon_mask();
}

}  // namespace npuviz::vec
