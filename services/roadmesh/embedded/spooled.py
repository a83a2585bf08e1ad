"""Takes live and pushed streams from ingest's spool to the store, in one process and with no Kafka."""

import threading
import time
from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from roadmesh.config import Config
from roadmesh.domain.errors import UnavailableError
from roadmesh.embedded import backlog
from roadmesh.embedded.stages import index_stage, vision_stages
from roadmesh.embedded.watching import watch_group, watch_stages
from roadmesh.inference.models import Models
from roadmesh.ingest.spool import Spool, lineage_of
from roadmesh.pipelines.live.tee import Tee
from roadmesh.runtime import wire
from roadmesh.runtime.context import work_on
from roadmesh.runtime.crew import Crew
from roadmesh.runtime.health import Health
from roadmesh.runtime.lag import Lag
from roadmesh.runtime.log import Checkpoint, Entry, Run
from roadmesh.runtime.role import checkpoint_s, due
from roadmesh.runtime.runner import Group, run_groups
from roadmesh.runtime.sqlite_log import SqliteLog
from roadmesh.runtime.topics import OBJECTS, SEGMENTS, SIGHTINGS, Record, Topic
from roadmesh.store import Store
from roadmesh.store.coverage import Intake
from roadmesh.v1.mesh_pb2 import StreamRecord
from roadmesh.video import provenance
from roadmesh.watch.standing.watcher import Watcher

_POLL_S = 0.1
_READ_BYTES = 2**20
_EXPIRE_EVERY_S = 600
_DAY_S = 86_400
_LAST = 2**63 - 1


@dataclass(frozen=True)
class _SpoolSource:
    spool: Spool
    stream: str
    topic = SEGMENTS

    def read(self, offset: int) -> Generator[Record[Any] | None, None, None]:
        while True:
            rows = self.spool.read(offset - 1, _READ_BYTES, self.stream)
            if not rows:
                yield None
            for row in rows:
                offset = row.number + 1
                yield wire.decode(Entry(SEGMENTS, str(row.time_ms), row.value, row.number))


@dataclass(frozen=True)
class SpooledPipeline:
    """A segment stays in the spool until no restart could need it."""

    config: Config
    models: Models
    spool: Spool
    log: SqliteLog
    store: Store
    health: Health
    watcher: Watcher
    _runs: dict[str, Run] = field(default_factory=dict)
    _lags: dict[str, Lag] = field(default_factory=dict)

    def lags(self, stage: str) -> list[Lag]:
        """As last measured. Any thread may ask."""
        return [self._lags.get(stage, Lag())]

    def live_lag(self) -> Lag:
        """Measured now."""
        return backlog.live_lag(self.spool, self.log, self._runs)

    def measure_lags(self) -> None:
        with suppress(UnavailableError):  # The streams report it.
            self._lags.update(backlog.measure(self.spool, self.log, self._runs))

    def run(self, stop: threading.Event, working: Callable[[], None]) -> None:
        expire_at, note_intake = 0.0, Intake(self.store)
        with Tee(self.store, self.config, self.health) as tee, Crew[str](self.health, stop) as crew:
            while not stop.wait(_POLL_S):
                running = crew.running()  # First, so that a stream that has just finished is not listed.
                for stream in due(streams := self.spool.streams(), running):
                    crew.start(stream.stream, _subject(stream), partial(self._follow, stream, tee))
                if streams:
                    tee.keep_up()
                with suppress(UnavailableError):  # The store's own check reports it, and the streams go on.
                    note_intake(streams)
                if time.monotonic() >= expire_at:
                    self.log.expire(self.config.log_retention_days * _DAY_S)
                    tee.expire()
                    expire_at = time.monotonic() + _EXPIRE_EVERY_S
                working()

    def _follow(self, stream: StreamRecord, tee: Tee, stop: threading.Event) -> None:
        work_on(camera=stream.camera, stream=stream.stream)
        stages = vision_stages(self.config, self.models, stream.camera)
        run = Run.of(stream.camera, stream.stream, {SEGMENTS: lineage_of(stream)}, stages)
        self._runs[stream.stream] = run
        provenance.note(self.store, run, stages)
        trim_at, watched_to = time.monotonic() + _EXPIRE_EVERY_S, 0

        def seen(checkpoint: Checkpoint) -> None:
            if not checkpoint.finished:
                needed = (checkpoint.offsets | checkpoint.replay)[SEGMENTS.data_name]
                self.spool.trim(needed - 1, stream.stream)

        def indexed(checkpoint: Checkpoint) -> None:
            nonlocal trim_at
            if time.monotonic() >= trim_at:
                unread: dict[Topic[Any], int] = {OBJECTS: watched_to}
                unread[SIGHTINGS] = checkpoint.offsets[SIGHTINGS.data_name]
                self.log.trim(run, self.config.log_retention_days * _DAY_S, unread)
                trim_at = time.monotonic() + _EXPIRE_EVERY_S
            self.health.clear(_subject(stream))

        def watched(checkpoint: Checkpoint) -> None:
            nonlocal watched_to
            watched_to = checkpoint.offsets[OBJECTS.data_name]

        tee.keep_up(max_age_s=0)
        source = tee.copying(_SpoolSource(self.spool, stream.stream), stream, run)
        vision = Group(backlog.VISION_GROUP, stages, source, on_commit=seen)
        index = Group("index", [index_stage(self.store, stream, run.lineages)], on_commit=indexed)
        watch = watch_group(
            watch_stages(self.watcher, stream.camera, stream.stream, stream.recordings), watched
        )
        run_groups(self.log, run, [vision, index, watch], checkpoint_s(stream), until=stop)
        self.spool.trim(_LAST, stream.stream)
        del self._runs[stream.stream]


def _subject(stream: StreamRecord) -> str:
    return f"the pipeline of camera {stream.camera!r}, stream {stream.stream[:8]}"
