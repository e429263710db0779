"""Runs many library calls in one kernel, each on its own tensors."""

from dataclasses import dataclass

import numpy as np
from ml_dtypes import bfloat16

import npuviz

CPP_TYPES = {"float16": "half", "float32": "float", "bfloat16": "bfloat16_t", "bool": "bool"}
TOLERANCES = {np.dtype("f4"): 2e-5, np.dtype("f2"): 1e-3, np.dtype(bfloat16): 8e-3}
SCRATCH_BYTES = 32 << 10
rng = np.random.default_rng(0)


@dataclass(frozen=True)
class Case:
    """`code` sees a LocalTensor for each array, and `tmp`. In an expected array, masked elements may be anything."""

    name: str
    code: str
    given: dict
    expected: dict

    def tensors(self):
        return {name: np.zeros(array.shape, array.dtype) for name, array in self.expected.items()} | self.given


def normal(*shape, dtype="f4"):
    return rng.normal(0, 2, shape).astype(dtype)


def padded(array, width):
    """Rows widened with elements that do not matter."""
    wide = np.ma.masked_array(np.zeros((*array.shape[:-1], width), array.dtype), True)
    wide[..., : array.shape[-1]] = array
    return wide


def _blocks(size_bytes):
    return -(-size_bytes // 32) * 32


def _function(number, case, blob):
    """The case's tensors lie at the same distances in UB as in the blob."""
    start, lines, offsets = len(blob), [], {}
    for name, array in case.tensors().items():
        kind, offsets[name] = CPP_TYPES.get(array.dtype.name, f"{array.dtype.name}_t"), len(blob)
        lines.append(f"LocalTensor<{kind}> {name}(TPosition::VECCALC, {len(blob) - start}, {array.size});")
        blob += array.tobytes().ljust(_blocks(array.nbytes), b"\0")

    def copies(template):
        for name, array in case.tensors().items():
            local, outer = f"{name}.ReinterpretCast<uint8_t>()", f"[{offsets[name]}]"
            yield template.format(local=local, outer=outer, count=_blocks(array.nbytes))

    lines.append(f"LocalTensor<uint8_t> tmp(TPosition::VECCALC, {len(blob) - start}, {SCRATCH_BYTES});")
    lines += [*copies("DataCopy({local}, before{outer}, {count});"), "PipeBarrier<PIPE_ALL>();", case.code]
    lines += ["PipeBarrier<PIPE_ALL>();", *copies("DataCopy(after{outer}, {local}, {count});")]
    lines.append("PipeBarrier<PIPE_ALL>();")
    return f"void case{number}() {{\n" + "\n".join(lines) + "\n}\n", offsets


class Outcome:
    def __init__(self, cases, folder):
        blob, functions, self._offsets = bytearray(), [], {}
        for number, case in enumerate(cases):
            function, self._offsets[case.name] = _function(number, case, blob)
            functions.append(function)
        source = folder / "calls.asc"
        source.write_text(
            '#include "kernel_operator.h"\nusing namespace AscendC;\nGlobalTensor<uint8_t> before, after;\n'
            + "".join(functions)
            + "__global__ __vector__ void calls(GM_ADDR given, GM_ADDR results) {\n"
            + "before.SetGlobalBuffer(given); after.SetGlobalBuffer(results);\n"
            + "".join(f"case{number}();\n" for number in range(len(cases)))
            + "}\n"
        )
        self.run = npuviz.run(source, args=[np.frombuffer(blob, np.uint8), f"out uint8[{len(blob)}]"], blocks=1)

    def check(self, case):
        for name, expected in case.expected.items():
            start = self._offsets[case.name][name]
            actual = self.run.outputs["results"][start : start + expected.nbytes].view(expected.dtype)
            wanted, tolerance = ~np.ma.getmaskarray(expected).ravel(), TOLERANCES.get(expected.dtype, 0)
            reference = np.ma.getdata(expected).ravel()[wanted].astype("f8")
            np.testing.assert_allclose(actual[wanted].astype("f8"), reference, tolerance, tolerance, err_msg=name)
