"""A step that gives its stored output as far as that goes, and computes the rest."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from roadmesh.pipelines.batch.planning import Job
from roadmesh.pipelines.graph.bound import BoundStage, metered_name
from roadmesh.pipelines.graph.logs import records_on
from roadmesh.pipelines.graph.values import NodeError
from roadmesh.runtime.join import Join
from roadmesh.runtime.stage import Moment, Stage
from roadmesh.runtime.topics import FRAME_INFO, Record, Topic
from roadmesh.store.results import DisplacedError, Results
from roadmesh.v1 import records_pb2 as pb

CLOSED = "closed"
"""Among an output's offsets: the rank of the last moment that it holds."""
NOTHING, EVERYTHING = -(2**63), 2**63 - 1


def rank(time_ms: int, marker: pb.Marker | None) -> int:
    """Moments come in this order: a heartbeat after a frame of the same time, and the end after all."""
    if marker is not None and marker.kind == pb.Marker.KIND_END_OF_STREAM:
        return EVERYTHING
    return 2 * time_ms + (marker is None or marker.kind != pb.Marker.KIND_END_OF_FRAME)


def closed_rank(job: Job) -> int:
    return EVERYTHING if job.head.finished else job.head.offsets.get(CLOSED, NOTHING)


class Replaying(Stage):
    version = 1
    logs_video = False

    def __init__(
        self,
        job: Job,
        stage: BoundStage | None,
        results: Results,
        stream: str,
        fail: Callable[[NodeError], None],
    ) -> None:
        """Without `stage`, all of its output is stored."""
        self.job, self.closed = job, closed_rank(job)
        self.is_dropped = False
        """No pipeline that can still succeed needs it. It gives gaps, and nothing of it is committed."""
        self._stage, self._results, self._stream, self._fail = stage, results, stream, fail
        self._stored: dict[str, Iterator[Moment]] = {}
        outputs = job.step.outputs
        # Nothing can read a topic that is not framed, so that need not be given again.
        self._framed = {type: topic for type, topic in outputs.items() if topic.framed}
        name, inputs = (stage.name, stage.inputs) if stage else (metered_name("stored"), (FRAME_INFO,))
        vars(self).update(name=name, inputs=inputs, outputs=tuple(outputs.values()))
        self.batch_size = stage.batch_size if stage else 1
        if stage and self.key in job.snapshots:
            stage.restore(job.snapshots[self.key])

    @property
    def key(self) -> str:
        return self.job.step.lineage

    def process(self, moments: Sequence[Moment]) -> list[Record[Any]]:
        count = sum(rank(moment.time_ms, moment.marker) <= self.closed for moment in moments)
        fresh: list[Record[Any]] = []
        try:
            # First, because a batch that fails is tried again.
            if self._stage and moments[count:] and not self.is_dropped:
                fresh = self._stage.process(moments[count:])
        except NodeError as error:
            self._fail(error)
        if self.is_dropped:
            times = [moment.time_ms for moment in moments if moment.is_frame]
            return [t.end_of_frame(ms, pb.FRAME_STATUS_GAP) for ms in times for t in self._framed.values()]
        stored = [
            r for moment in moments[:count] for type in self._framed for r in self._replayed(type, moment)
        ]
        return stored + fresh

    def snapshot(self) -> bytes:
        try:
            return self._stage.snapshot() if self._stage and not self.is_dropped else b""
        except NodeError as error:
            self._fail(error)
            return b""

    def _replayed(self, type: str, moment: Moment) -> Sequence[Record[Any]]:
        """These keep their offsets, by which they are known not to be stored again."""
        if type not in self._stored:
            self._stored[type] = self._moments(type, self._framed[type], moment.time_ms)
        wanted = rank(moment.time_ms, moment.marker)
        try:
            stored = next(
                (one for one in self._stored[type] if rank(one.time_ms, one.marker) >= wanted), None
            )
            if stored is None or rank(stored.time_ms, stored.marker) != wanted:
                raise DisplacedError("the stored results do not have this video's frames")
        except DisplacedError:
            self._results.remove(self._stream, self.key)
            raise
        return stored.records[:-1] if stored.is_signal else stored.records

    def _moments(self, type: str, topic: Topic[Any], from_ms: int) -> Iterator[Moment]:
        join, offset = Join([topic]), self._results.offset_at(self._stream, self.key, from_ms)
        for record in records_on(topic, type, self._results.items(self.job.head, offset, whole=True)):
            yield from join.add(topic, record)
