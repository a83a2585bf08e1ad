"""Each camera's latest picture. One is kept for each source, since a caller may not see them all."""

from collections.abc import Collection

from roadmesh.domain.digest import digest
from roadmesh.store.coverage.amending import rules_of
from roadmesh.store.protocol import Store
from roadmesh.store.search import Search
from roadmesh.v1.mesh_pb2 import LatestFrame

_KEEP_S = 7 * 86_400


def put_frame(store: Store, camera: str, recording: str, frame: LatestFrame) -> None:
    """`recording` is empty for live video."""
    amendments = rules_of(store).amendments(camera, recording or None)
    if any(one.remove and one.from_ms <= frame.time_ms < one.to_ms for one in amendments):
        return
    items = {f"/{recording}": frame.SerializeToString()}  # Cassandra takes no empty key.
    store.shelves.put(_shelf(camera), items, min(store.retention_s, _KEEP_S))


def latest_frame(store: Store, camera: str, allowed: Search) -> LatestFrame | None:
    if camera in allowed.hidden.cameras:
        return None
    rows = store.shelves.scan(_shelf(camera))
    frames = (
        LatestFrame.FromString(value) for key, value in rows if key[1:] not in allowed.hidden.recordings
    )
    recent = (frame for frame in frames if frame.time_ms >= allowed.period.from_ms)
    return max(recent, key=lambda frame: frame.time_ms, default=None)


def drop_frames(store: Store, camera: str, recordings: Collection[str] | None = None) -> None:
    """Those from these recordings, or else all."""
    keys = [key for key, _ in store.shelves.scan(_shelf(camera))]
    if doomed := [key for key in keys if recordings is None or key[1:] in recordings]:
        store.shelves.delete(_shelf(camera), doomed)


def _shelf(camera: str) -> str:
    return f"frames.{digest(camera)}"
