from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.ingest.places import FixedPlace
from roadmesh.ingest.segments import RecordingSource
from roadmesh.push import content_of, send_recordings
from roadmesh.v1 import records_pb2 as pb
from tests.decode.clips import counting, recording
from tests.ingest.live.rig import PLENTY, Ingest, spooled, until


@pytest.fixture
def recordings(tmp_path):
    return [recording(counting(tmp_path / f"{n}.mp4", 100, 100 * n), 4000 * n) for n in range(2)]


def segments_of(recordings):
    return [record.value for record in RecordingSource(recordings).read(0)]


def test_server_gets_what_a_local_run_would_read(ingest, recordings):
    reached_s = []
    stream = send_recordings(ingest.server, recordings, reached_s.append)
    assert spooled(ingest.spool, stream) == segments_of(recordings)
    (record,) = ingest.spool.streams()
    assert (record.content, record.recordings) == (content_of(recordings), [r.id for r in recordings])
    assert (reached_s[0], reached_s[-1]) == (0, 8)
    assert ingest.registry.cameras()["gate"].position == pb.Position(lat=50, lon=8)


def test_content_changes_with_time_and_position(recordings):
    first = recordings[0]
    others = [[replace(first, start_ms=1)], [replace(first, place=FixedPlace(1, 2))], [first], recordings]
    assert len(set(map(content_of, others))) == 4


def test_sender_waits_for_room_and_resumes_after_the_server_restarts(tmp_path, recordings, log):
    ingest, kept, reached_s = Ingest(tmp_path / "server", limit_bytes=5000), [], []

    def drain():
        rows = ingest.spool.read(0, PLENTY)
        kept.extend(rows)
        ingest.spool.trim(rows[-1].number if rows else 0)
        return rows and rows[-1].is_last

    with ThreadPoolExecutor() as pool:
        with ingest:
            sending = pool.submit(send_recordings, ingest.server, recordings, reached_s.append)
            until(lambda: reached_s)
        until(lambda: "retrying" in log.text)
        assert max(reached_s) < 4
        with ingest:
            until(drain)
            assert {row.stream for row in kept} == {sending.result()}
    assert [pb.SegmentRecord.FromString(row.value) for row in kept] == segments_of(recordings)


def test_server_that_was_never_there_is_an_error(tmp_path, recordings):
    with Ingest(tmp_path / "server") as ingest:
        pass
    with pytest.raises(UnavailableError, match="cannot be reached"):
        send_recordings(ingest.server, recordings)


def test_file_that_has_gone_is_named_and_not_retried(ingest, recordings):
    recordings[1].path.unlink()
    with pytest.raises(InputError, match=r"1\.mp4 can no longer be read"):
        send_recordings(ingest.server, recordings)
