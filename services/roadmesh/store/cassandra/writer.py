"""The order of writes that lets any of them be the last before a crash, and lets writers race.

1. List the partitions that a new version will use.
2. Add the version to `by_id`. It names its index rows, so none is ever written that cannot be found again.
3. Read `by_id` again. Of two racing writers, at least one now sees the other.
4. Write the last version's index rows and delete the others', also when there was nothing new.
5. List its plate, and delete the other versions.
"""

import math
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache

from roadmesh.domain.batches import chunks
from roadmesh.domain.digest import digest
from roadmesh.domain.errors import UnavailableError
from roadmesh.domain.geohash import encode
from roadmesh.domain.plates import plate_key
from roadmesh.domain.sighting import Sighting
from roadmesh.store.cassandra import directories
from roadmesh.store.cassandra.changes import Change
from roadmesh.store.cassandra.cluster import Cluster
from roadmesh.store.cassandra.directories import ERA_SHIFT, ZONE_SHIFT, Entries, Entry
from roadmesh.store.cassandra.plates import Need, Plates
from roadmesh.store.cassandra.session import Request, Session
from roadmesh.store.cassandra.shards import Shards
from roadmesh.store.cassandra.versions import (
    KEEP_CROP,
    CellKey,
    PlateKey,
    Version,
    read_versions,
    sighting_text,
    standing,
)
from roadmesh.store.keys import bucket_of, cell_of

Rule = Callable[[Version | None], Change | None]

IDS_TOGETHER = 1000
_THREADS = 3
_ROUNDS = 10
_CACHED, _CAMERAS = 1024, 1 << 14
_INSERT_RECORDING = """
    INSERT INTO {keyspace}.by_recording (recording, run, shard, id) VALUES (?, ?, ?, ?) USING TTL ?"""


@lru_cache(_CACHED)
def run_key(stream: str, lineage: str) -> int:
    return int(digest(stream, lineage)[:15], 16)


_recording_key = lru_cache(_CACHED)(digest)


class Writer:
    def __init__(self, cluster: Cluster, retention_s: float) -> None:
        self._cluster = cluster
        self._retention_s = retention_s
        self._shards = Shards()
        self._entries = Entries()
        self.plates = Plates(self._entries)
        self._busy: set[str] = set()
        self._turns = threading.Condition()

    @contextmanager
    def session(self) -> Iterator[Session]:
        try:
            with self._cluster.writing() as session:
                yield session
        except UnavailableError:
            self._entries.clear()  # It may come back empty, or from a backup.
            raise

    def apply(self, rules: Mapping[str, Rule]) -> int:
        """`rules` are by the digest of an id. Counts the sightings that were not there before."""
        if len(rules) <= IDS_TOGETHER:
            return self._apply(rules)
        # One part is prepared while the servers work on another.
        with ThreadPoolExecutor(_THREADS) as pool:
            return sum(pool.map(self._apply, map(dict, chunks(rules.items(), IDS_TOGETHER))))

    def _apply(self, rules: Mapping[str, Rule]) -> int:
        with self._turn(rules.keys()), self.session() as session:
            began_us = time.time_ns() // 1000
            versions = read_versions(session, rules)
            absent = [id for id in rules if not ((old := standing(versions[id])) and old.sighting)]
            written: dict[str, int] = {}
            unsettled = list(rules)
            for _ in range(_ROUNDS):
                changes = {id: _change(rules[id], versions[id], written.get(id)) for id in unsettled}
                added = self._add(session, {id: c for id, c in changes.items() if c}, versions)
                if not (unsettled := [id for id, _, _ in added]):
                    break
                written |= {id: written_us for id, written_us, _ in added}
                again = read_versions(session, unsettled, added)
                versions |= {id: again[id] for id in unsettled}
            else:
                raise UnavailableError(f"{self._cluster.name}: others keep changing the same sightings")
            found, now_s = [each for each in versions.values() if each], int(time.time())
            session.write(write for *earlier, last in found for write in last.index_writes(earlier, now_s))
            self.plates.note(session, _needs(each[-1] for each in found), began_us)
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
    ) -> dict[tuple[str, int, str], Version]:
        """Gives the new versions by their rows."""
        now_us = time.time_ns() // 1000
        now_s = now_us // 1_000_000
        places, runs = set(), set()
        listings: list[Request] = []
        inserts, added = [], {}
        for id, change in changes.items():
            old = standing(versions[id])
            new = self._version(id, change, old, versions[id], now_us)
            if (s := new.sighting) and (key := new.by_cell):
                places.add(
                    (*key[:3], max(bucket_of(s.last_seen_ms) - key.bucket, 0), s.camera, new.expires_s)
                )
            if new.revision and not (old and _same_recording_and_run(old, new)):
                # Those with no recording, from any number of cameras, fill one partition at a time.
                run = run_key(*new.revision[1:]) if new.recording else 0
                recording = _recording_key(new.recording)
                shard = self._shards.take(recording, run)
                runs.add((recording, run, new.expires_s, shard))
                ttl = max(directories.outliving(new.expires_s) - now_s, 1)
                listings.append((_INSERT_RECORDING, (recording, run, shard, id, ttl)))
            inserts.append(new.insert(stored := new.stored(), change.crop, now_s))
            added[id, new.written_us, stored] = new
        entries = {entry for place in places for entry in _place_entries(*place)}
        entries.update(directories.runs(recording).entry(*rest) for recording, *rest in runs)
        self._entries.add(session, entries, listings)
        session.write(inserts)
        return added

    def _version(
        self, id: str, change: Change, old: Version | None, earlier: list[Version], now_us: int
    ) -> Version:
        # Past the last version even if this clock is behind its writer's.
        written_us = max(now_us, earlier[-1].written_us + 1) if earlier else now_us
        if old and (old.revision or not change.revision):
            life = old.stored_ms, old.expires_s
        else:
            life = now_us // 1000, math.ceil(now_us / 1e6 + self._retention_s)
        head = id, written_us, *life, change.amends_us, change.recording, change.revision
        if not (s := change.sighting):
            return Version(*head, None, None, None, "", "")
        key = plate_key(s.plate or "")
        return Version(*head, s, *self._keys(s, key, old), sighting_text(s), key)

    def _keys(self, s: Sighting, key: str, old: Version | None) -> tuple[CellKey, PlateKey | None]:
        """A row that keeps its key keeps its shard, so most revisions overwrite and leave no tombstone."""
        geohash, bucket = encode(s.lat, s.lon), bucket_of(s.time_ms)
        cell = old.by_cell if old else None
        if not (cell and (cell.geohash, cell.time_ms) == (geohash, s.time_ms)):
            cell = CellKey(
                where := cell_of(geohash), bucket, self._shards.take(where, bucket), geohash, s.time_ms
            )
        if not key:
            return cell, None
        if old and old.by_plate and (old.plate_key, old.by_plate.time_ms) == (key, s.time_ms):
            return cell, old.by_plate
        plate, era = digest(key), bucket >> ERA_SHIFT
        return cell, PlateKey(plate, era, self._shards.take(plate, era), s.time_ms)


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


def _needs(versions: Iterable[Version]) -> dict[tuple[str, str], set[Need]]:
    needs = defaultdict(set)
    for version in versions:
        if key := version.by_plate:
            need = Need(directories.outliving(version.expires_s), key.era, key.shard)
            needs[version.plate_key, key.plate].add(need)
    return needs


def _place_entries(
    cell: int, bucket: int, shard: int, reach: int, camera: str | None, expires_s: int
) -> list[Entry]:
    return [
        *_camera_entries(cell, bucket >> ERA_SHIFT, reach, camera, directories.outliving(expires_s)),
        directories.buckets(cell, bucket >> ERA_SHIFT).entry(bucket, expires_s, shard, reach),
    ]


@lru_cache(_CAMERAS)
def _camera_entries(cell: int, era: int, reach: int, camera: str | None, expires_s: int) -> list[Entry]:
    zone = cell >> ZONE_SHIFT
    return [
        *(directories.zones(whose).entry(zone, expires_s) for whose in (None, camera)),
        *(directories.cells(whose, zone).entry(cell, expires_s, reach=reach) for whose in (None, camera)),
        directories.eras(cell).entry(era, expires_s),
    ]
