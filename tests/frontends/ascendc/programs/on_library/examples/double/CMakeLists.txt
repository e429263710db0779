add_executable(double double.cpp)
