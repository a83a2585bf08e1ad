"""Each camera's figures, in one short row for its live video and one for its recordings."""

import secrets
from typing import NamedTuple

from roadmesh.store.protocol import Store
from roadmesh.store.quality.view import ASTRAY
from roadmesh.store.search import Search
from roadmesh.v1.monitor_pb2 import CameraQuality
from roadmesh.v1.stored_health_pb2 import StoredQuality

FIGURES, ACCEPTED = "quality", "quality.accepted"
LIVE, RECORDED = "lr"
"""A key is one of these, and then the camera."""
_KINDS_ACCEPTED = (*ASTRAY, CameraQuality.VIEW_MOVING)


class Quality(NamedTuple):
    figures: CameraQuality
    key: str
    recording: str
    """The latest that they draw on. Empty for live video."""


def qualities(store: Store, allowed: Search) -> dict[str, Quality]:
    """By camera. Figures that draw on a recording that the caller may not see are left out."""
    accepted = dict(store.shelves.scan(ACCEPTED))
    found: dict[str, Quality] = {}
    for key, value in store.shelves.scan(FIGURES):  # The live ones come first.
        if key[1:] in found or key[1:] in allowed.hidden.cameras:
            continue
        stored = StoredQuality.FromString(value)
        figures, recordings = stored.quality, stored.recordings
        if figures.time_ms < allowed.period.from_ms or not allowed.hidden.recordings.isdisjoint(recordings):
            continue
        if accepted.get(key, stored.accepted) != stored.accepted:  # Index has had no video since.
            is_changed = figures.view == CameraQuality.VIEW_CHANGED
            figures.view = CameraQuality.VIEW_UNCHANGED if is_changed else CameraQuality.VIEW_UNSPECIFIED
            figures.changed_ms = 0
        found[key[1:]] = Quality(figures, key, recordings[-1] if recordings else "")
    return found


def accept_view(store: Store, quality: Quality) -> None:
    """Index is the only writer of a camera's notes, so this leaves word for it."""
    if quality.figures.view in _KINDS_ACCEPTED:
        store.shelves.put(ACCEPTED, {quality.key: secrets.token_bytes(8)}, store.retention_s)
