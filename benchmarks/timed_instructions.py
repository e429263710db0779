"""Runs the single instructions of measured_timings.json, each many times over, as the measurements did."""

from typing import Any

import numpy as np

from simulator.chip import Buffer
from simulator.dtypes import DType
from simulator.engine.machine import Ordering
from simulator.isa.lanes import Mask
from tests.simulator.programs import Program

Row = dict[str, Any]
_RUNS = 8
_VECTOR_OPS = {"vadds": "add", "vector_dup": "dup", "vsel": "select"}


def model_cycles(row: Row) -> float:
    """`isolated` is from start to completion with a warm L2; `back_to_back` is from one start to the next."""
    program = Program(row["chip"] if row["chip"].startswith("910") else "910B1")
    op, fields = {"copy": _copy, "cube": _product}.get(row["kind"], _vector)(program, row)
    program.launch()
    steps = []
    for _ in range(_RUNS):
        if row["mode"] == "isolated":
            program.do("barrier")
        steps.append(program.do(op, Ordering.NONE, **fields))
    trace = program.finish()
    faults = [found.message for found in trace.findings if found.kind in ("illegal-operand", "out-of-bounds")]
    assert not faults, faults
    start, end = trace.schedule.start, trace.schedule.end
    return float(
        end[steps[-1]] - start[steps[-1]] if row["mode"] == "isolated" else start[steps[-1]] - start[steps[-2]]
    )


def _copy(program: Program, row: Row) -> tuple[str, Row]:
    source, target = (Buffer[name] for name in row["op"].split("->"))
    size_bytes = row["params"]["bytes"]

    def tensor(name: str, buffer: Buffer, address: int) -> tuple[int, int]:
        if buffer is Buffer.GM:
            return program.gm(name, np.zeros(size_bytes // 4, np.float32)), 0
        return program.local(name, address, (size_bytes // 4,), buffer=buffer), 0

    ends = {"src": tensor("source", source, 0), "dst": tensor("target", target, size_bytes * (source is target))}
    if target in (Buffer.L0A, Buffer.L0B):
        return "load2d", ends | {"repeat": size_bytes // 512, "src_stride": 1}
    if source is Buffer.L0C:
        rows = size_bytes // (128 * 4)
        pitches = {"src_row_pitch": 64, "src_strip_pitch": 64 * rows, "dst_row_pitch": 512, "dst_strip_pitch": 64}
        return "fixpipe", ends | pitches | {"rows": rows, "columns": 128}
    return "copy", ends | {"burst_blocks": size_bytes // 32}


def _product(program: Program, row: Row) -> tuple[str, Row]:
    m, k, n = (row["params"][side] for side in "mkn")
    a = program.local("a", 0, (m * k,), "float16", Buffer.L0A)
    b = program.local("b", 0, (k * n,), "float16", Buffer.L0B)
    c = program.local("c", 0, (m * n,), "float32", Buffer.L0C)
    return "mmad", {"dst": (c, 0), "a": (a, 0), "b": (b, 0), "m": m, "k": k, "n": n}


def _vector(program: Program, row: Row) -> tuple[str, Row]:
    given, op = row["params"], _VECTOR_OPS.get(row["op"], row["op"].removeprefix("v"))
    addresses = {"dst": given.get("dst", 128 << 10)}
    if op != "dup":
        addresses["src0"] = given.get("src0", 0)
    if "src1" in given or "sources_share_bank_groups" in given or op == "div":
        addresses["src1"] = given.get("src1", 16 << 10)
    fields: Row = {
        name: (program.local(name, address, ((16 << 10) // DType[given["dtype"]].size,), given["dtype"]), 0)
        for name, address in addresses.items()
    }
    if op == "select":
        fields["extra"] = program.local("bits", 64 << 10, (256,), "uint8"), 0
    if op in ("cadd", "cmax", "cgadd"):
        fields["dst_rep"] = 1
    strides = {"src0_blk": given.get("src0_block_stride", 1), "src0_rep": given.get("src0_repeat_stride", 8)}
    return op, fields | strides | {"repeat": given["repeats"], "mask_mode": Mask.ALL}
