"""Python that runs as machine code.

numba compiles the functions marked here once, into object files cached by content. Later processes load those with
llvmlite alone, so they start without importing numba. Marked code works on raw pointers and `Struct`s, never
allocates and never raises. It reaches other marked functions by plain name, not through a module.
"""
