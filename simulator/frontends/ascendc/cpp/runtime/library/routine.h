// One high-level call as the vendor's library runs it: the scratch memory that it needs and overwrites, what it costs,
// and the state that it leaves. Our formulas give its values.
#pragma once

#include "costs.h"
#include "rows.h"

namespace npuviz::library {

// Bytes of one tensor.
struct Span {
    View view;
    int64_t bytes;

    bool overlaps(const Span& other) const;
};
inline Span span_of(const View& view, int64_t elements) { return {view, bytes_of(view.dtype, elements)}; }

// As many rows as have room for their temporaries.
struct Batch : Rows {
    View unused;

    Strided temporary(int64_t floats_per_row = 1);
};

// How a routine goes through a vector. It cuts its scratch memory into equal slots, and takes a slot's worth at a time.
struct Method {
    int slots, written_slots;
    double start_cycles, repeat_cycles;  // for each round, and for each 64 elements
    bool is_packed = false;              // a slot is no longer than the data
    bool is_fine = is_packed;            // a slot is whole blocks, where others are multiples of 32 elements
    int slot_size = 4;                   // of an element
};

struct Routine {
    View tmp;                         // unset for a call that takes the UB that is free
    std::vector<Span> operands = {};  // the data that `tmp` must not lie on

    int64_t least_bytes = 0;    // with fewer in `tmp`, the routine cannot work
    int64_t advised_bytes = 0;  // the host function's minimum, where the routine may get by on less
    struct {
        int64_t bytes = 0, runs = 1, pitch = 0;
    } spoiled = {};

    double cycles = 0;  // with 0, each instruction has its own cost
    DType precision = DType::float32;
    bool estimates = false;  // divides by way of the reciprocal's estimate
    enum { NOT_AT_ALL, READS, READS_AND_RELEASES } scalar_unit = NOT_AT_ALL;  // how it takes the statistics
    bool keeps_mask = false;

    int64_t room() const;  // the bytes that the routine believes it has
    // Sets the need and the spoiled bytes of a routine that works in rounds of rows, and gives the rows of a round.
    // Those are `planned` by a tiling, or else as many as fit.
    int64_t split(int64_t rows, int64_t planned, int64_t fixed_bytes, int64_t row_bytes);
    // Likewise for one that makes do with the room that it has.
    void take(Need need, int64_t used_bytes);
    // Likewise, with the cycles, for one that goes through `count` elements.
    void follow(const Method& method, int64_t count, Need need);

    // Checks the scratch memory, and emits the instructions of `work` with the cost shared among them.
    void run(const std::function<void()>& work);
    void run_in_batches(const Rows& rows, int64_t floats_per_row, const std::function<void(Batch&)>& work);
    // For `work`: at least so many bytes for its temporaries, within what is spoiled if that is enough.
    View memory(int64_t bytes) const;
    void in_batches(const Rows& rows, int64_t floats_per_row, const std::function<void(Batch&)>& work) const;

private:
    void check_scratch();
    void emit_shares(std::vector<op::Formula>& rows) const;
};

// Leaves junk in a source that the routine uses as scratch memory, unless a result lies on it.
void spoil(const Span& source, std::initializer_list<Span> results);
// UB that no buffer has taken: as much as there is between the two sizes.
View free_memory(int64_t least_bytes, int64_t most_bytes);

}  // namespace npuviz::library
