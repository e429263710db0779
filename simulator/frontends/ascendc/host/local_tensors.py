"""Declares the local tensors that the program obtains, under the names that its source gives them."""

from simulator.chip import Buffer
from simulator.dtypes import DType
from simulator.frontends.ascendc.host.places import Places
from simulator.frontends.ascendc.host.pto_tiles import PtoTiles
from simulator.frontends.ascendc.host.tensor_names import TensorNames
from simulator.recording.recorder import Recorder
from simulator.recording.records import Declaration, Frame


class LocalTensors:
    def __init__(self, recorder: Recorder, places: Places) -> None:
        self.labels: list[str] = []  # the names of queues and buffers
        self._recorder, self._places, self._names = recorder, places, TensorNames()
        self._declarations: dict[tuple[str, str, int, int], int] = {}
        self._first_owners: dict[tuple[Frame, str], str] = {}
        self._tensors: dict[tuple[int, int, int], int] = {}
        self._families: dict[tuple[str | Frame, ...], int] = {}
        self._pto_tiles = PtoTiles(recorder, places)
        self._scopes: dict[tuple[int, int], int] = {}

    def on_label(self, place: int, text: str = "") -> int:
        own = text.replace("{call}", self._places[place].call)
        self.labels.append(own or self._names.first_argument(self._places[place]) or "buffer")
        return len(self.labels) - 1

    def on_local_tensor(
        self, place: int, label: int, buffer: int, address: int, size_bytes: int, dtype: int, copy: int, text: str = ""
    ) -> tuple[int, int]:
        """Lines that give one name to one queue's buffers share a declaration."""
        owner = self.labels[label] if label >= 0 else ""
        name = text or self._names.assigned(self._places[place], has_owner=bool(owner))
        if self._first_owners.setdefault((self._places[place].frames[0], name), owner) != owner and not text:
            name = ""  # the line serves several queues, as in a class that is given a pointer to one
        name = name or owner or Buffer(buffer).name.lower()
        key = name, owner, buffer, dtype
        if key not in self._declarations:
            where, alias = self._places[place].where, "" if owner == name else owner
            declared = Declaration(name, Buffer(buffer), DType(dtype), (-1,), where, alias=alias)
            self._declarations[key] = self._recorder.declare(declared)
        placed = self._declarations[key], address, size_bytes
        if placed not in self._tensors:
            self._tensors[placed] = self._recorder.place(*placed, copy)
        return self._tensors[placed], placed[0]

    def on_pto_tile(
        self, place: int, buffer: int, dtype: int, address: int, rows: int, columns: int, order: int
    ) -> tuple[int, int, int]:
        return self._pto_tiles.declare(place, buffer, dtype, address, rows, columns, order)

    def on_tile_family(self, place: int) -> int:
        """The same for the lines of one call of the function that asks a library for tiles."""
        _, asking, *callers = self._places[place].frames
        return self._families.setdefault((asking.function, *callers), len(self._families))

    def on_grow_tile(self, tensor: int, size_bytes: int) -> int:
        """Cores and launches share a tile's tensor, which is as long as the longest of theirs."""
        size_bytes = max(size_bytes, self._recorder.tensor(tensor).size_bytes)
        self._recorder.resize(tensor, size_bytes)
        return size_bytes

    def on_scope(self, *declarations: int) -> int:
        scope = -1
        for declaration in sorted(set(declarations)):
            if (scope, declaration) not in self._scopes:
                self._scopes[scope, declaration] = self._recorder.enter(scope, declaration=declaration)
            scope = self._scopes[scope, declaration]
        return scope
