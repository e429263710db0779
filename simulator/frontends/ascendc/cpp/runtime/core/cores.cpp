#include "cores.h"

#include <sys/mman.h>

#include <list>
#include <optional>

#include "../scalar/scalar.h"
#include "memory.h"
#include "npuviz/launch.h"

int64_t block_idx, block_num;

namespace npuviz {

LaunchShape launch;
Core* running;

namespace {

constexpr size_t STACK_BYTES = 2 << 20, GUARD_BYTES = 1 << 20;
constexpr int64_t MAX_BLOCKS = 65535;

int64_t vector_cores_per_cube() { return vector_core_count() / cube_core_count(); }

// The cores of one block. They take their physical cores together, and give them up together.
using Group = std::list<Core>;

std::vector<Group> groups;  // by physical place; empty once it has no more blocks to run
std::vector<StackRange> spare_stacks;
Core *acting, *recorded;
ucontext_t scheduler;
const std::function<void()>* errand;  // what a fiber wants done on the main stack
void (*call_on_core)(void* kernel, void* closure);
void *cube_kernel, *vector_kernel, *kernel_closure;
std::optional<int64_t> configured_blocks;
int forced_cube_cores = -1, forced_vector_cores = -1;

StackRange take_stack() {
    if (spare_stacks.empty()) {
        auto* start =
            static_cast<char*>(mmap(nullptr, GUARD_BYTES + STACK_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
        if (start == MAP_FAILED || mprotect(start + GUARD_BYTES, STACK_BYTES, PROT_READ | PROT_WRITE)) {
            stop("limit", {"runtime.no-stack"});
        }
        return {uintptr_t(start + GUARD_BYTES), uintptr_t(start + GUARD_BYTES + STACK_BYTES)};
    }
    const StackRange stack = spare_stacks.back();
    spare_stacks.pop_back();
    return stack;
}

void fiber_main() {
    call_on_core(running->is_cube ? cube_kernel : vector_kernel, kernel_closure);
    finish_raw_store();
    for (size_t at = 0; at < running->states.size(); ++at) running->states[at].second->finish();
    running->finished = true;
    note_ended_core(*running);
}

void start_block(Group& group, int64_t place, int64_t block) {
    for (int at = 0; at < launch.cube_cores + launch.vector_cores; ++at) {
        Core& added = group.emplace_back();
        added.is_cube = at < launch.cube_cores;
        added.block = block, added.sub_block = added.is_cube ? 0 : at - launch.cube_cores;
        added.index = added.is_cube || !launch.cube_cores ? place : vector_cores_per_cube() * place + added.sub_block;
        added.stack = take_stack();
        getcontext(&added.registers);
        added.registers.uc_stack.ss_sp = reinterpret_cast<void*>(added.stack.low);
        added.registers.uc_stack.ss_size = STACK_BYTES;
        added.registers.uc_link = &scheduler;
        makecontext(&added.registers, fiber_main, 0);
    }
}

void end_block(Group& group) {
    for (Core& ended : group) {
        ended.log.send(ended.context, ended.stack.high);
        scalar::end_trace(&ended);
        spare_stacks.push_back(ended.stack);
    }
    group.clear();
    acting = recorded = nullptr;
}

void take_turn(Core& next) {
    const StackRange main_stack = current_stack;
    next.can_go_on = nullptr;
    act_as(next);
    do {
        running = &next, current_stack = next.stack, errand = nullptr;
        swapcontext(&scheduler, &next.registers);
        running = nullptr, current_stack = main_stack;
        if (errand) (*errand)();
    } while (errand);
}

[[noreturn]] void report_deadlock(int64_t unstarted_blocks) {
    std::vector<Core*> waiting;
    for (Group& group : groups) {
        for (Core& member : group) {
            if (!member.finished) waiting.push_back(&member);
        }
    }
    std::vector<Value> said{Message{"cores.deadlock"}};
    std::vector<const Place*> told;
    for (Core* first : waiting) {
        if (std::find(told.begin(), told.end(), first->waits_at) != told.end()) continue;
        told.push_back(first->waits_at);
        const auto alike = std::count_if(waiting.begin(), waiting.end(),
                                         [&](Core* other) { return other->waits_at == first->waits_at; });
        const Message several{"cores.and-others", {{"core", first->name()}, {"count", alike - 1}}};
        said.push_back(
            first->waits_for(alike > 1 ? Value(several) : Value(first->name()), line_of_place(first->waits_at->id)));
    }
    if (unstarted_blocks) {
        said.push_back(Message{"cores.unstarted", {{"count", unstarted_blocks}, {"most", groups.size()}}});
    }
    act_as(*waiting[0]);
    report_at(*waiting[0]->waits_at, "deadlock", "error", sentences(said));
    ask::halt();
}

void run_blocks() {
    const int64_t places = std::min(launch.blocks, launch.cube_cores ? cube_core_count() : vector_core_count());
    groups.resize(places);
    for (int64_t place = 0; place < places; ++place) start_block(groups[place], place, place);
    for (int64_t started = places, ended = 0; ended < launch.blocks;) {
        bool has_moved = false;
        for (int64_t place = 0; place < places; ++place) {
            Group& group = groups[place];
            for (Core& member : group) {
                if (member.finished || (member.can_go_on && !member.can_go_on())) continue;
                take_turn(member);
                has_moved = true;
            }
            if (group.empty() || !std::all_of(group.begin(), group.end(), [](Core& member) { return member.finished; }))
                continue;
            const int64_t next_block = group.front().block + places;
            end_block(group), ++ended;
            if (next_block < launch.blocks) start_block(group, place, next_block), ++started;
        }
        if (!has_moved) report_deadlock(launch.blocks - started);
    }
    groups.clear();
}

void switch_to_scheduler() {
    Core* const served = acting;
    swapcontext(&running->registers, &scheduler);
    if (acting != served) act_as(*served);
}

}  // namespace

int64_t Core::rank() const { return is_cube ? block : block * launch.vector_cores + sub_block; }
std::string Core::name() const { return text_of("%s%ld", is_cube ? "cube" : "vector", long(index)); }

Core& core() {
    if (!running) stop("crash", {"runtime.on-host"});
    return *acting;
}

void act_as(Core& next) {
    acting = &next;
    block_idx = next.block;
    if (recorded == &next) return;
    if (next.context < 0) next.context = ask::begin_block(next.is_cube, next.index, next.rank());
    else ask::resume(next.context);
    recorded = &next;
}

Core* cube_core_of_block() { return launch.cube_cores ? &groups[core().block % groups.size()].front() : nullptr; }
bool is_cube_core() { return core().is_cube; }

CoreState& core_state(const void* key, CoreState* (*make)()) {
    auto& states = core().states;
    for (auto& [known, state] : states) {
        if (known == key) return *state;
    }
    std::unique_ptr<CoreState> made(make());
    return *states.emplace_back(key, std::move(made)).second;
}

void give_way() {
    finish_raw_store();
    switch_to_scheduler();
}

void wait_until(std::function<bool()> can_go_on, WaitWording waits_for) {
    if (can_go_on()) return;
    running->waits_at = here().place;
    running->can_go_on = std::move(can_go_on), running->waits_for = std::move(waits_for);
    give_way();
}

// Python must not run on a fiber: it checks its stack's bounds.
void on_main_stack(const std::function<void()>& call) {
    if (!running) return call();
    errand = &call;
    swapcontext(&running->registers, &scheduler);
}

void abandon_launch() {
    if (groups.empty()) return;
    for (Group& group : groups) end_block(group);
    groups.clear();
}

void force_kernel_type(int cube_cores, int vector_cores) {
    forced_cube_cores = cube_cores, forced_vector_cores = vector_cores;
}

bool is_on_host() { return !running; }

void set_blocks(int64_t blocks) {
    if (running) stop("crash", {"runtime.nested-launch"});
    configured_blocks = blocks;
}

void refuse_arguments(const char* name, size_t wanted, size_t given) {
    ask::refuse(here().place->id, text_of("%s takes %zu arguments, but is given %zu", name, wanted, given));
}

void refuse_field(const char* name, const Argument& value) {
    const std::string number = value.kind == Argument::REAL ? text_of("%g", value.real) : std::to_string(value.whole);
    ask::refuse(here().place->id, text_of("the tiling field %s cannot hold %s", name, number.c_str()));
}

void run_kernel(const char* name, const void* caller, Arguments arguments, void (*call)(void*, void*), void* closure) {
    if (!configured_blocks)
        ask::refuse(here().place->id, text_of("the host calls the kernel %s without <<<blocks>>>", name));
    const int64_t blocks = *std::exchange(configured_blocks, std::nullopt);
    if (blocks < 1 || blocks > MAX_BLOCKS) {
        stop("illegal-operand", {"runtime.block-count", {{"kernel", name}, {"count", blocks}, {"most", MAX_BLOCKS}}});
    }
    Words memories;
    for (const Argument& argument : arguments) {
        const Allocation* allocation = argument.kind == Argument::POINTER ? allocation_near(argument.whole) : nullptr;
        memories.push_back(allocation ? allocation->memory : -1);
    }
    std::fflush(nullptr);
    ask::collect_output();
    const Reply type =
        ask::begin_launch(name, int64_t(caller), blocks, tiling_key, forced_cube_cores, forced_vector_cores, memories);
    launch = {launch.number + 1, block_num = blocks, int(type[0]), int(type[1]), bool(type[2])};
    system_workspace = operator_workspace || type[3] < 0 ? operator_workspace
                                                         : reinterpret_cast<uint8_t*>(arguments.begin()[type[3]].whole);
    cube_kernel = reinterpret_cast<void*>(type[4]), vector_kernel = reinterpret_cast<void*>(type[5]);
    call_on_core = call, kernel_closure = closure;
    launch_from_here();
    forget_global_tensors();
    note_launch_pointers(arguments);
    reset_meetings();
    run_blocks();
    report_leftover_meetings();
    ask::end_launch();
}

}  // namespace npuviz
