#include <pybind11/pybind11.h>

extern "C" void call_shift(void* stream, void* x, void* y);
extern "C" void call_broken();

PYBIND11_MODULE(shift_ops, m)
{
    m.def("shift", [](uintptr_t x, uintptr_t y) { call_shift(nullptr, (void*)x, (void*)y); });
    m.def("broken", [] { call_broken(); });
}
