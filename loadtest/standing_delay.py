"""How long an alert takes to reach a gRPC subscriber, on Kafka and Cassandra."""

import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from itertools import count, cycle
from pathlib import Path
from threading import Event
from typing import Any

import av
import cv2
import numpy as np
import psutil

from loadtest import traffic
from loadtest.cameras import AT
from loadtest.harness import show
from loadtest.rig import FUSED, Mesh, note, open_mesh, own_stack, require
from loadtest.rtsp import Publisher
from loadtest.subscriber import Received, subscribed
from loadtest.tap import Tapped, tap
from roadmesh.client import Client
from roadmesh.config import BACKGROUND_DETECTOR
from roadmesh.domain.times import to_ms
from roadmesh.runtime.topics import OBJECTS
from stack.stack import start

_FPS, _SAMPLE_FPS, _WARM_UP_S = 25, 5, 10
# Vehicles come too seldom for a percentile. Three frames are no whole segment, so each place in one is met.
_QUERY = """SELECT COUNT(Object) FROM Data_stream
    WHERE COUNT(Object) >= 1 FOREACH_FRAME WITHIN_TIME_WINDOW = 3 frames"""
_RTSP, _PICTURES = "rtsp", "pictures"
_TITLES = {
    "match": "the match",
    "record": "the record",
    "pushed_frame": "a pushed picture",
    "rtsp_frame": "a frame of RTSP video",
}


def delays(seconds: float) -> dict[str, Any]:
    length_s = 2 * _WARM_UP_S + seconds
    with own_stack() as stack, ThreadPoolExecutor() as pool:
        note("starting Kafka, Cassandra and mediamtx, and drawing the video")
        starting = pool.submit(start, [stack.kafka, stack.cassandra, stack.mediamtx])
        video = traffic.film(stack.folder / "traffic.mp4", traffic.passes(length_s, "delay"), length_s, _FPS)
        starting.result()
        settings = {"detector": BACKGROUND_DETECTOR, "sample_fps": _SAMPLE_FPS}
        with open_mesh(stack, (*FUSED, "watch"), settings) as mesh:
            measured_ms, busy = _measure(mesh, video, stack.mediamtx.rtsp_url(_RTSP), seconds)
    figures = {name: list(map(float, np.percentile(each, [50, 95]))) for name, each in measured_ms.items()}
    show(
        f"Delay to a gRPC subscriber, with the cores {busy:.0%} busy",
        ("from", "alerts", "median, ms", "95th percentile, ms"),
        ((title, len(measured_ms[name]), *map(round, figures[name])) for name, title in _TITLES.items()),
    )
    return {
        f"delay_from_{name}_ms": {"median": middle, "p95": p95} for name, (middle, p95) in figures.items()
    }


def delays_ms(
    received: Sequence[Received], sent_ms: Mapping[tuple[str | None, int], int]
) -> dict[str, list[float]]:
    """`sent_ms` says when the `objects` record of each camera and frame time went to Kafka."""
    measured: dict[str, list[float]] = {name: [] for name in _TITLES}
    for alert, at_s in received:
        at_ms, frame_ms = at_s * 1000, to_ms(alert.time)
        measured["match"].append(at_ms - to_ms(alert.raised))
        measured["record"].append(at_ms - sent_ms[alert.camera, frame_ms])
        measured["rtsp_frame" if alert.camera == _RTSP else "pushed_frame"].append(at_ms - frame_ms)
    return measured


def _measure(mesh: Mesh, video: Path, url: str, seconds: float) -> tuple[dict[str, list[float]], float]:
    sent_ms: dict[tuple[str | None, int], int] = {}

    def set_up() -> bool:
        with (
            Client(mesh.running("watch").address) as watch,
            Client(mesh.running("control").address) as control,
        ):
            watch.add_query("in-view", _QUERY, replace=True)
            control.register_camera(_RTSP, url=url, at=AT, update=True)
            control.register_camera(_PICTURES, at=AT, update=True)
        return True

    def take(record: Tapped) -> None:
        if record.value.HasField("info"):
            sent_ms[record.camera, record.value.time_ms] = record.sent_ms

    def both_alert(since_s: float) -> bool:
        return {one.alert.camera for one in received if one.alert.time.timestamp() >= since_s} >= {
            _RTSP,
            _PICTURES,
        }

    with ExitStack() as opened:
        opened.enter_context(Publisher(video, url, loop=True))
        require("watch and control", set_up)
        opened.enter_context(tap(mesh.config, [OBJECTS], take))
        received = opened.enter_context(subscribed(mesh))
        opened.enter_context(_pushing_pictures(mesh, video))
        require("the first alerts", lambda: both_alert(0))
        note("both cameras alert")
        time.sleep(_WARM_UP_S)
        began_s, _ = time.time(), psutil.cpu_percent()
        time.sleep(seconds)
        ended_s, busy = time.time(), psutil.cpu_percent() / 100
        # By the time of the frame, not of arrival, or the slowest would be left out.
        require("the last alerts", lambda: both_alert(ended_s))
        timed = [one for one in received if began_s <= one.alert.time.timestamp() < ended_s]
        require("their records", lambda: all((a.camera, to_ms(a.time)) in sent_ms for a, _ in timed))
    return delays_ms(timed, sent_ms), busy


@contextmanager
def _pushing_pictures(mesh: Mesh, video: Path) -> Iterator[None]:
    """The same video as JPEGs, round and round. Each is dated as its call begins."""
    with av.open(str(video)) as container:
        sampled = (f for n, f in enumerate(container.decode(video=0)) if n % (_FPS // _SAMPLE_FPS) == 0)
        jpegs = [cv2.imencode(".jpg", frame.to_ndarray(format="bgr24"))[1].tobytes() for frame in sampled]
    stop, began_s = Event(), time.time()

    def push() -> None:
        with Client(mesh.running("ingest").address) as ingest:
            for number, jpeg in zip(count(), cycle(jpegs)):
                if stop.wait(began_s + number / _SAMPLE_FPS - time.time()):
                    return
                ingest.push_frame(_PICTURES, jpeg, time=datetime.now(UTC))

    with ThreadPoolExecutor(1) as pool:
        pushing = pool.submit(push)
        try:
            yield
        finally:
            stop.set()
            pushing.result()
