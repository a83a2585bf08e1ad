"""Frames that are decoded again are those that the built-in pipeline saw."""

import numpy as np
import pytest

from roadmesh.config import Config
from roadmesh.decode.stage import DecodeStage
from roadmesh.pipelines.live.embedded import EmbeddedUpstream
from roadmesh.pipelines.live.pictures import NotYetError, Pictures
from roadmesh.pipelines.live.relay import Relay
from roadmesh.runtime.sqlite_log import SqliteLog
from roadmesh.runtime.topics import SEGMENTS, Record
from roadmesh.runtime.worker import Worker
from roadmesh.v1.mesh_pb2 import StreamRecord
from tests.pipelines.live.sites import START_MS

UPLOAD = StreamRecord(stream="s", recordings=["r"])


@pytest.fixture(scope="module")
def records(segments):
    return [Record(SEGMENTS, "", segment, offset=number) for number, segment in enumerate(segments)]


@pytest.fixture(scope="module")
def seen(records):
    frames = (record for output in Worker(DecodeStage(5)).feed(records) for record in output)
    return {frame.time_ms: frame.pixels for frame in frames if frame.pixels is not None}


@pytest.fixture
def relay(tmp_path):
    with Relay(Config(data=tmp_path)) as relay:
        yield relay


@pytest.fixture
def pictures(tmp_path, relay, records):
    for record in records[:8]:
        relay.add("s", UPLOAD, record)
    with SqliteLog(tmp_path) as log:
        upstream = EmbeddedUpstream(relay, log)
        yield Pictures(upstream, *upstream.streams(), ())


def test_nodes_at_different_places_get_the_same_pixels_and_wait_for_video(relay, records, pictures, seen):
    early, late = list(seen)[:10], list(seen)[-10:]
    with pytest.raises(NotYetError):
        pictures.at(late[0])
    for record in records:  # The first are repeats, as after a crash.
        relay.add("s", UPLOAD, record)
    for pair in zip(late, early, strict=True):
        for time_ms in pair:
            assert np.array_equal(pictures.at(time_ms), seen[time_ms])
    assert pictures.at(late[-1]) is pictures.at(late[-1])


def test_video_that_was_let_go_is_missing_and_what_a_decoder_needs_stays(relay, records, pictures, seen):
    for record in records:
        relay.add("s", UPLOAD, record)
    relay.release("s", needed_ms := START_MS + 8400)
    assert pictures.at(START_MS + 2000) is None
    assert np.array_equal(pictures.at(needed_ms), seen[needed_ms])


def test_relay_keeps_video_no_longer_than_sightings(tmp_path, records):
    with Relay(Config(data=tmp_path, retention_days=1e-12)) as relay:
        relay.add("s", UPLOAD, records[0])
        assert relay.fetch("s", 0)
        relay.expire()
        assert not relay.fetch("s", 0)
    assert records[0].value.packets[0].data[-64:] not in b"".join(f.read_bytes() for f in tmp_path.iterdir())
