import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from roadmesh.domain.errors import InputError
from roadmesh.ingest.spool import Spool, SpoolFullError, StreamEndedError
from roadmesh.runtime.topics import CUT_SHORT, END_OF_STREAM, HEARTBEAT
from roadmesh.v1 import records_pb2 as pb
from tests.ingest.footage import segment


def held(spool, stream=None):
    records = (pb.SegmentRecord.FromString(row.value) for row in spool.read(0, 10**9, stream))
    return [record.marker if record.HasField("marker") else record.time_ms for record in records]


def test_live_stream_goes_on_after_a_restart_until_it_is_silent(tmp_path):
    with Spool(tmp_path, 10**6) as spool:
        (first := spool.live("gate")).add(segment(500))
        first.add(segment(1000))
    with Spool(tmp_path, 10**6) as spool:
        again = spool.live("gate")
        assert (again.stream, again.reached_ms) == (first.stream, 1000)
        again.heartbeat(0)
        spool.end_silent(60)
        again.add(segment(2000))
        spool.end_silent(0)
        assert held(spool) == [500, 1000, HEARTBEAT, 2000, END_OF_STREAM]
        with pytest.raises(StreamEndedError):
            again.add(segment(3000))
        assert spool.live("gate").stream != first.stream


def test_push_resumes_ignores_repeats_and_gives_way_to_a_corrected_one(tmp_path):
    with Spool(tmp_path, 10**6) as spool:
        spool.recordings("gate", ["a", "b"], "at noon").add(segment(1000), 5)
        feed = spool.recordings("gate", ["a", "b"], "at noon")
        assert feed.next_sequence == 6
        feed.add(segment(1000), 5), feed.add(segment(2000), 6)
        spool.end_silent(0)
        assert held(spool, feed.stream) == [1000, 2000]
        assert spool.recordings("gate", ["b"], "at one").next_sequence == 0
        assert held(spool, feed.stream) == [1000, 2000, CUT_SHORT]


def test_full_spool_refuses_video_but_takes_markers_and_has_room_once_trimmed(tmp_path):
    with Spool(tmp_path, 2500) as spool:
        feed = spool.live("gate")
        feed.add(segment(1000, size=1000)), feed.add(segment(2000, size=1000))
        with pytest.raises(SpoolFullError, match=r"spool\.sqlite is full"):
            feed.add(segment(3000, size=1000))
        feed.heartbeat(3500)
        spool.trim(spool.read(0, 1)[0].number)
        feed.add(segment(4000, size=1000)), feed.end()
        assert held(spool) == [2000, HEARTBEAT, 4000, END_OF_STREAM]
        spool.trim(2**62)
        assert (spool.used_bytes, spool.streams()) == (0, [])


def test_two_ingests_cannot_share_a_folder(tmp_path):
    with Spool(tmp_path, 1), pytest.raises(InputError, match="give each its own --data"):
        Spool(tmp_path, 1)


def test_spool_of_a_newer_format_is_refused_and_not_left_locked(tmp_path):
    with closing(sqlite3.connect(tmp_path / "spool.sqlite")) as db:
        db.execute("PRAGMA user_version = 2")
        with pytest.raises(InputError, match="newer roadmesh") as refused:
            Spool(tmp_path, 1)
        db.execute("PRAGMA user_version = 0")
    with Spool(tmp_path, 1):
        assert refused.traceback  # Its frames are alive, so it was not the collector that let go of the lock.


def test_waiting_ends_with_a_segment_even_one_that_came_just_before(tmp_path):
    with Spool(tmp_path, 10**6) as spool, ThreadPoolExecutor() as pool:
        (feed := spool.live("gate")).add(segment(500))
        pool.submit(spool.wait, 60).result(30)
        with pytest.raises(TimeoutError):
            (waiting := pool.submit(spool.wait, 60)).result(0.05)
        feed.add(segment(1000))
        waiting.result(30)
