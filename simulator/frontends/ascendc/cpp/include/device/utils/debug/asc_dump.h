// DumpTensor for pointers.
#pragma once

#include "npuviz/debug.h"
#include "npuviz/inner_calls.h"

template <class T>
void asc_dump(const T* pointer, uint32_t tag, uint32_t count) {
    npuviz::dump(npuviz::vec::at(pointer), tag, count, {});
}

template <class T>
void asc_dump_l1buf(const T* pointer, uint32_t tag, uint32_t count) {
    npuviz::dump(npuviz::view_at(npuviz::Buffer::L1, uint64_t(pointer), npuviz::dtype_of<T>), tag, count, {});
}

template <class T>
void asc_dump_cbuf(const T* pointer, uint32_t tag, uint32_t count) {
    npuviz::dump(npuviz::view_at(npuviz::Buffer::L0C, uint64_t(pointer), npuviz::dtype_of<T>), tag, count, {});
}

template <class T>
void asc_dump_gm(const T* pointer, uint32_t tag, uint32_t count) {
    asc_dump(pointer, tag, count);
}

template <class T>
void asc_dump_ubuf(const T* pointer, uint32_t tag, uint32_t count) {
    asc_dump(pointer, tag, count);
}
