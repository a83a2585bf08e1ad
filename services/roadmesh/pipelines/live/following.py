"""Runs the subscriptions of one stream as one graph, which changes as they come, go and fail."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from roadmesh.config import Camera
from roadmesh.domain.errors import UnavailableError
from roadmesh.inference.models import Models
from roadmesh.pipelines.graph import NodeError, built_in
from roadmesh.pipelines.live import meters
from roadmesh.pipelines.live.inputs import Inputs
from roadmesh.pipelines.live.jobs import Job
from roadmesh.pipelines.live.planning import Plan, steps_of
from roadmesh.pipelines.live.reporting import Reporter
from roadmesh.pipelines.live.roster import Standing
from roadmesh.pipelines.live.upstream import Stream, Upstream
from roadmesh.runtime.crew import Crew
from roadmesh.runtime.health import Health
from roadmesh.store.pipelines.legs import Leg
from roadmesh.store.results import Results

_POLL_S = 0.2
_RELEASE_EVERY_S = 10
_KEPT_FOR_NEWCOMERS_MS = 10_000


@dataclass
class _Member:
    standing: Standing
    plan: Plan
    leg: Leg | None = None


class Following:
    """Its caller keeps `stream`, `wanted` and `is_all` up to date while another thread runs it."""

    def __init__(
        self,
        upstream: Upstream,
        stream: Stream,
        results: Results,
        models: Callable[[], Models],
        reporter: Reporter,
    ) -> None:
        self._upstream, self._results, self._models, self._reporter = upstream, results, models, reporter
        self.stream = stream
        self.wanted: Sequence[Standing] = ()
        self.is_all = False
        """No other subscription, such as one that has failed, will need the stream's video."""
        self._members: dict[str, _Member] = {}
        self._jobs: dict[str, Job] = {}
        self._stopping: set[str] = set()
        # What the jobs depend on has health checks of its own.
        self._health = Health()

    def run(self, working: Callable[[], None], stop: threading.Event) -> None:
        config, release_at_s = self._results.config, time.monotonic() + _RELEASE_EVERY_S
        shared = {step.lineage for step in steps_of(built_in(), config, self._models(), self.stream).values()}
        masks = config.cameras.get(self.stream.record.camera, Camera()).masks
        inputs = Inputs(self._upstream, self.stream, self._results, masks, shared)
        self._members, self._jobs, self._stopping = {}, {}, set()
        working()
        with Crew[str](self._health, stop) as crew:
            try:
                while not stop.is_set():
                    self._turn(inputs, crew)
                    if time.monotonic() >= release_at_s:
                        self._tried("letting go of video", self._release)
                        release_at_s = time.monotonic() + _RELEASE_EVERY_S
                    stop.wait(_POLL_S)
            finally:
                meters.lags_s.pop(self.stream.id, None)
                self._members = {}
                self._stop_unneeded(crew)

    def _turn(self, inputs: Inputs, crew: Crew[str]) -> None:
        wanted = {one.stored.id: one for one in self.wanted if self._reporter.is_due(one, self.stream)}
        # All are planned before any job stops, so that a node which a new version has too goes on.
        for id, standing in wanted.items():
            if id not in self._members or self._members[id].standing != standing:
                self._tried(f"planning {standing.stored.pipeline}", self._plan, standing, inputs)
        self._members = {id: member for id, member in self._members.items() if id in wanted}
        self._stop_unneeded(crew)
        self._stopping &= crew.running()
        for member in list(self._members.values()):
            # A new version goes on from where the old one's results end, so those must have ended.
            if not (member.leg or self._stopping):
                self._tried(f"starting {member.standing.stored.pipeline}", self._begin, member, inputs)
        self._start_needed(inputs, crew)
        for member in list(self._members.values()):
            self._tried(f"noting the state of {member.standing.stored.pipeline}", self._report, member)
        self._measure()

    def _tried(self, what: str, action: Callable[..., None], *arguments: object) -> None:
        """An outage must not stop the jobs that can go on through it."""
        subject = f"{what} on camera {self.stream.record.camera!r}"
        try:
            action(*arguments)
            self._health.clear(subject)
        except UnavailableError as error:
            self._health.fault(subject, str(error))

    def _plan(self, standing: Standing, inputs: Inputs) -> None:
        try:
            self._members[standing.stored.id] = _Member(standing, Plan.of(standing, inputs, self._models()))
        except NodeError as error:
            self._members.pop(standing.stored.id, None)
            self._reporter.fail(standing, self.stream, error.node, error.reason)

    def _begin(self, member: _Member, inputs: Inputs) -> None:
        has_ended, last = not self.stream.is_open, self._reporter.last_leg(member.standing, self.stream)
        if leg := member.plan.leg(member.standing, inputs, last):
            self._reporter.keep(leg)
            member.leg = leg
        elif has_ended:
            self._reporter.pass_over(member.standing, self.stream)

    def _stop_unneeded(self, crew: Crew[str]) -> None:
        needed, running = (
            {lineage for one in self._members.values() for lineage in one.plan.nodes},
            crew.running(),
        )
        for lineage in self._jobs.keys() - needed:
            job = self._jobs.pop(lineage)
            if lineage in running:
                crew.dismiss(lineage)
                job.cancel()
                self._stopping.add(lineage)

    def _start_needed(self, inputs: Inputs, crew: Crew[str]) -> None:
        begun = [(member.plan, member.leg.starts) for member in self._members.values() if member.leg]
        for plan, starts in begun:
            for lineage in starts.keys() - self._jobs.keys() - self._stopping:
                from_ms = min(its[lineage] for _, its in begun if lineage in its)
                self._jobs[lineage] = job = plan.job(inputs, lineage, from_ms)
                subject = f"node {plan.nodes[lineage]} on camera {self.stream.record.camera!r}"
                crew.start(lineage, subject, job.attempt)

    def _report(self, member: _Member) -> None:
        jobs, standing = self._jobs_of(member), member.standing
        if failed := next((job for job in jobs if job.failure), None):
            self._reporter.fail(
                standing, self.stream, member.plan.nodes[failed.lineage], failed.failure or ""
            )
            self._forget(standing, failed)
        elif member.leg and len(jobs) == len(member.plan.nodes):
            missed = {job: job.missed_frames for job in jobs}
            if all(self._jobs[lineage].is_finished for lineage in member.plan.results):
                self._reporter.finish(member.leg, max(job.reached_ms for job in jobs), missed)
            else:
                self._reporter.note(member.leg, self._reached_ms(member), missed)

    def _forget(self, standing: Standing, failed: Job) -> None:
        """At once, or a quick retry would meet the same failed job."""
        del self._members[standing.stored.id]
        if not any(failed in self._jobs_of(member) for member in self._members.values()):
            del self._jobs[failed.lineage]

    def _jobs_of(self, member: _Member) -> list[Job]:
        return [self._jobs[lineage] for lineage in member.plan.nodes if lineage in self._jobs]

    def _reached_ms(self, member: _Member) -> int:
        lineages = member.plan.paced or member.plan.nodes
        return min((self._jobs[one].reached_ms for one in lineages if one in self._jobs), default=0)

    def _measure(self) -> None:
        record = self.stream.record
        if not record.recordings:
            paced = (member for member in self._members.values() if member.leg and member.plan.paced)
            oldest_ms = min(
                (max(self._reached_ms(one), record.began_ms) for one in paced), default=record.reached_ms
            )
            meters.lags_s[self.stream.id] = max(record.reached_ms - oldest_ms, 0) / 1000

    def _release(self) -> None:
        members, (id, record) = self._members.values(), self.stream
        if self.is_all and len(members) == len(self.wanted) and all(member.leg for member in members):
            heads = (self._results.about(id, one) for member in members for one in member.plan.video_readers)
            needed_ms = [head.last_ms if head else 0 for head in heads]
            self._upstream.release(self.stream, min([record.reached_ms, *needed_ms]) - _KEPT_FOR_NEWCOMERS_MS)
