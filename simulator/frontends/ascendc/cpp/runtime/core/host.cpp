// Loads and runs the user's program, and gets back out of it however it ends.
#include "host.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>

#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#include "cores.h"
#include "files.h"
#include "memory.h"

namespace npuviz {

Setup setup;
StackRange current_stack;
bool is_guarded, has_stopped;

namespace {

enum Exit { RETURNED, LEFT, SIGNALLED };
constexpr int FATAL_SIGNALS[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP, SIGALRM};
constexpr double SOON_SECONDS = 0.001;
constexpr int SIGNAL_COUNT = sizeof FATAL_SIGNALS / sizeof(int);

sigjmp_buf way_out;
pthread_t program_thread;
std::vector<std::pair<uintptr_t, uintptr_t>> users_code;  // the start and end of each library's
int tidying_attempts;
volatile bool is_overtime;
struct {
    int number;
    uintptr_t address;
    Backtrace backtrace;
} caught;

// Gives what was left of the last.
double set_alarm(double seconds) {
    itimerval timer{}, last{};
    timer.it_value = {time_t(seconds), suseconds_t((seconds - time_t(seconds)) * 1e6)};
    setitimer(ITIMER_REAL, &timer, &last);
    return last.it_value.tv_sec + last.it_value.tv_usec * 1e-6;
}

std::pair<uintptr_t, uintptr_t> counter_and_frame(const ucontext_t& interrupted) {
#if defined(__x86_64__)
    return {interrupted.uc_mcontext.gregs[REG_RIP], interrupted.uc_mcontext.gregs[REG_RBP]};
#else
    return {interrupted.uc_mcontext.pc, interrupted.uc_mcontext.regs[29]};
#endif
}

bool is_users(uintptr_t address) {
    return std::any_of(users_code.begin(), users_code.end(),
                       [&](auto code) { return code.first <= address && address < code.second; });
}

void on_signal(int number, siginfo_t* info, void* interrupted) {
    if (!pthread_equal(pthread_self(), program_thread)) {
        if (number == SIGALRM) pthread_kill(program_thread, number);
        else signal(number, SIG_DFL), raise(number);
        return;
    }
    const auto [counter, frame] = counter_and_frame(*static_cast<ucontext_t*>(interrupted));
    if (number == SIGALRM && !is_users(counter)) {
        is_overtime = true;  // only the user's own code is safe to leave half way
        return void(set_alarm(SOON_SECONDS));
    }
    caught.number = number, caught.address = uintptr_t(info->si_addr);
    caught.backtrace.returns[0] = counter + 1, caught.backtrace.depth = 1;
    caught.backtrace.walk(frame);
    siglongjmp(way_out, SIGNALLED);
}

void swap_handlers(struct sigaction* handlers, stack_t& stack) {
    for (int at = 0; at < SIGNAL_COUNT; ++at) {
        const struct sigaction wanted = handlers[at];
        sigaction(FATAL_SIGNALS[at], &wanted, &handlers[at]);
    }
    const stack_t wanted = stack;
    sigaltstack(&wanted, &stack);
}

// After the program, whose stacks are gone. Each step may ask, and so come back here through `way_out`.
void tidy_up(Exit how) {
    setup.seconds_left = std::max(set_alarm(0), SOON_SECONDS);
    stop_watching_files();
    running = nullptr;
    if (tidying_attempts++ > 2) return;
    if (how == SIGNALLED) ask::signalled(place_of(caught.backtrace).id, caught.number, int64_t(caught.address));
    abandon_launch();
    send_repeat_counts();
}

}  // namespace

Reply request(const char* name, Words words, const Words& more, const std::string& text) {
    Reply reply{};
    int64_t goes_on = 0;
    words.insert(words.end(), more.begin(), more.end());
    on_main_stack([&] { goes_on = setup.answer(name, words.data(), words.size(), text.c_str(), reply.words); });
    if (!goes_on) leave_program();
    return reply;
}

void leave_program() {
    if (!is_guarded) throw std::runtime_error("npuviz has stopped the run");
    siglongjmp(way_out, LEFT);
}

void check_time() {
    if (!is_overtime) return;
    is_overtime = false;
    ask::signalled(here().place->id, SIGALRM, 0);
}

std::string formatted(const char* format, va_list values) {
    va_list again;
    va_copy(again, values);
    std::string text(std::max(std::vsnprintf(nullptr, 0, format, values), 0), '\0');
    std::vsnprintf(text.data(), text.size() + 1, format, again);
    va_end(again);
    return text;
}

std::string text_of(const char* format, ...) {
    va_list values;
    va_start(values, format);
    std::string text = formatted(format, values);
    va_end(values);
    return text;
}

int64_t capacity_of(Buffer buffer) { return setup.capacities[int(buffer)]; }
int64_t cube_core_count() { return setup.cube_cores; }
int64_t vector_core_count() { return setup.vector_cores; }
int chip_generation() { return setup.generation; }

void guarded(const std::function<void()>& work) {
    static char signal_stack[256 << 10];
    static struct sigaction handlers[SIGNAL_COUNT];
    static stack_t stack;
    program_thread = pthread_self(), tidying_attempts = 0, is_guarded = true;
    current_stack = {0, uintptr_t(__builtin_frame_address(0))};
    stack.ss_sp = signal_stack, stack.ss_size = sizeof signal_stack;
    for (auto& handler : handlers)
        handler.sa_sigaction = on_signal, handler.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
    swap_handlers(handlers, stack);
    const int how = sigsetjmp(way_out, 1);
    if (how == RETURNED) {
        set_alarm(setup.seconds_left);
        work();
    }
    tidy_up(Exit(how));
    is_guarded = false, has_stopped |= how != RETURNED;
    swap_handlers(handlers, stack);
}

extern "C" void npuviz_start(const Setup* given) { setup = *given, has_stopped = false; }

extern "C" int64_t npuviz_load(const char* path, int64_t code_bytes, bool is_host) {
    link_map* loaded = nullptr;
    guarded([&] {
        if (!is_host) open_ub_window(), watch_files(path);  // a static stream is opened as the program loads
        // A host may refer to the tiling of other chips, which it never calls and which is not built.
        void* library = dlopen(path, (is_host ? RTLD_LAZY : RTLD_NOW) | RTLD_LOCAL);
        if (!library) ask::refuse_library(dlerror());
        if (!is_host) watch_files(path);
        dlinfo(library, RTLD_DI_LINKMAP, &loaded);
        users_code.emplace_back(loaded->l_addr, code_bytes ? loaded->l_addr + code_bytes : uintptr_t(loaded->l_ld));
    });
    return loaded ? loaded->l_addr : 0;
}

extern "C" void npuviz_run_main(int64_t main, Span arguments) {
    guarded([&] {
        watch_files("");
        ask::returned(-1, reinterpret_cast<int (*)(int, char**)>(main)(arguments.count - 1, (char**)arguments.words));
    });
}

extern "C" const char* npuviz_exported_symbol_at(int64_t address) {
    Dl_info found{};
    return dladdr(reinterpret_cast<void*>(address), &found) && found.dli_sname ? found.dli_sname : "";
}

// The caller frees nothing: the text lasts until the next call.
extern "C" const char* npuviz_demangle(const char* symbol) {
    static char* text = nullptr;
    std::free(text);
    text = abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr);
    return text ? text : symbol;
}

extern "C" void npuviz_exit(int status) {
    ask::returned(here().place->id, status);
    leave_program();
}

}  // namespace npuviz
