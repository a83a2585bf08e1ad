"""Gives an engine the frames of one video, and prints what it finds."""

from collections.abc import Iterable

from roadmesh.cli.trying.printer import Printer
from roadmesh.domain.times import format_time
from roadmesh.ingest.recording import Recording
from roadmesh.runtime.join import Join
from roadmesh.runtime.topics import OBJECTS, Record
from roadmesh.v1.records_pb2 import ObjectsRecord
from roadmesh.watch import scenes
from roadmesh.watch.engine.engine import Engine
from roadmesh.watch.observation import Match
from roadmesh.watch.road.layouts import Layouts


class DoneError(Exception):
    """No query can match again, so the rest of the video need not be processed."""


class Viewer:
    def __init__(
        self, engine: Engine, first: Recording, is_dated: bool, layouts: Layouts, printer: Printer
    ) -> None:
        self._engine, self._first, self._is_dated = engine, first, is_dated
        self._layouts, self._printer = layouts, printer
        self._join = Join([OBJECTS])

    def see(self, record: Record[ObjectsRecord]) -> None:
        for moment in self._join.add(OBJECTS, record):
            objects = scenes.record_of(moment)
            frame = scenes.observations(objects, self._first.camera, self._layouts)
            self._print(scenes.matches_at(self._engine, moment, objects, frame))
        if self._engine.is_done:
            raise DoneError

    def place(self, time_ms: int) -> dict[str, object]:
        time = {"time": format_time(time_ms)} if self._is_dated else {}
        return {**time, "offset_s": (time_ms - self._first.start_ms) / 1000}

    def _print(self, matches: Iterable[Match]) -> None:
        for match in matches:
            self._printer.match(match, self.place(match.tick))
