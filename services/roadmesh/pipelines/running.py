"""Runs any pipelines over one stream: each node once, and none whose output is stored."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from typing import Protocol

from roadmesh.config import Config
from roadmesh.domain.errors import UnavailableError
from roadmesh.inference.models import Models
from roadmesh.pipelines.batch.passes import Pass, needs_video
from roadmesh.pipelines.batch.planning import Job, Planner, Work
from roadmesh.pipelines.graph import NodeError, Pipeline
from roadmesh.pipelines.graph.logs import stored_types
from roadmesh.pipelines.graph.merging import Graph, Step, merge
from roadmesh.runtime.source import Source
from roadmesh.runtime.threads import StoppedError
from roadmesh.store.lease import Lease
from roadmesh.store.results import DisplacedError, Results

_POLL_S = 0.25
_ATTEMPTS = 40
_COPYING_ATTEMPTS = 2  # Or a log that does not match the video would be copied and refused for ever.


class Footage(Source, Protocol):
    """The segments of a stream that ends."""

    @property
    def camera(self) -> str: ...

    @property
    def stream(self) -> str: ...

    @property
    def lineage(self) -> str: ...


@dataclass(frozen=True)
class NodeOutcome:
    lineage: str
    types: tuple[str, ...]
    """Those that are stored."""
    work: Work
    """Decode is `computed` whenever the video is read, since frames are never stored."""


@dataclass(frozen=True)
class Outcome:
    stream: str
    nodes: Mapping[str, NodeOutcome]
    failure: NodeError | None = None


def run_pipelines(
    pipelines: Sequence[Pipeline],
    source: Footage,
    config: Config,
    models: Models,
    results: Results,
    *,
    recordings: Sequence[str] = (),
    progress: Callable[[int], None] = lambda _: None,
    planned: Callable[[dict[str, Outcome]], None] = lambda _: None,
    pause: Callable[[], bool] = lambda: False,
    until: threading.Event | None = None,
    checkpoint_s: float = 2.0,
) -> dict[str, Outcome]:
    """By pipeline. A node that fails is in the outcomes of those that need it, and the others finish.

    `progress` is given the time of each frame, and starts again for each further sampling rate. The run waits
    while `pause` is true. Setting `until` raises StoppedError, and a later call goes on from there.
    A second caller on the stream waits for the first, and then reuses its work.
    """
    graph = merge(pipelines, config, models, source.camera, source.lineage)
    run = _Run(graph, source, results, recordings, progress, pause, until or threading.Event(), checkpoint_s)
    for attempt in count(1):
        try:
            run.attempt(planned, copies=attempt <= _COPYING_ATTEMPTS)
            break
        except DisplacedError:
            if attempt == _ATTEMPTS:
                raise
    outcomes = run.outcomes()
    return {pipeline.name: outcomes[pipeline.name] for pipeline in pipelines}


@dataclass
class _Run:
    graph: Graph
    source: Footage
    results: Results
    recordings: Sequence[str]
    progress: Callable[[int], None]
    pause: Callable[[], bool]
    until: threading.Event
    checkpoint_s: float
    _work: dict[Step, Work] = field(default_factory=dict)
    _pass: Pass | None = None

    def attempt(self, planned: Callable[[dict[str, Outcome]], None], copies: bool) -> None:
        source, wanted = self.source, self._wanted()
        steps = [step for step in self.graph.steps if step in wanted]
        planner = Planner(self.results, source.camera, source.stream, self.recordings, copies)
        if (stored := planner.finished(steps)) is not None:
            self._note(stored)
            planned(self.outcomes())
            return
        with self._turn():
            passes = self._note(planner.plan(steps))
            planned(self.outcomes())
            for jobs in passes:
                self._pass = Pass(jobs, self.results, source.camera, source.stream, self._fail, self.progress)
                self._pass.run(source, self.pause, self.until, self.checkpoint_s)

    def outcomes(self) -> dict[str, Outcome]:
        graph = self.graph
        return {
            name: Outcome(
                self.source.stream,
                {node: self._outcome(step) for node, step in graph.of.get(name, {}).items()},
                graph.failures.get(name),
            )
            for name in graph.of | graph.failures
        }

    def _outcome(self, step: Step) -> NodeOutcome:
        return NodeOutcome(step.lineage, tuple(stored_types(step.outputs).values()), self._work[step])

    def _note(self, jobs: Mapping[Step, Job]) -> list[list[Job]]:
        """Gives the jobs of each pass that has work to do."""
        self._work |= {step: job.work for step, job in jobs.items()}
        passes = [
            [job for step, job in jobs.items() if step.decoder is one] for one in jobs if not one.inputs
        ]
        self._work |= {own[0].step: "computed" for own in passes if needs_video(own) and not own[0].writer}
        return [own for own in passes if any(job.writer for job in own)]

    def _wanted(self) -> set[Step]:
        graph = self.graph
        return {step for name, own in graph.of.items() if name not in graph.failures for step in own.values()}

    def _fail(self, failed: Step, error: NodeError) -> set[Step]:
        for name, own in self.graph.of.items():
            for node in (node for node, step in own.items() if step is failed):
                self.graph.failures.setdefault(name, NodeError(node, error.reason))
        return self._wanted()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """It only spares work. What keeps two writers' records apart is the swap of each commit."""
        lease, over = Lease(self.results.shelves, f"results/{self.source.stream}"), threading.Event()
        while self.until.is_set() or self.pause() or not lease.hold():
            if self.until.wait(_POLL_S):
                raise StoppedError

        def attend() -> None:
            while not over.wait(_POLL_S):
                if self.until.is_set() and self._pass:
                    self._pass.interrupt()
                if not self.pause():  # So that a worker with time to spare can take over.
                    with suppress(UnavailableError):  # The next commit reports it.
                        lease.hold()

        attending = threading.Thread(target=attend, name="roadmesh-turn")
        attending.start()
        try:
            yield
        finally:
            over.set()
            attending.join()
            lease.release()
