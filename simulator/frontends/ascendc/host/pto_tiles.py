"""Declares PTO-ISA's tiles, with the names that the user's lines give them and the shapes that their types state."""

from math import prod

from simulator.chip import Buffer
from simulator.dtypes import DType
from simulator.frontends.ascendc.host.places import Place, Places
from simulator.frontends.ascendc.host.tensor_names import TensorNames
from simulator.layouts import FRACTAL_ROWS
from simulator.recording.recorder import Recorder
from simulator.recording.records import Declaration

_BLOCK_BYTES = 32
_ROW_MAJOR, _HAS_FRACTALS, _ROW_MAJOR_FRACTALS = 1, 2, 4
# Which argument of a call is the tile that gets an address. Any other call places a tile of the library's own.
_PLACED_ARGUMENT = {"TASSIGN": 0, "TRESHAPE": 0, "TSUBVIEW": 0, "TPOP": 1}


class PtoTiles:
    def __init__(self, recorder: Recorder, places: Places) -> None:
        self._recorder, self._places, self._names = recorder, places, TensorNames()
        self._declarations: dict[tuple[str, int, int, tuple[int, ...], str], int] = {}
        self._tensors: dict[int, dict[int, int]] = {}  # by declaration, then by address

    def declare(
        self, place: int, buffer: int, dtype: int, address: int, rows: int, columns: int, order: int
    ) -> tuple[int, int, int]:
        """Gives its tensor, its declaration and its size. The places of one tile are copies, as of a double buffer."""
        element, name = DType(dtype), self._name(self._places[place])
        c0 = FRACTAL_ROWS if buffer == Buffer.L0C else _BLOCK_BYTES // element.size
        shape, layout = _stored_shape(rows, columns, order, c0)
        if prod(shape) * element.size > (room := self._recorder.chip.capacity[Buffer(buffer)] - address):
            shape, layout = (room // element.size,), ""  # only a use of the rest would be a fault
        if (key := (name, buffer, dtype, shape, layout)) not in self._declarations:
            declared = Declaration(name, Buffer(buffer), element, shape, self._places[place].where, layout)
            self._declarations[key] = self._recorder.declare(declared)
        declaration, size_bytes = self._declarations[key], prod(shape) * element.size
        placed = self._tensors.setdefault(declaration, {})
        if address not in placed:
            placed[address] = self._recorder.place(declaration, address, size_bytes, len(placed))
        return placed[address], declaration, size_bytes

    def _name(self, place: Place) -> str:
        named = place.call in _PLACED_ARGUMENT and self._names.users_argument(place, _PLACED_ARGUMENT[place.call])
        return named or f"{place.call} tile"


def _stored_shape(rows: int, columns: int, order: int, c0: int) -> tuple[tuple[int, ...], str]:
    """With the name of its fractal layout, if it is whole fractals of one."""
    if order & _HAS_FRACTALS and order & _ROW_MAJOR_FRACTALS and rows % FRACTAL_ROWS == columns % c0 == 0:
        if order & _ROW_MAJOR:
            return (rows // FRACTAL_ROWS, columns // c0, FRACTAL_ROWS, c0), "zZ"
        return (columns // c0, rows // FRACTAL_ROWS, FRACTAL_ROWS, c0), "NZ"
    if order == _HAS_FRACTALS | _ROW_MAJOR and rows % c0 == columns % FRACTAL_ROWS == 0:
        return (rows // c0, columns // FRACTAL_ROWS, FRACTAL_ROWS, c0), "nZ"
    if order & _HAS_FRACTALS:
        return (rows * columns,), ""
    return (rows, columns) if order & _ROW_MAJOR else (columns, rows), ""
