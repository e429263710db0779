"""The roofline chart's geometry. Both axes are logarithmic."""

from dataclasses import dataclass
from math import ceil, floor, log10

from simulator.performance.profile import Roofline

WIDTH, HEIGHT = 420, 210

Point = tuple[float, float]


@dataclass(frozen=True)
class Unit:
    roofline: Roofline
    roof: list[Point]
    reached: Point


@dataclass(frozen=True)
class Chart:
    units: list[Unit]
    x_ticks: dict[str, float]
    y_ticks: dict[str, float]
    width: int = WIDTH
    height: int = HEIGHT


def chart_of(rooflines: list[Roofline], clock_mhz: int) -> Chart | None:
    """In operations for each byte, and billions of operations a second."""
    if not rooflines:
        return None
    gigahertz = clock_mhz / 1000
    left, right = _decades([x for each in rooflines for x in (each.intensity, each.peak / each.bytes_per_cycle)])
    bottom, top = _decades([y * gigahertz for each in rooflines for y in (each.reached, each.peak)])

    def point(intensity: float, per_cycle: float) -> Point:
        across, down = (log10(intensity) - left) / (right - left), (top - log10(per_cycle * gigahertz)) / (top - bottom)
        return round(across * WIDTH, 1), round(down * HEIGHT, 1)

    units = []
    for each in rooflines:
        foot = max(10.0**left, 10.0**bottom / gigahertz / each.bytes_per_cycle)
        corners = (foot, each.peak / each.bytes_per_cycle, 10.0**right)
        roof = [point(x, min(each.peak, x * each.bytes_per_cycle)) for x in corners]
        units.append(Unit(each, roof, point(each.intensity, each.reached)))
    y_ticks = {label: HEIGHT - position for label, position in _ticks(bottom, top, HEIGHT).items()}
    return Chart(units, _ticks(left, right, WIDTH), y_ticks)


def _decades(values: list[float]) -> tuple[int, int]:
    return floor(log10(min(values) / 1.5)), ceil(log10(max(values) * 1.5))


def _ticks(low: int, high: int, length: int) -> dict[str, float]:
    powers = range(low, high + 1, 1 + (high - low) // 8)
    return {f"{10.0**power:,.{max(-power, 0)}f}": round((power - low) / (high - low) * length, 1) for power in powers}
