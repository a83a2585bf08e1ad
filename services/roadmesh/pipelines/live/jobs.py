"""The work on one stream comes in jobs, each with a checkpoint of its own, so none waits for another's."""

import logging
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any

from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.pipelines.graph import NodeError
from roadmesh.pipelines.graph.logs import NodeLog, check_room
from roadmesh.pipelines.graph.merging import Feed, Step
from roadmesh.pipelines.live import meters
from roadmesh.pipelines.live.inputs import Inputs, Records
from roadmesh.pipelines.live.upstream import is_last
from roadmesh.runtime.context import work_on
from roadmesh.runtime.log import Run
from roadmesh.runtime.runner import Group, run_groups
from roadmesh.runtime.threads import POLL_S, StoppedError
from roadmesh.runtime.topics import FRAME_INFO, SEGMENTS, Record, Topic
from roadmesh.store.results import Results
from roadmesh.v1.stored_results_pb2 import StoredOutput

_COMMIT_EVERY_S, _QUIET_COMMIT_EVERY_S = 1.0, 10.0
_OFFSET, _REACHED = "input", "reached_ms"

logger = logging.getLogger(__name__)


class Job(ABC):
    """One thread runs it, and another watches its fields."""

    def __init__(self, inputs: Inputs, lineage: str, from_ms: int) -> None:
        self._inputs, self.lineage, self._from_ms = inputs, lineage, from_ms
        self.reached_ms = from_ms
        """The time in the video up to which it has read. It reaches the end only with the last commit."""
        self._end_ms = 0
        self.missed_frames = 0
        self.is_finished = False
        self.failure: str | None = None
        self.cancel: Callable[[], None] = lambda: None
        """Ends a call that hangs, once the job has been told to stop."""

    def attempt(self, stop: threading.Event) -> None:
        """Only a fault of what it depends on is raised, to be tried again."""
        work_on(camera=self._inputs.stream.record.camera, stream=self._inputs.stream.record.stream)
        try:
            self._run(stop)
            self.reached_ms, self.is_finished = max(self.reached_ms, self._end_ms), True
        except NodeError as error:
            self.failure = error.reason
        except (UnavailableError, StoppedError):
            raise
        except InputError as error:
            self.failure = str(error)
        except Exception as error:
            logger.exception("A node of a subscribed pipeline failed")
            self.failure = f"{type(error).__name__}: {error}"

    @abstractmethod
    def _run(self, stop: threading.Event) -> None:
        """From its checkpoint to the end of the stream."""

    def _read(self, feed: Feed | None, offset: int) -> Records:
        """With no feed, the video."""
        inputs, from_ms = self._inputs, self._from_ms
        found = inputs.read(feed, offset, from_ms, self._miss) if feed else inputs.video(offset, from_ms)
        with closing(found):
            for record in found:
                if record and is_last(record):
                    self._end_ms = record.time_ms
                elif record:
                    self.reached_ms = record.time_ms
                yield record

    def _miss(self) -> None:
        self.missed_frames += 1
        meters.MISSED.inc()


@dataclass(frozen=True)
class _Source:
    topic: Topic[Any]
    read: Callable[[int], Records]


class NodeJob(Job):
    """Runs one node, for all the pipelines that have it, and stores its output."""

    def __init__(self, inputs: Inputs, step: Step, from_ms: int) -> None:
        super().__init__(inputs, step.lineage, from_ms)
        self._step = step

    def _run(self, stop: threading.Event) -> None:
        inputs, step, (id, stream) = self._inputs, self._step, self._inputs.stream
        log = NodeLog(inputs.results, stream.camera, id, step.lineage, step.outputs, stream.recordings)
        sources = [_Source(feed.topic, partial(self._read, feed)) for feed in step.inputs]
        with meters.NODES.track_inprogress(), step.open() as stage:
            self.cancel = stage.close
            group = Group(
                step.name,
                [stage],
                sources=sources or [_Source(SEGMENTS, partial(self._read, None))],
                on_commit=lambda _: inputs.note_commit(step.lineage),
                rest_s=_COMMIT_EVERY_S,
            )
            run_groups(log, Run(stream.camera, stream.stream, {}), [group], _COMMIT_EVERY_S, until=stop)


class ResultsJob(Job):
    """Copies what a node finds to one pipeline's results, for as long as that is subscribed."""

    def __init__(self, inputs: Inputs, lineage: str, feed: Feed, from_ms: int) -> None:
        super().__init__(inputs, lineage, from_ms)
        self._feed = feed

    def _run(self, stop: threading.Event) -> None:
        results, feed, (id, stream) = self._inputs.results, self._feed, self._inputs.stream
        new = StoredOutput(camera=stream.camera, recordings=stream.recordings, types=[feed.type])
        writer = results.writer(id, self.lineage, new)
        saved, saved_s, found = dict(writer.head.offsets), time.monotonic(), list[Record[Any]]()
        reached = dict(saved)
        self.reached_ms = saved.get(_REACHED, self.reached_ms)
        with closing(self._read(feed, saved.get(_OFFSET, 0))) as records:
            while not writer.head.finished:
                record = next(records)
                if stop.wait(0 if record else POLL_S):
                    raise StoppedError
                if record:
                    found += [record] if _is_result(record) else []
                    if feed.topic.framed and record.marker is None:
                        continue  # Another version could otherwise take over in the middle of a frame.
                    reached = {_OFFSET: record.offset + 1, _REACHED: record.time_ms}
                every_s = _COMMIT_EVERY_S if record and found else 0 if found else _QUIET_COMMIT_EVERY_S
                has_ended = record is not None and is_last(record)
                if has_ended or (reached != saved and time.monotonic() - saved_s >= every_s):
                    whole = [one for one in found if one.offset < reached[_OFFSET]]
                    check_room(results)
                    writer.commit([(feed.type, r.key, r.value) for r in whole], reached, finished=has_ended)
                    meters.RESULTS.inc(len(whole))
                    saved, saved_s, found = reached, time.monotonic(), found[len(whole) :]


def results_reach_ms(results: Results, stream: str, lineage: str) -> int | None:
    """The time in the video up to which a ResultsJob has committed."""
    head = results.about(stream, lineage)
    return head.offsets.get(_REACHED) if head else None


def _is_result(record: Record[Any]) -> bool:
    """A frame's information is in its marker."""
    return record.marker is None or (record.topic is FRAME_INFO and bool(record.value.columns))
