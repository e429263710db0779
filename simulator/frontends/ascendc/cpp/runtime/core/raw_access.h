// Reads and writes through pointers, of which those that reach the chip's memory become loads and stores.
#pragma once

#include <cstddef>
#include <cstdint>

namespace npuviz {

bool is_chip_memory(uintptr_t address);
void before_read(const void* pointer, size_t bytes);
void before_write(void* pointer, size_t bytes);

}  // namespace npuviz
