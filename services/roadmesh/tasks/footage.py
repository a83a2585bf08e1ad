"""A task's video: who may see it, and finding it again when a worker takes the task up."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from roadmesh.access.gate import Gate
from roadmesh.config import Config
from roadmesh.domain.cameras import check_id
from roadmesh.domain.errors import DeniedError, InputError
from roadmesh.domain.period import ALWAYS, Period
from roadmesh.store import Store
from roadmesh.store.search import Hidden
from roadmesh.tasks.job import Job, Stream
from roadmesh.v1.tasks_pb2 import TaskVideo
from roadmesh.video.sources import KeptSource, of_period, of_recordings

if TYPE_CHECKING:
    from roadmesh.pipelines import running

MAX_STREAMS, MAX_RECORDINGS = 1000, 20_000


@dataclass(frozen=True)
class Footage:
    stream: Stream
    source: "running.Footage"


class Library:
    """It answers for the current caller."""

    def __init__(self, store: Store, config: Config, gate: Gate) -> None:
        self._store, self._config, self._gate = store, config, gate

    def select(self, video: TaskVideo) -> list[KeptSource]:
        has_period = video.HasField("from_ms") or video.HasField("to_ms")
        if bool(video.recordings) == bool(video.camera) or (video.recordings and has_period):
            raise InputError("a task needs either recordings, or a camera and its period")
        if len(video.recordings) > MAX_RECORDINGS:
            raise InputError(f"a task may have {MAX_RECORDINGS:,} files")
        hidden, earliest_ms = self._gate.hidden(), self._gate.earliest_ms()
        if video.recordings:
            sources = of_recordings(self._store, self._config, video.recordings, hidden)
            if earliest_ms is not None and any(source.end_ms < earliest_ms for source in sources):
                raise DeniedError(self._too_old())
            return sources
        period = Period(
            video.from_ms if video.HasField("from_ms") else ALWAYS.from_ms,
            video.to_ms if video.HasField("to_ms") else ALWAYS.to_ms,
        )
        if earliest_ms is not None and period.to_ms <= earliest_ms:
            raise DeniedError(self._too_old())
        from_ms = period.from_ms if earliest_ms is None else max(period.from_ms, earliest_ms)
        camera = check_id(video.camera)
        return of_period(self._store, self._config, camera, Period(from_ms, period.to_ms), hidden)

    def check(self, job: Job) -> None:
        _check_granted(job, self._gate.hidden())

    def find(self, job: Job) -> list[Footage | None]:
        """For each of its streams. A camera's oldest video keeps expiring, so what is left will do."""
        hidden = self._gate.hidden()
        _check_granted(job, hidden)  # Or hidden video would be reported as not kept.
        if job.camera:
            sources = of_period(self._store, self._config, job.camera, Period(*job.period_ms), hidden)
        else:
            sources = of_recordings(self._store, self._config, job.recordings, hidden)
        spare = {(source.stream, source.lineage): source for source in sources}
        found = [spare.pop((stream.id, stream.lineage), None) for stream in job.streams]
        if not (job.camera or all(found)):
            raise InputError(
                "its files have since been sent with other times, places or files; make a new task"
            )
        for index, stream in enumerate(job.streams):
            if found[index] is None and (rest := _rest_of(stream, list(spare.values()))):
                found[index] = spare.pop((rest.stream, rest.lineage))
        return [Footage(described(source), source) if source else None for source in found]

    def _too_old(self) -> str:
        return f"your role may look back {self._gate.lookback_days():g} days, and that video is older"


def described(source: KeptSource) -> Stream:
    return Stream(
        camera=source.camera,
        id=source.stream,
        lineage=source.lineage,
        recordings=source.recordings,
        start_ms=source.start_ms,
        end_ms=source.end_ms,
    )


def _check_granted(job: Job, hidden: Hidden) -> None:
    for stream in job.streams:
        if stream.camera in hidden.cameras or not hidden.recordings.isdisjoint(stream.recordings):
            raise DeniedError("the task's video is private, and its owner's grant has been withdrawn")


def _rest_of(stream: Stream, sources: Sequence[KeptSource]) -> KeptSource | None:
    for source in sources:
        overlaps = source.start_ms < stream.end_ms and stream.start_ms < source.end_ms
        if overlaps and set(source.recordings) <= set(stream.recordings):
            return source
    return None
