"""Runs many cases in one kernel, so that they share one compile. Their tensors lie in two big ones."""

from dataclasses import dataclass, field

import numpy as np
from ml_dtypes import bfloat16

import npuviz

F16, F32, BF16, I8, U8, I32, U64 = np.float16, np.float32, bfloat16, np.int8, np.uint8, np.int32, np.uint64
_CPP_TYPES = {"float16": "half", "float32": "float"}
_ALIGNMENT = 512

OPENING = """#include "kernel_operator.h"
#include "lib/matmul_intf.h"
#include "tiling/tiling_api.h"
using namespace AscendC;
constexpr TPosition GM = TPosition::GM, VECIN = TPosition::VECIN, VECOUT = TPosition::VECOUT;
constexpr CubeFormat ND = CubeFormat::ND, NZ = CubeFormat::NZ;
template <class T> GlobalTensor<T> global(GM_ADDR address) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer((T*)address);
    return tensor;
}
template <class T> LocalTensor<T> local(TPosition position, uint32_t count, uint32_t address = 0) {
    return LocalTensor<T>(position, address, count);
}
void settle() { PipeBarrier<PIPE_ALL>(); }
TCubeTiling tiled(int m, int n, int k, int base_m = 32, int base_n = 32, int base_k = 64) {
    TCubeTiling t;
    t.M = t.singleCoreM = m, t.N = t.singleCoreN = n, t.Ka = t.Kb = t.singleCoreK = k;
    t.baseM = base_m, t.baseN = base_n, t.baseK = base_k;
    t.stepKa = 1, t.stepKb = 2, t.depthA1 = 2, t.depthB1 = 4, t.dbL0C = 2, t.isBias = 1;
    return t;
}"""


def cpp(dtype):
    name = np.dtype(dtype).name
    return _CPP_TYPES.get(name, f"{name}_t")


def whole_numbers(rng, dtype, *shape):
    """Small enough that every product of them is exact."""
    return rng.integers(-4, 5, shape).astype(dtype)


def to_nz(matrix, c0=None, row_unit=16):
    c0 = c0 or 32 // matrix.itemsize
    padded = np.pad(matrix, [(0, -len(matrix) % row_unit), (0, -matrix.shape[1] % c0)])
    return padded.reshape(len(padded), -1, c0).transpose(1, 0, 2)


def nibbles(values):
    return (values[..., ::2] & 15 | values[..., 1::2] << 4).astype(I8)


@dataclass
class Case:
    """`code` sees each array of `given` as a global tensor of that name, and must leave `expected` in the tensor c.

    `finding` is the kind that the code must get, and a part of its message. With `warning`, another such part, the
    result must be as expected too.
    """

    code: str
    given: dict = field(default_factory=dict)
    expected: np.ndarray = field(default_factory=lambda: np.zeros(0, F32))
    finding: tuple[str, str] | None = None
    declarations: str = ""
    warning: str = ""


class Batch:
    def __init__(self, folder, cases, qualifier="__cube__", cube_only=True):
        self.cases, self.lines, self.starts = cases, {}, {}
        text, given, end = ["#define ASCENDC_CUBE_ONLY" * cube_only, *OPENING.splitlines()], bytearray(), 0
        for number, (name, case) in enumerate(cases.items()):
            first = len(text) + 1
            text += [*case.declarations.splitlines(), f"void case{number}(GM_ADDR given, GM_ADDR results) {{"]
            for tensor, array in case.given.items():
                text.append(f"auto {tensor} = global<{cpp(array.dtype)}>(given + {len(given)});")
                given += array.tobytes() + bytes(_ALIGNMENT - array.nbytes % _ALIGNMENT)
            text += [f"auto c = global<{cpp(case.expected.dtype)}>(results + {end});", *case.code.splitlines(), "}"]
            self.lines[name], self.starts[name] = range(first, len(text) + 1), end
            end += case.expected.nbytes + _ALIGNMENT - case.expected.nbytes % _ALIGNMENT
        text.append(f'extern "C" __global__ {qualifier} void cases(GM_ADDR given, GM_ADDR results) {{')
        text += [f"if (block_idx == {number}) case{number}(given, results);" for number in range(len(cases))]
        source = folder / "cases.asc"
        source.write_text("\n".join([*text, "}"]), encoding="utf-8")
        self.run = npuviz.run(
            source, args=[np.frombuffer(given + bytes(8), U8), f"out uint8[{end}]"], blocks=len(cases)
        )

    def check(self, name):
        case, start = self.cases[name], self.starts[name]
        mine = [one for one in self.run.findings if one.line in self.lines[name] and one.severity != "advice"]
        mine = [(one.kind, one.message) for one in mine if one.kind != "unwritten-output"]
        if case.finding:
            assert any(kind == case.finding[0] and case.finding[1] in message for kind, message in mine), mine
            return
        assert [case.warning in message for _, message in mine] == [True] * bool(case.warning), mine
        assert not any(one.severity == "error" and one.line in self.lines[name] for one in self.run.findings)
        got = self.run.outputs["results"][start : start + case.expected.nbytes].view(case.expected.dtype)
        assert case.expected.any()
        np.testing.assert_array_equal(got.reshape(case.expected.shape), case.expected)
