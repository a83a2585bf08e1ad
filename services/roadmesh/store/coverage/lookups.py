"""What coverage knows of sources."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from roadmesh.domain.area import Area
from roadmesh.domain.period import Period
from roadmesh.store.coverage.atlas import atlas_of
from roadmesh.store.coverage.pieces import DTYPE, State
from roadmesh.store.coverage.sheets import HEADS, INTAKE, STAMP, TIP
from roadmesh.store.coverage.timeline import at_present
from roadmesh.store.protocol import Store
from roadmesh.store.search import Hidden


class Recorded(NamedTuple):
    """A video file or an import."""

    id: str
    name: str
    cameras: tuple[str | None, ...]
    from_ms: int
    to_ms: int
    removed: bool


def recordings(store: Store) -> list[Recorded]:
    """Oldest first."""
    atlas = atlas_of(store, fresh=True)
    parts: dict[str, dict[str, bytes]] = defaultdict(dict)
    for camera in atlas.names:
        for part in atlas.cameras[camera].parts:
            if part.pieces and part.recording in atlas.cameras[camera].history.names:
                parts[part.recording][camera] = parts[part.recording].get(camera, b"") + part.pieces
    found = []
    for recording, by_camera in parts.items():
        pieces = np.frombuffer(b"".join(by_camera.values()), DTYPE)
        states = set(pieces["state"].tolist())
        removed = State.REMOVED in states and states <= {State.REMOVED, State.DOWN}
        name = atlas.cameras[next(iter(by_camera))].history.names[recording]
        cameras = tuple(camera or None for camera in by_camera)
        period = int(pieces["from_ms"].min()), int(pieces["to_ms"].max())
        found.append(Recorded(recording, name, cameras, *period, removed))
    return sorted(found, key=lambda one: (one.from_ms, one.id))


def reached_ms(store: Store, recording: str) -> int | None:
    """The event time up to which it has been analysed."""
    atlas = atlas_of(store)
    cameras = atlas.by_recording.get(recording)
    return atlas.cameras[cameras[0]].history.reached_ms.get(recording) if cameras else None


def camera_of(store: Store, recording: str) -> str | None:
    """Of a video file, or of an import that has only one."""
    cameras = atlas_of(store).by_recording.get(recording, [])
    return cameras[0] or None if len(cameras) == 1 else None


def knows(store: Store, camera: str | None = None, recording: str | None = None) -> bool:
    """Whether any video or import of the camera, or the recording, has been taken in."""
    if camera and any(store.shelves.get(HEADS, kind + camera) for kind in (STAMP, TIP, INTAKE)):
        return True
    return recording in atlas_of(store, fresh=True).by_recording if recording else False


def extent(store: Store, hidden: Hidden) -> tuple[Area, Period] | None:
    """Where and when there is anything to search."""
    atlas = atlas_of(store)
    by_camera, by_recording = atlas.hiding(hidden)
    pieces, _ = at_present(atlas.table.pieces, np.flatnonzero(~(by_camera | by_recording)))
    pieces = pieces.compress((pieces["state"] == State.ANALYSED) & (pieces["from_ms"] < pieces["to_ms"]))
    if not len(pieces):
        return None
    # The area leaves out the widest empty stretch of longitude, so it may cross the 180th meridian.
    order = np.argsort(pieces["west"])
    wests, easts = pieces["west"][order], np.maximum.accumulate(pieces["east"][order])
    widest = int(np.argmax(np.append(wests[1:], wests[0] + 360) - easts))
    west, east = float(wests[(widest + 1) % len(wests)]), float(easts[widest])
    area = Area(float(pieces["south"].min()), west, float(pieces["north"].max()), east)
    return area, Period(int(pieces["from_ms"].min()), int(pieces["to_ms"].max()))
