import shutil
import time
from contextlib import ExitStack
from itertools import pairwise
from urllib.parse import quote

import pytest
from prometheus_client import REGISTRY

from loadtest.rtsp import SRT_SENDER, Publisher
from roadmesh.ingest.spool import Spool
from roadmesh.runtime.health import Health
from roadmesh.v1 import records_pb2 as pb
from roadmesh.v1.mesh_pb2 import CameraRecord, StreamRecord
from stack import Stack
from stack.credentials import password_file
from tests.decode.clips import of_kind
from tests.ingest.footage import rmc
from tests.ingest.live.rig import (
    PLACE,
    PLENTY,
    Nmea,
    assert_in_order,
    decode,
    fixed,
    fresh,
    of_camera,
    packets,
    reading,
    runs,
    spooled,
    story,
    until,
)

PERIOD = 48


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return of_kind(tmp_path_factory.mktemp("clip"), "h264.mp4", PERIOD)


@pytest.fixture(scope="module")
def url(started, clip):
    """A camera that films for all of these tests."""
    address = started("mediamtx").rtsp_url(fresh())
    with Publisher(clip, address, loop=True) as publisher:
        until(lambda: publisher.sent)
        yield address


def is_up(name="gate"):
    return REGISTRY.get_sample_value("roadmesh_camera_up", {"camera": name})


def test_every_frame_arrives_with_its_time_and_place(mediamtx, spool, tmp_path):
    kinds = {"h264.mp4": fresh(), "hevc.mp4": fresh(), "open-gop.mp4": fresh()}
    began_ms = time.time() * 1000
    with ExitStack() as stack:
        for kind, path in kinds.items():
            stack.enter_context(Publisher(of_kind(tmp_path, kind, 240), mediamtx.rtsp_url(path), loop=True))
        with reading(spool, *(fixed(mediamtx.rtsp_url(path), kind) for kind, path in kinds.items())):
            until(lambda: all(len(packets(of_camera(spool, kind))) > 50 for kind in kinds))
    for kind in kinds:
        segments = of_camera(spool, kind)
        assert story(segments) == "ve"
        assert_in_order(segments)
        assert {(s.codec, s.columns, s.rows) for s in segments[:-1]} == {
            ("hevc" if "hevc" in kind else "h264", 96, 64)
        }
        assert all(packet.position == PLACE for packet in packets(segments))
        # The last frames may lack the B-frames before them.
        assert runs(segments[:-2], 240)[0] > 30
        times_ms = [frame.time_ms for frame in decode(segments[:-2])]
        assert {after - before for before, after in pairwise(times_ms)} <= {38, 39, 40, 41, 42}
        assert began_ms < times_ms[0] < times_ms[-1] < time.time() * 1000


def test_stream_continues_after_the_server_is_killed_and_its_password_is_never_logged(
    tmp_path, clip, spool, log, capfd
):
    secret, health, path = "p@ss#w+rd&$;=9", Health(), fresh("_")
    with Stack(tmp_path / "stack") as stack:
        server = stack.mediamtx
        password_file(server.secrets).write_text(secret)
        server.start()
        good = f"rtsp://{server.username}:{quote(secret, safe='')}@{server.address}/{path}"
        wrong = good.replace("9@", "8@")
        bare = f"rtsp://{server.username}:{secret}@{server.address}/{path}"
        cameras = fixed(good), fixed(wrong, "wrong"), fixed(bare, "bare")
        with Publisher(clip, server.rtsp_url(path), loop=True), reading(spool, *cameras, health=health):
            until(lambda: is_up() and "wrong: it refuses the user name or password" in log.text)
            server.kill()
            until(lambda: sum(not s.packets for s in spooled(spool)) >= 2)
            assert is_up() == 0
            assert not health.faults()
            server.start()
            until(lambda: story(spooled(spool)) == "vhv" and len(spooled(spool)[-2].packets))
    segments = spooled(spool)
    assert [stream.camera for stream in spool.streams()] == ["gate"]
    assert_in_order(segments)
    assert len({s.origin.recording for s in segments if s.packets}) == 2
    assert [frame.marker.status for frame in decode(segments)].count(pb.FRAME_STATUS_GAP) >= 1
    assert log.text.count("camera gate: Connection refused") == 1
    assert log.text.count("camera bare: the URL has") == 1
    assert not any(part in log.text + "".join(capfd.readouterr()) for part in ("p@ss", "p%40ss", "w+rd"))


def test_full_spool_is_a_gap_and_a_fault_until_there_is_room(url, tmp_path):
    health = Health()
    with Spool(tmp_path, 4000) as spool, reading(spool, fixed(url), health=health):
        assert "is full" in str(until(health.faults))
        kept = []

        def drain():
            rows = spool.read(0, PLENTY)
            kept.extend(pb.SegmentRecord.FromString(row.value) for row in rows)
            spool.trim(rows[-1].number if rows else 0)
            return not health.faults() and story(kept).startswith("vh") and story(kept).endswith("v")

        until(drain)
    assert_in_order(kept)
    assert len(runs(kept, PERIOD)) >= 2


def test_camera_that_is_paused_moved_or_given_up_has_its_stream_ended(url, spool):
    names = ("renamed", "paused", "moved", "removed")
    with reading(spool, *(fixed(url, name) for name in names)) as live:
        until(lambda: len(spool.streams()) == 4)
        moved = pb.Position(lat=51, lon=9)
        cameras = (
            CameraRecord(id="renamed", name="North gate", url=url, position=PLACE),
            fixed(url, "paused", paused=True),
            fixed(url, "moved", position=moved),
        )
        live.set({camera.id: camera for camera in cameras})
        assert [s.camera for s in spool.streams()[:4] if s.state == StreamRecord.STATE_OPEN] == ["renamed"]
        assert is_up("removed") is None
        until(lambda: len(spool.streams()) == 5)
    assert [story(of_camera(spool, name)) for name in names] == ["ve", "ve", "veve", "ve"]
    assert packets(of_camera(spool, "moved"))[-1].position == moved


@pytest.mark.parametrize("ahead_ms", [-30_000, 2000])
def test_open_stream_is_resumed_after_a_restart_and_never_runs_backwards(url, spool, ahead_ms):
    time_ms = round(time.time() * 1000) + ahead_ms
    before = pb.Packet(data=b"x", time_us=time_ms * 1000, key_frame=True)
    spool.live("gate").add(pb.SegmentRecord(time_ms=time_ms, packets=[before]))
    with reading(spool, fixed(url)):
        assert story(spooled(spool)).startswith("vh")
        until(lambda: story(spooled(spool)) == "vhv")
    assert len(spool.streams()) == 1
    assert_in_order(spooled(spool))


def test_only_rtsp_is_opened(clip, spool, log):
    with reading(spool, fixed(str(clip), "path"), fixed(f"file://{clip}", "file")):
        until(lambda: log.text.count("must begin with rtsp://") == 2)
    assert not spool.streams()


@pytest.mark.parametrize("protocol", ["rtmp", "srt"])
def test_dashcam_follows_its_nmea_feed(mediamtx, clip, spool, protocol):
    if protocol == "srt" and not shutil.which(SRT_SENDER):
        pytest.skip(f"{SRT_SENDER} is not installed (Debian's srt-tools)")
    path, began_s = fresh(), time.time()

    def northwards():
        return "\xff$GP,noise\r\n" + rmc(
            "120000", position=f"50{(time.time() - began_s) / 100:07.4f},N,00800.000,E"
        )

    publisher = Publisher(clip, getattr(mediamtx, f"{protocol}_url")(path), loop=True)
    with publisher, Nmea(northwards) as feed:
        camera = fixed(mediamtx.rtsp_url(path), nmea_url=feed.url, position=None)
        with reading(spool, camera):
            until(lambda: len(spooled(spool)) > 3)
    segments = spooled(spool)[:-2]
    assert runs(segments, PERIOD)[0] > 20
    positions = [packet.position for packet in sorted(packets(segments), key=lambda packet: packet.time_us)]
    assert 50 <= positions[0].lat < positions[-1].lat < 50.1
    assert {position.lon for position in positions} == {8}
    assert positions[-1].HasField("bearing_deg") and positions[-1].bearing_deg == 0


def test_video_with_no_fix_or_a_stale_one_is_a_gap(url, spool, log):
    no_fix = rmc("120000", position="0000.000,N,00000.000,E", status="V")
    with Nmea(lambda: no_fix) as feed, reading(spool, fixed(url, nmea_url=feed.url), stale_fix_s=1):
        until(lambda: "has no fix" in log.text)
        assert not spool.streams()
        feed.line = lambda: rmc("120000", position="5100.000,N,00900.000,E")
        until(lambda: spooled(spool))
        feed.line = lambda: None
        until(lambda: story(spooled(spool)).endswith("h"))
        feed.line = lambda: rmc("120010", position="5200.000,N,00900.000,E")
        until(lambda: packets(spooled(spool))[-1].position.lat == 52)
    assert_in_order(spooled(spool))
    assert all(51 <= packet.position.lat <= 52 for packet in packets(spooled(spool)))
