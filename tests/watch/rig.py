"""A site that watches, and film for it that needs no models."""

import itertools
import threading
from contextlib import suppress
from uuid import uuid4

from roadmesh.domain.digest import digest
from roadmesh.domain.labels import TYPE_OF_LABEL, is_vehicle
from roadmesh.domain.times import now_ms
from roadmesh.embedded.watching import watch_stages
from roadmesh.runtime import wire
from roadmesh.runtime.log import Checkpoint, Run
from roadmesh.runtime.runner import Group, run_groups
from roadmesh.runtime.sqlite_log import SqliteLog
from roadmesh.runtime.threads import StoppedError
from roadmesh.runtime.topics import END_OF_STREAM, HEARTBEAT, OBJECTS
from roadmesh.store import open_store
from roadmesh.v1 import records_pb2 as pb
from roadmesh.watch.standing.watcher import Watcher
from tests.access.sites import USERS, Site, jpeg

COLUMNS, ROWS, FRAME_MS = 1280, 720, 200
POSITION = pb.Position(lat=51.5, lon=-0.12)


class WatchSite(Site):
    def __init__(self, folder, users=USERS, services=("watch", "query", "control"), **settings):
        super().__init__(folder, users, list(services), works=True, **settings)


def car(id, box=(100, 300, 200, 120), label="car", confidence=0.9, **fields):
    """`box` is x, y, width and height. `fields` are plate, likely_plate, color, direction and heading."""
    return pb.ObjectsRecord.Object(
        id=id,
        type=TYPE_OF_LABEL[label],
        bounding_box=pb.Rect(**dict(zip(("x", "y", "width", "height"), map(round, box), strict=True))),
        detection_confidence=confidence,
        sighting=digest("sighting", id) if is_vehicle(label) else "",
        track_key=id,
        **fields,
    )


class Film:
    """One stream of a camera, as recognize would publish it. With a `file` it is a recording of that name.

    A vehicle gets a provisional sighting when its plate first shows or changes, and a final one from `leave`.
    """

    def __init__(self, config, camera="gate", start_ms=None, file=""):
        self.config, self.camera, self.file = config, camera, file
        self.time_ms = self.start_ms = now_ms() if start_ms is None else start_ms
        self.recording = digest(camera, file or uuid4().hex)
        self.run = Run(camera, uuid4().hex, {OBJECTS.data_name: "film"})
        self.records, self._published, self._played = [], 0, 0
        self._seen, self._plates, self._revisions, self._due = {}, {}, itertools.count(1), []

    def show(self, *objects, seconds=FRAME_MS / 1000, view_moving=False):
        for _ in range(round(seconds * 1000 / FRAME_MS)):
            for one in objects:
                self._seen[one.id] = one, self._seen.get(one.id, (one, self.time_ms))[1], self.time_ms
                if one.plate != self._plates.setdefault(one.id, ""):
                    self._plates[one.id] = one.plate
                    self._due.append(self._sighting(one.id, pb.SightingRecord.STATE_PROVISIONAL))
            info = pb.FrameInfoRecord(
                columns=COLUMNS,
                rows=ROWS,
                position=POSITION,
                origin=self._origin(self.time_ms),
                view_moving=view_moving,
                time_ms=self.time_ms,
            )
            fields = {"info": info, "objects": objects, "sightings": self._due}
            self.records.append(OBJECTS.end_of_frame(self.time_ms, pb.FRAME_STATUS_ANALYSED, **fields))
            self.time_ms, self._due = self.time_ms + FRAME_MS, []
        return self

    def leave(self, id, **fields):
        """An empty frame, with the vehicle's final sighting. `fields` differ from what it showed."""
        self._due.append(self._sighting(id, pb.SightingRecord.STATE_FINAL, **fields))
        return self.show()

    def gap(self, seconds):
        self.time_ms += round(seconds * 1000)
        self.records.append(OBJECTS.marker(self.time_ms - 1, HEARTBEAT))
        return self

    def close(self):
        self.records.append(OBJECTS.marker(self.time_ms, END_OF_STREAM))
        return self

    def end(self):
        return self.close().play()

    def publish(self):
        """Commits what has been shown to the embedded log."""
        with SqliteLog(self.config.data) as log:
            entries = list(map(wire.encode, self.records[self._published :]))
            log.commit(self.run, "film", entries, Checkpoint())
        self._published = len(self.records)
        return self

    def play(self, commit=True):
        """Publishes, and watches from the last checkpoint with new stages, as a process does after a restart.

        Without `commit` it is as if that process died before its first checkpoint.
        """
        if self._played == len(self.publish().records):
            return self
        done = threading.Event()

        def note(checkpoint):
            if checkpoint.offsets[OBJECTS.data_name] == self._published:
                done.set()

        with open_store(self.config) as store, SqliteLog(self.config.data) as log:
            if not commit:
                log.commit = lambda *_: None
            files = [self.recording] if self.file else []
            stages = watch_stages(Watcher(store, self.config), self.camera, self.run.stream, files)
            with suppress(StoppedError):
                run_groups(log, self.run, [Group("watch", stages, on_commit=note)], until=done)
        self._played = self._published if commit else self._played
        return self

    def _origin(self, time_ms):
        return pb.Origin(recording=self.recording, name=self.file, offset_ms=time_ms - self.start_ms)

    def _sighting(self, id, state, **fields):
        one, first_ms, last_ms = self._seen[id]
        shown = {name: getattr(one, name) for name in ("plate", "type", "color", "direction", "heading")}
        return pb.SightingRecord(
            id=one.sighting,
            revision=next(self._revisions),
            state=state,
            track=id,
            confidence=0.95,
            first_seen_ms=first_ms,
            last_seen_ms=last_ms,
            position=POSITION,
            time_ms=self.time_ms,
            origin=self._origin(first_ms),
            crop=jpeg(),
            **shown | fields,
        )
