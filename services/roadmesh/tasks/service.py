"""TaskService."""

import json
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import grpc

from roadmesh.access.caller import before_answering, caller, name_of
from roadmesh.access.gate import Gate
from roadmesh.config import Config
from roadmesh.domain.errors import DeniedError, InputError
from roadmesh.domain.times import now_ms
from roadmesh.pipelines import published
from roadmesh.pipelines.graph import Catalogue, Pipeline, check
from roadmesh.store import Store
from roadmesh.store.results.results import Results
from roadmesh.store.tasks import TaskNode, TaskRecord, id_for
from roadmesh.tasks.book import TaskBook, as_it_is, unknown
from roadmesh.tasks.footage import MAX_STREAMS, Library, described
from roadmesh.tasks.job import Job, Outputs
from roadmesh.tasks.messages import to_task
from roadmesh.tasks.results import TaskResults, json_lines, sheet
from roadmesh.v1 import tasks_pb2 as pb
from roadmesh.v1 import tasks_pb2_grpc
from roadmesh.v1.access_pb2 import ROLE_DEVELOPER

_MESSAGE_CHARS = 256_000
_TITLE_NAMES, _NAME_CHARS = 3, 200


@dataclass(frozen=True)
class Chosen:
    pipeline: Pipeline
    version: int = 0


class TaskService(tasks_pb2_grpc.TaskServiceServicer):
    def __init__(self, store: Store, config: Config, runs_here: bool = False) -> None:
        """With `runs_here`, what it queues is for this command to run, and not for workers."""
        self._store, self._config, self._runs_here = store, config, runs_here
        self._gate, self._book = Gate(store, config), TaskBook(store, config)
        self._library = Library(store, config, self._gate)

    def CreateTask(
        self, request: pb.CreateTaskRequest, context: grpc.ServicerContext
    ) -> pb.CreateTaskResponse:
        chosen = self.choose(request)
        if request.dry_run:
            return pb.CreateTaskResponse()
        sources = self._library.select(request.video)
        job = Job(
            yaml=chosen.pipeline.text, streams=list(map(described, sources)), camera=request.video.camera
        )
        names = {tape.recording: tape.name for source in sources for tape, _ in source.found}
        titles = [job.camera] if job.camera else list(names.values())
        return pb.CreateTaskResponse(task=self.submit(chosen, job, titles, request.resume))

    def choose(self, request: pb.CreateTaskRequest) -> Chosen:
        catalogue = Catalogue(self._config)
        if request.WhichOneof("source") == "yaml":
            if caller.get().role < ROLE_DEVELOPER:
                raise DeniedError("only a developer may run a pipeline that is not published")
            return Chosen(check(request.yaml, catalogue, request.file_name[:_NAME_CHARS] or "the pipeline"))
        found = published.fetch(self._store.shelves, request.pipeline)
        return Chosen(check(found.yaml, catalogue, found.name), 0 if found.built_in else found.version)

    def submit(self, chosen: Chosen, job: Job, titles: Sequence[str], resume: bool) -> pb.Task:
        who, pipeline = caller.get(), chosen.pipeline
        total_ms, most_h = sum(stream.length_ms for stream in job.streams), self._config.tasks.max_video_h
        if total_ms > most_h * 3_600_000 and not job.files:
            raise InputError(
                f"that is {total_ms / 3_600_000:.3g} hours of video, and a task may have {most_h:g} "
                "(tasks.max_video_h)"
            )
        if len(job.streams) > MAX_STREAMS:
            raise InputError(
                f"that is {len(job.streams):,} separate streams, and a task may have {MAX_STREAMS:,}"
            )
        more = f" and {len(titles) - _TITLE_NAMES:,} more" if len(titles) > _TITLE_NAMES else ""
        from_ms, to_ms = job.period_ms if job.camera else (None, None)
        task = TaskRecord(
            id=id_for(who.name, job.fingerprint if resume else secrets.token_hex(8)),
            owner=who.name,
            role=name_of(who.role),
            pipeline=pipeline.name,
            pipeline_version=chosen.version,
            title=", ".join(titles[:_TITLE_NAMES]) + more,
            camera=job.camera,
            from_ms=from_ms,
            to_ms=to_ms,
            nodes=tuple(
                TaskNode(name=node.name, stage=node.stage, output=node.name in pipeline.results)
                for node in pipeline.nodes
            ),
            total_ms=total_ms,
            created_ms=now_ms(),
            is_local=self._runs_here,
        )
        self._audit("create_task", task, needs_purpose=True)
        return to_task(self._book.queue(task, job))

    def GetTask(self, request: pb.GetTaskRequest, context: grpc.ServicerContext) -> pb.GetTaskResponse:
        task = self._own(request.id)
        # A command that has slept with its laptop must not be told that it is dead.
        job, message = self.job(task.id), to_task(task if self._runs_here else as_it_is(task))
        message.video.recordings.extend(() if job.camera else job.recordings)
        return pb.GetTaskResponse(task=message, yaml=job.yaml)

    def job(self, id: str) -> Job:
        return Job.of(self._book.shelves, self._own(id).id)

    def ListTasks(self, request: pb.ListTasksRequest, context: grpc.ServicerContext) -> pb.ListTasksResponse:
        if request.all and not caller.get().is_admin:
            raise DeniedError("only an admin may list everybody's tasks")
        tasks = self._book.listed(None if request.all else caller.get().name)
        return pb.ListTasksResponse(tasks=map(to_task, tasks[: request.limit or None]))

    def CancelTask(
        self, request: pb.CancelTaskRequest, context: grpc.ServicerContext
    ) -> pb.CancelTaskResponse:
        task = self._own(request.id)
        if task.state in ("succeeded", "failed"):
            raise InputError(f"the task has {task.state} already")
        self._audit("cancel_task", task)
        return pb.CancelTaskResponse(task=to_task(self._book.cancel(task.id)))

    def RetryTask(self, request: pb.RetryTaskRequest, context: grpc.ServicerContext) -> pb.RetryTaskResponse:
        task, job = as_it_is(self._own(request.id)), self.job(request.id)
        if task.state not in ("failed", "cancelled"):
            raise InputError(
                f"only a failed or cancelled task can be retried, and this one's state is {task.state}"
            )
        if job.files and not self._runs_here:
            raise InputError(
                "its files lie where its command ran; retry it there, with no --server or --no-wait"
            )
        self._library.check(job)
        self._audit("retry_task", task)
        return pb.RetryTaskResponse(
            task=to_task(self._book.queue(task.changed(is_local=self._runs_here), job))
        )

    def RemoveTask(
        self, request: pb.RemoveTaskRequest, context: grpc.ServicerContext
    ) -> pb.RemoveTaskResponse:
        self._audit("remove_task", task := self._own(request.id))
        self._book.shelves.remove(task.id)
        return pb.RemoveTaskResponse()

    def ListTaskResults(
        self, request: pb.ListTaskResultsRequest, context: grpc.ServicerContext
    ) -> Iterator[pb.ListTaskResultsResponse]:
        rows = self._results(request).rows(self._gate.earliest_ms())
        reply, size = pb.ListTaskResultsResponse(), 0
        for row in islice(rows, request.limit or None):
            text = json.dumps(row.as_json())
            reply.results.add(node=row.node, camera=row.camera, time_ms=row.time_ms, json=text)
            if (size := size + len(text)) >= _MESSAGE_CHARS:
                yield reply
                reply, size = pb.ListTaskResultsResponse(), 0
        yield reply

    def ExportTaskResults(
        self, request: pb.ExportTaskResultsRequest, context: grpc.ServicerContext
    ) -> Iterator[pb.ExportTaskResultsResponse]:
        if request.format not in pb.ExportTaskResultsRequest.Format.values():
            raise InputError("the format should be JSON Lines or CSV")
        results, from_ms = self._results(request), self._gate.earliest_ms()
        is_csv = request.format == pb.ExportTaskResultsRequest.FORMAT_CSV
        data = bytearray()
        for line in sheet(lambda: results.rows(from_ms)) if is_csv else json_lines(results.rows(from_ms)):
            data += line.encode(errors="replace")
            if len(data) >= _MESSAGE_CHARS:
                yield pb.ExportTaskResultsResponse(data=bytes(data))
                data.clear()
        yield pb.ExportTaskResultsResponse(data=bytes(data))

    def _results(self, request: pb.ListTaskResultsRequest | pb.ExportTaskResultsRequest) -> TaskResults:
        task, job = self._own(request.id), self.job(request.id)
        self._library.check(job)
        before_answering.get({})[self] = lambda: self._library.check(job)
        outputs = [
            Outputs.model_validate_json(one) for one in self._book.shelves.documents(task.id, task.outputs)
        ]
        results = TaskResults(
            Results(self._store.shelves, self._config), task, outputs, request.node, request.type
        )
        self._audit("task_results", task, needs_purpose=True)
        return results

    def _own(self, id: str) -> TaskRecord:
        task, who = self._book.get(id.strip().lower()), caller.get()
        if task.owner != who.name and not who.is_admin:
            raise unknown(id)
        return task

    def _audit(self, action: str, task: TaskRecord, needs_purpose: bool = False) -> None:
        about = {"id", "owner", "pipeline", "pipeline_version", "title", "from_ms", "to_ms"}
        self._gate.audit(
            action, task.model_dump(include=about, exclude_none=True), needs_purpose=needs_purpose
        )
