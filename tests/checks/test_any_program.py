"""Whatever a kernel does, the checks end, and what they point at exists."""

from contextlib import suppress

import numpy as np
import pytest

from simulator.chip import Buffer
from simulator.engine.machine import Ordering
from simulator.isa.table import OPS
from simulator.recording.recorder import RunStopped
from tests.simulator.programs import Program


def random_fields(rng, op, homes):
    fields = {}
    for name in op.operands:
        choices = [tensor for buffer in op.homes.get(name, (Buffer.UB,)) for tensor in homes[buffer]]
        fields[name] = int(rng.choice(choices)), int(rng.choice([0, 0, 8, 16, 64, 3, 500]))
    for name in op.words:
        if "." not in name and name not in ("scope", *op.results):
            low, high = op.limits.get(name, (0, 64))
            fields[name] = int(np.clip(rng.integers(65 if name == "mask" else 4), low, high))
    return fields


@pytest.mark.parametrize("seed", range(20))
def test_random_instructions(seed):
    rng, program = np.random.default_rng(seed), Program(["910", "910B1"][seed % 2])
    dtype = ["float16", "float32"][seed // 2 % 2]
    x = program.gm("x", (200 * rng.standard_normal(512)).astype(dtype))
    homes = {Buffer.GM: [x, program.gm("y", dtype=dtype, size=512)]}
    for buffer in list(Buffer)[1:]:
        homes[buffer] = [program.local(f"{buffer.name}{n}", 2048 * n, (512,), dtype, buffer) for n in range(2)]
        program.local("spare", 4096, (8192,), dtype, buffer)  # so that an overrun does not end the run
    program.launch([x], homes[Buffer.GM][1:])
    ops = [op for op in OPS.values() if op.name != "await"] + [OPS[name] for name in ("copy", "load", "store")] * 12
    with suppress(RunStopped):
        for _ in range(150):
            op = ops[rng.integers(len(ops))]
            fields = random_fields(rng, op, homes)
            buffers = [program.recorder.tensor(fields[name][0]).buffer for name in op.operands]
            if op.pipe is not None or (len(buffers) > 1 and program.recorder.chip.route(buffers[1], buffers[0])):
                program.on(int(rng.integers(2)))
                program.do(op.name, Ordering(rng.integers(len(Ordering))), **fields)
    trace = program.finish()
    assert trace.findings
    for finding in trace.findings:
        assert all(0 <= step < trace.steps for step in (finding.step or 0, *finding.related))
        assert all(0 <= run.first < run.end <= 512 for run in finding.cells)
