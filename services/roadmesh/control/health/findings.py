"""Turns cameras' states and figures into problems, each with what to do about it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from roadmesh.config import Config
from roadmesh.control.states import camera_states
from roadmesh.domain.plurals import counted
from roadmesh.domain.times import now_ms
from roadmesh.store import Store
from roadmesh.store.coverage import when
from roadmesh.store.coverage.summary import duration
from roadmesh.store.quality import qualities
from roadmesh.store.search import Search
from roadmesh.v1 import monitor_pb2 as pb
from roadmesh.v1.mesh_pb2 import CameraRecord

ENOUGH_VEHICLES = 30
"""With fewer, a camera's plate size and read rate are shown, and not judged."""

_Health, _Quality, _Problem = pb.CameraHealth, pb.CameraQuality, pb.Problem
_UNKNOWN = _Quality()
_CHECK_CAMERA = "Check its power, address, password and network, and that ingest is running."
_CHECK_SENDER = "Check its sender. If it is meant to be off, pause it."
_CHECK_DISK = "A full disk has stopped intake. Make room on it, and video is taken again."
_CLEAR = "Look at its latest picture, and clear or clean the lens. This ends once it sees again."
_TURN_BACK = "Turn it back. If the new view is right, accept it, and check its masks, zones and lines."
_ZOOM = (
    "Zoom in, move it nearer, or send its full-size stream. "
    "If it is not meant to read plates, set count_only for it."
)
_FOCUS = (
    "Look at its crops for blur, glare, darkness or a steep angle. Focus it, or shorten its shutter time."
)
_SPEED_UP = {
    False: "Lower sample_fps, pause some cameras, or use a GPU or the background detector.",
    True: "See that every stage is running, and add replicas of the one that lags. Or lower sample_fps.",
}


class Finding(NamedTuple):
    health: pb.CameraHealth
    quality: pb.CameraQuality
    problems: list[pb.Problem]
    """The worst first."""
    recording: str
    """The latest that its quality draws on, unless that is of live video."""


def findings(
    store: Store, config: Config, registered: Mapping[str, CameraRecord], allowed: Search, is_full: bool
) -> list[Finding]:
    """In order of id. `is_full` says that a full disk has stopped intake."""
    known, found = qualities(store, allowed), []
    for health in camera_states(store, registered, allowed):
        quality, _, recording = known.get(health.camera, (_UNKNOWN, "", ""))
        if config.counts_only(health.camera):
            quality = _Quality(
                view=quality.view, changed_ms=quality.changed_ms, time_ms=quality.time_ms, count_only=True
            )
        problems = list(_outage(health, registered.get(health.camera), is_full))
        # One that is paused or has been removed is nobody's worry.
        if health.state != _Health.STATE_PAUSED and (health.registered or recording):
            problems += _of_picture(health.camera, quality, config)
        found.append(Finding(health, quality, problems, recording))
    return found


def pace(cameras: Sequence[Finding], config: Config) -> pb.Pace:
    coming = [one.health for one in cameras if one.health.state in (_Health.STATE_LIVE, _Health.STATE_BEHIND)]
    reached_ms = min((one.analysed_ms for one in coming if one.HasField("analysed_ms")), default=now_ms())
    behind = sum(one.state == _Health.STATE_BEHIND for one in coming)
    found = pb.Pace(cameras=len(coming), behind=behind, lag_ms=max(now_ms() - reached_ms, 0))
    live = counted(len(coming), "live camera")
    if behind:
        lag = f", by up to {duration(found.lag_ms)}" if found.lag_ms else ""
        found.summary = f"Analysis is behind on {behind:,} of {live}{lag}."
        advice = f"{_SPEED_UP[bool(config.kafka)]} After an outage it may only need time to catch up."
        found.problem.CopyFrom(
            _Problem(kind=_Problem.KIND_FALLING_BEHIND, summary=found.summary, advice=advice)
        )
    else:
        found.summary = f"Analysis keeps up with {live}." if coming else "No live video is coming."
    return found


def _outage(health: pb.CameraHealth, camera: CameraRecord | None, is_full: bool) -> Iterator[pb.Problem]:
    if camera and (
        health.state == _Health.STATE_DOWN or (health.state == _Health.STATE_WAITING and camera.url)
    ):
        was_up = health.state == _Health.STATE_DOWN and health.HasField("analysed_ms")
        since = f"since {when(health.analysed_ms)}" if was_up else "yet"
        yield _Problem(
            kind=_Problem.KIND_CAMERA_DOWN,
            summary=f"Camera {health.camera} has sent no video {since}.",
            advice=_CHECK_DISK if is_full else _CHECK_CAMERA if camera.url else _CHECK_SENDER,
        )


def _of_picture(camera: str, quality: pb.CameraQuality, config: Config) -> Iterator[pb.Problem]:
    if quality.view == _Quality.VIEW_COVERED:
        summary = f"Camera {camera} has been covered, or has seen nothing, since {when(quality.changed_ms)}."
        yield _Problem(kind=_Problem.KIND_VIEW_COVERED, summary=summary, advice=_CLEAR)
    elif quality.view == _Quality.VIEW_CHANGED:
        summary = f"Camera {camera} was turned or zoomed at about {when(quality.changed_ms)}."
        yield _Problem(kind=_Problem.KIND_VIEW_CHANGED, summary=summary, advice=_TURN_BACK)
    # A moving camera passes many vehicles from the side, or far off.
    if quality.vehicles < ENOUGH_VEHICLES or quality.view == _Quality.VIEW_MOVING:
        return
    least, rate = config.health, quality.read / quality.vehicles
    if quality.plate_px < least.min_plate_px:
        summary = (
            f"Plates on camera {camera} are about {quality.plate_px} pixels wide, "
            f"and need {least.min_plate_px}. It reads {rate:.0%}."
        )
        yield _Problem(kind=_Problem.KIND_SMALL_PLATES, summary=summary, advice=_ZOOM)
    elif rate < least.min_read_rate:
        summary = f"Camera {camera} read the plates of only {rate:.0%} of {quality.vehicles:,} vehicles."
        yield _Problem(kind=_Problem.KIND_FEW_READS, summary=summary, advice=_FOCUS)
