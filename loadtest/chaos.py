"""Kills every part of a running mesh in turn, and counts the vehicles, alerts and results lost or doubled."""

import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from loadtest import alerting, chaos_task, traffic
from loadtest.alert_scoring import Due
from loadtest.cameras import AT, Camera, pushing
from loadtest.faults import RECOVERY_S, Fault, Heard, inflict
from loadtest.harness import show
from loadtest.rig import FUSED, SPLIT, Mesh, keep_logs, note, open_mesh, own_stack, require, wait_for
from loadtest.rtsp import Publisher
from loadtest.scoring import mark, reported_gaps
from loadtest.subscriber import subscribed
from loadtest.tap import tap
from roadmesh.client import Client
from roadmesh.config import BACKGROUND_DETECTOR, Config
from roadmesh.domain.plates import plate_key
from roadmesh.domain.sighting import Sighting
from roadmesh.embedded.pipeline import open_pipeline
from roadmesh.inference.models import Models
from roadmesh.ingest.plan import PlanOptions, plan_recordings
from roadmesh.query.remote import RemoteQueries
from stack import Stack
from stack.stack import start

_LEAST_S, _FILM_S = 135, 480
# A gap begins with the video that was on its way, and lasts until ingest's next attempt and a key frame.
_IN_FLIGHT_S, _RECONNECT_S = 2, 12
_SPLIT, _FUSED = (*SPLIT, "watch", "worker"), (FUSED[0], f"{FUSED[1]},watch", "worker")
_VISION: dict[str, Any] = {"detector": BACKGROUND_DETECTOR, "sample_fps": 3}
_SETTINGS = _VISION | {
    # Two partitions, so that cameras share one and a second replica has one to take.
    "kafka": {"cameras_per_group": 4, "cameras_per_consumer": 2, "takeover_s": 3},
    **chaos_task.SETTINGS,
}


@dataclass(frozen=True)
class _Drill:
    began_s: float
    played_s: float
    faults: list[Fault]
    heard: Heard
    stored: list[Sighting]
    alerts: alerting.Places


def run(quick: bool, broken_checkpoints: bool = False) -> dict[str, float]:
    """The full drill goes on to fused services."""
    names = ("live-1", "live-2", "pushed")
    cameras = [Camera(name, name.startswith("live"), traffic.passes(_FILM_S, name)) for name in names]
    program = ("-P", str(Path(__file__).with_name("forgetful.py"))) if broken_checkpoints else ()
    with own_stack() as stack, ThreadPoolExecutor() as pool:
        note("starting Kafka, Cassandra, Triton and mediamtx, and drawing the video")
        starting = pool.submit(start, stack.usual)
        videos = [camera.film(stack.folder, _FILM_S) for camera in cameras]
        starting.result()
        drills, totals = [], Counter[str]()
        for placement in [_SPLIT] if quick else [_SPLIT, _FUSED]:
            settings = _SETTINGS | {"triton": {"address": stack.triton.address}}
            with open_mesh(stack, placement, settings, program) as mesh:
                drills.append(_drill(stack, mesh, cameras, videos))
                if placement is _SPLIT:
                    totals.update(chaos_task.drill(mesh, stack.folder))
        note("the same video, undisturbed")
        models, longest_s = Models(Config()), max(drill.played_s for drill in drills)
        read = {c.id: _undisturbed(c, c.film(stack.folder, longest_s), models) for c in cameras}
        for drill in drills:
            totals.update(_report(drill, cameras, read))
            alerts = alerting.report(drill.heard.due, drill.alerts)
            totals.update(alerts)
            totals.update({f"alerts_{key}": count for key, count in alerts.items()})
        failed = any(totals[key] for key in ("lost", "duplicated", "wrong", "unfinished", "unrecovered"))
        print("FAILED" if failed else "Nothing was lost or doubled.")
        if failed:
            keep_logs(stack)
    return dict(totals)


def _drill(stack: Stack, mesh: Mesh, cameras: Sequence[Camera], videos: Sequence[Path]) -> _Drill:
    listed = {plate_key(one.plate) for camera in cameras for one in camera.passes[::2]}
    heard, first = Heard(Due(listed)), mesh.running("recognize")
    second = first.replica(2)

    def register() -> bool:
        with Client(mesh.running("control").address) as control:
            for camera in cameras:
                url = stack.mediamtx.rtsp_url(camera.id) if camera.is_live else None
                control.register_camera(camera.id, url=url, at=AT, update=True)
        return True

    def stored() -> list[Sighting]:
        with RemoteQueries(mesh.server("query")) as queries:
            return list(queries.sightings())

    def pause() -> bool:
        with Client(mesh.running("control").address) as control:
            control.pause_cameras(*(camera.id for camera in cameras if camera.is_live))
        return True

    def is_finished() -> bool:
        return heard.streams <= heard.ended & heard.watched and heard.final <= {
            s.id for s in stored() if s.final
        }

    require("the store", lambda: stored() == [])
    require("watch", lambda: alerting.switch_on(mesh, listed))
    with ExitStack() as whole:
        received = whole.enter_context(subscribed(mesh))
        whole.callback(second.kill)
        with ExitStack() as playing:
            began_s = time.time() + 2
            for camera, video in zip(cameras, videos, strict=True):
                if camera.is_live:
                    playing.enter_context(
                        Publisher(video, stack.mediamtx.rtsp_url(camera.id), began_s=began_s)
                    )
            require("control", register)
            whole.enter_context(tap(mesh.config, heard.topics, heard.take))
            for camera, video in zip(cameras, videos, strict=True):
                if not camera.is_live:
                    playing.enter_context(pushing(mesh.server("ingest"), camera.id, video, began_s))
            faults = list(inflict(stack, mesh, heard, [camera.id for camera in cameras], second, received))
            time.sleep(max(began_s + _LEAST_S - time.time(), 0))
            played_s = min(time.time() - began_s, _FILM_S)
            require("control", pause)
        note("the cameras have stopped")
        wait_for(is_finished, RECOVERY_S / 2, every_s=0.5)
        sightings, alerts = stored(), alerting.collect(mesh, received)
    for sighting in sightings:  # In case the `objects` topic itself has lost one.
        heard.due.saw(sighting.camera or "", sighting.plate or "")
    return _Drill(began_s, played_s, faults, heard, sightings, alerts)


def _undisturbed(camera: Camera, video: Path, models: Models) -> Counter[str]:
    config = Config(data=video.with_suffix(""), **_VISION)
    with open_pipeline(config, models) as pipeline:
        (stream,) = plan_recordings([video], PlanOptions(camera=camera.id, at=AT, start_ms=0)).streams
        pipeline.process(stream)
        return Counter(plate_key(s.plate or "") for s in pipeline.store.of_recordings([stream[0].id]))


def _report(drill: _Drill, cameras: Sequence[Camera], read: dict[str, Counter[str]]) -> Counter[str]:
    show(
        "Faults",
        ("", "open tracks", "serving after, s", "sightings after, s"),
        (
            (
                f.name,
                f.open_tracks,
                f.back_s - f.began_s,
                f.recovered_s - f.began_s if f.recovered_s else "never",
            )
            for f in drill.faults
        ),
    )
    outages = [(f.began_s - _IN_FLIGHT_S, f.back_s + _RECONNECT_S) for f in drill.faults if f.blinds]
    totals = Counter(faults=len(drill.faults), unrecovered=sum(not f.recovered_s for f in drill.faults))
    totals["dead_letters"], columns = drill.heard.dead_letters, []
    for camera in cameras:
        # Ingest joins a live camera after it has started, and the last cars are cut off.
        samples = drill.heard.samples[camera.id]
        from_s = min(samples).time_s - drill.began_s if camera.is_live else 0
        expected = {
            plate_key(one.plate): (drill.began_s + one.legible_s[0], drill.began_s + one.legible_s[1])
            for one in camera.passes
            if from_s < one.start_s and one.legible_s[1] < drill.played_s - _IN_FLIGHT_S
            if read[camera.id][plate_key(one.plate)] == 1
        }
        own = [sighting for sighting in drill.stored if sighting.camera == camera.id]
        keys, gaps = [plate_key(s.plate) for s in own if s.plate], reported_gaps(samples)
        marks = mark(expected, keys, gaps, outages if camera.is_live else [])
        known = {plate_key(one.plate) for one in camera.passes}
        counts = {
            "expected": len(expected),
            "lost": len(marks.lost),
            "duplicated": len(marks.duplicated),
            "excused": len(marks.excused),
            "unread": len(own) - sum(key in known for key in keys),
            "unfinished": sum(not sighting.final for sighting in own),
        }
        totals.update(counts)
        columns.append([*counts.values(), round(sum(last - first for first, last in gaps))])
        for key in marks.lost:
            note(f"{camera.id} lost {key}, {_when(expected[key][0], drill.faults)}")
        for key in marks.duplicated:
            last_ms = max(s.time_ms for s in own if plate_key(s.plate or "") == key)
            note(f"{camera.id} doubled {key}, {_when(last_ms / 1000, drill.faults)}")
    rows = zip([*counts, "seconds of gaps"], *columns, strict=True)
    show(f"Passes in {drill.played_s:.0f} s", ("", *(camera.id for camera in cameras)), rows)
    return totals


def _when(time_s: float, faults: Sequence[Fault]) -> str:
    near = min(faults, key=lambda fault: abs(fault.began_s - time_s))
    return f"{time_s - near.began_s:+.1f} s from `{near.name}`"
