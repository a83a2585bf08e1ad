"""The Store protocol on Cassandra. Text that users give is in keys only as its digest."""

import json
import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import Any, Self

from roadmesh.config.cassandra import Cassandra
from roadmesh.domain.batches import chunks
from roadmesh.domain.digest import digest
from roadmesh.domain.geohash import Span
from roadmesh.domain.patterns import Pattern, is_near
from roadmesh.domain.sighting import Sighting
from roadmesh.store.cassandra import changes, directories, plates, rotations
from roadmesh.store.cassandra.cells import CellRead, first_seen
from roadmesh.store.cassandra.cluster import Cluster
from roadmesh.store.cassandra.directories import ERA_SHIFT, ZONE_SHIFT
from roadmesh.store.cassandra.session import Request
from roadmesh.store.cassandra.shelves import CassandraShelves
from roadmesh.store.cassandra.sorting import sorted_distinct
from roadmesh.store.cassandra.versions import Version, parse_sighting, read_versions, standing
from roadmesh.store.cassandra.writer import Writer, run_key
from roadmesh.store.facts import Facts
from roadmesh.store.keys import BUCKET_MS, bucket_of
from roadmesh.store.protocol import Kept, KeyRange, Revision, Run
from roadmesh.store.rows import FIELDS
from roadmesh.store.search import Search

_IDS_AT_ONCE = 10_000
_ORDER = itemgetter(FIELDS.index("time_ms"), FIELDS.index("id"))
_OF_PLATE = """
    SELECT sighting FROM {keyspace}.by_plate
    WHERE plate = ? AND era = ? AND shard = ? AND time_ms >= ? AND time_ms < ?"""
_OF_RECORDING = "SELECT id FROM {keyspace}.by_recording WHERE recording = ? AND run = ? AND shard = ?"
_CROP = "SELECT crop FROM {keyspace}.by_id WHERE id = ? LIMIT 1"
_CROPS = "SELECT DISTINCT id, crop FROM {keyspace}.by_id WHERE id IN ?"
_RUNS = "SELECT recording, run, writetime(run) FROM {keyspace}.runs WHERE recording IN ?"
_NOTE_RUN = "INSERT INTO {keyspace}.runs (recording, run) VALUES (?, ?) USING TIMESTAMP ? AND TTL ?"


class CassandraStore:
    """It connects on first use. Without `create`, a keyspace that has not been made reads as empty."""

    def __init__(self, config: Cassandra, create: bool, retention_s: float) -> None:
        self.retention_s = retention_s
        self._cluster = Cluster(config, create)
        self._writer = Writer(self._cluster, retention_s)
        self.shelves = CassandraShelves(self._cluster)
        self.name = self._cluster.name

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._cluster.close()

    @property
    def exists(self) -> bool:
        with self._cluster.session() as session:
            return session.exists

    def check(self) -> None:
        self.run_of("")

    def put(self, sightings: Iterable[Sighting], crops: Mapping[str, bytes] = {}) -> int:
        return sum(
            self._writer.apply({digest(id): partial(changes.put, its, crops.get(id)) for id, its in batch})
            for batch in _by_id(sightings)
        )

    def retract(self, sightings: Iterable[Sighting]) -> None:
        for batch in _by_id(sightings):
            self._writer.apply({digest(id): partial(changes.retract, its) for id, its in batch})

    def rewrite(self, sightings: Iterable[Sighting]) -> None:
        for batch in _by_id(sightings):
            self._writer.apply({digest(id): partial(changes.rewrite, its[-1]) for id, its in batch})

    def remove(self, sighting_ids: Iterable[str]) -> None:
        for ids in chunks(sighting_ids, _IDS_AT_ONCE):
            self._writer.apply(dict.fromkeys(map(digest, ids), changes.remove))

    def forget_plate(self, key: str) -> None:
        with self._writer.session() as session:
            self._writer.plates.forget(session, key)

    def expire(self) -> None:
        """Cassandra does, as it compacts."""

    def scrub(self) -> None:
        """CQL cannot start a compaction."""

    def get(self, sighting_id: str) -> Sighting | None:
        version = self._standing(sighting_id)
        return version.sighting if version else None

    def crop(self, sighting_id: str) -> bytes | None:
        rows = list(self._read([(_CROP, [digest(sighting_id)])]))
        return rows[0][0] if rows else None

    def kept(self, sighting_ids: Iterable[str]) -> dict[str, Kept]:
        ids = {digest(id): id for id in sighting_ids}
        with self._cluster.session() as session:
            versions = {id: standing(each) for id, each in read_versions(session, ids).items()}
            crops = dict(session.read_keys(_CROPS, versions))
        return {
            ids[id]: Kept(version.revision, version.expires_s * 1000, crops.get(id))
            for id, version in versions.items()
            if version and version.revision
        }

    def first_stored_ms(self, sighting_id: str) -> int | None:
        version = self._standing(sighting_id)
        return version.stored_ms if version and version.sighting else None

    def begin_run(self, recordings: Sequence[str], stream: str, lineage: str) -> None:
        self._note({digest(recording): Run(stream, lineage, False) for recording in recordings})

    def finish_run(
        self, recordings: Sequence[str], stream: str, lineage: str, settings: Mapping[str, str] = {}
    ) -> None:
        run = Revision(0, stream, lineage)
        for recording in recordings:
            for ids in self._ids_of(recording, but_run=run_key(stream, lineage)):
                self._writer.apply(dict.fromkeys(ids, partial(changes.drop_other_runs, recording, run)))
        self._note({digest(r): Run(stream, lineage, True, settings.get(r, "")) for r in recordings})

    def run_of(self, recording: str) -> Run | None:
        rows = list(self._read([(_RUNS, [[digest(recording)]])]))
        return Run(*json.loads(rows[0][1])) if rows else None

    def of_recordings(self, recordings: Sequence[str]) -> Iterator[Sighting]:
        def found() -> Iterator[str]:
            for recording in recordings:
                for ids in self._ids_of(recording):
                    with self._cluster.session() as session:
                        versions = map(standing, read_versions(session, ids).values())
                    yield from (v.text for v in versions if v and v.sighting and v.recording == recording)

        return _oldest_first(found())

    def cells(self, first: int, last: int, camera: str | None) -> Mapping[int, int]:
        zones = self._items([directories.zones(camera).select(first >> ZONE_SHIFT, last >> ZONE_SHIFT)])
        entries = self._read(directories.cells(camera, zone).select(first, last) for zone in zones)
        return {cell: (reach + 1) * BUCKET_MS for cell, _, reach in sorted(entries)}

    def buckets(self, cell: int, first: int, last: int, seen_from_ms: int) -> Sequence[int]:
        ends = first >> ERA_SHIFT, last >> ERA_SHIFT
        # For a short period, finding out which eras are occupied would cost more than asking each.
        eras = set(ends) if ends[1] - ends[0] <= 1 else self._items([directories.eras(cell).select(*ends)])
        entries = self._read(directories.buckets(cell, era).select(first, last) for era in eras)
        return sorted({bucket for bucket, _, reach in entries if bucket + reach >= bucket_of(seen_from_ms)})

    def in_bucket(self, bucket: int, spans: Sequence[Span], search: Search) -> Iterator[Sighting]:
        ranges = [KeyRange(*span, [bucket]) for span in spans]
        return _oldest_first(CellRead(self._cluster, ranges, search).sightings())

    def facts(self, ranges: Sequence[KeyRange], search: Search) -> Iterator[Facts]:
        return CellRead(self._cluster, ranges, search).facts()

    def of_plate(self, key: str, search: Search) -> Iterator[Sighting]:
        plate, times = digest(key), first_seen(search)
        first, last = (bucket_of(time_ms) >> ERA_SHIFT for time_ms in times)
        with self._cluster.session() as session:
            shards = sorted(shard for shard in plates.partitions(session, plate) if first <= shard[0] <= last)
        for _, of_era in groupby(shards, itemgetter(0)):
            rows = self._read((_OF_PLATE, (plate, *shard, *times)) for shard in of_era)
            yield from filter(search.admits, _oldest_first(text for (text,) in rows if text))

    def plates_like(self, pattern: Pattern) -> Iterator[str]:
        return self._plates(rotations.slices_like(pattern), pattern.matches)

    def plates_near(self, key: str) -> Iterator[str]:
        return self._plates(rotations.slices_near(key), partial(is_near, key))

    def _plates(self, slices: Iterable[rotations.Slice], matches: Callable[[str], bool]) -> Iterator[str]:
        with self._cluster.session() as session:
            found = zip(filter(matches, plates.candidates(session, slices)))
            yield from (key for (key,) in sorted_distinct(found))

    def _standing(self, sighting_id: str) -> Version | None:
        id = digest(sighting_id)
        with self._cluster.session() as session:
            return standing(read_versions(session, [id])[id])

    def _read(self, requests: Iterable[Request]) -> Iterator[Any]:
        with self._cluster.session() as session:
            yield from session.read(requests)

    def _items(self, requests: Iterable[Request]) -> set[int]:
        return {item for item, _, _ in self._read(requests)}

    def _ids_of(self, recording: str, but_run: int | None = None) -> Iterator[list[str]]:
        """Every id that has ever been stored under it."""
        key = digest(recording)
        shards = {entry[:2] for entry in self._read([directories.runs(key).select()]) if entry[0] != but_run}
        rows = self._read((_OF_RECORDING, (key, *shard)) for shard in shards)
        return chunks((id for (id,) in rows), _IDS_AT_ONCE)

    def _note(self, runs: Mapping[str, Run]) -> None:
        with self._writer.session() as session:
            written_us = (written_us + 1 for _, _, written_us in session.read_keys(_RUNS, runs))
            using = max([time.time_ns() // 1000, *written_us]), math.ceil(self.retention_s)
            session.write((_NOTE_RUN, (key, json.dumps(astuple(run)), *using)) for key, run in runs.items())


def _by_id(sightings: Iterable[Sighting]) -> Iterator[Iterable[tuple[str, list[Sighting]]]]:
    for chunk in chunks(sightings, _IDS_AT_ONCE):
        revisions = defaultdict(list)
        for sighting in chunk:
            revisions[sighting.id].append(sighting)
        yield revisions.items()


def _oldest_first(texts: Iterable[str]) -> Iterator[Sighting]:
    rows = sorted_distinct((*_ORDER(json.loads(text)), text) for text in texts)
    return (parse_sighting(text) for _, _, text in rows)
