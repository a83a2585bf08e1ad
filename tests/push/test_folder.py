import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC

import pytest

from loadtest.link import Link
from roadmesh.config import Config
from roadmesh.config.rpc import Server
from roadmesh.domain.errors import InputError
from roadmesh.ingest.plan import PlanOptions
from roadmesh.push import running
from roadmesh.v1.mesh_pb2 import CameraRecord
from tests.decode.clips import counting
from tests.ingest.footage import NOON_MS, northwards, write
from tests.ingest.live.rig import PLENTY, Ingest, decode, numbers, packets, spooled, story, until

SETTLE_S = 0.1
_LONG_GOP = {"x264-params": "keyint=50:scenecut=0:bframes=0"}


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "van").mkdir()
    return folder


@pytest.fixture
def watching(tmp_path, folder, monkeypatch):
    """Streams are ended only by a later file, so that a slow machine does not end one early."""
    monkeypatch.setattr("roadmesh.push.chains._PATIENCE", 1000)
    monkeypatch.setattr(running, "_LAST_SEND_S", 0)

    @contextmanager
    def watch(address, spool_mb=100, **options):
        config = Config(
            data=tmp_path / "client", server=Server(address=address), ingest={"spool_mb": spool_mb}
        )
        chosen, stop = PlanOptions(**{"at": (50, 8), "zone": UTC} | options), threading.Event()
        with ThreadPoolExecutor() as pool:
            try:
                yield (ended := pool.submit(running.push_folder, folder, chosen, config, stop, SETTLE_S))
            finally:
                stop.set()
        ended.result()

    return watch


def arrive(folder, second, name=None, suffix=".mp4", **how):
    """Two seconds that begin so long after noon, and count on from the file before."""
    made = counting(folder.parent / f"made{suffix}", 50, second * 25 % 200, **how)
    return made.rename(folder / (name or f"20260301_1200{second:02}{suffix}"))


def has_frames(ingest, count):
    return lambda: sum(not packet.hidden for packet in packets(spooled(ingest.spool))) >= count


def test_consecutive_files_are_one_stream_across_a_restart_and_none_is_sent_twice(ingest, folder, watching):
    first = arrive(folder, 0)
    with watching(ingest.address):
        until(has_frames(ingest, 50))
        arrive(folder, 2)
        until(has_frames(ingest, 100))
    first.rename(folder / "20260301_120000 copy.mp4")
    with watching(ingest.address):
        arrive(folder, 4)
        until(has_frames(ingest, 150))
        arrive(folder, 30)
        until(lambda: has_frames(ingest, 200)() and story(ingest.by_stream()[0]) == "ve")
    joined, later = ingest.by_stream()
    assert numbers(joined) == list(range(150))
    assert [frame.time_ms for frame in decode(joined)] == list(range(NOON_MS, NOON_MS + 6000, 40))
    assert later[0].time_ms == NOON_MS + 30_000
    assert ingest.registry.cameras()["van"].position.lat == 50


def test_stream_that_no_file_follows_is_ended(ingest, folder, watching, monkeypatch):
    monkeypatch.setattr("roadmesh.push.chains._PATIENCE", 0)
    arrive(folder, 0)
    with watching(ingest.address):
        until(lambda: story(spooled(ingest.spool)) == "ve")


def test_start_is_the_first_files_and_later_ones_follow_it(ingest, folder, watching):
    with watching(ingest.address, start_ms=NOON_MS + 777):
        for index, name in enumerate(("a.mp4", "b.mp4", "c.mp4")):
            path = arrive(folder, 2 * index, name)
            until(has_frames(ingest, 50 * index + 50))
            if name == "b.mp4":
                path.unlink()
    (stream,) = ingest.by_stream()
    assert sorted(packet.time_us // 1000 - NOON_MS for packet in packets(stream)) == list(
        range(777, 6777, 40)
    )


def test_faulty_file_is_named_once_and_taken_when_its_gps_file_comes(ingest, folder, watching, log):
    write(folder / "broken.mp4", "not a video")
    video = arrive(folder, 0)
    with watching(ingest.address, at=None):
        until(lambda: "no position" in log.text)
        write(video.with_suffix(".gpx"), northwards(0, 2))
        until(has_frames(ingest, 50))
    assert log.text.count("broken.mp4") == 1
    assert len({packet.position.lat for packet in packets(spooled(ingest.spool))}) == 50


def test_copy_that_stalls_is_completed_with_no_frame_twice(ingest, folder, watching):
    whole = arrive(folder.parent, 0, "whole.ts", ".ts", options=_LONG_GOP).read_bytes()
    path = write(folder / "20260301_120000.ts", whole[: len(whole) // 376 * 188])
    with watching(ingest.address):
        until(has_frames(ingest, 10))
        write(path, whole)
        until(has_frames(ingest, 50))
    (stream,) = ingest.by_stream()
    assert sorted(p.time_us // 1000 - NOON_MS for p in packets(stream) if not p.hidden) == list(
        range(0, 2000, 40)
    )
    assert set(numbers(stream)) >= set(range(30, 40))


def test_backlog_outlasts_a_restart_and_a_full_spool_and_is_sent_in_order(ingest, folder, watching, log):
    for second in (0, 2, 4, 30):
        arrive(folder, second)
    with Link(ingest.address) as link:
        link.cut()
        with watching(link.address, spool_mb=0.008):
            until(lambda: "Took" in log.text and "retrying" in log.text)
        assert "120030" not in log.text
        link.mend()
        with watching(link.address, spool_mb=0.008):
            until(has_frames(ingest, 200))
    assert numbers(ingest.by_stream()[0]) == list(range(150))
    assert len(packets(spooled(ingest.spool))) == 200


@pytest.mark.parametrize("is_ended", [False, True])
def test_lost_acknowledgements_double_nothing(tmp_path, folder, watching, is_ended):
    """Even if the server has restarted, and has ended and forgotten the stream."""
    ingest = Ingest(tmp_path / "server", limit_bytes=PLENTY)
    with ingest:
        pass
    with Link(ingest.address) as link, watching(link.address):
        with ingest:
            arrive(folder, 0, options=_LONG_GOP)
            until(has_frames(ingest, 50))
            link.carries_answers = False
            arrive(folder, 2, options=_LONG_GOP)
            until(has_frames(ingest, 100))
            link.cut()
            earlier = []
            if is_ended:
                (stream,) = ingest.spool.streams()
                ingest.spool.sender("van", stream.content).end(cut_short=True)
                earlier = numbers(spooled(ingest.spool))
                ingest.spool.trim(2**62)
        with ingest:
            link.mend()
            arrive(folder, 4)
            arrive(folder, 30)
            until(lambda: "e" in story(spooled(ingest.spool)))
            assert earlier + numbers(ingest.by_stream()[0]) == list(range(150))


def test_paused_camera_stops_the_push_and_keeps_its_backlog(ingest, folder, watching):
    arrive(folder, 0)
    ingest.registry.change(lambda cameras: cameras.update(van=CameraRecord(paused=True)))
    with pytest.raises(InputError, match="is paused"), watching(ingest.address) as ended:
        until(ended.done)
    ingest.registry.change(lambda cameras: cameras["van"].ClearField("paused"))
    with watching(ingest.address):
        until(has_frames(ingest, 50))
