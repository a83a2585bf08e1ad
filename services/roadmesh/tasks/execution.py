"""Takes one task through its streams, on the runner that every pipeline uses."""

import logging
import time
from collections.abc import Mapping, Sequence
from contextvars import Context
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from roadmesh.access.accounts import AccountBook
from roadmesh.access.caller import Caller, caller, role_named
from roadmesh.access.gate import Gate
from roadmesh.config import Config
from roadmesh.domain.errors import DeniedError, InputError, UnavailableError
from roadmesh.domain.plurals import counted
from roadmesh.domain.times import now_ms
from roadmesh.pipelines.graph import Catalogue, NodeError, Pipeline, check
from roadmesh.runtime.context import work_on
from roadmesh.runtime.threads import StoppedError
from roadmesh.store import Store
from roadmesh.store.results.results import Results
from roadmesh.store.tasks import TaskRecord, TaskShelves, Work
from roadmesh.tasks import meters
from roadmesh.tasks.attempt import Attempt, Ending
from roadmesh.tasks.footage import Footage, Library
from roadmesh.tasks.job import Job, Made, Outputs

if TYPE_CHECKING:
    from roadmesh.inference.models import Models
    from roadmesh.pipelines.running import Outcome

_PATIENCE_S, _RETRY_S = 600, 3

logger = logging.getLogger(__name__)


class Executor:
    def __init__(self, store: Store, config: Config, models: "Models", files: Sequence[Footage] = ()) -> None:
        """`files` are those of the one task that a command runs."""
        self._config, self._models, self._files = config, models, files
        self._shelves, self._results = TaskShelves(store.shelves), Results(store.shelves, config)
        self._library, self._accounts = Library(store, config, Gate(store, config)), AccountBook(store)
        self._job = lru_cache(maxsize=config.tasks.slots + 1)(self._read_job)

    def check_rights(self, task: TaskRecord) -> None:
        def as_owner() -> None:
            caller.set(self._owner(task))
            self._library.check(self._job(task.id, task.ticket))

        Context().run(as_owner)

    def run(self, attempt: Attempt) -> None:
        """On a thread of its own. It leaves no ending only if it was told to stop."""
        work_on(task=attempt.task.id)
        try:
            attempt.ending = self._outlast_outages(attempt)
        except Exception as error:
            if attempt.stop.is_set():
                return
            if isinstance(error, NodeError):
                attempt.ending = Ending(error.reason, error.node)
            elif isinstance(error, InputError | UnavailableError):
                attempt.ending = Ending(str(error))
            else:
                logger.exception("Task %s failed", attempt.task.id)
                attempt.ending = Ending(f"its worker met {type(error).__name__}; the worker's log has more")

    def _outlast_outages(self, attempt: Attempt) -> Ending:
        """A command gives up at once, as `process` does, since a person is there to run it again."""
        reached_ms, since_s = -1, 0.0
        while True:
            try:
                return self._work(attempt)
            except UnavailableError as error:
                if attempt.progress.done_ms > reached_ms:
                    reached_ms, since_s = attempt.progress.done_ms, time.monotonic()
                is_hopeless = isinstance(error, NodeError) or time.monotonic() - since_s > _PATIENCE_S
                if is_hopeless or attempt.task.is_local:
                    raise
                attempt.trouble = f"waiting out a fault: {error}"
                if attempt.stop.wait(_RETRY_S):
                    raise StoppedError from None

    def _work(self, attempt: Attempt) -> Ending:
        task = attempt.task
        caller.set(self._owner(task))
        self._library.check(job := self._job(task.id, task.ticket))
        pipeline = check(job.yaml, Catalogue(self._config), task.pipeline)
        found = self._files or self._library.find(job)
        for index in range(attempt.progress.finished_streams, len(job.streams)):
            before_ms, length_ms = sum(s.length_ms for s in job.streams[:index]), job.streams[index].length_ms
            if footage := found[index]:
                missing_ms = max(length_ms - footage.stream.length_ms, 0)
                self._run_stream(attempt, pipeline, index, footage, before_ms + missing_ms, missing_ms)
            else:
                self._note(attempt, index, Outputs(stream="", nodes={}, missing_ms=length_ms))
            _advance(attempt, before_ms + length_ms)
            attempt.progress = replace(attempt.progress, finished_streams=index + 1)
        return self._ending(attempt)

    def _run_stream(
        self,
        attempt: Attempt,
        pipeline: Pipeline,
        index: int,
        footage: Footage,
        before_ms: int,
        missing_ms: int,
    ) -> None:
        from roadmesh.pipelines.running import run_pipelines

        stream = footage.stream

        def progress(time_ms: int) -> None:
            _advance(attempt, before_ms + min(max(time_ms - stream.start_ms, 0), stream.length_ms))

        def planned(outcomes: Mapping[str, "Outcome"]) -> None:
            nodes = {
                name: Made(lineage=n.lineage, types=n.types, is_computed=n.work in ("computed", "resumed"))
                for name, n in outcomes[pipeline.name].nodes.items()
            }
            self._note(attempt, index, Outputs(stream=stream.id, nodes=nodes, missing_ms=missing_ms))

        outcomes = run_pipelines(
            [pipeline],
            footage.source,
            self._config,
            self._models,
            self._results,
            recordings=stream.recordings,
            progress=progress,
            planned=planned,
            pause=lambda: bool(attempt.pause),
            until=attempt.stop,
        )
        if failure := outcomes[pipeline.name].failure:
            raise failure
        planned(outcomes)

    def _note(self, attempt: Attempt, index: int, outputs: Outputs) -> None:
        """Under a name of this attempt's own, which counts only once the task's record has it."""
        task, progress = attempt.task, attempt.progress
        for earlier in self._outputs(task, progress.outputs[index : index + 1]):
            own = {made.lineage for made in earlier.nodes.values() if made.is_computed}
            for made in outputs.nodes.values():
                made.is_computed |= made.lineage in own
        name, keep_s = f"{task.holder}/{index}", (task.expires_ms - now_ms()) / 1000
        self._shelves.put_document(task.id, name, outputs.model_dump_json().encode(), keep_s)
        work = dict(progress.work) if index else {}
        for node, made in outputs.nodes.items():
            here: Work = "computed" if made.is_computed else "reused"
            work[node] = here if work.get(node, here) == here else "partly_reused"
        names = (*progress.outputs[:index], name, *progress.outputs[index + 1 :])
        attempt.progress = replace(progress, outputs=names, work=work)

    def _ending(self, attempt: Attempt) -> Ending:
        outputs = self._outputs(attempt.task, attempt.progress.outputs)
        wanted = {node.name for node in attempt.task.nodes if node.output}
        heads = [
            (name, head)
            for one in outputs
            for name, made in one.nodes.items()
            if (head := self._results.about(one.stream, made.lineage))
        ]
        notes, until_ms = [], [head.whole_until_ms for name, head in heads if name in wanted]
        if missing_s := round(sum(one.missing_ms for one in outputs) / 1000):
            notes.append(f"{missing_s:,} s of its video had expired or been removed")
        for node, why in {name: head.first_dead_letter for name, head in heads if head.dead_letters}.items():
            count = sum(head.dead_letters for name, head in heads if name == node)
            notes.append(f"{node} failed on {counted(count, 'record')}: {why}")
        return Ending(note="; ".join(notes), results_until_ms=min(until_ms, default=None))

    def _outputs(self, task: TaskRecord, names: Sequence[str]) -> list[Outputs]:
        return [Outputs.model_validate_json(one) for one in self._shelves.documents(task.id, names)]

    def _read_job(self, id: str, _ticket: str) -> Job:
        return Job.of(self._shelves, id)

    def _owner(self, task: TaskRecord) -> Caller:
        user = self._accounts.latest.fresh().users.get(task.owner)
        if user and user.disabled:
            raise DeniedError("its owner's account is disabled")
        return Caller(task.owner, role_named(user.role if user else task.role))


def _advance(attempt: Attempt, done_ms: int) -> None:
    """A resumed stream goes back a little, and its progress does not."""
    attempt.trouble = ""
    if (step_ms := done_ms - attempt.progress.done_ms) > 0:
        meters.VIDEO.inc(step_ms / 1000)
        attempt.progress = replace(attempt.progress, done_ms=done_ms)
