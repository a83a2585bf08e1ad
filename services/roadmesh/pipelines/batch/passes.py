"""One pass of the runner over a stream, for all the steps that share a decoder.

They are one group, so that frames are decoded once. Each commits to its own output, in data-flow order: after
a kill none is ahead of its inputs, and one that is ahead of its readers gives them what it stored.
"""

import threading
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from roadmesh.domain.errors import UnavailableError
from roadmesh.pipelines.batch.planning import Job
from roadmesh.pipelines.batch.replaying import CLOSED, NOTHING, Replaying, closed_rank, rank
from roadmesh.pipelines.graph import values
from roadmesh.pipelines.graph.bound import BoundStage
from roadmesh.pipelines.graph.logs import check_room, reasons, records_on, stored_types
from roadmesh.pipelines.graph.merging import Step
from roadmesh.pipelines.graph.values import NodeError
from roadmesh.runtime import wire
from roadmesh.runtime.log import Checkpoint, Entry, Run
from roadmesh.runtime.runner import Group, run_groups
from roadmesh.runtime.source import Source
from roadmesh.runtime.stage import Stage
from roadmesh.runtime.topics import DEAD_LETTERS, FRAME_INFO, SEGMENTS, Record, Topic
from roadmesh.store.results import DisplacedError, Results
from roadmesh.store.results.writer import Keyed


def needs_video(jobs: Sequence[Job]) -> bool:
    """The first is the decoder's."""
    return any(job.writer and (job is jobs[0] or values.FRAMES in job.step.kind.inputs) for job in jobs)


@dataclass(frozen=True)
class _StoredFrames:
    results: Results
    stream: str
    decoder: Job
    topic = FRAME_INFO

    def read(self, offset: int) -> Generator[Record[Any] | None, None, None]:
        items = self.results.items(self.decoder.head, offset, whole=True)
        try:
            yield from records_on(FRAME_INFO, values.FRAME_INFO, items)
        except DisplacedError:
            self.results.remove(self.stream, self.decoder.step.lineage)
            raise


@dataclass
class Pass:
    """It is also the Log of its own group."""

    jobs: Sequence[Job]
    """In data-flow order, so the first is the decoder's."""
    results: Results
    camera: str
    stream: str
    on_failure: Callable[[Step, NodeError], set[Step]]
    """Gives the steps that are still wanted."""
    progress: Callable[[int], None]
    _nodes: list[Replaying] = field(default_factory=list)
    _stages: list[BoundStage] = field(default_factory=list)
    _start: Checkpoint = field(default_factory=Checkpoint)
    _reached: int = NOTHING
    _position: str = ""
    """The key of the decoder's state. Two kinds of source may number one stream's segments differently."""

    def run(
        self, video: Source, pause: Callable[[], bool], until: threading.Event, checkpoint_s: float
    ) -> None:
        decoder, *others = self.jobs
        behind = min((job for job in self.jobs if job.writer), key=closed_rank)
        read = {feed.step for job in others if job.writer for feed in job.step.inputs}
        with ExitStack() as stack:
            for job in (job for job in others if job.writer or job.step in read):
                stage = self._open(job.step, stack) if job.writer else None
                fail = partial(self._fail, job.step)
                self._nodes.append(Replaying(job, stage, self.results, self.stream, fail))
            stages: list[Stage] = [*self._nodes]
            if needs_video(self.jobs):
                stages.insert(0, self._open(decoder.step, stack))
                source = self._resumed(video, behind)
            else:
                source = self._stored_frames(behind)
            group = Group("pipelines", stages, source, pause=pause)
            try:
                run_groups(
                    self, Run(self.camera, self.stream, {}), [group], checkpoint_s, self._observe, until
                )
            except _NothingWantedError:
                return

    def interrupt(self) -> None:
        """From any thread, once the run is to stop, so that it does not wait for a plug-in that hangs."""
        for stage in self._stages:
            stage.close()

    def checkpoint(self, run: Run, group: str) -> Checkpoint:
        return self._start

    def fetch(self, run: Run, topic: Topic[Any], offset: int) -> list[Entry]:
        raise AssertionError("the group makes all of its own inputs")

    def commit(self, run: Run, group: str, entries: Sequence[Entry], checkpoint: Checkpoint) -> None:
        check_room(self.results)
        ranks = [
            rank(r.time_ms, r.marker) for r in (wire.decode(e) for e in entries if e.topic is FRAME_INFO)
        ]
        self._reached = max([self._reached, *ranks])
        letters = defaultdict(list)
        for letter in (wire.decode(entry) for entry in entries if entry.topic is DEAD_LETTERS):
            letters[letter.value.stage].append(letter)
        decoder = self._stages[-1].key if self._position else ""
        position = {self._position: checkpoint.snapshots[decoder]} if decoder in checkpoint.snapshots else {}
        for job, key in [(self.jobs[0], decoder), *((n.job, n.key) for n in self._nodes if not n.is_dropped)]:
            if job.writer and self._reached > (closed := job.writer.head.offsets.get(CLOSED, NOTHING)):
                own = (
                    {key: checkpoint.snapshots[key]} if key != decoder and key in checkpoint.snapshots else {}
                )
                job.writer.commit(
                    _new_records(entries, stored_types(job.step.outputs), closed),
                    checkpoint.offsets | {CLOSED: self._reached},
                    checkpoint.replay,
                    position | own,
                    checkpoint.finished,
                    reasons(letters[key]),
                )

    def _open(self, step: Step, stack: ExitStack) -> BoundStage:
        self._stages.append(stack.enter_context(step.open()))
        return self._stages[-1]

    def _resumed(self, video: Source, behind: Job) -> Source:
        """Each output notes where the decoder stood when it was committed."""
        self._position = f"decoder of {type(video).__name__}"
        if state := behind.snapshots.get(self._position):
            offsets = {SEGMENTS.data_name: behind.head.offsets[SEGMENTS.data_name]}
            self._start = Checkpoint(offsets, dict(behind.head.replay), {self._stages[-1].key: state})
        return video

    def _stored_frames(self, behind: Job) -> Source:
        decoder = self.jobs[0]
        if (closed := closed_rank(behind)) != NOTHING:
            offset = self.results.offset_at(self.stream, decoder.step.lineage, closed // 2)
            self._start = Checkpoint({FRAME_INFO.data_name: offset})
        return _StoredFrames(self.results, self.stream, decoder)

    def _observe(self, records: Sequence[Record[Any]]) -> None:
        if times_ms := [record.time_ms for record in records if record.topic is FRAME_INFO]:
            self.progress(times_ms[-1])

    def _fail(self, step: Step, error: NodeError) -> None:
        wanted = self.on_failure(step, error)
        for node in self._nodes:
            node.is_dropped |= node.job.step not in wanted
        if not any(job.writer and job.step in wanted for job in self.jobs):
            raise _NothingWantedError


class _NothingWantedError(UnavailableError):
    """Of this kind, since the runner would make any other a dead letter."""


def _new_records(entries: Sequence[Entry], types: Mapping[Topic[Any], str], closed: int) -> Iterator[Keyed]:
    for record in (wire.decode(entry) for entry in entries if entry.offset < 0 and entry.topic in types):
        if record.marker is None or rank(record.time_ms, record.marker) > closed:
            yield types[record.topic], record.key, record.value
