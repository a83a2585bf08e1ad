"""Takes vehicles out of the embedded log: their records, their saved state, and pictures of their streams."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache

from google.protobuf.message import DecodeError

from roadmesh.config import Config
from roadmesh.domain.plates import plate_key
from roadmesh.runtime.sqlite_log import FILE_NAME, SqliteLog
from roadmesh.runtime.topics import DEAD_LETTERS, OBJECTS, SIGHTINGS
from roadmesh.v1 import records_pb2 as pb
from roadmesh.watch.standing.saved import without_plates

_LONGEST_PLATE = 64

_key_of = lru_cache(1024)(plate_key)  # A plate comes again in every frame.


@contextmanager
def existing_log(config: Config) -> Iterator[SqliteLog | None]:
    if (config.data / FILE_NAME).exists():
        with SqliteLog(config.data) as log:
            yield log
    else:
        yield None


def forget(log: SqliteLog, sighting_ids: Collection[str], key: str = "") -> None:
    """Those sightings, and any that was ever read as this plate. Other vehicles' records stay."""
    purge = _Purge(set(sighting_ids), key)
    log.revise(SIGHTINGS, purge.find)
    log.revise(OBJECTS, purge.find_in_frame)
    log.revise_snapshots("watch", purge.watch_snapshot)
    log.revise_snapshots("recognize", purge.snapshot)
    # Before the records by which their runs are found, so that a second attempt finds them too.
    log.revise(DEAD_LETTERS, purge.letter)
    log.revise(OBJECTS, purge.frame)
    log.revise(SIGHTINGS, purge.picture)
    log.revise(SIGHTINGS, purge.record)


class _Purge:
    def __init__(self, ids: set[str], key: str) -> None:
        self._ids, self._key = ids, key
        self._suspects: set[str] = set()
        self._runs: set[str] = set()
        self._plates: defaultdict[str, set[str]] = defaultdict(set)
        """By run, the keys that those sightings were read as."""

    def find(self, run: str, value: bytes) -> bytes:
        self._note(run, _parsed(value))
        return value

    def find_in_frame(self, run: str, value: bytes) -> bytes:
        frame = _parsed_frame(value)
        for record in frame.sightings:
            self._note(run, record)
        for one in filter(self._shows, frame.objects):
            self._runs.add(run)
            self._plates[run].add(_key_of(one.plate or one.likely_plate))
        return value

    def frame(self, run: str, value: bytes) -> bytes:
        """The frame itself stays, or its stream would have a gap."""
        if run not in self._runs:
            return value
        frame = _parsed_frame(value)
        size = frame.ByteSize()
        objects = [one for one in frame.objects if not self._shows(one)]
        records = [record for record in frame.sightings if not self._names(record)]
        for record in filter(self._is_suspect, records):
            record.ClearField("crop")
        frame.ClearField("objects")
        frame.ClearField("sightings")
        frame.MergeFrom(pb.ObjectsRecord(objects=objects, sightings=records))
        return value if frame.ByteSize() == size else frame.SerializeToString()

    def picture(self, run: str, value: bytes) -> bytes:
        if run not in self._runs:
            return value
        record = _parsed(value)
        if record.progress.jpeg:
            record.progress.ClearField("jpeg")
        elif self._is_suspect(record):
            record.ClearField("crop")
        else:
            return value
        return record.SerializeToString()

    def record(self, run: str, value: bytes) -> bytes | None:
        """A sighting that was later read as another plate keeps those revisions."""
        return None if run in self._runs and self._names(_parsed(value)) else value

    def letter(self, run: str, value: bytes) -> bytes:
        letter = pb.DeadLetterRecord.FromString(value)
        if letter.topic == SIGHTINGS.data_name:
            self.find(run, letter.value)
        elif letter.topic == OBJECTS.data_name:
            self.find_in_frame(run, letter.value)
        if run in self._runs:
            letter.ClearField("value")
        return letter.SerializeToString()

    def snapshot(self, run: str, value: bytes) -> bytes:
        state = json.loads(value)
        visits = state["visits"]
        state["visits"] = [visit for visit in visits if not self._mentions(visit)]
        if len(state["visits"]) == len(visits):
            return value
        self._runs.add(run)
        return json.dumps(state).encode()

    def watch_snapshot(self, run: str, value: bytes) -> bytes:
        keys = {self._key, *self._plates.get(run, ())}
        return without_plates(value, lambda seen: seen.plate in keys or seen.sighting in self._ids)

    def _note(self, run: str, record: pb.SightingRecord) -> None:
        if is_named := self._names(record):
            self._runs.add(run)
            self._plates[run].add(_key_of(record.plate))
        # One that was retracted became part of another sighting, and nothing says of which.
        if is_named or record.state == pb.SightingRecord.STATE_RETRACTED:
            self._suspects.add(record.id)

    def _is_suspect(self, record: pb.SightingRecord) -> bool:
        return record.id in self._suspects and bool(record.crop) and not record.plate

    def _shows(self, one: pb.ObjectsRecord.Object) -> bool:
        return one.sighting in self._ids or self._is_plate(one.plate or one.likely_plate)

    def _names(self, record: pb.SightingRecord) -> bool:
        return record.id in self._ids or self._is_plate(record.plate)

    def _mentions(self, value: object) -> bool:
        if isinstance(value, str):
            return value in self._ids or self._is_plate(value)
        if isinstance(value, dict):
            return any(map(self._mentions, value.values()))
        return isinstance(value, list) and any(map(self._mentions, value))

    def _is_plate(self, text: str) -> bool:
        return bool(self._key) and len(text) <= _LONGEST_PLATE and _key_of(text) == self._key


def _parsed(value: bytes) -> pb.SightingRecord:
    with suppress(DecodeError):
        return pb.SightingRecord.FromString(value)
    return pb.SightingRecord()


def _parsed_frame(value: bytes) -> pb.ObjectsRecord:
    with suppress(DecodeError):
        return pb.ObjectsRecord.FromString(value)
    return pb.ObjectsRecord()
