add_subdirectory(twice)
