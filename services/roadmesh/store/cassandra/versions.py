"""What `by_id` holds of a sighting, and the index rows that follow from it."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from cassandra.query import UNSET_VALUE

from roadmesh.domain.errors import InputError
from roadmesh.domain.plates import plate_key
from roadmesh.domain.sighting import Sighting
from roadmesh.store.cassandra.columns import facts_blob, traits_text
from roadmesh.store.cassandra.session import Request, Session
from roadmesh.store.keys import bucket_of, cell_of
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
    INSERT INTO {{keyspace}}.by_cell (cell, bucket, shard, geohash, time_ms, id, facts, traits, sighting)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) {_USING}"""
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
    amends_us: int | None
    """Of a rewrite: the timestamp of the version that it was made from."""
    recording: str
    revision: Revision | None
    """None once it is removed, or another run has replaced its recording."""
    sighting: Sighting | None
    """None after that, and when retracted."""
    by_cell: CellKey | None
    by_plate: PlateKey | None
    text: str
    """The sighting as it is stored, or nothing."""
    plate_key: str

    def stored(self) -> str:
        """A JSON array, and the sighting on a line of its own."""
        # What the sighting holds is not repeated, so that ten of these fit in a batch.
        run = None if self.sighting else (self.recording, self.revision)
        cell, plate = self.by_cell and self.by_cell[2:4], self.by_plate and self.by_plate[:3]
        return f"{_json((self.stored_ms, self.expires_s, self.amends_us, run, cell, plate))}\n{self.text}"

    def insert(self, stored: str, crop: Any, now_s: int) -> Request:
        """`crop` is a JPEG, None to delete the last one, or KEEP_CROP."""
        if len(stored) + (len(crop) if isinstance(crop, bytes) else 0) > MAX_BYTES:
            raise InputError(f"a sighting with its crop may be at most {MAX_BYTES:,} bytes")
        return _INSERT, (self.id, self.written_us, stored, crop, *self._using(now_s))

    def index_writes(self, earlier: Sequence["Version"], now_s: int) -> Iterator[Request]:
        """Makes the indexes hold this version, and nothing of the earlier ones."""
        if (s := self.sighting) and self.by_cell:
            rest = self.text, *self._using(now_s)
            yield _INSERT_CELL, (*self.by_cell, self.id, facts_blob(s, self.plate_key), traits_text(s), *rest)
            if self.by_plate:
                yield _INSERT_PLATE, (*self.by_plate, self.id, *rest)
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


def read_versions(
    session: Session, ids: Iterable[str], known: Mapping[tuple[str, int, str], Version] = {}
) -> dict[str, list[Version]]:
    """Each id's, earliest first. There are several only while a write is unfinished.

    `known` are by their rows, and save parsing those.
    """
    versions = defaultdict(list)
    for row in session.read_keys(_SELECT, ids):
        if row[2] is not None:
            versions[row[0]].append(known.get(row) or parse_version(*row))
    return versions


def parse_version(id: str, written_us: int, stored: str) -> Version:
    head, _, text = stored.partition("\n")
    stored_ms, expires_s, amends_us, run, cell, plate = json.loads(head)
    times = written_us, stored_ms, expires_s, amends_us
    if run:
        return Version(id, *times, run[0], run[1] and Revision(*run[1]), None, None, None, "", "")
    s, (shard, geohash) = parse_sighting(text), cell
    by_cell = CellKey(cell_of(geohash), bucket_of(s.time_ms), shard, geohash, s.time_ms)
    by_plate = plate and PlateKey._make((*plate, s.time_ms))
    return Version(
        id, *times, s.recording, Revision.of(s), s, by_cell, by_plate, text, plate_key(s.plate or "")
    )


def standing(versions: Iterable[Version]) -> Version | None:
    """The last, unless its writer had stalled: it is a lower revision, or rewrites what has since changed."""
    best = None
    for version in versions:
        if best is None:
            stands = True
        elif version.amends_us is not None:
            stands = version.amends_us == best.written_us
        else:
            old, new = best.revision, version.revision
            stands = not (old and new and old.same_run(new) and old.number > new.number)
        if stands:
            best = version
    return best


def sighting_text(sighting: Sighting) -> str:
    row = to_row(sighting)
    return _json(row if sighting.corrected else row[:-2])


def parse_sighting(text: str) -> Sighting:
    return from_row(json.loads(text))


_json = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode
