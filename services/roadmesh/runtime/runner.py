"""Runs groups of stages over one stream, so that nothing is lost and nothing doubled.

A group is a chain of threads: a reader, one for each stage, and a writer. Records pass down it by reference.
Every few seconds the reader sends a barrier after them, to which each stage adds its snapshot. The writer
then commits the output before the barrier, the snapshots and the input offsets in one transaction.
"""

import logging
import threading
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from roadmesh.runtime import wire
from roadmesh.runtime.context import work_on
from roadmesh.runtime.join import Join
from roadmesh.runtime.log import Checkpoint, Entry, Log, Run
from roadmesh.runtime.meters import meter_of
from roadmesh.runtime.source import LogSource, Source
from roadmesh.runtime.stage import Stage
from roadmesh.runtime.threads import POLL_S, Channel, Stop, StoppedError, run_together
from roadmesh.runtime.topics import DEAD_LETTERS, Record, Topic
from roadmesh.runtime.worker import Worker

_QUEUE_SIZE = 4

logger = logging.getLogger(__name__)

_Item = Sequence[Record[Any]] | Checkpoint
Observer = Callable[[Sequence[Record[Any]]], None]


@dataclass(frozen=True)
class Group:
    """Stages that share a process and a transaction, in data-flow order."""

    name: str
    stages: Sequence[Stage]
    source: Source | None = None
    """Makes one of the inputs here. The others come from the log."""
    exported: Collection[Topic[Any]] = ()
    """Bulky outputs that another process reads."""
    on_commit: Callable[[Checkpoint], None] = lambda _: None
    rest_s: float = 0
    """The least time between commits, for a group whose results do not wait for one."""
    sources: Sequence[Source] = ()
    """Further inputs that come from elsewhere than the log. They are not published."""
    pause: Callable[[], bool] = lambda: False
    """Every stage waits while it is true, since the queues between them hold many seconds of work."""

    @property
    def made(self) -> set[Topic[Any]]:
        return {t for stage in self.stages for t in stage.outputs} | (
            {self.source.topic} if self.source else set()
        )

    @property
    def needed(self) -> list[Topic[Any]]:
        """The inputs that other groups make."""
        here = self.made | {source.topic for source in self.sources}
        return list(dict.fromkeys(t for stage in self.stages for t in stage.inputs if t not in here))


def run_groups(
    log: Log,
    run: Run,
    groups: Sequence[Group],
    checkpoint_s: float = 2.0,
    observe: Observer = lambda _: None,
    until: threading.Event | None = None,
) -> None:
    """Takes each group from its last checkpoint to the end of the stream.

    `observe` sees what is published, before it is committed. A run must resume with the groups it began with.
    Setting `until` raises StoppedError.
    """
    stop = Stop(until)
    shared = {topic for group in groups for topic in (*group.needed, *group.exported)}
    tasks: list[Callable[[], None]] = []
    for group in groups:
        start = _usable(log.checkpoint(run, group.name) or Checkpoint(), group, run)
        if not start.finished:
            published = {topic for topic in group.made if topic in shared or not topic.bulky} | {DEAD_LETTERS}
            tasks += _Chain(log, run, group, start, published, stop).tasks(checkpoint_s, observe)
    run_together(tasks, stop)


def _usable(saved: Checkpoint, group: Group, run: Run) -> Checkpoint:
    """Without the snapshots that their stages can no longer read."""
    for stage in group.stages:
        if saved.formats.get(stage.key) not in (None, stage.snapshot_format()):
            logger.warning("Camera %s: %s has changed, and goes on without its state", run.camera, stage.name)
            snapshots = {name: state for name, state in saved.snapshots.items() if name != stage.key}
            replay = {} if stage is group.stages[0] else saved.replay
            saved = replace(saved, snapshots=snapshots, replay=replay)
    return saved


@dataclass(frozen=True)
class _Chain:
    log: Log
    run: Run
    group: Group
    start: Checkpoint
    published: Collection[Topic[Any]]
    stop: threading.Event

    def tasks(self, checkpoint_s: float, observe: Observer) -> list[Callable[[], None]]:
        stages = self.group.stages
        links = [Channel[_Item](_QUEUE_SIZE, self.stop) for _ in range(len(stages) + 1)]
        return [
            partial(self._read, links[0], checkpoint_s),
            *(partial(self._work, index, links[index], links[index + 1]) for index in range(len(stages))),
            partial(self._write, links[-1], observe),
        ]

    def _read(self, out: Channel[_Item], checkpoint_s: float) -> None:
        sources: list[Source] = [LogSource(self.log, self.run, topic) for topic in self.group.needed]
        sources += [self.group.source] if self.group.source else []
        sources += self.group.sources
        join = Join([source.topic for source in sources])
        offsets, resume = dict(self.start.offsets), self.start.offsets | self.start.replay
        unsaved, saved_s, empty_s = False, time.monotonic(), 0.0
        with ExitStack() as stack:
            readers = {
                s.topic: stack.enter_context(closing(s.read(resume.get(s.topic.data_name, 0))))
                for s in sources
            }
            while not self.stop.is_set():
                topic = join.awaited
                record = next(readers[topic])
                if record and record.offset < resume.get(topic.data_name, 0):
                    continue
                for moment in join.add(topic, record) if record else ():
                    # A replay has nothing new to save, and nor has a marker that the join made up.
                    places = [_place(r) for r in moment.records if r.offset >= 0 and not self._is_replayed(r)]
                    if moment.is_signal and not places:
                        continue
                    if moment.is_last and unsaved:
                        out.put(Checkpoint(dict(offsets)))  # A stream that grows later goes on from here.
                    out.put(moment.records)
                    for name, offset in places:
                        offsets[name], unsaved = offset + 1, True
                    if moment.is_last:
                        return out.put(Checkpoint(offsets, finished=True))
                wait_s = max(self.group.rest_s, 0 if record is None else checkpoint_s)
                if unsaved and time.monotonic() - saved_s >= wait_s:
                    out.put(Checkpoint(dict(offsets)))
                    unsaved, saved_s = False, time.monotonic()
                if record is None:
                    # Kafka waits for records by itself, and a sleep on top of that would only delay them.
                    self.stop.wait(empty_s + POLL_S - time.monotonic())
                    empty_s = time.monotonic()
        raise StoppedError

    def _work(self, index: int, source: Channel[_Item], out: Channel[_Item]) -> None:
        name = self.group.stages[index].name
        work_on(camera=self.run.camera, stream=self.run.stream, stage=name)
        with meter_of(name).streams:
            self._feed(index, source, out)

    def _feed(self, index: int, source: Channel[_Item], out: Channel[_Item]) -> None:
        stage = self.group.stages[index]
        if stage.key in self.start.snapshots:
            stage.restore(self.start.snapshots[stage.key])
        worker, formats = Worker(stage), {stage.key: stage.snapshot_format()}
        wanted = {*self.published, *(t for later in self.group.stages[index + 1 :] for t in later.inputs)}

        def send(records: Sequence[Record[Any]]) -> None:
            if kept := [r for r in records if r.topic in wanted and not self._is_replayed(r)]:
                out.put(kept)

        while True:
            item = source.get()
            while self.group.pause():
                if self.stop.wait(POLL_S):
                    raise StoppedError
            if not isinstance(item, Checkpoint):
                send(item)
                for output in worker.feed(item):
                    send(output)
                continue
            send(worker.flush())
            if item.finished:
                return out.put(item)
            if (offset := stage.replay_from()) is not None:
                item = replace(item, replay={stage.inputs[0].data_name: offset})
            snapshots = item.snapshots | {stage.key: worker.snapshot()}
            out.put(replace(item, snapshots=snapshots, formats=item.formats | formats))

    def _write(self, source: Channel[_Item], observe: Observer) -> None:
        entries: list[Entry] = []
        while True:
            item = source.get()
            if isinstance(item, Checkpoint):
                self.log.commit(self.run, self.group.name, entries, item)
                self._count_dead_letters(entries)
                self.group.on_commit(item)
                if item.finished:
                    return
                entries = []
            else:
                records = [r for r in item if r.topic in self.published]
                entries += map(wire.encode, records)
                observe(records)

    def _count_dead_letters(self, entries: Sequence[Entry]) -> None:
        """A record that could not be parsed counts against the first stage."""
        names = {stage.key: stage.name for stage in self.group.stages}
        for entry in entries:
            if entry.topic is DEAD_LETTERS and names:
                stage = wire.decode(entry).value.stage
                meter_of(names.get(stage, self.group.stages[0].name)).dead_letters.inc()

    def _is_replayed(self, record: Record[Any]) -> bool:
        name, offset = _place(record)
        return 0 <= offset < self.start.offsets.get(name, 0)


def _place(record: Record[Any]) -> tuple[str, int]:
    """The topic and offset that it was read from. A dead letter stands where its record stood."""
    return record.value.topic if record.topic is DEAD_LETTERS else record.topic.data_name, record.offset
