import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from roadmesh.ingest.segments import RecordingSource
from roadmesh.ingest.spool import Spool
from roadmesh.push.uplink import Uplink
from tests.decode.clips import counting, recording
from tests.ingest.live.rig import PLENTY, numbers, spooled, until


@pytest.fixture
def video(tmp_path):
    """Two key frames, each with four segments."""
    path = counting(tmp_path / "a.mp4", 100, options={"x264-params": "keyint=50:scenecut=0:bframes=0"})
    return [record.value for record in RecordingSource([recording(path)]).read(0)]


@pytest.fixture
def local(tmp_path):
    with Spool(tmp_path, PLENTY) as spool:
        yield spool


def send_all(ingest, local, most_kept_bytes=PLENTY):
    uplink, stop = Uplink(ingest.server, local, most_kept_bytes, lambda _: None), threading.Event()
    with ThreadPoolExecutor() as pool:
        sending = pool.submit(uplink.run, stop)
        try:
            until(lambda: sending.done() or not uplink.waiting())
        finally:
            stop.set()
        sending.result()


def test_outage_that_outlasts_the_stream_costs_no_frame(ingest, local, video):
    feed = local.live("van")
    for segment in video[:6]:
        feed.add(segment)
    send_all(ingest, local)
    assert spooled(local) == video[4:6]
    ingest.spool.sender("van", feed.stream).end(cut_short=True)
    for segment in video[6:]:
        feed.add(segment)
    send_all(ingest, local)
    assert [n for stream in ingest.by_stream() for n in numbers(stream)] == list(range(100))
    assert not local.streams()


def test_end_whose_acknowledgement_was_lost_is_not_sent_again(ingest, local, video):
    feed = local.live("van")
    for segment in video:
        feed.add(segment)
    remote = ingest.spool.sender("van", feed.stream)
    for segment, row in zip(video, local.read(0, PLENTY), strict=True):
        remote.add(segment, row.number)
    ingest.spool.trim(2**62)
    send_all(ingest, local)
    assert not local.streams() and not ingest.spool.streams()


def test_open_streams_take_turns_and_keep_no_more_than_allowed(ingest, local, video):
    for feed in (local.live("front"), local.live("rear")):
        for segment in video[:3]:
            feed.add(segment)
    send_all(ingest, local, most_kept_bytes=0)
    assert ingest.by_stream() == [video[:3], video[:3]]
    assert local.used_bytes == 0
