// Sends the program's file operations to a stage (host/program_files.py).
//
// The C library was loaded long before the program, so defining `fopen` again would replace nothing. Instead the
// addresses that the program and the C++ library have been given for such functions are overwritten.
#include "files.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstring>
#include <map>

#include "places.h"

namespace npuviz {

namespace {

enum Access { LOOK, READ, UPDATE, REPLACE, REMOVE, COMMAND };

bool is_watching;
pthread_t program_thread;
std::string watched_program;
thread_local bool is_asking;

const char* staged(const char* path, Access access) {
    if (!is_watching || is_asking || !path || !*path) return path;
    const int error = errno;
    is_asking = true;
    Reply reply{{int64_t(path)}};
    if (is_program_thread()) {
        reply.words[0] = ask::file(here().place->id, access, int64_t(path));
    } else if (const int64_t words[] = {-1, access, int64_t(path)}; !setup.answer("file", words, 3, "", reply.words)) {
        reply = {{int64_t("")}};  // only the program's own thread can leave it
    }
    is_asking = false, errno = error;
    return reinterpret_cast<const char*>(reply[0]);
}

Access of_mode(const char* mode) {
    return *mode == 'w' && !std::strchr(mode, 'x') ? REPLACE : std::strpbrk(mode, "wa+") ? UPDATE : READ;
}
Access of_flags(int flags) { return flags & O_TRUNC ? REPLACE : flags & (O_WRONLY | O_RDWR | O_CREAT) ? UPDATE : READ; }

const char* staged_at(int folder, const char* path, Access access) {
    if (folder == AT_FDCWD || *path == '/') return staged(path, access);
    char base[PATH_MAX] = {};
    if (readlink(text_of("/proc/self/fd/%d", folder).c_str(), base, sizeof base - 1) < 0) return path;
    thread_local std::string joined;
    return staged((joined = std::string(base) + "/" + path).c_str(), access);
}

FILE* staged_fopen(const char* path, const char* mode) { return fopen(staged(path, of_mode(mode)), mode); }
FILE* staged_freopen(const char* path, const char* mode, FILE* file) {
    return freopen(staged(path, of_mode(mode)), mode, file);
}
int staged_open(const char* path, int flags, mode_t mode) { return open(staged(path, of_flags(flags)), flags, mode); }
int staged_openat(int folder, const char* path, int flags, mode_t mode) {
    return openat(folder, staged_at(folder, path, of_flags(flags)), flags, mode);
}
int staged_unlinkat(int folder, const char* path, int flags) {
    return unlinkat(folder, staged_at(folder, path, REMOVE), flags);
}
int staged_rename(const char* from, const char* to) { return rename(staged(from, UPDATE), staged(to, REMOVE)); }

// For a function whose first argument is a path, and whose others, if any, are whole numbers or pointers.
constexpr struct {
    const char* name;
    Access access;
} PLAIN[] = {{"stat", LOOK},     {"stat64", LOOK},     {"access", LOOK},     {"opendir", LOOK},
             {"creat", REPLACE}, {"creat64", REPLACE}, {"truncate", UPDATE}, {"truncate64", UPDATE},
             {"chmod", UPDATE},  {"mkdir", REMOVE},    {"remove", REMOVE},   {"unlink", REMOVE},
             {"rmdir", REMOVE},  {"system", COMMAND},  {"popen", COMMAND}};

template <size_t position>
intptr_t staged_plain(const char* path, intptr_t second) {
    static const auto original =
        reinterpret_cast<intptr_t (*)(const char*, intptr_t)>(dlsym(RTLD_DEFAULT, PLAIN[position].name));
    return original(staged(path, PLAIN[position].access), second);
}

template <size_t... positions>
std::map<std::string_view, void*> replacements(std::index_sequence<positions...>) {
    return {{PLAIN[positions].name, (void*)staged_plain<positions>}...,
            {"fopen", (void*)staged_fopen},
            {"fopen64", (void*)staged_fopen},
            {"freopen", (void*)staged_freopen},
            {"freopen64", (void*)staged_freopen},
            {"open", (void*)staged_open},
            {"open64", (void*)staged_open},
            {"__open_2", (void*)staged_open},
            {"openat", (void*)staged_openat},
            {"openat64", (void*)staged_openat},
            {"unlinkat", (void*)staged_unlinkat},
            {"rename", (void*)staged_rename}};
}

int replace_imports(dl_phdr_info* object, size_t, void* program) {
    static const auto replaced = replacements(std::make_index_sequence<std::size(PLAIN)>());
    const std::string_view name = object->dlpi_name;
    if (name != static_cast<const char*>(program) && name.find("/libstdc++") == name.npos &&
        name.find("/libc++") == name.npos)
        return 0;
    const uintptr_t base = object->dlpi_addr, page_bytes = sysconf(_SC_PAGESIZE);
    std::map<int64_t, uintptr_t> tags;
    for (const ElfW(Phdr)* header = object->dlpi_phdr; header < object->dlpi_phdr + object->dlpi_phnum; ++header) {
        if (header->p_type != PT_DYNAMIC) continue;
        for (auto* entry = reinterpret_cast<ElfW(Dyn)*>(base + header->p_vaddr); entry->d_tag; ++entry)
            tags[entry->d_tag] = entry->d_un.d_val;
    }
    const auto address = [&](int64_t tag) {
        return tags[tag] < base ? tags[tag] + base : tags[tag];
    };  // glibc has added it
    const auto* symbols = reinterpret_cast<const ElfW(Sym)*>(address(DT_SYMTAB));
    const auto* names = reinterpret_cast<const char*>(address(DT_STRTAB));
    for (const auto& [table, bytes] : {std::pair{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}}) {
        const auto* first = reinterpret_cast<const ElfW(Rela)*>(address(table));
        for (const auto* entry = first; entry < first + tags[bytes] / sizeof *first; ++entry) {
            const ElfW(Sym)& symbol = symbols[ELF64_R_SYM(entry->r_info)];
            const auto found = replaced.find(names + symbol.st_name);
            if (found == replaced.end() || symbol.st_shndx != SHN_UNDEF) continue;
            const uintptr_t slot = base + entry->r_offset;
            if (mprotect(reinterpret_cast<void*>(slot & -page_bytes), page_bytes, PROT_READ | PROT_WRITE)) continue;
            *reinterpret_cast<void**>(slot) = found->second;
        }
    }
    return 0;
}

}  // namespace

void watch_files(const char* program) {
    is_watching = true, program_thread = pthread_self(), watched_program = program;
    dl_iterate_phdr(replace_imports, watched_program.data());
}

// Instrumented code calls this once it is loaded, before any constructor of its own can open a file.
extern "C" void __tsan_init() {
    if (is_watching) dl_iterate_phdr(replace_imports, watched_program.data());
}

bool is_program_thread() { return pthread_equal(pthread_self(), program_thread); }

void stop_watching_files() { is_watching = false; }

std::FILE* open_to_read(const char* path) { return std::fopen(staged(path, READ), "rb"); }

}  // namespace npuviz
