// Comes before a source that holds both kernels and their binding.
#pragma once

#include "prelude.h"

extern "C" [[noreturn]] void __assert_fail(const char*, const char*, unsigned, const char*) noexcept;

// torch's headers use `assert` where only the system's will do.
#pragma push_macro("assert")
#define NDEBUG
#undef assert
#define assert(...) ((void)0)
#include NPUVIZ_TORCH_HEADERS
#undef NDEBUG
#pragma pop_macro("assert")

#include "device_prelude.h"

namespace npuviz {
bool is_first_registration(const char* file, uint32_t line, int key);
}

// Each kind of core has its own build of the source, and torch lets only one of them register.
namespace torch::detail {
struct FirstLibraryInit {
    FirstLibraryInit(Library::Kind kind, void (*define)(Library&), const char* space,
                     std::optional<c10::DispatchKey> key, const char* file, uint32_t line) {
        if (npuviz::is_first_registration(file, line, int(key.value_or(c10::DispatchKey()))))
            new TorchLibraryInit(kind, define, space, key, file, line);
    }
};
}  // namespace torch::detail
#define TorchLibraryInit FirstLibraryInit
