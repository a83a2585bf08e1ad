"""What `by_id` holds of a sighting, and the index rows that follow from it."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from cassandra.query import UNSET_VALUE

from roadmesh.domain.errors import InputError
from roadmesh.domain.sighting import Sighting
from roadmesh.store.cassandra.session import Request, Session
from roadmesh.store.keys import vehicle_key
from roadmesh.store.protocol import Revision
from roadmesh.store.rows import from_row, to_row

MAX_BYTES = 4_000_000
"""Of a sighting with its crop. Cassandra refuses a write of 16 MB."""
KEEP_CROP = UNSET_VALUE

_SELECT = "SELECT id, written_us, version FROM {keyspace}.by_id WHERE id IN ?"
_USING = "USING TIMESTAMP ? AND TTL ?"
_INSERT = "INSERT INTO {keyspace}.by_id (id, written_us, version, crop) VALUES (?, ?, ?, ?) " + _USING
_DELETE_EARLIER = "DELETE FROM {keyspace}.by_id USING TIMESTAMP ? WHERE id = ? AND written_us < ?"
_INSERT_CELL = f"""
    INSERT INTO {{keyspace}}.by_cell
        (cell, bucket, shard, geohash, time_ms, id, last_seen_ms, lat, lon, camera, vehicle, sighting)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) {_USING}"""
_DELETE_CELL = """
    DELETE FROM {keyspace}.by_cell USING TIMESTAMP ?
    WHERE cell = ? AND bucket = ? AND shard = ? AND geohash = ? AND time_ms = ? AND id = ?"""
_INSERT_PLATE = f"""
    INSERT INTO {{keyspace}}.by_plate (plate, era, shard, time_ms, id, sighting)
    VALUES (?, ?, ?, ?, ?, ?) {_USING}"""
_DELETE_PLATE = """
    DELETE FROM {keyspace}.by_plate USING TIMESTAMP ?
    WHERE plate = ? AND era = ? AND shard = ? AND time_ms = ? AND id = ?"""


class CellKey(NamedTuple):
    cell: int
    bucket: int
    shard: int
    geohash: int
    time_ms: int


class PlateKey(NamedTuple):
    plate: str
    era: int
    shard: int
    time_ms: int


class Version(NamedTuple):
    id: str
    """The digest of the sighting's id."""
    written_us: int
    """Later than that of every version that its writer saw. It is the timestamp of all of its writes."""
    stored_ms: int
    expires_s: int
    recording: str
    revision: Revision | None
    """None once another run has replaced its recording."""
    sighting: Sighting | None = None
    """None after that, and when retracted."""
    by_cell: CellKey | None = None
    by_plate: PlateKey | None = None

    def insert(self, crop: Any, now_s: int) -> Request:
        """`crop` is a JPEG, None to delete the last one, or KEEP_CROP."""
        row, keys = self.sighting and to_row(self.sighting), (self.by_cell, self.by_plate)
        text = _json((self.stored_ms, self.expires_s, self.recording, self.revision, row, *keys))
        if len(text) + (len(crop) if isinstance(crop, bytes) else 0) > MAX_BYTES:
            raise InputError(f"a sighting with its crop may be at most {MAX_BYTES:,} bytes")
        return _INSERT, (self.id, self.written_us, text, crop, *self._using(now_s))

    def index_writes(self, earlier: Sequence["Version"], now_s: int) -> Iterator[Request]:
        """Makes the indexes hold this version, and nothing of the earlier ones."""
        if s := self.sighting:
            text = sighting_text(s)
            if self.by_cell:
                tested = (s.last_seen_ms, s.lat, s.lon, camera_text(s.camera), vehicle_key(s))
                yield _INSERT_CELL, (*self.by_cell, self.id, *tested, text, *self._using(now_s))
            if self.by_plate:
                yield _INSERT_PLATE, (*self.by_plate, self.id, text, *self._using(now_s))
        for old in earlier:
            if old.by_cell and old.by_cell != self.by_cell:
                yield _DELETE_CELL, (self.written_us, *old.by_cell, self.id)
            if old.by_plate and old.by_plate != self.by_plate:
                yield _DELETE_PLATE, (self.written_us, *old.by_plate, self.id)

    def delete_earlier(self) -> Request:
        """One range, which merges with the last, so that a car parked for weeks leaves few tombstones."""
        return _DELETE_EARLIER, (self.written_us, self.id, self.written_us)

    def _using(self, now_s: int) -> tuple[int, int]:
        return self.written_us, max(self.expires_s - now_s, 1)  # A TTL of 0 would mean for ever.


def read_versions(session: Session, ids: Iterable[str]) -> dict[str, list[Version]]:
    """Each id's, earliest first. There are several only while a write is unfinished."""
    versions = defaultdict(list)
    for id, written_us, text in session.read_keys(_SELECT, ids):
        if text is not None:
            *plain, revision, row, cell, plate = json.loads(text)
            revision, sighting = revision and Revision(*revision), row and from_row(row)
            keys = (cell and CellKey(*cell), plate and PlateKey(*plate))
            versions[id].append(Version._make((id, written_us, *plain, revision, sighting, *keys)))
    return versions


def standing(versions: Iterable[Version]) -> Version | None:
    """The last, unless that is a lower revision from a writer that had stalled."""
    best = None
    for version in versions:
        old, new = best and best.revision, version.revision
        if not (old and new and old.same_run(new) and old.number > new.number):
            best = version
    return best


def camera_text(camera: str | None) -> str:
    """Never null, since a null is stored as a tombstone."""
    return _json(camera)


def sighting_text(sighting: Sighting) -> str:
    return _json(to_row(sighting))


def parse_sighting(text: str) -> Sighting:
    return from_row(json.loads(text))


_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
