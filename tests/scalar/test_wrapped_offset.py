"""A row's offset is worked out in 32 bits, and wraps in a tensor of over 4 Gi elements."""

import numpy as np

import npuviz

FAULTY = """\
#include "acl/acl.h"
#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __vector__ void k(GM_ADDR table, GM_ADDR y, uint32_t row, uint32_t width)
{
    GlobalTensor<int8_t> tableGm; tableGm.SetGlobalBuffer((__gm__ int8_t*)table);
    GlobalTensor<int8_t> yGm; yGm.SetGlobalBuffer((__gm__ int8_t*)y);
    LocalTensor<int8_t> part(TPosition::VECCALC, 0, 64);
    const uint64_t offset = row * width;  // guilty
    DataCopy(part, tableGm[offset], 64);  // guilty
    SetFlag<HardEvent::MTE2_MTE3>(EVENT_ID0); WaitFlag<HardEvent::MTE2_MTE3>(EVENT_ID0);
    DataCopy(yGm, part, 64);
}
int main()
{
    const uint64_t row = 1 << 16, width = 1 << 16;  // only two rows are ever touched
    int8_t first[64], last[64];
    for (int i = 0; i < 64; ++i) first[i] = 1, last[i] = 2;
    aclrtStream stream;
    aclInit(nullptr); aclrtSetDevice(0); aclrtCreateStream(&stream);
    uint8_t *table, *y;
    aclrtMalloc((void**)&table, (row + 1) * width, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMalloc((void**)&y, 64, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(table, 64, first, 64, ACL_MEMCPY_HOST_TO_DEVICE);
    aclrtMemcpy(table + row * width, 64, last, 64, ACL_MEMCPY_HOST_TO_DEVICE);
    k<<<1, nullptr, stream>>>(table, y, row, width);
    aclrtSynchronizeStream(stream);
    aclrtMemcpy(last, 64, y, 64, ACL_MEMCPY_DEVICE_TO_HOST);
    return 0;
}
"""
FIXED = FAULTY.replace("offset = row *", "offset = uint64_t(row) *")
GUILTY = {n for n, text in enumerate(FAULTY.splitlines(), 1) if "guilty" in text}


def launch(folder, source):
    path = folder / "kernel.asc"
    path.write_text(source)
    return npuviz.run(str(path), expected={"y": np.full(64, 2)})


def faults(run):
    return [f for f in run.findings if f.severity in ("error", "warning")]


def test_the_fault_is_named_at_its_line(tmp_path):
    found = faults(launch(tmp_path, FAULTY))
    assert any(f.kind != "mismatch" and f.line in GUILTY for f in found), found


def test_the_origin_shows_that_row_0_was_read(tmp_path):
    run = launch(tmp_path, FAULTY)
    hops = run.at(run.steps).origin("y", 0)
    assert any(h.line in GUILTY for h in hops) and any(h.tensor == "table" and h.index == 0 for h in hops), hops


def test_the_twin_is_clean(tmp_path):
    assert not faults(launch(tmp_path, FIXED))
