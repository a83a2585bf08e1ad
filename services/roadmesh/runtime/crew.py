"""Long-running tasks that come and go, each retried until it ends."""

import threading
from collections.abc import Callable, Hashable
from typing import Generic, Self, TypeVar

from roadmesh.runtime.health import Health
from roadmesh.runtime.threads import Stop

K = TypeVar("K", bound=Hashable)


class Crew(Generic[K]):
    """For one thread. Leaving it stops its tasks, and waits for them."""

    def __init__(self, health: Health, stop: threading.Event | None = None) -> None:
        self._health = health
        self._stop = Stop(stop)
        self._tasks: dict[K, tuple[threading.Thread, Stop]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        for thread, _stop in self._tasks.values():
            thread.join()

    def start(self, key: K, subject: str, attempt: Callable[[threading.Event], object]) -> None:
        """`subject` names it in the log and the health check. `attempt` must end when its event is set."""
        stop = Stop(self._stop)
        arguments = (subject, lambda: attempt(stop), stop)
        thread = threading.Thread(target=self._health.persist, args=arguments, name=subject, daemon=True)
        self._tasks[key] = thread, stop
        thread.start()

    def dismiss(self, key: K) -> None:
        """Does not wait for it."""
        self._tasks[key][1].set()

    def running(self) -> set[K]:
        self._tasks = {key: task for key, task in self._tasks.items() if task[0].is_alive()}
        return set(self._tasks)
