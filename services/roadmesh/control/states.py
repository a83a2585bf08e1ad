"""Whether each camera's video is coming, and is being analysed."""

from collections.abc import Mapping

from roadmesh.store import Store
from roadmesh.store.coverage import Standing, State, standings, when
from roadmesh.store.search import Search
from roadmesh.v1 import monitor_pb2 as pb
from roadmesh.v1.mesh_pb2 import CameraRecord

_Health = pb.CameraHealth


def camera_states(store: Store, registered: Mapping[str, CameraRecord], allowed: Search) -> list[_Health]:
    """In order of id."""
    known = standings(store, allowed)
    names = sorted(registered.keys() | known.keys())
    return [_health(name, registered.get(name), known.get(name, Standing())) for name in names]


def _health(name: str, camera: CameraRecord | None, standing: Standing) -> pb.CameraHealth:
    state, detail = _state(camera, standing)
    health = _Health(
        camera=name,
        name=camera.name if camera else "",
        state=state,
        analysed_ms=standing.analysed_ms,
        detail=detail,
        registered=camera is not None,
    )
    if (
        camera
        and camera.HasField("position")
        and not camera.nmea_url
        and (camera.url or not standing.position)
    ):
        health.position.lat, health.position.lon = camera.position.lat, camera.position.lon
    elif standing.position:
        health.position.lat, health.position.lon = standing.position
    return health


def _state(camera: CameraRecord | None, standing: Standing) -> tuple["pb.CameraHealth.State", str]:
    reached = "" if standing.analysed_ms is None else f" Analysed up to {when(standing.analysed_ms)}."
    if camera and camera.paused:
        return _Health.STATE_PAUSED, f"Paused.{reached} Resume it to take video again."
    if camera and standing.tail == State.PENDING:
        return _Health.STATE_LIVE, "Its video is analysed as it comes."
    if camera and standing.tail == State.UNPROCESSED:
        advice = "If this lasts, see that every stage is running, or add a replica."
        return _Health.STATE_BEHIND, f"Video is coming, and analysis is behind.{reached} {advice}"
    check = "Check its address, password and network, and that ingest is running."
    if camera and standing.tail == State.DOWN and standing.was_live:
        return (
            _Health.STATE_DOWN,
            f"No video is coming.{reached} {check if camera.url else 'Check its sender.'}",
        )
    if camera and (camera.url or not (reached or standing.has_backlog)):
        advice = (
            f"If this lasts: {check.lower()}" if camera.url else "Push video to it, or upload a recording."
        )
        return _Health.STATE_WAITING, f"It has sent {'no live video' if reached else 'nothing'} yet. {advice}"
    rest = " Some of its video is not analysed yet." if standing.has_backlog else ""
    return _Health.STATE_RECORDED, f"It is not live.{reached}{rest}"
