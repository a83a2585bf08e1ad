"""Ends the streams of an ingest that has died, so that their tracks and sightings are finished."""

import logging
import threading
import time
from collections.abc import Callable, Collection

from roadmesh.ingest.forwarder import segment_message, writer_name
from roadmesh.runtime.kafka.admin import Admin
from roadmesh.runtime.kafka.directory import INGEST, Directory, Place, listed
from roadmesh.runtime.kafka.writer import Writer
from roadmesh.runtime.topics import CUT_SHORT, SEGMENTS
from roadmesh.v1.mesh_pb2 import StreamRecord

logger = logging.getLogger(__name__)


def end_orphans(
    admin: Admin,
    places: Callable[[], Collection[Place]],
    silence_s: float,
    stop: threading.Event,
    working: Callable[[], None],
) -> None:
    """An orphan is an open stream whose listing has not been renewed while this one watched it."""
    directories: dict[Place, Directory] = {}
    since_s: dict[tuple[str, int], float] = {}
    try:
        while not stop.is_set():
            wanted, before_s, since_s = set(places()), since_s, {}
            for place in directories.keys() - wanted:
                directories.pop(place).close()
            for place in wanted:
                if place not in directories:
                    directories[place] = Directory(admin, place)
                directories[place].catch_up()
                for record in _open_streams(directories[place]):
                    key = record.stream, record.written_ms
                    since_s[key] = before_s.get(key, time.monotonic())
                    if time.monotonic() - since_s[key] > silence_s:
                        _end(admin, place, directories[place], record)
            working()
            stop.wait(silence_s / 8)
    finally:
        for directory in directories.values():
            directory.close()


def _open_streams(directory: Directory) -> list[StreamRecord]:
    listings = (listing for listing in directory.listings.values() if INGEST in listing.records)
    return [listing.records[INGEST] for listing in listings if not listing.is_finished_by(INGEST)]


def _end(admin: Admin, place: Place, directory: Directory, orphan: StreamRecord) -> None:
    """It writes under the spool's own name. A sender that is alive after all is fenced, and looks again."""
    with Writer(admin.cluster, writer_name(orphan.spool)) as writer:
        directory.catch_up()
        if orphan not in _open_streams(directory):
            return
        record = StreamRecord.FromString(orphan.SerializeToString())
        record.state = StreamRecord.STATE_CUT_SHORT
        end = SEGMENTS.marker(record.reached_ms, CUT_SHORT).value.SerializeToString()
        writer.commit(
            [segment_message(admin, place, record, record.reached_ms, end), listed(admin, place, record)]
        )
    logger.warning("Camera %r: ended a stream whose ingest has gone", record.camera)
