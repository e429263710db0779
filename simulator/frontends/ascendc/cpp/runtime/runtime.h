// What the runtime offers to the code that lowers an API call to instructions.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <utility>

#include "isa.h"  // generated from simulator/isa: op::Copy and its kin, fields::..., and the enums in isa::
#include "messages.h"
#include "npuviz/queues.h"

#define NPUVIZ_PRINTF(format_position) __attribute__((format(printf, format_position, format_position + 1)))

namespace npuviz {

constexpr int64_t BLOCK_BYTES = 32;
constexpr int64_t ceil_div(int64_t count, int64_t unit) { return (count + unit - 1) / unit; }
constexpr int64_t round_up(int64_t count, int64_t unit) { return ceil_div(count, unit) * unit; }

// Records and executes an instruction at the user's line, and fills in its result fields:
//     op::Copy copy; copy.dst = dst; copy.src = src; copy.burst_blocks = 8; emit(copy);
// An instruction that only the other kind of core has is skipped, as on the chip.
void emit(Row& row);
inline void emit(Row&& row) { emit(row); }
void emit_with_unit_flag(Row& row);  // for an Mmad or Fixpipe that the hardware orders with the other

// While one lives, the instructions emitted wait for earlier ones that touch the same local bytes, with no flags.
// It is for the inside of a library call, which the vendor's library keeps in order itself.
struct KeptInOrder {
    explicit KeptInOrder(isa::Ordering ordering = isa::Ordering::ALL);
    ~KeptInOrder();
    int64_t outer;
};

// Findings, at the user's line.
void report_error(const char* kind, const Message& message);
void report_warning(const char* kind, const Message& message);
[[noreturn]] void stop(const char* kind, const Message& message);
inline Value name_of(const View& view) { return tensor_name(view.tensor); }
const char* name_of(DType dtype);
const char* name_of(Buffer buffer);
const char* name_of(pipe_t pipe);

// The chip
int64_t capacity_of(Buffer buffer);
int64_t cube_core_count();
int64_t vector_core_count();
int chip_generation();
// What an instruction takes on this chip: as its first source, or else its destination; and as its destination.
inline Types types_of(const Row& row) { return OP_FACTS[row.opcode].types[chip_generation()]; }
inline Types result_types_of(const Row& row) { return OP_FACTS[row.opcode].result_types[chip_generation()]; }

// The current core
bool is_cube_core();
isa::Atomic atomic_mode();  // what SetAtomicAdd and its kin left
DType atomic_dtype();

// A `State` of the current core's own, made afresh for each block. Its `finish()`, if any, runs when the kernel ends.
struct CoreState {
    virtual ~CoreState() = default;
    virtual void finish() {}
};
CoreState& core_state(const void* key, CoreState* (*make)());
template <class State>
State& per_core() {
    static const char key = 0;
    return static_cast<State&>(core_state(&key, []() -> CoreState* { return new State; }));
}

// Reports at the end of the kernel, as `state-left-on` at the current line, unless it is called again with `on` false.
void expect_reset(const Message& message, bool on);

// Memory of a library call's own, under a name that users see. `copy` tells apart the halves of a double buffer.
View local_tensor(const char* name, Buffer buffer, int64_t address, int64_t bytes, DType dtype, int copy = 0);
int64_t allocated_bytes(Buffer buffer);          // the end of what the kernel has taken so far
int64_t allocate(Buffer buffer, int64_t bytes);  // takes the next free addresses for good, as InitBuffer does
View scratch_tensor(const char* name, int64_t bytes, DType dtype, int64_t skipped_bytes = 0);  // in UB that is free
View global_scratch(const char* name, int64_t bytes, DType dtype);  // new global memory; keep it for reuse
int64_t bytes_left(const View& view);                               // from the view to the end of its tensor
int64_t local_address(const View& view);                            // in its buffer

// A set and its wait, on a free id. sync.h and queues.h have set_flag, wait_flag, barrier and take_event.
void hand_over(pipe_t source, pipe_t target);
// Likewise on the id that FetchEventID gives, as the vendor's calls do. A flag that the kernel numbers may clash.
void hand_over_by_fetched_id(pipe_t source, pipe_t target);
// The flags of a call whose result the scalar unit writes: it waits for V, and then V and MTE3 wait for it.
void pass_through_scalar_unit();

// Runs `work` as the block's cube core, once this core's earlier MTE3 work is done, and gives a ticket. Awaiting the
// ticket holds this core until the work's fixpipes are done. On a cube core it just runs `work`.
using Ticket = int64_t;
Ticket on_cube_core(const std::function<void()>& work);
void await_ticket(Ticket ticket);
void give_way();  // lets the other cores take a turn

}  // namespace npuviz
