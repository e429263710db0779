set(FACTOR "5" CACHE STRING "")
target_compile_definitions(demo PRIVATE FACTOR=${FACTOR})
