"""What workers do to tasks. Each change holds only while the record still names its holder."""

import secrets
import time
from collections.abc import Callable

from roadmesh.domain.times import now_ms
from roadmesh.store.tasks import TaskRecord
from roadmesh.tasks import meters
from roadmesh.tasks.book import COMMAND_GONE, TaskBook, as_it_is

MAX_LOSSES = 3
# Progress is noted only now and then, so a task that dies at one frame seems to die at several.
_FURTHER_MS = 10_000
_STRAY_MS = 300_000


class Leases:
    """For one thread."""

    def __init__(self, book: TaskBook, lease_s: float) -> None:
        self._book, self._shelves, self._lease_s = book, book.shelves, lease_s
        self._silences: dict[tuple[str, int], float] = {}
        self._looked_s = time.monotonic()

    def survey(self) -> list[TaskRecord]:
        """The open tasks, in the order of their turns. Those of silent holders are queued again, or fail.

        No clocks are compared: a holder is silent when its record stands still while this one watches.
        """
        entries = self._shelves.queue()
        tasks = self._shelves.get_many(entry.id for entry in entries) if entries else {}
        # An outage that kept this one from looking kept the holders from writing too.
        now_s = time.monotonic()
        watched_s, self._looked_s = min(now_s - self._looked_s, self._lease_s / 3), now_s
        before, self._silences = self._silences, {}
        found = []
        for entry in entries:
            task = tasks.get(entry.id)
            if task and task.holder:
                beat = task.holder, task.beat_ms
                self._silences[beat] = before[beat] + watched_s if beat in before else 0
                task = self._reap(task) if self._silences[beat] > self._lease_s else task
            if task and as_it_is(task).is_open:
                found.append(task)
            elif (task and task.ticket == entry.ticket) or now_ms() - entry.added_ms > _STRAY_MS:
                self._shelves.leave_queue(entry.id, entry.ticket)
        return found

    def take(self, task: TaskRecord) -> TaskRecord | None:
        """None if another was quicker."""
        holder = secrets.token_hex(8)

        def edit(old: TaskRecord | None) -> TaskRecord | None:
            if old != task:
                return old
            now = now_ms()
            taken = task.changed(state="running", reason="", holder=holder, attempts=task.attempts + 1)
            return taken.changed(beat_ms=now, started_ms=task.started_ms or now)

        new = self._shelves.change(task.id, edit)
        return new if new and new.holder == holder else None

    def write(self, held: TaskRecord, edit: Callable[[TaskRecord], TaskRecord]) -> bool:
        """Renews the lease, and changes the task. False if it was cancelled, removed or given to another."""
        is_held = False

        def edited(old: TaskRecord | None) -> TaskRecord | None:
            nonlocal is_held
            is_held = old is not None and old.holder == held.holder
            return edit(old.changed(beat_ms=max(now_ms(), old.beat_ms + 1))) if old and is_held else old

        new = self._shelves.change(held.id, edited)
        if new and is_held and not new.holder:  # Its owner has had a turn, and goes to the back.
            self._shelves.change_queue(lambda all: sorted(all, key=lambda one: one.owner == held.owner))
        if new and is_held and not new.is_open:
            meters.ENDED.labels(new.state).inc()
            self._shelves.leave_queue(new.id, new.ticket)
        return is_held

    def _reap(self, silent: TaskRecord) -> TaskRecord | None:
        losses = 1 if silent.done_ms > silent.lost_at_ms + _FURTHER_MS else silent.losses + 1
        lost = silent.changed(losses=losses, lost_at_ms=max(silent.done_ms, silent.lost_at_ms))
        if silent.is_local:
            lost = self._book.ended(lost, "failed", COMMAND_GONE)
        elif losses >= MAX_LOSSES:
            reason = (
                f"{losses} workers in a row died or went silent while it got no further than "
                f"{lost.lost_at_ms / 1000:.0f} s into its video; see their logs, and their memory limit"
            )
            lost = self._book.ended(lost, "failed", reason)
        else:
            lost = requeued(lost, "its worker went silent, and another goes on from its last checkpoint")
        new = self._shelves.change(silent.id, lambda old: lost if old == silent else old)
        if new == lost:
            meters.LOST.inc()
            if not lost.is_open:
                meters.ENDED.labels(lost.state).inc()
        return new


def requeued(task: TaskRecord, reason: str) -> TaskRecord:
    return task.changed(state="queued", reason=reason, holder="")


def is_suspect(task: TaskRecord) -> bool:
    """It has its last try with a worker to itself, so that a task is not failed for its neighbour's fault."""
    return task.losses >= MAX_LOSSES - 1
