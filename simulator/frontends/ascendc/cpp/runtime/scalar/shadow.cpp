#include "shadow.h"

#include <algorithm>
#include <cstdlib>
#include <unordered_map>

namespace npuviz::scalar {

KnownPage known_pages[KNOWN_PAGES];

namespace {

constexpr uint8_t UNSET_MARK = 1, FIRST_MARK = 2, HAS_FAULT = 0x80;
constexpr size_t MAX_VALUE_BYTES = 64, MAX_PAGES = 1024;

std::unordered_map<uintptr_t, Page*> pages;
std::unordered_map<uintptr_t, Fault> faults;  // by their values' addresses

Page* make_page(uintptr_t address) {
    if (Page* page = page_of(address); page || pages.size() == MAX_PAGES) return page;
    pages[address / PAGE_BYTES] = static_cast<Page*>(std::calloc(1, sizeof(Page)));
    return look_up_page(address / PAGE_BYTES);
}

uint8_t mark_at(uintptr_t address) {
    const Page* page = page_of(address);
    return page ? page->marks[address % PAGE_BYTES] : 0;
}

uint64_t first_word(uintptr_t address, size_t bytes) {
    uint64_t word = 0;
    std::memcpy(&word, reinterpret_cast<const void*>(address), std::min<size_t>(bytes, 8));
    return word;
}

template <class Visit>
void for_each_page(uintptr_t address, size_t bytes, Visit visit) {
    for (const uintptr_t end = address + bytes; address < end;) {
        const size_t length = std::min(end - address, PAGE_BYTES - address % PAGE_BYTES);
        visit(address, length);
        address += length;
    }
}

bool has_marks(uintptr_t address, size_t bytes) {
    bool found = false;
    for_each_page(address, bytes, [&](uintptr_t at, size_t length) {
        if (const Page* page = page_of(at)) {
            const uint8_t* marks = page->marks + at % PAGE_BYTES;
            found |= marks[0] || std::memcmp(marks, marks + 1, length - 1);
        }
    });
    return found;
}

size_t size_at(uintptr_t start) { return page_of(start)->sizes[start % PAGE_BYTES] & ~HAS_FAULT; }

// Of the value that starts there.
Label whole_label(uintptr_t start) {
    if (mark_at(start) != FIRST_MARK) return 0;
    const Page& page = *page_of(start);
    const size_t at = start % PAGE_BYTES;
    if (page.values[at] != first_word(start, size_at(start))) return 0;
    return page.sizes[at] & HAS_FAULT ? label_of(faults[start], page.sources[at]) : page.sources[at];
}

}  // namespace

Page* look_up_page(uintptr_t number) {
    const auto found = pages.find(number);
    known_pages[number % KNOWN_PAGES] = {number, found == pages.end() ? nullptr : found->second};
    return known_pages[number % KNOWN_PAGES].page;
}

bool is_unset(uintptr_t address, size_t bytes) {
    for (uintptr_t at = address; at < address + bytes; ++at) {
        if (mark_at(at) != UNSET_MARK || *reinterpret_cast<const uint8_t*>(at) != UNSET_BYTE) return false;
    }
    return true;
}

Label label_at(uintptr_t address, size_t bytes) {
    if (mark_at(address) == FIRST_MARK && size_at(address) == bytes) return whole_label(address);
    Source source = 0;
    for (uintptr_t at = address; at < address + bytes; ++at) {
        const uint8_t mark = mark_at(at);
        if (mark == FIRST_MARK || (mark > FIRST_MARK && at == address)) {
            source = joined(source, whole_label(at - (mark - FIRST_MARK)));
        }
    }
    return source;
}

void for_each_label(uintptr_t address, size_t bytes, const std::function<void(uintptr_t, int, Label)>& visit) {
    if (!has_marks(address, bytes)) return;
    for (uintptr_t at = address; at < address + bytes; ++at) {
        if (const Label label = whole_label(at)) visit(at, size_at(at), label);
    }
}

void set_label(uintptr_t address, size_t bytes, Label label) {
    bytes = std::min({bytes, MAX_VALUE_BYTES, PAGE_BYTES - address % PAGE_BYTES});
    Page* page = make_page(address);
    if (!page) return;
    const size_t at = address % PAGE_BYTES;
    const Fault* fault = fault_of(label);
    for (size_t part = 0; part < bytes; ++part) page->marks[at + part] = FIRST_MARK + part;
    page->sizes[at] = bytes | (fault ? HAS_FAULT : 0);
    page->sources[at] = label, page->values[at] = first_word(address, bytes);
    if (fault) faults[address] = *fault;
}

void mark_unset(uintptr_t address, size_t bytes) {
    std::memset(reinterpret_cast<void*>(address), UNSET_BYTE, bytes);
    for_each_page(address, bytes, [](uintptr_t at, size_t length) {
        if (Page* page = make_page(at)) std::memset(page->marks + at % PAGE_BYTES, UNSET_MARK, length);
    });
}

size_t unset_bytes_from(uintptr_t address) {
    size_t bytes = 0;
    while (mark_at(address + bytes) == UNSET_MARK) ++bytes;
    return bytes;
}

void clear_labels(uintptr_t address, size_t bytes) {
    for_each_page(address, bytes, [](uintptr_t at, size_t length) {
        if (Page* page = page_of(at)) std::memset(page->marks + at % PAGE_BYTES, 0, length);
    });
}

void copy_labels(uintptr_t target, uintptr_t source, size_t bytes) {
    if (target == source) return;
    clear_labels(target, bytes);
    if (!has_marks(source, bytes) || (source < target + bytes && target < source + bytes)) return;
    for (size_t at = 0; at < bytes; ++at) {
        if (mark_at(source + at) == UNSET_MARK) {
            if (Page* page = make_page(target + at)) page->marks[(target + at) % PAGE_BYTES] = UNSET_MARK;
        } else if (const Label label = whole_label(source + at); label && at + size_at(source + at) <= bytes) {
            set_label(target + at, size_at(source + at), label);
        }
    }
}

}  // namespace npuviz::scalar
