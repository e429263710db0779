// The labels of what lies in the program's memory. Code that is not traced may write there too, so a label holds only
// while its bytes are those that it was stored with.
#pragma once

#include <cstring>
#include <functional>

#include "labels.h"

namespace npuviz::scalar {

constexpr uintptr_t PAGE_BYTES = 1 << 14, KNOWN_PAGES = 1 << 10;

struct Page {
    uint8_t marks[PAGE_BYTES + 8];  // 0, UNSET_MARK, or FIRST_MARK plus how far the byte is into a labelled value
    uint8_t sizes[PAGE_BYTES];      // these three at a value's first byte
    Source sources[PAGE_BYTES];
    uint64_t values[PAGE_BYTES];
};

struct KnownPage {
    uintptr_t number;
    Page* page;
};
extern KnownPage known_pages[KNOWN_PAGES];
Page* look_up_page(uintptr_t number);

inline Page* page_of(uintptr_t address) {
    const uintptr_t number = address / PAGE_BYTES;
    const KnownPage& known = known_pages[number % KNOWN_PAGES];
    return known.number == number ? known.page : look_up_page(number);
}

// For up to 8 bytes.
inline bool is_marked(uintptr_t address, int bytes) {
    const Page* page = page_of(address);
    if (!page) return false;
    uint64_t marks;
    __builtin_memcpy(&marks, page->marks + address % PAGE_BYTES, 8);
    return marks << (64 - 8 * bytes);
}

bool is_unset(uintptr_t address, size_t bytes);
Label label_at(uintptr_t address, size_t bytes);  // of a part of a value, or of several, only the sources
void for_each_label(uintptr_t address, size_t bytes,
                    const std::function<void(uintptr_t at, int size, Label label)>& visit);

void set_label(uintptr_t address, size_t bytes, Label label);  // of the bytes that lie there now
void mark_unset(uintptr_t address, size_t bytes);
size_t unset_bytes_from(uintptr_t address);
void clear_labels(uintptr_t address, size_t bytes);
void copy_labels(uintptr_t target, uintptr_t source, size_t bytes);

}  // namespace npuviz::scalar
