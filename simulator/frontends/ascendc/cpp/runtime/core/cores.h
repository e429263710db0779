// The cores of a launch. Each runs the kernel on a fiber of its own, and gives way when it must wait.
#pragma once

#include <ucontext.h>

#include <memory>

#include "places.h"
#include "stack_log.h"

namespace npuviz {

// The sentence for a wait that never ends, given who waits and at which line.
using WaitWording = std::function<Message(const Value& who, const Value& line)>;

struct Core {
    bool is_cube;
    int64_t block, sub_block, index;  // `index` is the physical core's, among its kind
    int64_t context = -1, steps = 0;
    std::vector<std::pair<const void*, std::unique_ptr<CoreState>>> states;

    // Its fiber
    ucontext_t registers;
    StackRange stack{};
    StackLog log;
    bool finished = false;
    std::function<bool()> can_go_on;  // set while it waits
    WaitWording waits_for;
    Place* waits_at = nullptr;

    int64_t rank() const;  // GetBlockIdx
    std::string name() const;
};

struct LaunchShape {
    int64_t number = 0, blocks = 0;
    int cube_cores = 0, vector_cores = 0;  // in each block
    bool meets = true;                     // the type of kernel has cross-core flags
};
extern LaunchShape launch;
extern uint8_t* operator_workspace;  // all of it, while an operator's kernel runs; the kernel is passed its own part
extern bool lacks_batch_mode;        // an operator's kernel runs, and its tiling function has not asked for that mode

extern Core* running;  // whose fiber this is; null in host code
Core& core();          // for whom instructions are recorded: `running`, or the cube core that serves it
void act_as(Core& core);
Core* cube_core_of_block();

void wait_until(std::function<bool()> can_go_on, WaitWording waits_for);
void on_main_stack(const std::function<void()>& call);
void abandon_launch();

// On a cube core, a TPipe sets the flags M_MTE1 0 to 2 when it is made, and waits for them when it ends.
void raise_system_flags();
void lower_system_flags();

void reset_meetings();
void report_leftover_meetings();
void note_ended_core(const Core& ended);
void note_served_matmul(bool sends_messages);  // on a vector core

}  // namespace npuviz
