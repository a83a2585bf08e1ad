"""Takes vehicles out of the embedded log: their records, their saved state, and pictures of their streams."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

from google.protobuf.message import DecodeError

from roadmesh.config import Config
from roadmesh.domain.plates import plate_key
from roadmesh.runtime.sqlite_log import FILE_NAME, SqliteLog
from roadmesh.runtime.topics import DEAD_LETTERS, SIGHTINGS
from roadmesh.v1 import records_pb2 as pb

_LONGEST_PLATE = 64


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
    log.revise_snapshots("recognize", purge.snapshot)
    # Before the records by which their runs are found, so that a second attempt finds them too.
    log.revise(DEAD_LETTERS, purge.letter)
    log.revise(SIGHTINGS, purge.picture)
    log.revise(SIGHTINGS, purge.record)


class _Purge:
    def __init__(self, ids: set[str], key: str) -> None:
        self._ids, self._key = ids, key
        self._suspects: set[str] = set()
        self._runs: set[str] = set()

    def find(self, run: str, value: bytes) -> bytes:
        record = _parsed(value)
        if self._names(record):
            self._runs.add(run)
        # One that was retracted became part of another sighting, and nothing says of which.
        if self._names(record) or record.state == pb.SightingRecord.STATE_RETRACTED:
            self._suspects.add(record.id)
        return value

    def picture(self, run: str, value: bytes) -> bytes:
        if run not in self._runs:
            return value
        record = _parsed(value)
        if record.progress.jpeg:
            record.progress.ClearField("jpeg")
        elif record.id in self._suspects and record.crop and not record.plate:
            record.ClearField("crop")
        else:
            return value
        return record.SerializeToString()

    def record(self, run: str, value: bytes) -> bytes | None:
        """A sighting that was later read as another plate keeps those revisions."""
        return None if run in self._runs and self._names(_parsed(value)) else value

    def letter(self, run: str, value: bytes) -> bytes:
        letter = pb.DeadLetterRecord.FromString(value)
        if run in self._runs or (letter.topic == SIGHTINGS.data_name and self._names(_parsed(letter.value))):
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

    def _names(self, record: pb.SightingRecord) -> bool:
        return record.id in self._ids or self._is_plate(record.plate)

    def _mentions(self, value: object) -> bool:
        if isinstance(value, str):
            return value in self._ids or self._is_plate(value)
        if isinstance(value, dict):
            return any(map(self._mentions, value.values()))
        return isinstance(value, list) and any(map(self._mentions, value))

    def _is_plate(self, text: str) -> bool:
        return bool(self._key) and len(text) <= _LONGEST_PLATE and plate_key(text) == self._key


def _parsed(value: bytes) -> pb.SightingRecord:
    with suppress(DecodeError):
        return pb.SightingRecord.FromString(value)
    return pb.SightingRecord()
