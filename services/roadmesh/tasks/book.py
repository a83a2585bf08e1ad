"""What users do to tasks: queue, cancel and remove them, within their quotas."""

import re
import secrets

from roadmesh.config import Config
from roadmesh.domain.errors import InputError, NotFoundError
from roadmesh.domain.times import now_ms
from roadmesh.store import Store
from roadmesh.store.tasks import ID_CHARS, Entry, State, TaskRecord, TaskShelves
from roadmesh.tasks.job import JOB, Job

MAX_OPEN_ON_SITE = 500
COMMAND_GONE = "the command that ran it has ended; run it again to resume"
_DAY_MS = 86_400_000
_LOCAL_SILENCE_MS = 120_000
_MAX_REASON_CHARS = 2000
_KEPT = ("created_ms", "started_ms", "attempts", "paused_ms", "work", "outputs")
# It looks at every stream again, since a plug-in or a setting may have changed, and with it the lineages.
_UNTRIED = {
    name: TaskRecord.model_fields[name].default
    for name in (
        "state",
        "reason",
        "failed_node",
        "losses",
        "lost_at_ms",
        "ended_ms",
        "done_ms",
        "finished_streams",
    )
}


class TaskBook:
    def __init__(self, store: Store, config: Config) -> None:
        self.shelves = TaskShelves(store.shelves)
        self._limits = config.tasks
        self._life_ms = round(config.retention_days * _DAY_MS)

    def get(self, id: str) -> TaskRecord:
        task = self.shelves.get(id) if re.fullmatch(f"[0-9a-f]{{{ID_CHARS}}}", id) else None
        if task is None or task.has_expired:
            raise unknown(id)
        return task

    def listed(self, owner: str | None) -> list[TaskRecord]:
        """Newest first. Everybody's, for None."""
        tasks = self.shelves.all() if owner is None else self.shelves.of(owner)
        kept = (as_it_is(task) for task in tasks if not task.has_expired)
        return sorted(kept, key=lambda task: (task.created_ms, task.id), reverse=True)

    def queue(self, task: TaskRecord, job: Job) -> TaskRecord:
        """Adds the task, or queues again the one that has its id. A command takes over another's."""
        old = self.shelves.get(task.id)
        if old and _is_with_workers(old):
            self._enter(old)
            return old
        if old is None and not task.is_local and len(self.listed(task.owner)) >= self._limits.max_kept:
            raise InputError(
                f"you have {self._limits.max_kept:,} tasks, which is the limit (tasks.max_kept); "
                "remove some with `roadmesh tasks remove`"
            )
        now = now_ms()
        task = task.changed(
            **_UNTRIED, ticket=secrets.token_hex(8), beat_ms=now, expires_ms=now + self._life_ms
        )
        self._enter(task)
        self.shelves.put_document(task.id, JOB, job.model_dump_json().encode(), self._life_ms / 1000)

        def edit(old: TaskRecord | None) -> TaskRecord:
            if old is None or old.state == "succeeded" or old.has_expired:
                return task
            return (
                old if _is_with_workers(old) else task.changed(**{name: getattr(old, name) for name in _KEPT})
            )

        queued = self.shelves.change(task.id, edit)
        assert queued
        self._enter(queued)  # Of two who queued it at once, the loser's entry may have come last.
        return queued

    def cancel(self, id: str) -> TaskRecord:
        task = self.shelves.change(
            id, lambda old: self.ended(old, "cancelled") if old and old.is_open else old
        )
        if task is None:
            raise unknown(id)
        self.shelves.leave_queue(id, task.ticket)
        return task

    def ended(self, task: TaskRecord, state: State, reason: str = "", node: str = "") -> TaskRecord:
        now = now_ms()
        return task.changed(
            state=state,
            reason=reason[:_MAX_REASON_CHARS].encode(errors="replace").decode(),
            failed_node=node,
            holder="",
            ended_ms=now,
            expires_ms=min(task.expires_ms, now + round(self._limits.keep_days * _DAY_MS)),
        )

    def _enter(self, task: TaskRecord) -> None:
        entry = Entry(id=task.id, owner=task.owner, ticket=task.ticket, added_ms=now_ms())

        def edit(entries: list[Entry]) -> list[Entry]:
            if any((one.id, one.ticket) == (task.id, task.ticket) for one in entries):
                return entries
            others = [one for one in entries if one.id != task.id]
            if len(others) == len(entries) and not task.is_local:
                self._check_room(others, task.owner)
            return [*others, entry]

        self.shelves.change_queue(edit)

    def _check_room(self, entries: list[Entry], owner: str) -> None:
        if sum(one.owner == owner for one in entries) >= self._limits.max_open:
            raise InputError(
                f"you have {self._limits.max_open} unfinished tasks, which is the limit (tasks.max_open); "
                "wait for one, or cancel one"
            )
        if len(entries) >= MAX_OPEN_ON_SITE:
            raise InputError(
                f"the site has {MAX_OPEN_ON_SITE} unfinished tasks, which is its limit; try later"
            )


def as_it_is(task: TaskRecord) -> TaskRecord:
    """A laptop has no worker to notice that a command was killed."""
    if task.is_local and task.is_open and now_ms() - task.beat_ms > _LOCAL_SILENCE_MS:
        return task.changed(state="failed", reason=COMMAND_GONE, ended_ms=task.beat_ms)
    return task


def unknown(id: str) -> NotFoundError:
    return NotFoundError(f"there is no task {id[:40]!r}; `roadmesh tasks list` shows the ids")


def _is_with_workers(task: TaskRecord) -> bool:
    return task.is_open and not task.is_local and not task.has_expired
