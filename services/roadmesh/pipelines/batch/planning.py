"""Decides for each step whether its output is stored, can be copied from the log, or must be computed."""

import heapq
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from roadmesh.domain.batches import chunks
from roadmesh.domain.times import now_ms
from roadmesh.pipelines.batch.logged import IncompleteError, Logged, open_logged
from roadmesh.pipelines.graph import built_in
from roadmesh.pipelines.graph.logs import check_room, stored_types
from roadmesh.pipelines.graph.merging import Step
from roadmesh.store.results import Results, Writer
from roadmesh.store.results.writer import Keyed
from roadmesh.v1.stored_results_pb2 import StoredOutput

Work = Literal["computed", "resumed", "stored", "logged"]
_COPIED_AT_ONCE = 20_000
_MARGIN_MS = 3_600_000


@dataclass
class Job:
    step: Step
    head: StoredOutput
    work: Work
    writer: Writer | None = None
    """None once its output is finished."""
    snapshots: dict[str, bytes] = field(default_factory=dict)


@dataclass
class Planner:
    results: Results
    camera: str
    stream: str
    recordings: Sequence[str]
    copies: bool
    """Whether to look in the log."""
    _open: ExitStack = field(default_factory=ExitStack)

    def finished(self, steps: Sequence[Step]) -> dict[Step, Job] | None:
        """If all of them are stored. It changes nothing."""
        jobs: dict[Step, Job] = {}
        for step in steps:
            if not ((head := self._usable(step, jobs)) and head.finished):
                return None
            jobs[step] = Job(step, head, "stored")
        return jobs

    def plan(self, steps: Sequence[Step]) -> dict[Step, Job]:
        """It takes over each output that is not finished."""
        jobs: dict[Step, Job] = {}
        with self._open:
            for step in steps:
                jobs[step] = self._stored(step, jobs) or self._copied(step, jobs) or self._new(step, jobs)
        return jobs

    def _usable(self, step: Step, jobs: dict[Step, Job]) -> StoredOutput | None:
        head = self.results.about(self.stream, step.lineage)
        if not head or not head.commits or head.holed or list(head.basis) != _basis(step, jobs):
            return None
        margin_ms = min(_MARGIN_MS, self.results.keep_s * 100)
        return (
            head
            if head.whole_until_ms > now_ms() + margin_ms and (head.finished or not head.logged)
            else None
        )

    def _stored(self, step: Step, jobs: dict[Step, Job]) -> Job | None:
        if not (head := self._usable(step, jobs)):
            return None
        if head.finished:
            return Job(step, head, "stored")
        writer = self.results.writer(self.stream, step.lineage, self._head(step, jobs))
        if (snapshots := writer.snapshots()) is None:
            return None
        return Job(step, writer.head, "resumed", writer, snapshots)

    def _copied(self, step: Step, jobs: dict[Step, Job]) -> Job | None:
        """Tracks name detections by their keys, so logged ones are of use only with the logged detections."""
        is_own = self.copies and step.kind.name in (node.stage for node in built_in().nodes)
        if not is_own or not all(jobs[feed.step].head.logged for feed in step.inputs if feed.step.inputs):
            return None
        records, writer = heapq.merge(*self._records(step), key=lambda one: one[2].time_ms), None
        try:
            for batch in chunks(records, _COPIED_AT_ONCE):
                check_room(self.results)
                writer = writer or self._afresh(step, jobs, logged=True)
                writer.commit(batch)
        except IncompleteError:
            return None
        assert writer
        writer.commit([], finished=True)
        return Job(step, writer.head, "logged")

    def _new(self, step: Step, jobs: dict[Step, Job]) -> Job:
        writer = self._afresh(step, jobs)
        return Job(step, writer.head, "computed", writer)

    def _records(self, step: Step) -> Iterator[Iterator[Keyed]]:
        def keyed(type: str, index: int) -> Iterator[Keyed]:
            return ((type, r.key, r.value) for r in self._logged(topics[index], step.lineage))

        topics = step.make().outputs
        stored = stored_types(step.outputs).values()
        return (keyed(type, index) for index, type in enumerate(step.outputs) if type in stored)

    @cached_property
    def _logged(self) -> Logged:
        return self._open.enter_context(open_logged(self.results.config, self.camera, self.stream))

    def _afresh(self, step: Step, jobs: dict[Step, Job], logged: bool = False) -> Writer:
        self.results.remove(self.stream, step.lineage)
        return self.results.writer(self.stream, step.lineage, self._head(step, jobs, logged))

    def _head(self, step: Step, jobs: dict[Step, Job], logged: bool = False) -> StoredOutput:
        types, basis = stored_types(step.outputs).values(), _basis(step, jobs)
        return StoredOutput(
            camera=self.camera, recordings=self.recordings, types=types, basis=basis, logged=logged
        )


def _basis(step: Step, jobs: dict[Step, Job]) -> list[str]:
    """Inference is not repeatable bit for bit, so editions must not mix. Decoding is."""
    return [jobs[feed.step].head.edition for feed in step.inputs if feed.step.inputs]
