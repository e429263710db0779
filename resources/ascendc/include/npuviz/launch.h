// Starting a kernel. `name<<<blocks, ...>>>(...)` is rewritten to NPUVIZ_LAUNCH(name)(blocks, ...)(...).
#pragma once

#include <initializer_list>
#include <utility>

#include "npuviz/system.h"

namespace npuviz {

using Arguments = std::initializer_list<Argument>;

void run_kernel(const char* name, int64_t blocks, Arguments arguments, void (*call)(void*), void* closure);
[[noreturn]] void refuse_arguments(const char* name, size_t wanted, size_t given);
[[noreturn]] void refuse_launch(const char* reason);
void force_kernel_type(int cube_cores, int vector_cores);

// Marks the frames that only lead to the kernel, which users do not see.
struct Launching {};

template <class Kernel>
struct Launch {
    const char* name;
    Kernel kernel;
    int64_t blocks;

    template <class... Values>
    void operator()(Values... values) {
        auto call = [&] { kernel(Launching{}, values...); };
        run_kernel(name, blocks, {values...}, [](void* closure) { (*static_cast<decltype(call)*>(closure))(); }, &call);
    }
};

template <class Kernel>
auto configure(const char* name, Kernel kernel) {
    return [=](int64_t blocks, auto...) { return Launch<Kernel>{name, kernel, blocks}; };
}

// For a caller that cannot see the kernel's signature. A struct may come by value or by pointer.
template <class T>
T converted(const Argument& argument) {
    if constexpr (std::is_pointer_v<T> || std::is_enum_v<T>) return (T)argument.whole;
    else if constexpr (std::is_arithmetic_v<T> || is_float(dtype_of<T>))
        return argument.kind == Argument::REAL ? T(argument.real) : T(argument.whole);
    else return *(const T*)argument.whole;
}

template <class... Parameters, size_t... positions>
void launch_converted(const char* name, void (*kernel)(Parameters...), int64_t blocks, Arguments arguments,
                      std::index_sequence<positions...>) {
    if (arguments.size() != sizeof...(Parameters)) refuse_arguments(name, sizeof...(Parameters), arguments.size());
    const auto call = [=](Launching, auto... values) { kernel(values...); };
    configure(name, call)(blocks)(converted<std::decay_t<Parameters>>(arguments.begin()[positions])...);
}

template <class... Parameters>
void launch_converted(const char* name, void (*kernel)(Parameters...), int64_t blocks, Arguments arguments) {
    launch_converted(name, kernel, blocks, arguments, std::index_sequence_for<Parameters...>{});
}

// For generated drivers: the tensor that the run's arguments give at a position, and new memory with these bytes.
uint8_t* given_tensor(int position);
uint8_t* device_copy(const void* data, size_t bytes);
uint8_t* device_workspace(size_t bytes);

struct ListedTensor {
    uint8_t* data;
    std::initializer_list<uint64_t> shape;
};
uint8_t* device_list(std::initializer_list<ListedTensor> members);  // as ListTensorDesc reads it

void* gm_alloc(size_t bytes);
void gm_free(void* pointer);

}  // namespace npuviz

#define NPUVIZ_LAUNCH(...) \
    npuviz::configure(#__VA_ARGS__, [&](npuviz::Launching, auto&... values) { __VA_ARGS__(values...); })
#define ACLRT_LAUNCH_KERNEL(kernel) aclrtlaunch_##kernel
#define ICPU_RUN_KF(kernel, blocks, ...) NPUVIZ_LAUNCH(kernel)(blocks)(__VA_ARGS__)
#define ICPU_SET_TILING_KEY(key) (npuviz::tiling_key = (key))

enum class KernelMode { MIX_MODE, AIC_MODE, AIV_MODE, MIX_AIC_1_1 };

namespace AscendC {

using ::KernelMode;

inline void* GmAlloc(size_t bytes) { return npuviz::gm_alloc(bytes); }
inline void GmFree(void* pointer) { npuviz::gm_free(pointer); }
inline void SetKernelMode(KernelMode mode) {
    npuviz::force_kernel_type(mode != KernelMode::AIV_MODE, mode == KernelMode::MIX_MODE ? 2 : mode != KernelMode::AIC_MODE);
}

}  // namespace AscendC
