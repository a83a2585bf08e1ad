"""How long after the frame that makes a live camera's plate sure a search first finds it."""

import math
import time
from contextlib import ExitStack
from dataclasses import dataclass

import psutil

from loadtest.cameras import AT
from loadtest.clips import FPS, HEADWAY_S, drive_by, pick, write_video
from loadtest.rig import Mesh, note, wait_for
from loadtest.rtsp import Publisher
from loadtest.tap import Tapped, tap
from roadmesh.client import Client
from roadmesh.config import Config
from roadmesh.domain.period import Period
from roadmesh.query.remote import RemoteQueries
from roadmesh.runtime.topics import SIGHTINGS
from roadmesh.v1 import records_pb2 as pb
from stack import Stack

_POLL_S, _PATIENCE_S = 0.1, 30


@dataclass(frozen=True)
class Load:
    """Cameras that play the busy clips slowed down, and are sampled as much less often.

    They give the same work for each frame, at any total rate. Fewer vehicles would not: the detector runs
    for as long as any is in view.
    """

    cameras: int
    fps: int

    @classmethod
    def of(cls, frames_per_s: float) -> "Load":
        cameras = math.ceil(frames_per_s / FPS)
        return cls(cameras, max(round(frames_per_s / cameras), 3))

    @property
    def sample_fps(self) -> float:
        return Config().sampled_fps * self.fps / FPS


def latencies_s(stack: Stack, mesh: Mesh, load: Load, seconds: float) -> tuple[list[float], float]:
    """Each plate's, and the share of the machine's cores that was busy meanwhile."""
    vehicles, videos = pick(), {}
    for n in range(load.cameras):
        shown = (vehicles[n:] + vehicles[:n])[: math.ceil(seconds * load.fps / FPS / HEADWAY_S)]
        videos[f"live-{n}"] = write_video(stack.folder / f"live-{n}.mp4", drive_by(shown), load.fps)
    sure_s: dict[str, float] = {}
    found_s: dict[str, float] = {}

    def take(record: Tapped) -> None:
        # A provisional revision has a plate only once that is sure, and carries the time of that frame.
        if record.value.plate and record.value.state == pb.SightingRecord.STATE_PROVISIONAL:
            sure_s.setdefault(record.value.id, record.value.time_ms / 1000)
        elif record.value.state == pb.SightingRecord.STATE_RETRACTED and record.value.id not in found_s:
            sure_s.pop(record.value.id, None)

    def is_over() -> bool:
        recent = Period(from_ms=round(max(began_s - 1, time.time() - _PATIENCE_S) * 1000))
        for sighting in list(queries.sightings(period=recent)):
            if sighting.plate:
                found_s.setdefault(sighting.id, time.time())
        return time.time() > ended_s and set(sure_s) <= set(found_s)

    note(f"{len(videos)} live cameras")
    with ExitStack() as opened:
        queries = opened.enter_context(RemoteQueries(mesh.server("query")))
        control = opened.enter_context(Client(mesh.running("control").address))
        began_s = ended_s = time.time()
        for camera, video in videos.items():
            url = stack.mediamtx.rtsp_url(camera)
            publisher = opened.enter_context(Publisher(video, url, began_s=began_s))
            ended_s = max(ended_s, began_s + publisher.length_s + 3)
            control.register_camera(camera, url=url, at=AT)
        opened.enter_context(tap(mesh.config, [SIGHTINGS], lambda r: take(r) if r.camera in videos else None))
        psutil.cpu_percent()
        wait_for(is_over, ended_s - began_s + _PATIENCE_S, _POLL_S)
        busy = psutil.cpu_percent() / 100
    if not sure_s:
        raise RuntimeError("no plate of the live cameras became sure")
    # One that was never found counts for as long as it was waited for.
    return [found_s.get(id, time.time()) - frame_s for id, frame_s in sure_s.items()], busy
