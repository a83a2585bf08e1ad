"""Cameras that misbehave: a real server, behind a link that spoils what it sends."""

import base64
import hashlib
import time
from contextlib import ExitStack
from itertools import count, islice, pairwise
from urllib.parse import quote

import psutil
import pytest
from prometheus_client import REGISTRY

from loadtest.link import Link
from loadtest.rtsp import Publisher
from roadmesh.domain.cameras import parse_stream_url
from roadmesh.ingest.live import rtsp
from roadmesh.runtime import health
from stack.mediamtx import Mediamtx
from tests.decode.clips import counting
from tests.ingest.live.rig import (
    assert_in_order,
    fixed,
    fresh,
    is_video,
    messages,
    of_camera,
    packets,
    reading,
    report,
    runs,
    story,
    until,
)

FPS, PERIOD, SECOND, HOUR = 100, 100, 90_000, 3600 * 90_000
ANSWERS = 4  # To OPTIONS, DESCRIBE, SETUP and PLAY.


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    options = {"x264-params": "keyint=2:scenecut=0:bframes=0"}
    return counting(tmp_path_factory.mktemp("clip") / "a.mp4", PERIOD, options=options, fps=FPS)


@pytest.fixture(scope="module")
def camera_behind(started, clip):
    """Gives the camera that is seen through a link with these answers."""
    server, path = started("mediamtx"), fresh()
    with Publisher(clip, server.rtsp_url(path), loop=True) as publisher, ExitStack() as links:
        until(lambda: publisher.sent)
        yield lambda name, answers: fixed(
            f"rtsp://{links.enter_context(Link(server.address, answers)).address}/{path}", name
        )


def restamped(stamp):
    """`stamp` is given the ticks since the connection's first frame."""

    def answers(chunks):
        first = None
        for message in messages(chunks):
            if is_video(message):
                ticks = int.from_bytes(message[8:12])
                first = ticks if first is None else first
                yield message[:8] + (stamp((ticks - first) % 2**32) % 2**32).to_bytes(4) + message[12:]
            elif not message.startswith(b"$"):
                yield message

    return answers


def test_time_runs_on_through_jumps_and_a_wrap_and_the_drift_is_reported(camera_behind, spool, log):
    jumps_s = {"back": -5, "hours back": -7200, "hours on": 7200}
    cameras = [
        *(
            camera_behind(name, restamped(lambda t, s=s: 7 + t + s * SECOND * (t > 0.7 * SECOND)))
            for name, s in jumps_s.items()
        ),
        camera_behind("wrap", restamped(lambda t: t - 63_007)),
        camera_behind("at once", restamped(lambda t: 7 + t + 2 * HOUR * (t > SECOND / 10))),
    ]
    began_us = time.time() * 1e6
    with reading(spool, *cameras, stall_s=60):
        until(lambda: all(len(packets(of_camera(spool, camera.id))) > 120 for camera in cameras))
        drifts_s = {
            name: REGISTRY.get_sample_value("roadmesh_camera_clock_drift_seconds", {"camera": name})
            for name in ("hours back", "hours on", "wrap")
        }
    for camera in cameras:
        segments = of_camera(spool, camera.id)
        assert story(segments) == "ve"
        assert sum(runs(segments, PERIOD)) == len(packets(segments))
        times_us = [
            began_us - 60e6,
            *(packet.time_us for packet in packets(segments)),
            time.time() * 1e6 + 60e6,
        ]
        assert all(before < after for before, after in pairwise(times_us)), camera.id
    assert drifts_s == pytest.approx({"hours back": -7200, "hours on": 7200, "wrap": 0}, abs=60)
    assert log.text.count("camera hours back: its timestamps are 7,") == 1
    assert "camera back: its timestamps" in log.text


def test_date_that_is_hours_out_is_reported_and_not_used(camera_behind, spool, log):
    def answers(chunks):
        for message in messages(chunks):
            if is_video(message):
                yield report(time.time() - 7500, int.from_bytes(message[8:12]))
            if is_video(message) or not message.startswith(b"$"):
                yield message

    with reading(spool, camera_behind("gate", answers)):
        until(lambda: of_camera(spool, "gate"))
    assert log.text.count("its own date is 7,") == log.text.count("s behind this machine's, which") == 1
    assert packets(of_camera(spool, "gate"))[0].time_us / 1e6 == pytest.approx(time.time(), abs=600)


def test_clock_that_is_set_back_by_hours_begins_a_new_stream(camera_behind, spool, log, monkeypatch):
    """As when a device that woke with the wrong time gets a signal."""
    true_s, ahead_s = time.time, [7200]
    clock = type("Clock", (), {"time": lambda: true_s() + ahead_s[0], "time_ns": time.time_ns})
    for module in ("video", "reader", "outlet"):
        monkeypatch.setattr(f"roadmesh.ingest.live.{module}.time", clock)
    with reading(spool, camera_behind("gate", iter), stall_s=60):
        until(spool.streams)
        ahead_s[0] = 0
        until(lambda: len(spool.streams()) == 2)
    wrong, right = spool.streams()
    assert (wrong.began_ms / 1000 - 7200, right.began_ms / 1000) == pytest.approx([true_s()] * 2, abs=600)
    assert story(of_camera(spool, "gate")).replace("h", "") == "veve"
    assert "may have been set back" in log.text


def test_camera_that_stalls_at_any_point_is_connected_again(camera_behind, spool, log, monkeypatch):
    monkeypatch.setattr(rtsp, "_LEAST_OPEN_S", 1)

    def stalling(after, instead):
        connections = count()

        def answers(chunks):
            whole = messages(chunks)
            yield from islice(whole, None if next(connections) else after)
            for _ in whole:
                yield instead

        return answers

    sound = b"$\x02\x00\x10\x80\x00" + bytes(14)
    cameras = [
        camera_behind(f"{after} then {name}", stalling(after, instead))
        for after in (0, 2, ANSWERS, 100)
        for name, instead in {"nothing": b"", "reports": report(0, 0), "sound": sound}.items()
        if after >= ANSWERS or not instead
    ]
    with reading(spool, *cameras, stall_s=1):
        for camera in cameras:
            until(lambda name=camera.id: f"camera {name}: it has stopped answering" in log.text)
            until(lambda name=camera.id: f"camera {name}: the fault is over" in log.text)
    for camera in cameras:
        assert_in_order(segments := of_camera(spool, camera.id))
        assert runs(segments, PERIOD)


def test_video_with_no_key_frame_is_named(camera_behind, spool, log, monkeypatch):
    monkeypatch.setattr(rtsp, "_KEY_FRAME_S", 0.1)

    def answers(chunks):
        return (message for message in messages(chunks) if not is_video(message) or message[16] & 31 == 1)

    with reading(spool, camera_behind("gate", answers)):
        until(lambda: "camera gate: it has sent no key frame" in log.text)
    assert not spool.streams()


def test_threads_and_descriptors_stay_flat_over_200_drops(camera_behind, spool, monkeypatch):
    """Each connection is cut at another place: in the handshake, or within a packet."""
    for wait in ("_FIRST_WAIT_S", "_LONGEST_WAIT_S"):
        monkeypatch.setattr(health, wait, 0)
    process, held = psutil.Process(), []

    def answers(chunks):
        held.append((process.num_threads(), process.num_fds()))
        whole, number = messages(chunks), len(held)
        yield from islice(whole, number % 13 if number <= 200 else None)
        yield next(whole, b"")[: number % 20]

    with reading(spool, camera_behind("gate", answers), stall_s=60):
        until(lambda: len(held) > 200, 300)
        before = len(packets(of_camera(spool, "gate")))
        until(lambda: len(packets(of_camera(spool, "gate"))) > before)
    # The least of twenty, since the link may still be closing the connection before.
    for figures in zip(*held, strict=True):
        assert min(figures[-20:]) <= min(figures[:20]) + 2
    assert len(spool.streams()) == 1
    assert_in_order(segments := of_camera(spool, "gate"))
    assert story(segments).count("v") > 40


def test_password_with_any_signs_connects_and_is_never_logged(tmp_path, clip, spool, log, capfd):
    """Escaped throughout, it is longer than FFmpeg has room for. mediamtx takes none with a colon."""
    secret = "zq@#/%41%? +&[]\\\"'!$*(),;=^{|}<>" + "äß€" * 5 + "qz"

    class Guarded(Mediamtx):
        password = f"sha256:{base64.b64encode(hashlib.sha256(secret.encode()).digest()).decode()}"

    least = secret.translate({ord(sign): quote(sign, safe="") for sign in "#/?%"})
    typed = {"least": least, "escaped": quote(secret, safe=""), "percent": least.replace("%25", "%")}
    server, path = Guarded(tmp_path), fresh("_")
    urls = {name: f"rtsp://{server.username}:{text}@{server.address}/{path}" for name, text in typed.items()}
    with ExitStack() as stack:
        stack.callback(server.stop)
        server.start()
        stack.enter_context(Publisher(clip, server.rtsp_url(path), loop=True))
        stack.enter_context(
            reading(spool, *(fixed(parse_stream_url(url), name) for name, url in urls.items()))
        )
        until(lambda: len(spool.streams()) == 2 and "percent: it refuses" in log.text)
    assert {stream.camera for stream in spool.streams()} == {"least", "escaped"}
    assert "% is written as %25" in log.text
    assert not any(part in log.text + "".join(capfd.readouterr()) for part in ("zq", "qz"))
