from pathlib import Path

import pytest

from simulator.frontends.ascendc.cpp_text import code_only, plain_function_name, split_list
from simulator.frontends.ascendc.kernels import find_kernels
from simulator.frontends.ascendc.mirror import Mirror, UserFile


def test_comments_and_literals_are_blanked_in_place():
    text = "a(\"//\", '\"'); // b\n/* c\n*/ d = 1'000'000;"
    assert code_only(text) == "a(    ,    );     \n    \n   d = 1'000'000;"


def test_lists_split_outside_brackets():
    assert split_list("A<1, 2> a, f(b, c), p->q") == ["A<1, 2> a", "f(b, c)", "p->q"]


@pytest.mark.parametrize(
    ("demangled", "name"),
    [
        ("void ns::Kernel<A<1>, B>::Process<3>(int (*)(char)) const", "ns::Kernel::Process"),
        ("(anonymous namespace)::Copy(unsigned int)", "Copy"),
        ("AscendC::TPipe::~TPipe()", "AscendC::TPipe::~TPipe"),
        ("run()::{lambda(int)#1}::operator()(int) const", "run::lambda"),
    ],
)
def test_function_names_lose_their_types(demangled, name):
    assert plain_function_name(demangled) == name


def test_a_launch_is_rewritten_on_its_own_lines(tmp_path):
    source = tmp_path / "a.asc"
    source.write_text('puts("k<<<1>>>()");\nns::k<A<1>>\n<<<n >> 1, 0>>>(x);')
    mirror = Mirror([], [])
    mirror.add(source)
    (text,) = mirror.copies().values()
    assert text.splitlines()[1:] == ['puts("k<<<1>>>()");', "NPUVIZ_LAUNCH(ns::k<A<1>>", ")(n >> 1, 0)(x);"]


@pytest.mark.parametrize(
    ("text", "key", "cores"),
    [
        ("__global__ void k() { TQue<VECIN, 1> q; }", 0, (0, 1)),
        ("__global__ void k() { Mmad(c, a, b, p); }", 0, (1, 0)),
        ("__global__ void k() { Matmul<A> m; REGIST_MATMUL_OBJ(p, w, m); }", 0, (1, 2)),
        ("__global__ void k() { Matmul<\nA> m; REGIST_MATMUL_OBJ(p, w, m); }", 0, (1, 2)),
        ("#if X\n__global__ __cube__ void k()\n#else\n__global__ __vector__ void k()\n#endif\n{}", 0, (0, 1)),
        ("#if X\n#define ASCENDC_CUBE_ONLY\n#endif\n__global__ void k() { Mmad(); REGIST_MATMUL_OBJ; }", 0, (1, 2)),
        ("__mix__(1, 1) __global__ void k() {}", 0, (1, 1)),
        ("__global__ __cube__ void k() { /* VECIN */ }", 0, (1, 0)),
        ("__global__ void k() { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY); Mmad(); }", 0, (0, 1)),
        ("__global__ void k() { KERNEL_TASK_TYPE(2, KERNEL_TYPE_MIX_AIC_1_2); }", 2, (1, 2)),
    ],
)
def test_a_kernels_type_is_read_from_its_source(text, key, cores):
    (kernel,) = find_kernels([UserFile(Path("k.asc"), text)])
    assert (kernel.name, kernel.type(key).cube_cores, kernel.type(key).vector_cores) == ("k", *cores)
