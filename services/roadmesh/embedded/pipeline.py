"""The whole pipeline in one process: recordings in, sightings in the store."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, takewhile

from filelock import FileLock, Timeout

from roadmesh.config import Config
from roadmesh.domain.digest import digest
from roadmesh.embedded.stages import vision_stages
from roadmesh.embedded.watching import watch_group, watch_stages
from roadmesh.index.stage import IndexStage
from roadmesh.inference.models import Models
from roadmesh.ingest.recording import Recording
from roadmesh.ingest.segments import RecordingSource
from roadmesh.privacy.retention import sweep_if_due
from roadmesh.runtime.disk import Disk, DiskFullError
from roadmesh.runtime.log import Checkpoint, Run
from roadmesh.runtime.runner import Group, Observer, run_groups
from roadmesh.runtime.sqlite_log import SqliteLog
from roadmesh.runtime.stage import Stage
from roadmesh.runtime.topics import SEGMENTS, SIGHTINGS
from roadmesh.store import Store, open_store, protocol
from roadmesh.store.coverage import Recorder
from roadmesh.v1.records_pb2 import Progress
from roadmesh.video import provenance
from roadmesh.watch.standing.watcher import Watcher

_VISION, _INDEX = "vision", "index"
_DAY_S = 86_400
_EXPECTED_STEP_MS = 5000

logger = logging.getLogger(__name__)


class Pipeline:
    def __init__(self, config: Config, models: Models, log: SqliteLog, store: Store) -> None:
        self._config = config
        self._models = models
        self.log = log
        self.store = store
        self._watcher = Watcher(store, config)
        self._disk = Disk.of(config)

    def stages(self, camera: str) -> list[Stage]:
        """From segments to sightings, with no state yet."""
        return vision_stages(self._config, self._models, camera)

    def expect(self, streams: Sequence[Sequence[Recording]]) -> None:
        """Notes those that are new as unprocessed, so that searches say so until `process` reaches them."""
        for recordings in streams:
            Recorder(self.store, recordings[0].camera, "", "").expect(
                chain(*map(_expected, recordings)), replace=False
            )

    def process(
        self, recordings: Sequence[Recording], observe: Observer = lambda _: None, need_log: bool = False
    ) -> Run:
        """Does whatever is left to do of one stream, and replaces what other runs made of its recordings.

        With `need_log`, a finished stream whose records have expired from the log is processed again.
        """
        source = RecordingSource(recordings)
        stages = self.stages(source.camera)
        run, ids = _run(source, stages), [recording.id for recording in recordings]
        lineage = _lineage(run)
        with self._alone(source.camera):
            earlier = [self.store.run_of(recording) for recording in ids]
            is_logged = self.log.checkpoint(run, _VISION) is not None
            settings = {recording.id: _settings(recording, stages) for recording in recordings}
            if _is_done(earlier, list(settings.values())) and (is_logged or not need_log):
                logger.info("Camera %s: %s already processed", source.camera, _describe(recordings))
                if is_logged:
                    self._count_again(run, ids)
                return run
            self._disk.check()
            is_same_run = all(_is_run(known, run) for known in earlier)
            recorder = Recorder(self.store, source.camera, run.stream, lineage)
            recorder.expect(chain(*map(_expected, recordings)), replace=not (is_same_run and is_logged))
            if not is_same_run:
                self.log.drop(run)  # Another run has written to the store since this one.
                self._inherit(run, recordings, earlier, stages)
            elif not is_logged:
                # Its revisions start from 1 again, so the store must not hold the first attempt's.
                self.store.finish_run(ids, "", "")
            self.store.begin_run(ids, run.stream, lineage)
            index = IndexStage(self.store, source.camera, run.stream, lineage)
            # Index reads from the log, so the store holds only what a checkpoint has made certain.
            groups = [Group(_VISION, stages, source, on_commit=self._check_room), Group(_INDEX, [index])]
            groups.append(watch_group(watch_stages(self._watcher, source.camera, run.stream, ids)))
            counted = None if is_logged else self._road_group(run)
            provenance.note(self.store, run, stages)
            run_groups(self.log, run, groups, observe=observe)
            if counted:
                self.log.commit(run, counted, [], Checkpoint(finished=True))
            self._watcher.keep_up()
            recorder.conclude(ids)
            self.store.finish_run(ids, run.stream, lineage, settings)
        return run

    def _check_room(self, checkpoint: Checkpoint) -> None:
        if not checkpoint.finished and (refusal := self._disk.refusal()):
            raise DiskFullError(f"{refusal}. Then run this again, and it goes on from here")

    def _count_again(self, run: Run, ids: Sequence[str]) -> None:
        """A line is drawn on the picture of a file, so only after that file has been processed."""
        if name := self._road_group(run):
            _, road = watch_stages(self._watcher, run.camera, run.stream, ids)
            run_groups(self.log, run, [Group(name, [road])])

    def _road_group(self, run: Run) -> str | None:
        """Its checkpoint says that the run has been counted with the camera's present layout."""
        version = self._watcher.layouts.get(run.camera).version
        return f"road.{version}" if version else None

    def _inherit(
        self,
        run: Run,
        recordings: Sequence[Recording],
        earlier: Sequence[protocol.Run | None],
        stages: list[Stage],
    ) -> None:
        """Where files were added to the end of a stream, the work on those before them is kept."""
        count = len(list(takewhile(lambda known: known is not None and known == earlier[0], earlier)))
        if count and _is_run(earlier[0], shorter := _run(RecordingSource(recordings[:count]), stages)):
            self.log.extend(shorter, run, _VISION)

    @contextmanager
    def _alone(self, camera: str) -> Iterator[None]:
        lock = FileLock(self._config.data / "locks" / digest(camera))
        try:
            lock.acquire(blocking=False)
        except Timeout:
            logger.info("Waiting for another roadmesh that is processing camera %s", camera)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()


@contextmanager
def open_pipeline(config: Config, models: Models) -> Iterator[Pipeline]:
    with open_store(config) as store, SqliteLog(config.data) as log:
        log.expire(config.log_retention_days * _DAY_S)
        yield Pipeline(config, models, log, store)
        sweep_if_due(store, config)


def _run(source: RecordingSource, stages: Sequence[Stage]) -> Run:
    return Run.of(source.camera, source.stream, {SEGMENTS: source.lineage}, stages)


def _expected(recording: Recording) -> Iterator[Progress.Span]:
    name = recording.path.name.encode(errors="replace").decode()
    for from_ms in range(recording.start_ms, recording.end_ms, _EXPECTED_STEP_MS):
        span = Progress.Span(recording=recording.id, name=name, start_ms=recording.start_ms)
        span.from_ms, span.to_ms = from_ms, min(from_ms + _EXPECTED_STEP_MS, recording.end_ms)
        at = recording.place.at(from_ms)
        span.south, span.west, span.north, span.east = at.lat, at.lon, at.lat, at.lon
        yield span


def _lineage(run: Run) -> str:
    return run.lineages[SIGHTINGS.data_name]


def _settings(recording: Recording, stages: Sequence[Stage]) -> str:
    alone = replace(recording, start_ms=recording.start_ms - recording.snapped_ms)
    return _lineage(_run(RecordingSource([alone]), stages))


def _is_done(earlier: Sequence[protocol.Run | None], settings: Sequence[str]) -> bool:
    """A part of a longer stream is done too. Alone, it would count the vehicles at its cuts a second time."""
    finished = [known for known in earlier if known and known.finished]
    together = len({(known.stream, known.lineage) for known in finished}) == 1
    return together and [known.settings for known in finished] == list(settings)


def _is_run(known: protocol.Run | None, run: Run) -> bool:
    return known is not None and (known.stream, known.lineage) == (run.stream, _lineage(run))


def _describe(recordings: Sequence[Recording]) -> str:
    return f"{recordings[0].path.name} was" if len(recordings) == 1 else f"{len(recordings)} files were"
