"""What the services of one process share. Each part is opened when it is first needed."""

import threading
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING, Self

from roadmesh.config import Config
from roadmesh.ingest.spool import Spool
from roadmesh.runtime.crew import Crew
from roadmesh.runtime.disk import Disk
from roadmesh.runtime.health import Health
from roadmesh.runtime.kafka.admin import Admin
from roadmesh.runtime.kafka.cluster import Cluster
from roadmesh.runtime.kafka.membership import Membership
from roadmesh.runtime.kafka.registry import KafkaRegistry
from roadmesh.runtime.lag import Lag
from roadmesh.runtime.registry import Registry
from roadmesh.runtime.sqlite_registry import SqliteRegistry
from roadmesh.store import Store, open_store

if TYPE_CHECKING:
    from roadmesh.inference.models import Models
    from roadmesh.watch.standing.watcher import Watcher

_CHECK_S = 2.0
_KEEP_UP_S = 1.0

Task = Callable[[threading.Event, Callable[[], None]], object]
"""Runs until its event is set. It calls the function whenever it is working, which clears its fault."""


class Parts:
    """For one thread. Leaving it stops the tasks, and then closes what they used."""

    def __init__(self, config: Config, spool_in: str = "") -> None:
        """`spool_in` is a folder within the data folder."""
        self.config = config
        self.health = Health()
        self.disk = Disk.of(config)
        self.open = ExitStack()
        self.intake = ExitStack()
        """What brings video in. It is closed before the tasks stop, so that they send the streams' ends."""
        self.closing = threading.Event()
        """Set as the intake closes."""
        self.live_lags: list[Callable[[], Lag]] = []
        """Each measures how far some of this process's live streams are behind."""
        self._spool_in = spool_in
        self._unreached: set[str] = set()
        self._crew = Crew[str](self.health)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self.open, self._crew, self.intake:
            self.closing.set()

    def start(self, subject: str, task: Task, crew: Crew[str] | None = None) -> None:
        (crew or self._crew).start(
            subject, subject, lambda stop: task(stop, lambda: self.health.clear(subject))
        )

    def repeat(
        self,
        subject: str,
        action: Callable[[], object],
        every_s: float = _CHECK_S,
        crew: Crew[str] | None = None,
    ) -> None:
        def task(stop: threading.Event, working: Callable[[], None]) -> None:
            while not stop.is_set():
                action()
                working()
                stop.wait(every_s)

        self.start(subject, task, crew)

    def depend_on(self, component: str, check: Callable[[], object]) -> None:
        def reach() -> None:
            check()
            self._unreached.discard(component)

        self._unreached.add(component)
        self.repeat(component, reach)

    def has_reached_all(self) -> bool:
        """Each component has answered once, so the settings are right. Any thread may ask."""
        return not self._unreached

    def membership(self, service: str, *fused: str) -> Membership:
        joined = Membership(self.admin, self.registry, service, fused)
        self.start(f"Kafka's group of {service}", joined.run)
        return joined

    @cached_property
    def admin(self) -> Admin:
        assert self.config.kafka
        cluster = self.open.enter_context(Cluster(self.config.kafka))
        admin = self.open.enter_context(Admin(cluster, self.config.log_retention_days))
        self.depend_on("Kafka", admin.check)
        return admin

    @cached_property
    def registry(self) -> Registry:
        if self.config.kafka:
            return self.open.enter_context(KafkaRegistry(self.admin))
        return self.open.enter_context(SqliteRegistry(self.config.data))

    @cached_property
    def store(self) -> Store:
        self.depend_on("Cassandra" if self.config.cassandra else "the store", self.site.check)
        return self.site

    @cached_property
    def site(self) -> Store:
        """The same store, for its users and grants. Its outage is no fault of those that need no more."""
        return self.open.enter_context(open_store(self.config))

    @cached_property
    def models(self) -> "Models":
        from roadmesh.inference.models import Models

        return Models(self.config, self.closing)

    @cached_property
    def watcher(self) -> "Watcher":
        from roadmesh.watch.standing.watcher import Watcher

        watcher = Watcher(self.store, self.config)
        self.repeat("the standing queries", watcher.keep_up, _KEEP_UP_S)
        return watcher

    @cached_property
    def spool(self) -> Spool:
        limit_bytes = round(self.config.ingest.spool_mb * 1e6)
        keep_s = self.config.retention_days * 86_400
        folder = self.config.data / self._spool_in
        return self.open.enter_context(Spool(folder, limit_bytes, keep_s, self.disk))
