"""Takes tasks from the queue and runs each on a thread. Only its own loop writes their records."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from roadmesh.config import Config
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.store import Store
from roadmesh.store.tasks import OPEN_STATES, TaskRecord
from roadmesh.tasks import meters, turns
from roadmesh.tasks.attempt import Attempt, Ending
from roadmesh.tasks.book import TaskBook
from roadmesh.tasks.execution import Executor
from roadmesh.tasks.giving_way import Brake
from roadmesh.tasks.leases import Leases, is_suspect, requeued

_STEP_S = 0.5
_IDLE_STEP_S = 1.0
_TASKS_READ_PER_S = 200
_UNCLAIMED_S = 3.0  # By then a worker with a free slot would have taken it.

logger = logging.getLogger(__name__)


@dataclass
class _Held:
    attempt: Attempt
    thread: threading.Thread
    worked_s: float = 0
    noted_s: float = field(default_factory=time.monotonic)
    leaving: str = ""
    """Why it was told to stop, where it is to be queued again."""
    refusal: str = ""
    is_lost: bool = False


class Worker:
    def __init__(self, store: Store, config: Config, executor: Executor, only: str | None = None) -> None:
        """With `only`, it is a command's, and runs just the task with that id."""
        self._settings, self._executor, self._only = config.tasks, executor, only
        self._book = TaskBook(store, config)
        self._leases = Leases(self._book, config.tasks.lease_s)
        self._brake = Brake(store.shelves)
        self._held: dict[str, _Held] = {}
        self._first_in_line: tuple[str, float] = "", 0

    def run(self, stop: threading.Event, working: Callable[[], None]) -> None:
        """After a failure it can be called again, and its tasks have gone on meanwhile."""
        while not stop.is_set():
            tasks = self._step()
            working()
            step_s = _STEP_S if tasks else _IDLE_STEP_S
            stop.wait(min(step_s + len(tasks) / _TASKS_READ_PER_S, self._settings.lease_s / 4))

    def close(self) -> None:
        """Hands its tasks back, so that nobody waits for their leases."""
        for held in self._held.values():
            held.leaving = "its worker was stopped, and another goes on from its last checkpoint"
            held.attempt.stop.set()
        while self._held:
            next(iter(self._held.values())).thread.join(_STEP_S)
            try:
                self._tend_all()
            except UnavailableError:
                for held in self._held.values():
                    held.thread.join()
                return

    def _step(self) -> list[TaskRecord]:
        self._tend_all()
        tasks = self._leases.survey()
        if self._only is None:
            states = Counter(task.state for task in tasks)
            for state in OPEN_STATES:
                meters.OPEN.labels(state).set(states[state])
            line = turns.waiting(tasks)
        else:
            line = [task for task in tasks if task.id == self._only and task.state == "queued"]
        first = next((task for task in line if task.id not in self._held), None)
        if first is None:
            self._first_in_line = "", 0
        elif self._has_room_for(first):
            self._start(first)
        else:
            self._make_room(first, tasks)
        meters.HELD.set(len(self._held))
        return tasks

    def _has_room_for(self, task: TaskRecord) -> bool:
        alone = is_suspect(task) or any(is_suspect(held.attempt.task) for held in self._held.values())
        return len(self._held) < (1 if alone else self._settings.slots)

    def _start(self, queued: TaskRecord) -> None:
        if task := self._leases.take(queued):
            attempt = Attempt(task, pause=self._pause())
            thread = threading.Thread(target=self._executor.run, args=(attempt,), name="task", daemon=True)
            self._held[task.id] = _Held(attempt, thread)
            thread.start()

    def _make_room(self, first: TaskRecord, tasks: Sequence[TaskRecord]) -> None:
        if self._first_in_line[0] != first.id:
            self._first_in_line = first.id, time.monotonic()
        if time.monotonic() - self._first_in_line[1] < _UNCLAIMED_S:
            return
        if any(held.attempt.stop.is_set() for held in self._held.values()):
            return
        for held in sorted(self._held.values(), key=lambda held: -held.worked_s):
            # Without progress, a task that is slow to resume would only ever resume.
            has_had_turn = held.worked_s >= self._settings.turn_s and _has_advanced(held.attempt)
            if has_had_turn and (is_suspect(first) or turns.should_yield(held.attempt.task, first, tasks)):
                held.leaving = "it has had its turn, and goes on after another's"
                held.attempt.stop.set()
                return

    def _pause(self) -> str:
        return self._brake.reason() if self._settings.give_way_lag_s else ""

    def _tend_all(self) -> None:
        pause = self._pause() if self._held else ""
        for id, held in list(self._held.items()):
            has_ended = not held.thread.is_alive()
            if not held.is_lost and not self._tend(held, pause, has_ended):
                logger.info("Task %s is no longer this worker's: it was cancelled, or given to another", id)
                held.is_lost = True
                held.attempt.stop.set()
            if has_ended:
                del self._held[id]

    def _tend(self, held: _Held, pause: str, has_ended: bool) -> bool:
        attempt, now_s = held.attempt, time.monotonic()
        elapsed_s, held.noted_s = now_s - held.noted_s, now_s
        paused_s = elapsed_s if attempt.pause else 0
        held.worked_s += elapsed_s - paused_s
        meters.PAUSED.inc(paused_s)
        attempt.pause = pause
        if not (has_ended or held.refusal):
            try:
                with suppress(UnavailableError):
                    self._executor.check_rights(attempt.task)
            except InputError as error:
                held.refusal = str(error)
                attempt.stop.set()

        def edit(task: TaskRecord) -> TaskRecord:
            task = task.changed(**vars(attempt.progress), paused_ms=task.paused_ms + round(paused_s * 1000))
            if has_ended:
                return self._concluded(task, held)
            return task.changed(state="paused" if pause else "running", reason=attempt.trouble or pause)

        return self._leases.write(attempt.task, edit)

    def _concluded(self, task: TaskRecord, held: _Held) -> TaskRecord:
        ending = Ending(held.refusal) if held.refusal else held.attempt.ending
        if ending is None and task.is_local:
            return self._book.ended(task, "cancelled", "it was interrupted; run it again to resume")
        if ending is None:
            # It has shown that it gets further without harm.
            return requeued(task, held.leaving).changed(
                losses=0 if _has_advanced(held.attempt) else task.losses
            )
        if ending.failure:
            return self._book.ended(task, "failed", ending.failure, ending.node)
        task = self._book.ended(task, "succeeded", ending.note)
        return task.changed(expires_ms=min(task.expires_ms, ending.results_until_ms or task.expires_ms))


def _has_advanced(attempt: Attempt) -> bool:
    return attempt.progress.done_ms > attempt.task.done_ms
