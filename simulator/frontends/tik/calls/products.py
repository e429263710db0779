"""`matmul` and `conv2d`: loops of loads and `mmad` over tiles that fit L0A and L0B twice, so that they overlap."""

from collections.abc import Callable
from math import isqrt
from typing import Any

from simulator.chip import Buffer
from simulator.frontends.tik.allocation import declare, free_bytes
from simulator.frontends.tik.calls.base import call
from simulator.frontends.tik.calls.cube import CubeCalls
from simulator.frontends.tik.expressions import Whole, ceil_div, least, truth
from simulator.frontends.tik.tensors import Tensor
from simulator.isa.definition import BLOCK, FRACTAL

# Fills a row of fractals in L0A, given the row of the whole matrix, the first fractal along k, and how many.
LoadRow = Callable[[Tensor, Whole, Whole, Whole], None]


class ProductCalls(CubeCalls):
    @call
    def matmul(
        self, dst: Tensor, a: Tensor, b: Tensor, m: Whole, k: Whole, n: Whole, init_l1out: Any = True,
        bias: Tensor | None = None,
    ) -> None:  # fmt: skip
        self._check_positive(m=m, k=k, n=n)
        rows = ceil_div(m, 16)

        def load_row(target: Tensor, row: Whole, first: Whole, count: Whole) -> None:
            self._program.issue("load2d", dst=target, src=a, start=first * rows + row, repeat=count, src_stride=rows)

        self._multiply(dst, a, b, (m, k, n), load_row, init_l1out, bias)

    @call
    def conv2d(
        self, dst: Tensor, feature_map: Tensor, weight: Tensor, fm_shape: Any, kernel_shape: Any, stride: Any,
        pad: Any, dilation: Any, pad_value: Any = 0, init_l1out: Any = True, bias: Tensor | None = None,
    ) -> None:  # fmt: skip
        c1, height, width, c0 = self._numbers(fm_shape, 4, "fm_shape")
        _, filter_h, filter_w, filters, _ = self._numbers(kernel_shape, 5, "kernel_shape")
        stride_h, stride_w = self._numbers(stride, 2, "stride")
        dilation_h, dilation_w = self._numbers(dilation, 2, "dilation")
        left, right, top, bottom = self._numbers(pad, 4, "pad")
        if isinstance(c0, int) and c0 * feature_map.element_type.size != BLOCK:
            raise self._refuse(f": npuviz supports only a C0 of {BLOCK} bytes, and fm_shape has {c0} elements")
        out_h = (height + top + bottom - dilation_h * (filter_h - 1) - 1) // stride_h + 1
        out_w = (width + left + right - dilation_w * (filter_w - 1) - 1) // stride_w + 1
        if any(isinstance(length, int) and length < 1 for length in (out_h, out_w)):
            raise self._refuse("'s filter is larger than the padded feature map")
        taps, pad_bits = filter_h * filter_w, self._pad_bits(pad_value, feature_map)

        def load_row(target: Tensor, row: Whole, first: Whole, count: Whole) -> None:
            corner = 16 * row % out_w * stride_w - left, 16 * row // out_w * stride_h - top
            place = height, width, first % filter_w, first % taps // filter_w, *corner
            window = stride_w, stride_h, filter_w, filter_h, dilation_w, dilation_h
            self._windows(
                "load3d", target, feature_map, pad, (*place, *window, count, first // taps), pad_bits=pad_bits
            )

        self._multiply(dst, feature_map, weight, (out_h * out_w, c1 * taps * c0, filters), load_row, init_l1out, bias)

    def _numbers(self, values: Any, count: int, parameter: str) -> list[Whole]:
        return [self._program.whole(value, parameter) for value in self._several(values, count, parameter)]

    def _multiply(
        self, dst: Tensor, a: Tensor, b: Tensor, sizes: tuple[Whole, Whole, Whole], load_row: LoadRow, starts: Any,
        bias: Tensor | None,
    ) -> None:  # fmt: skip
        """`b` is [K1][N][K0]. Names that end in 1 count fractals."""
        program, control, depth = self._program, self._control, BLOCK // a.element_type.size
        self._check_product(dst, a, b)
        m, k, n = map(program.snapshot, sizes)
        m1, k1, n1 = ceil_div(m, 16), ceil_div(k, depth), ceil_div(n, 16)
        tile_m1, tile_k1, tile_n1 = self._tile(m1, k1, n1)
        across, along = ceil_div(n1, tile_n1), ceil_div(k1, tile_k1)
        tiles = ceil_div(m1, tile_m1) * across * along
        copies = 1 if program.lifetime.copies > 1 or (isinstance(tiles, int) and tiles == 1) else 2
        with control.loop(0, tiles, copies=copies) as tile:
            starts_at = tile // along // across * tile_m1, tile % along * tile_k1, tile // along % across * tile_n1
            row, inner, column = map(program.snapshot, starts_at)
            counts = least(tile_m1, m1 - row), least(tile_k1, k1 - inner), least(tile_n1, n1 - column)
            rows, inners, columns = map(program.snapshot, counts)
            left = self._operand_tile(a, Buffer.L0A, [tile_m1, tile_k1, 16, depth])
            right = self._operand_tile(b, Buffer.L0B, [tile_k1, tile_n1, 16, depth])
            with control.loop(0, rows) as index:
                load_row(left.advanced(index * inners * 16 * depth), row + index, inner, inners)
            is_dense = isinstance(n1, int) and n1 == tile_n1
            with control.loop(0, 1 if is_dense else inners) as index:
                target, count = right.advanced(index * columns * 16 * depth), inners * n1 if is_dense else columns
                program.issue("load2d", dst=target, src=b, start=(inner + index) * n1 + column, repeat=count)
            program.issue(
                "mmad",
                dst=dst.advanced((column * m1 + row) * 256),
                a=left,
                b=right,
                bias=None if bias is None else bias.advanced(16 * column),
                m=least(16 * rows, m - 16 * row),
                k=least(depth * inners, k - depth * inner),
                n=least(16 * columns, n - 16 * column),
                accumulate=(inner > 0) | (1 - truth(starts)),
                dst_rows=m,
            )

    def _tile(self, m1: Whole, k1: Whole, n1: Whole) -> tuple[int, int, int]:
        copies = max(self._program.lifetime.copies, 2)
        room = max(min(free_bytes(self._program, each) for each in (Buffer.L0A, Buffer.L0B)) // FRACTAL // copies, 1)

        def within(count: Whole, most: int) -> int:
            return max(min(count, most), 1) if isinstance(count, int) else most

        inners = within(k1, isqrt(room))
        return within(m1, room // inners), inners, within(n1, room // inners)

    def _operand_tile(self, source: Tensor, buffer: Buffer, shape: list[Whole]) -> Tensor:
        name = f"{source.name}_{buffer.name.lower()}"
        return Tensor(self._program, declare(self._program, name, buffer, source.element_type, shape))
