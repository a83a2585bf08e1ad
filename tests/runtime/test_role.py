from roadmesh.runtime.role import due
from roadmesh.v1.mesh_pb2 import StreamRecord

OPEN, ENDED = StreamRecord.STATE_OPEN, StreamRecord.STATE_ENDED


def started(*streams, running=(), waiting=()):
    records = [
        StreamRecord(stream=name, state=state, recordings=list(recordings), opened_ms=order)
        for order, (name, state, recordings) in enumerate(streams)
    ]
    return [record.stream for record in due(records[::-1], running, lambda s: s.stream not in waiting)]


def test_backlog_goes_two_at_a_time_oldest_first_and_live_video_does_not_wait():
    streams = [("a", ENDED, "1"), ("b", ENDED, "2"), ("c", ENDED, "3"), ("d", OPEN, "4"), ("live", OPEN, "")]
    assert started(*streams) == ["a", "b", "live"]
    assert started(*streams[1:], running={"b", "live"}) == ["c"]
    assert started(*streams, waiting={"a", "b"}) == ["c", "d", "live"]


def test_second_push_of_a_recording_waits_for_the_first():
    streams = [("first", ENDED, "12"), ("second", ENDED, "23"), ("other", ENDED, "4")]
    assert started(*streams, waiting={"first"}) == ["other"]
    assert started(*streams[1:]) == ["second", "other"]
