"""Moves between a window in global memory and one in UB, in as few instructions as their strides allow."""

from collections.abc import Iterator

from simulator.frontends.tiler.emitter import Emitter
from simulator.frontends.tiler.windows import Window, merge_axes, offsets, round_up
from simulator.isa.definition import BLOCK
from simulator.isa.moves import Atomic

_MAX_BURSTS = 4095
_MAX_GAP_BLOCKS = 65535
_REPEAT_FIRST_ELEMENT = 2


def load(emitter: Emitter, local: Window, remote: Window) -> None:
    """The rest of each row's last block gets the row's first element."""
    for near, far, bursts, length, near_gap, far_gap in _bursts(local, remote):
        if _in_blocks(length, far_gap):
            gaps = {"src_gap_blocks": far_gap // BLOCK, "dst_gap_blocks": near_gap}
            emitter.emit("copy", dst=near, src=far, bursts=bursts, burst_blocks=length // BLOCK, **gaps)
        else:
            gaps = {"src_gap": far_gap, "dst_gap": near_gap, "pads": _REPEAT_FIRST_ELEMENT}
            emitter.emit("copy_in", dst=near, src=far, bursts=bursts, burst_bytes=length, **gaps)


def store(emitter: Emitter, remote: Window, local: Window, atomic: int = Atomic.NONE) -> None:
    for near, far, bursts, length, near_gap, far_gap in _bursts(local, remote):
        if _in_blocks(length, far_gap):
            rest = {"src_gap_blocks": near_gap, "dst_gap_blocks": far_gap // BLOCK, "atomic": atomic}
            emitter.emit("copy", dst=far, src=near, bursts=bursts, burst_blocks=length // BLOCK, **rest)
        else:
            rest = {"src_gap": near_gap, "dst_gap": far_gap, "atomic": atomic}
            emitter.emit("copy_out", dst=far, src=near, bursts=bursts, burst_bytes=length, **rest)


def _in_blocks(length: int, gap: int) -> bool:
    return length % BLOCK == 0 and gap % BLOCK == 0 and gap // BLOCK <= _MAX_GAP_BLOCKS


def _bursts(local: Window, remote: Window) -> Iterator[tuple[Window, Window, int, int, int, int]]:
    """For each move: its two ends, its bursts and their bytes, and its gaps, in blocks here and in bytes there."""
    size, columns = remote.dtype.size, remote.shape[-1]
    axes = merge_axes(remote.shape[:-1], [local.strides, remote.strides])
    if axes and axes[-1][1:] == (columns, columns):
        columns *= axes.pop()[0]
    count, near_stride, far_stride = max((axis for axis in axes if axis[2] >= columns), default=(1, 0, 0))
    if count > 1:
        axes.remove((count, near_stride, far_stride))
    length = columns * size
    gaps = (
        ((near_stride * size - round_up(length, BLOCK)) // BLOCK, far_stride * size - length) if count > 1 else (0, 0)
    )
    for near, far in offsets(axes, 2):
        for done in range(0, count, _MAX_BURSTS):
            ends = local.shifted(near + done * near_stride), remote.shifted(far + done * far_stride)
            yield *ends, min(count - done, _MAX_BURSTS), length, *gaps
