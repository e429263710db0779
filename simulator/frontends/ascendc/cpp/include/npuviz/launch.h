// Starting a kernel. `name<<<blocks, ...>>>(...)` is rewritten to `configure(blocks, ...), name(...)`, and each kernel
// is given a first statement that launches it if the host has called it (build/rewriting.py).
#pragma once

#include <initializer_list>
#include <utility>

#include "npuviz/system.h"

namespace npuviz {

using Arguments = std::initializer_list<Argument>;

bool is_on_host();
void set_blocks(int64_t blocks);
void set_stream(void* stream);  // without this, the next launch is over when its call returns
void force_kernel_type(int cube_cores, int vector_cores);
// `caller` is an address in the kernel. Each core gets `call` with the kernel as it is built for its kind.
void run_kernel(const char* name, const void* caller, Arguments arguments, void (*call)(void* kernel, void* closure),
                void* closure);
void launch_kernel(const char* name, const void* caller, Arguments arguments, void (*call)(void*, void*),
                   void* closure);  // the same, from any host code
[[noreturn]] void refuse_arguments(const char* name, size_t wanted, size_t given);
[[noreturn]] void refuse_field(const char* name, const Argument& value);

template <class T>
void* as_stream(const T& value) {
    if constexpr (std::is_convertible_v<T, void*>) return value;
    else return nullptr;
}

// The stream comes last.
template <class... Rest>
void configure(int64_t blocks, const Rest&... rest) {
    void* stream = nullptr;
    ((stream = as_stream(rest)), ...);
    set_blocks(blocks), set_stream(stream);
}

template <class... Parameters>
struct Launch {
    static void start(const char* name, Parameters&... values) {
        auto call = [&](void* kernel) { reinterpret_cast<void (*)(Parameters...)>(kernel)(values...); };
        launch_kernel(
            name, __builtin_return_address(0), {values...},
            [](void* kernel, void* closure) { (*static_cast<decltype(call)*>(closure))(kernel); }, &call);
    }
};

// In a launch, the vendor's compiler takes a `void*` for any pointer.
template <class T>
struct AnyPointer {
    T* pointer;
    AnyPointer(T* given) : pointer(given) {}
    template <class Void, class = std::enable_if_t<std::is_void_v<Void>>>
    AnyPointer(Void* given) : pointer((T*)given) {}
    operator T*() const { return pointer; }
};

template <class T>
using Accepted = std::conditional_t<std::is_pointer_v<T>, AnyPointer<std::remove_pointer_t<T>>, T>;

template <class... Parameters>
auto taking_void(void (*kernel)(Parameters...)) {
    return [kernel](Accepted<Parameters>... values) { kernel(values...); };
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
void call_kernel(void (*kernel)(Parameters...), const Argument* arguments, std::index_sequence<positions...>) {
    kernel(converted<std::decay_t<Parameters>>(arguments[positions])...);
}

template <class... Parameters>
void call_kernel(const char* name, void (*kernel)(Parameters...), Arguments arguments) {
    if (arguments.size() != sizeof...(Parameters)) refuse_arguments(name, sizeof...(Parameters), arguments.size());
    call_kernel(kernel, arguments.begin(), std::index_sequence_for<Parameters...>{});
}

// For generated drivers: a value for a field of a tiling struct, and new memory with the struct's bytes.
template <class T>
T field_value(const Argument& value, const char* name) {
    static_assert(std::is_convertible_v<int, T> || std::is_enum_v<T>,
                  "the tiling field is no number, so it takes a dict or a list");
    const T field = converted<T>(value);
    if constexpr (std::is_integral_v<T>) {
        if (value.kind == Argument::REAL ? double(field) != value.real : int64_t(field) != value.whole)
            refuse_field(name, value);
    }
    return field;
}
uint8_t* device_copy(const void* data, size_t bytes);

void* gm_alloc(size_t bytes);
void gm_free(void* pointer);

}  // namespace npuviz

// The header that the vendor's build writes for each kernel, and its other half, which goes beside the kernel.
#define NPUVIZ_DECLARE_LAUNCHER(name)                                               \
    void npuviz_launch_##name(npuviz::Arguments arguments);                         \
    template <class... Values>                                                      \
    uint32_t aclrtlaunch_##name(uint32_t blocks, void* stream, Values... values) {  \
        npuviz::configure(blocks, stream);                                          \
        return npuviz_launch_##name({values...}), 0;                                \
    }
#define NPUVIZ_DEFINE_LAUNCHER(name, ...) \
    void npuviz_launch_##name(npuviz::Arguments arguments) { npuviz::call_kernel(#name, __VA_ARGS__, arguments); }

#define ACLRT_LAUNCH_KERNEL(kernel) aclrtlaunch_##kernel
#define ICPU_RUN_KF(kernel, blocks, ...) (npuviz::set_blocks(blocks), kernel(__VA_ARGS__))
#define ICPU_SET_TILING_KEY(key) (npuviz::tiling_key = (key))

enum class KernelMode { MIX_MODE, AIC_MODE, AIV_MODE, MIX_AIC_1_1 };

namespace AscendC {

using ::KernelMode;

inline void* GmAlloc(size_t bytes) { return npuviz::gm_alloc(bytes); }
inline void GmFree(void* pointer) { npuviz::gm_free(pointer); }
inline void SetKernelMode(KernelMode mode) {
    npuviz::force_kernel_type(mode != KernelMode::AIV_MODE,
                              mode == KernelMode::MIX_MODE ? 2 : mode != KernelMode::AIC_MODE);
}

}  // namespace AscendC
