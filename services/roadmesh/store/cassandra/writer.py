"""The order of writes that lets any of them be the last before a crash, and lets writers race.

1. List the partitions that a new version will use.
2. Add the version to `by_id`. It names its index rows, so none is ever written that cannot be found again.
3. Read `by_id` again. Of two racing writers, at least one now sees the other.
4. Write the last version's index rows and delete the others', also when there was nothing new.
5. Delete the other versions.
"""

import math
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Set
from contextlib import contextmanager
from functools import lru_cache

from roadmesh.domain.digest import digest
from roadmesh.domain.errors import UnavailableError
from roadmesh.domain.geohash import encode
from roadmesh.domain.plates import plate_key
from roadmesh.domain.sighting import Sighting
from roadmesh.store.cassandra import directories
from roadmesh.store.cassandra.changes import Change
from roadmesh.store.cassandra.cluster import Cluster
from roadmesh.store.cassandra.directories import ERA_SHIFT, ZONE_SHIFT, Entry
from roadmesh.store.cassandra.session import Request, Session
from roadmesh.store.cassandra.shards import Shards
from roadmesh.store.cassandra.versions import KEEP_CROP, CellKey, PlateKey, Version, read_versions, standing
from roadmesh.store.keys import bucket_of, cell_of
from roadmesh.store.protocol import Revision

Rule = Callable[[Version | None], Change | None]

_ROUNDS = 10
_CACHED = 1024
_REMEMBERED_ENTRIES = 100_000
_INSERT_RECORDING = """
    INSERT INTO {keyspace}.by_recording (recording, run, shard, id) VALUES (?, ?, ?, ?) USING TTL ?"""


@lru_cache(_CACHED)
def run_key(revision: Revision) -> int:
    return int(digest(revision.stream, revision.lineage)[:15], 16)


class Writer:
    def __init__(self, cluster: Cluster, retention_s: float) -> None:
        self._cluster = cluster
        self._retention_s = retention_s
        self._shards = Shards()
        self._listed: set[Entry] = set()
        self._busy: set[str] = set()
        self._turns = threading.Condition()

    @contextmanager
    def session(self) -> Iterator[Session]:
        try:
            with self._cluster.session() as session:
                if not session.exists:
                    raise UnavailableError(
                        f"{self._cluster.name}: has not been made, and is open for reading"
                    )
                yield session
        except UnavailableError:
            self._listed = set()  # It may come back empty, or from a backup.
            raise

    def apply(self, rules: Mapping[str, Rule]) -> int:
        """`rules` are by the digest of an id. Counts the sightings that were not there before."""
        with self._turn(rules.keys()), self.session() as session:
            versions = read_versions(session, rules)
            absent = [id for id in rules if not ((old := standing(versions[id])) and old.sighting)]
            written: dict[str, int] = {}
            unsettled = list(rules)
            for _ in range(_ROUNDS):
                changes = {id: _change(rules[id], versions[id], written.get(id)) for id in unsettled}
                added = self._add(session, {id: c for id, c in changes.items() if c}, versions)
                if not (unsettled := list(added)):
                    break
                written |= added
                again = read_versions(session, unsettled)
                versions |= {id: again[id] for id in unsettled}
            else:
                raise UnavailableError(f"{self._cluster.name}: others keep changing the same sightings")
            found, now_s = [each for each in versions.values() if each], int(time.time())
            session.write(write for *earlier, last in found for write in last.index_writes(earlier, now_s))
            session.write(last.delete_earlier() for *earlier, last in found if earlier)
        return sum(1 for id in absent if id in written)

    @contextmanager
    def _turn(self, ids: Set[str]) -> Iterator[None]:
        """Threads take turns at an id, so that only one counts it as new."""
        with self._turns:
            self._turns.wait_for(lambda: self._busy.isdisjoint(ids))
            self._busy.update(ids)
        try:
            yield
        finally:
            with self._turns:
                self._busy.difference_update(ids)
                self._turns.notify_all()

    def _add(
        self, session: Session, changes: Mapping[str, Change], versions: Mapping[str, list[Version]]
    ) -> dict[str, int]:
        """Gives each new version's timestamp."""
        now_us = time.time_ns() // 1000
        now_s = now_us // 1_000_000
        entries: set[Entry] = set()
        listings: list[Request] = []
        inserts, added = [], {}
        for id, change in changes.items():
            old, new = standing(versions[id]), self._version(id, change, versions[id], now_us)
            entries.update(_entries(new))
            if new.revision and not (old and _same_recording_and_run(old, new)):
                recording, run = digest(new.recording), run_key(new.revision)
                shard = self._shards.take(recording, run)
                entry = directories.runs(recording).entry(run, new.expires_s, shard)
                entries.add(entry)
                listings.append(
                    (_INSERT_RECORDING, (recording, run, shard, id, max(entry.expires_s - now_s, 1)))
                )
            inserts.append(new.insert(change.crop, now_s))
            added[id] = new.written_us
        entries -= self._listed
        session.write([*listings, *(entry.insert(now_s) for entry in entries)])
        if len(self._listed) > _REMEMBERED_ENTRIES:
            self._listed = set()
        self._listed |= entries
        session.write(inserts)
        return added

    def _version(self, id: str, change: Change, earlier: list[Version], now_us: int) -> Version:
        old = standing(earlier)
        # Past the last version even if this clock is behind its writer's.
        written_us = max(now_us, earlier[-1].written_us + 1) if earlier else now_us
        if old and (old.revision or not change.revision):
            life = old.stored_ms, old.expires_s
        else:
            life = now_us // 1000, math.ceil(now_us / 1e6 + self._retention_s)
        keys = self._keys(change.sighting, old) if change.sighting else (None, None)
        return Version(id, written_us, *life, change.recording, change.revision, change.sighting, *keys)

    def _keys(self, sighting: Sighting, old: Version | None) -> tuple[CellKey, PlateKey | None]:
        """A row that keeps its key keeps its shard, so most revisions overwrite and leave no tombstone."""
        geohash, bucket = encode(sighting.lat, sighting.lon), bucket_of(sighting.time_ms)
        cell = CellKey(cell_of(geohash), bucket, 0, geohash, sighting.time_ms)
        if old and old.by_cell and old.by_cell._replace(shard=0) == cell:
            cell = old.by_cell
        else:
            cell = cell._replace(shard=self._shards.take(cell.cell, bucket))
        if not (key := plate_key(sighting.plate or "")):
            return cell, None
        plate = PlateKey(digest(key), bucket >> ERA_SHIFT, 0, sighting.time_ms)
        if old and old.by_plate and old.by_plate._replace(shard=0) == plate:
            return cell, old.by_plate
        return cell, plate._replace(shard=self._shards.take(plate.plate, plate.era))


def _change(rule: Rule, versions: list[Version], own_us: int | None) -> Change | None:
    """What must be added so that the last version is the right one."""
    old = standing(versions)
    change = None if old and old.written_us == own_us else rule(old)
    if change is None and old and old is not versions[-1]:
        return Change(old.revision, old.recording, old.sighting, KEEP_CROP if old.sighting else None)
    return change


def _same_recording_and_run(old: Version, new: Version) -> bool:
    same_run = old.revision and new.revision and old.revision.same_run(new.revision)
    return bool(same_run) and old.recording == new.recording


def _entries(version: Version) -> Iterator[Entry]:
    if (s := version.sighting) and version.by_cell:
        cell, bucket, shard, *_ = version.by_cell
        reach = max(bucket_of(s.last_seen_ms) - bucket, 0)
        yield from _place_entries(cell, bucket, shard, reach, s.camera, version.expires_s)
    if key := version.by_plate:
        yield directories.plate_eras(key.plate).entry(key.era, version.expires_s, key.shard)


@lru_cache(_CACHED)
def _place_entries(
    cell: int, bucket: int, shard: int, reach: int, camera: str | None, expires_s: int
) -> list[Entry]:
    zone, era = cell >> ZONE_SHIFT, bucket >> ERA_SHIFT
    return [
        *(directories.zones(whose).entry(zone, expires_s) for whose in (None, camera)),
        *(directories.cells(whose, zone).entry(cell, expires_s, reach=reach) for whose in (None, camera)),
        directories.eras(cell).entry(era, expires_s),
        directories.buckets(cell, era).entry(bucket, expires_s, shard, reach),
    ]
