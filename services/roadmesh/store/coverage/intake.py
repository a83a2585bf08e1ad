"""What ought to be analysed: the video that ingest has taken in, and the cameras that are registered."""

import time
from collections import defaultdict
from collections.abc import Iterable, Mapping

from roadmesh.store.coverage.pieces import now_ms
from roadmesh.store.coverage.sheets import HEADS, INTAKE, REGISTERED, put_heads
from roadmesh.store.protocol import Store
from roadmesh.v1.mesh_pb2 import CameraRecord, CoverageCamera, CoverageIntake, StreamRecord

_LIVE_EVERY_S, _UPLOAD_EVERY_S = 30, 1


class Intake:
    """For one thread, which is the only one to note its cameras."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._noted: dict[str, tuple[list[StreamRecord], float]] = {}

    def __call__(self, unfinished: Iterable[StreamRecord]) -> None:
        """Call it often, with all the streams that index has not finished. It writes seldom."""
        by_camera: dict[str, list[StreamRecord]] = defaultdict(list, {camera: [] for camera in self._noted})
        for stream in unfinished:
            by_camera[stream.camera].append(stream)
        due = {
            camera: _brief(streams) for camera, streams in by_camera.items() if self._is_due(camera, streams)
        }
        notes = {
            camera: CoverageIntake(streams=streams, written_ms=now_ms()) for camera, streams in due.items()
        }
        put_heads(self._store, {INTAKE + camera: note.SerializeToString() for camera, note in notes.items()})
        for camera, streams in due.items():
            self._noted[camera] = streams, time.monotonic()
            if not streams:
                del self._noted[camera]

    def _is_due(self, camera: str, streams: list[StreamRecord]) -> bool:
        noted, noted_s = self._noted.get(camera, ([], 0))
        if [(s.stream, s.state) for s in noted] != [(s.stream, s.state) for s in streams]:
            return True
        waited_s = time.monotonic() - noted_s
        return any(
            new.reached_ms != old.reached_ms
            and waited_s >= (_UPLOAD_EVERY_S if new.recordings else _LIVE_EVERY_S)
            for old, new in zip(noted, streams, strict=True)
        )


def note_cameras(store: Store, cameras: Mapping[str, CameraRecord]) -> None:
    """`cameras` is the whole registry. Only what has changed is written."""
    rows = store.shelves.scan(HEADS, REGISTERED, REGISTERED + chr(0x10FFFF))
    known = {key[1:]: CoverageCamera.FromString(value) for key, value in rows}
    changed = {}
    for name in known.keys() | cameras.keys():
        old, new = known.get(name, CoverageCamera()), CoverageCamera()
        if (camera := cameras.get(name)) is None:
            new.CopyFrom(old)
            new.removed_ms = old.removed_ms or now_ms()
        else:
            if camera.HasField("position"):
                new.position.CopyFrom(camera.position)
            if camera.url:
                new.expected_ms = old.expected_ms if old.expected_ms and not old.removed_ms else now_ms()
        if name not in known or new != old:
            changed[REGISTERED + name] = new.SerializeToString()
    if changed:
        store.shelves.put(HEADS, changed)


def _brief(streams: list[StreamRecord]) -> list[StreamRecord]:
    return [
        StreamRecord(
            stream=stream.stream,
            state=stream.state,
            recordings=stream.recordings[:1],
            began_ms=stream.began_ms,
            reached_ms=stream.reached_ms,
            position=stream.position if stream.HasField("position") else None,
        )
        for stream in streams
    ]
