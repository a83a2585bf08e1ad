"""One task: its progress, what it reused, and its results."""

import json
from functools import partial
from typing import Any
from urllib.parse import urlencode

from fastapi import Response
from nicegui import ui

from roadmesh.console import frame, times
from roadmesh.console.asking.files import download, export_link
from roadmesh.console.building.draft import Draft
from roadmesh.console.building.results import MOST_SHOWN, Result, results
from roadmesh.console.building.viewer import Viewer, site_stages
from roadmesh.console.managing.dialogs import confirm
from roadmesh.console.outcome import Outcome, attempt, state
from roadmesh.console.refreshing import Refresher, Region
from roadmesh.console.services import QUICK_S
from roadmesh.console.tasking import status
from roadmesh.console.visit import Visit
from roadmesh.console.widgets import dotted, link, sentence, tag
from roadmesh.domain.errors import InputError, NotFoundError
from roadmesh.domain.plurals import counted
from roadmesh.domain.times import now_ms
from roadmesh.v1 import tasks_pb2 as pb
from roadmesh.v1.access_pb2 import ROLE_DEVELOPER

_Export = pb.ExportTaskResultsRequest
_FORMATS = {
    "csv": ("CSV", _Export.FORMAT_CSV, "text/csv; charset=utf-8"),
    "jsonl": ("JSON Lines", _Export.FORMAT_JSON_LINES, "application/jsonl"),
}
_LONG_WAIT_MS = 10_000
_STILL_QUEUED = "Workers are busy, or none is running. An admin can add `worker` to `roadmesh serve`."


@frame.route("/export/task")
async def _export(visit: Visit) -> Response:
    asked = visit.request.query_params
    if (suffix := asked.get("format", "")) not in _FORMATS:
        raise InputError(f"the formats are {', '.join(_FORMATS)}")
    _, format, media_type = _FORMATS[suffix]
    request = _Export(id=asked.get("id", ""), node=asked.get("node", ""), format=format)
    name = f"roadmesh-task-{''.join(c for c in request.id if c.isascii() and c.isalnum())}.{suffix}"
    return await download(visit.stream(visit.services.tasks.ExportTaskResults, request), name, media_type)


@frame.page("/tasks/view", "Task", "pending_actions", order=69, listed=False, service="control")
def build(visit: Visit) -> None:
    _Page(visit)


class _Page:
    def __init__(self, visit: Visit) -> None:
        self._visit, self._tasks = visit, visit.services.tasks
        self._id = visit.request.query_params.get("id", "")
        Outcome().classes("results").load(self._load)

    async def _fetch(self) -> pb.GetTaskResponse:
        found: pb.GetTaskResponse = await self._visit.call(
            self._tasks.GetTask, pb.GetTaskRequest(id=self._id), QUICK_S
        )
        return found

    async def _load(self) -> None:
        try:
            found = await self._fetch()
        except NotFoundError:
            with state(
                "search_off", "No such task", "It has expired or been removed, or is somebody else's."
            ):
                link("Your tasks", "/tasks")
            return
        draft = Draft(found.yaml, await site_stages(self._visit))
        with tag("section", classes="card stack", aria_label="Task"):
            self._refresher = Refresher(self._fetch, self._show, status.REFRESH_S)
            self._heading, self._progress = Region(), Region()
        self._viewer, self._marks = Viewer(draft), {"": ("", "")}
        self._results = Region(classes="card stack")
        self._show(found)

    def _show(self, found: pb.GetTaskResponse) -> None:
        task = found.task
        is_stuck = task.state == pb.Task.STATE_QUEUED and now_ms() - task.created_ms > _LONG_WAIT_MS
        key = (task.state, task.reason, task.attempts, status.reuse(task), is_stuck)
        self._heading.show(key, partial(self._describe, task, is_stuck))
        self._progress.show(task.done_ms, partial(status.progress, task))
        if (marks := status.node_marks(task)) != self._marks:
            self._marks = marks
            self._viewer.mark(marks)
        self._results.show(
            (task.state in status.UNDER_WAY, task.ended_ms), partial(self._offer_results, task)
        )

    def _describe(self, task: pb.Task, is_stuck: bool) -> None:
        zone = self._visit.zone
        with tag("div", classes="heading"):
            with tag("div", classes="line"):
                tag("h2", f"{task.pipeline} on {task.title}")
                status.state_badge(task)
            with tag("div", classes="line"):
                self._buttons(task)
        facts = (
            f"Task {task.id}",
            task.pipeline_version and f"version {task.pipeline_version}",
            f"made {times.shown(task.created_ms, zone)}" + (task.owner and f" by {task.owner}"),
            task.started_ms
            and task.ended_ms
            and f"took {times.duration((task.ended_ms - task.started_ms) / 1000)}",
            task.paused_ms and f"gave way to live video for {times.duration(task.paused_ms / 1000)}",
            task.attempts > 1 and counted(task.attempts, "attempt"),
            task.ended_ms and f"expires {times.shown(task.expires_ms, zone)}",
        )
        tag("small", dotted(*facts))
        if task.reason or is_stuck:
            note = tag(
                "p",
                sentence(times.shown_in(task.reason, zone) or _STILL_QUEUED),
                f"note {status.TONES.get(task.state, '')}",
            )
            note.props["role"] = "alert" if task.state == pb.Task.STATE_FAILED else "status"
        if reused := status.reuse(task):
            tag("p", f"{reused} What was stored is read, and not computed again.", "note good")

    def _buttons(self, task: pb.Task) -> None:
        if self._visit.caller.user.role >= ROLE_DEVELOPER:
            edit = ui.button("Edit its pipeline").props("flat")
            edit.props["href"] = f"/pipelines/edit?{urlencode({'task': task.id})}"
        if task.state in status.UNDER_WAY:
            cancel = partial(self._change, self._tasks.CancelTask, pb.CancelTaskRequest(id=task.id))
            ui.button("Cancel the task", on_click=cancel).props("outline")
            return
        ui.button("Remove", color="negative", on_click=self._remove).props("flat")
        if task.state != pb.Task.STATE_SUCCEEDED:
            retry = partial(self._change, self._tasks.RetryTask, pb.RetryTaskRequest(id=task.id))
            ui.button("Retry", on_click=retry)

    async def _change(self, method: Any, request: object) -> None:
        with self._progress:
            await attempt(partial(self._visit.call, method, request))
            await self._refresher.refresh()

    def _remove(self) -> None:
        async def work() -> None:
            await self._visit.call(self._tasks.RemoveTask, pb.RemoveTaskRequest(id=self._id))
            ui.navigate.to("/tasks")

        confirm("Remove this task?", "Its results can no longer be read through it.", "Remove", work)

    def _offer_results(self, task: pb.Task) -> None:
        async def read() -> None:
            request = pb.ListTaskResultsRequest(id=task.id, limit=MOST_SHOWN + 1)
            replies = await self._visit.collect(self._tasks.ListTaskResults, request)
            found = [_result(one) for reply in replies for one in reply.results]
            so_far = "" if task.state == pb.Task.STATE_SUCCEEDED else " so far"
            if len(found) > MOST_SHOWN:
                tag("small", f"The first {MOST_SHOWN:,} results. A download has all{so_far}.")
            else:
                tag("small", f"{counted(len(found), 'result')}{so_far}.")
            results(found[:MOST_SHOWN], self._visit.zone)

        with tag("div", classes="heading"):
            tag("h2", "Results", "grow")
            if task.state in status.UNDER_WAY:
                ui.button("Show those so far", on_click=lambda: outcome.load(read)).props("flat dense")
            with tag("div", classes="sharing"):
                for suffix, (name, *_) in _FORMATS.items():
                    export_link(name, f"/export/task?{urlencode({'id': task.id, 'format': suffix})}")
        outcome: Outcome = Outcome()
        if task.state not in status.UNDER_WAY:
            outcome.load(read)


def _result(one: pb.TaskResult) -> Result:
    return Result(one.time_ms, one.camera, one.node, json.loads(one.json)["value"])
