"""Where a core's buffers and units lie, and how the chip's routes run between them."""

from collections.abc import Iterator
from itertools import pairwise, product
from typing import Literal

from PySide6.QtCore import QPointF, QRectF

from simulator.chip import Buffer, Chip, CoreKind, Pipe

Unit = Literal["Cube", "Vector"]
Part = Buffer | Unit
Link = tuple[Part, Part]
Plan = dict[Part, tuple[float, float, float, float]]  # left, top, right and bottom, as shares of the whole

UNIT_PIPES: dict[Unit, Pipe] = {"Cube": Pipe.M, "Vector": Pipe.V}
UNIT_LINKS: dict[Link, Pipe] = {
    (Buffer.L0A, "Cube"): Pipe.M,
    (Buffer.L0B, "Cube"): Pipe.M,
    ("Cube", Buffer.L0C): Pipe.M,
    (Buffer.UB, "Vector"): Pipe.V,
    ("Vector", Buffer.UB): Pipe.V,
}

_COUPLED: Plan = {
    Buffer.GM: (0, 0, 1, 0.21),
    Buffer.L1: (0.035, 0.27, 0.475, 0.50),
    Buffer.L0A: (0, 0.565, 0.245, 0.80),
    Buffer.L0B: (0.265, 0.565, 0.51, 0.80),
    "Cube": (0.07, 0.87, 0.44, 0.98),
    Buffer.UB: (0.56, 0.27, 1, 0.565),
    "Vector": (0.76, 0.625, 1, 0.725),
    Buffer.L0C: (0.56, 0.765, 1, 1),
}
_COUPLED_WITH_IDLE_CUBE: Plan = {
    Buffer.GM: (0, 0, 1, 0.30),
    Buffer.L1: (0.035, 0.37, 0.205, 0.48),
    Buffer.L0A: (0, 0.545, 0.11, 0.655),
    Buffer.L0B: (0.13, 0.545, 0.24, 0.655),
    "Cube": (0.01, 0.72, 0.23, 0.82),
    Buffer.UB: (0.30, 0.37, 1, 0.82),
    "Vector": (0.50, 0.89, 0.84, 1),
    Buffer.L0C: (0.035, 0.89, 0.205, 1),
}
_CUBE: Plan = {
    Buffer.GM: (0, 0, 1, 0.21),
    Buffer.L1: (0.04, 0.27, 0.62, 0.50),
    Buffer.L0A: (0, 0.565, 0.32, 0.80),
    Buffer.L0B: (0.34, 0.565, 0.66, 0.80),
    "Cube": (0.14, 0.87, 0.52, 0.98),
    Buffer.BT: (0.73, 0.26, 0.92, 0.35),
    Buffer.FB: (0.73, 0.365, 0.92, 0.455),
    Buffer.L0C: (0.70, 0.60, 1, 1),
}
_VECTOR: Plan = {Buffer.GM: (0, 0, 1, 0.30), Buffer.UB: (0, 0.37, 1, 0.82), "Vector": (0.33, 0.89, 0.67, 1)}

_SHARES = (0.5, 0.3, 0.7, 0.15, 0.85, 0.08, 0.92, 0.04, 0.96)
CLEARANCE_PX = 4
WIRE_GAP_PX = 14


class Floorplan:
    """`parts` and `wires` for one kind of core. The cube's half shrinks if the run never uses it."""

    def __init__(self, chip: Chip, kind: CoreKind, used: set[Buffer], area: QRectF) -> None:
        coupled = _COUPLED if used & {Buffer.L1, Buffer.L0A, Buffer.L0B, Buffer.L0C} else _COUPLED_WITH_IDLE_CUBE
        plan = {"coupled": coupled, "cube": _CUBE, "vector": _VECTOR}[kind]
        present = {Buffer.GM, *chip.buffers(kind), *UNIT_PIPES}
        self.parts = {part: _place(shares, area) for part, shares in plan.items() if part in present}
        routes: dict[Link, Pipe] = {
            (route.source, route.target): route.pipe for route in chip.routes if route.via is None
        }
        self.pipes = {
            link: pipe
            for link, pipe in (routes | UNIT_LINKS).items()
            if link[0] != link[1] and all(part in self.parts for part in link)
        }
        self.wires: dict[Link, list[QPointF]] = {}
        self._legs: dict[bool, list[QRectF]] = {False: [], True: []}  # of those wires, by whether they are upright
        for link in self.pipes:
            straight = [self.parts[part].center() for part in link]
            self.wires[link] = next((wire for wire in self._candidates(link) if self._is_clear(wire, link)), straight)
            for start, end in pairwise(self.wires[link]):
                self._legs[start.x() == end.x()].append(_around(start, end, 0.5, 0.5))

    def _candidates(self, link: Link) -> Iterator[list[QPointF]]:
        """Straight wires, then those with one bend, the most central first."""
        source, target = (self.parts[part] for part in link)
        shares = _SHARES[1:] if link[::-1] in self.pipes else _SHARES
        downward, rightward = source.center().y() < target.center().y(), source.center().x() < target.center().x()
        leave_y, enter_y = (source.bottom(), target.top()) if downward else (source.top(), target.bottom())
        leave_x, enter_x = (source.right(), target.left()) if rightward else (source.left(), target.right())
        left, right = max(source.left(), target.left()), min(source.right(), target.right())
        top, bottom = max(source.top(), target.top()), min(source.bottom(), target.bottom())
        if left < right:
            for x in (left + (right - left) * share for share in shares):
                yield [QPointF(x, leave_y), QPointF(x, enter_y)]
        if top < bottom:
            for y in (top + (bottom - top) * share for share in shares):
                yield [QPointF(leave_x, y), QPointF(enter_x, y)]
        for across, down in product(_SHARES, repeat=2):
            x, y = source.left() + source.width() * across, target.top() + target.height() * down
            yield [QPointF(x, leave_y), QPointF(x, y), QPointF(enter_x, y)]
            x, y = target.left() + target.width() * across, source.top() + source.height() * down
            yield [QPointF(leave_x, y), QPointF(x, y), QPointF(x, enter_y)]

    def _is_clear(self, wire: list[QPointF], link: Link) -> bool:
        """Whether it avoids the other parts and runs beside no other wire. Wires may cross."""
        others = [area for part, area in self.parts.items() if part not in link]
        for start, end in pairwise(wire):
            if any(map(_around(start, end, CLEARANCE_PX, CLEARANCE_PX).intersects, others)):
                return False
            upright = start.x() == end.x()
            lane = _around(start, end, WIRE_GAP_PX, -1) if upright else _around(start, end, -1, WIRE_GAP_PX)
            if any(map(lane.intersects, self._legs[upright])):
                return False
        return True


def _place(shares: tuple[float, float, float, float], area: QRectF) -> QRectF:
    left, right = (round(area.left() + share * area.width()) for share in shares[::2])
    top, bottom = (round(area.top() + share * area.height()) for share in shares[1::2])
    return QRectF(left, top, right - left, bottom - top)


def _around(start: QPointF, end: QPointF, margin_x: float, margin_y: float) -> QRectF:
    return QRectF(start, end).normalized().adjusted(-margin_x, -margin_y, margin_x, margin_y)
