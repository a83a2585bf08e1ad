"""The coverage of an import. A file does not say when its cameras were down."""

from roadmesh.domain.sighting import Sighting
from roadmesh.store.coverage.pieces import FOREVER_MS, PLACE_DEG, Piece, State, pack
from roadmesh.store.coverage.recorder import expiry_now, expiry_of
from roadmesh.store.coverage.sheets import put_sheets, read_sheets
from roadmesh.store.protocol import Store
from roadmesh.v1.mesh_pb2 import CoverageSheet

_BOXES_OF_CAMERA, _BOXES_OF_NONE = 64, 8192


class ImportCoverage:
    """Each camera is taken to have watched wherever it has a row, from the file's first time to its last."""

    def __init__(self, recording: str, name: str) -> None:
        self._recording, self._name = recording, name
        self._first_ms, self._last_ms = FOREVER_MS, -FOREVER_MS
        self._places: dict[str, _Places] = {}

    def add(self, sighting: Sighting) -> None:
        if sighting.time_ms < self._first_ms:
            self._first_ms = sighting.time_ms
        if sighting.last_seen_ms > self._last_ms:
            self._last_ms = sighting.last_seen_ms
        camera, position = sighting.camera or "", (sighting.lat, sighting.lon)
        if (places := self._places.get(camera)) is None:
            places = self._places[camera] = _Places(_BOXES_OF_CAMERA if camera else _BOXES_OF_NONE)
        if position != places.latest:
            places.latest = position
            places.add(*position, *position)

    def save(self, store: Store) -> None:
        """Call it once the sightings are stored."""
        old = {s.camera: s for name, s in read_sheets(store, self._places) if name == self._recording}
        sheets = {}
        for camera, places in self._places.items():
            expires_ms = expiry_now(store, expiry_of(old.get(camera)))
            pieces = (
                Piece(self._first_ms, self._last_ms + 1, State.ANALYSED, *box, expires_ms, expires_ms)
                for box in places.boxes.values()
            )
            sheets[camera, self._recording] = CoverageSheet(
                camera=camera, recording=self._recording, name=self._name, pieces=pack(pieces)
            )
        put_sheets(store, sheets)


class _Places:
    """A box around the positions in each cell of a grid, whose cells grow while there are too many."""

    def __init__(self, most: int) -> None:
        self._most, self._side_deg = most, PLACE_DEG
        self.boxes: dict[tuple[float, float], tuple[float, float, float, float]] = {}
        self.latest: tuple[float, float] | None = None

    def add(self, south: float, west: float, north: float, east: float) -> None:
        cell = south // self._side_deg, west // self._side_deg
        s, w, n, e = self.boxes.get(cell, (south, west, north, east))
        self.boxes[cell] = min(s, south), min(w, west), max(n, north), max(e, east)
        if len(self.boxes) > self._most:
            finer, self.boxes, self._side_deg = self.boxes, {}, 2 * self._side_deg
            for box in finer.values():
                self.add(*box)
