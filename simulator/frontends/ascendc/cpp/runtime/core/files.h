// The program's file operations go to a stage, so that it replaces none of the user's files.
#pragma once

#include <cstdio>

namespace npuviz {

void watch_files(const char* program);  // and the C++ library, as far as each is loaded
void stop_watching_files();
bool is_program_thread();
std::FILE* open_to_read(const char* path);

}  // namespace npuviz
