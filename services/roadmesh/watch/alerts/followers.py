"""Runs what follows the log of alerts: the Kafka topic and the webhooks."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Self

from roadmesh.config import Config
from roadmesh.runtime.crew import Crew
from roadmesh.runtime.health import Health
from roadmesh.runtime.kafka.admin import Admin
from roadmesh.store import Store
from roadmesh.store.alerts.webhooks import WebhookBook
from roadmesh.store.lease import Lease
from roadmesh.watch.alerts.courier import Courier
from roadmesh.watch.alerts.publisher import publish

_SUBJECT = "delivering alerts"
_EVERY_S = 0.5

_Task = Callable[[threading.Event, Callable[[], None]], None]


class Followers:
    """They run inside a `with` block, each on a thread of its own. Of several replicas, one does each job."""

    def __init__(self, store: Store, config: Config, health: Health, admin: Admin | None = None) -> None:
        self._store, self._config, self._health, self._admin = store, config, health, admin
        self._book = WebhookBook(store.shelves)
        self._topic, self._webhooks = Lease(store.shelves, "topic"), Lease(store.shelves, "webhooks")
        self._crew = Crew[str](health)

    def __enter__(self) -> Self:
        self._crew.start(_SUBJECT, _SUBJECT, self._supervise)
        return self

    def __exit__(self, *_: object) -> None:
        self._crew.__exit__()
        self._topic.release()
        self._webhooks.release()

    def _supervise(self, stop: threading.Event) -> None:
        with Crew[str](self._health, stop) as crew:
            while not stop.is_set():
                due, running = self._due(), crew.running()
                for subject in running - due.keys():
                    crew.dismiss(subject)
                for subject in due.keys() - running:
                    crew.start(subject, subject, partial(self._run, subject, due[subject]))
                self._health.clear(_SUBJECT)
                stop.wait(_EVERY_S)

    def _due(self) -> dict[str, _Task]:
        due: dict[str, _Task] = {}
        if self._admin and self._topic.hold():
            due["the topic of alerts"] = partial(publish, self._store, self._admin)
        if (names := self._book.all()) and self._webhooks.hold():
            due |= {f"webhook {name!r}": Courier(self._store, self._config, name).run for name in names}
        return due

    def _run(self, subject: str, task: _Task, stop: threading.Event) -> None:
        task(stop, partial(self._health.clear, subject))
