"""Tasks, newest first."""

from collections.abc import Sequence
from functools import partial

from nicegui import ui

from roadmesh.console import frame, times
from roadmesh.console.outcome import Outcome, state
from roadmesh.console.refreshing import Refresher, Region
from roadmesh.console.services import QUICK_S
from roadmesh.console.tasking import status
from roadmesh.console.tasking.starting import start_task
from roadmesh.console.visit import Visit
from roadmesh.console.widgets import dotted, link, paged, sentence, tag
from roadmesh.v1 import tasks_pb2 as pb
from roadmesh.v1.access_pb2 import ROLE_ADMIN

MOST_LISTED = 200


@frame.page("/tasks", "Tasks", "pending_actions", order=69, group="Analyse", service="control")
def build(visit: Visit) -> None:
    _Tasks(visit)


class _Tasks:
    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self._bars: dict[str, Region] = {}
        with tag("div", classes="card stack"):
            with tag("div", classes="heading"):
                tag(
                    "p", "A task runs a pipeline over kept video, and gives way to live cameras.", "soft grow"
                )
                self._all = ui.switch("Everybody's", on_change=lambda: outcome.load(self._load)).props(
                    "dense"
                )
                self._all.visible = visit.caller.user.role == ROLE_ADMIN and not visit.caller.open
                ui.button("Start a task", icon="add", on_click=partial(start_task, visit))
            outcome: Outcome = Outcome()
        outcome.load(self._load)
        if uploads := visit.request.query_params.getlist("upload"):
            ui.timer(0, partial(start_task, visit, uploads=uploads), once=True)

    async def _load(self) -> None:
        tasks = await self._fetch()
        Refresher(self._fetch, self._show, 2 * status.REFRESH_S)
        self._list = Region()
        self._show(tasks)

    async def _fetch(self) -> Sequence[pb.Task]:
        request = pb.ListTasksRequest(all=bool(self._all.value), limit=MOST_LISTED)
        return list((await self._visit.call(self._visit.services.tasks.ListTasks, request, QUICK_S)).tasks)

    def _show(self, tasks: Sequence[pb.Task]) -> None:
        self._list.show([(t.id, t.state, t.reason) for t in tasks], partial(paged, tasks, self._items))
        for task in tasks:
            self._advance(task)

    def _items(self, tasks: Sequence[pb.Task]) -> None:
        self._bars.clear()
        if not tasks:
            state("pending_actions", "No tasks yet", "Start one on an upload, or on a camera's kept video.")
            return
        with tag("ul", classes="list things", aria_label="Tasks"):
            for task in tasks:
                with tag("li"):
                    self._item(task)

    def _item(self, task: pb.Task) -> None:
        with tag("div", classes="line"):
            with tag("h2"):
                link(f"{task.pipeline} on {task.title}", status.task_address(task.id))
            status.state_badge(task)
        facts = (
            times.shown(task.created_ms, self._visit.zone),
            self._all.value and task.owner,
            status.reuse(task),
        )
        tag("small", dotted(*facts))
        if task.state in status.UNDER_WAY:
            self._bars[task.id] = Region()
            self._advance(task)
        if task.reason:
            tag(
                "p",
                sentence(times.shown_in(task.reason, self._visit.zone)),
                f"note {status.TONES.get(task.state, '')}",
            )

    def _advance(self, task: pb.Task) -> None:
        if bar := self._bars.get(task.id):
            bar.show(task.done_ms, partial(status.progress, task))
