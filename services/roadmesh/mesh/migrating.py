"""Makes what a site needs before its first camera. The services would, at their first use of each."""

import time
from collections.abc import Callable, Iterator

from roadmesh.config import Config
from roadmesh.domain.errors import UnavailableError
from roadmesh.runtime.health import Health
from roadmesh.runtime.kafka.admin import Admin
from roadmesh.runtime.kafka.cluster import Cluster
from roadmesh.store import open_store

_RETRY_S = 1


def migrate(config: Config, wait_s: float) -> Iterator[tuple[str, str]]:
    """Gives the kind and name of each thing that is now in place. Each server is retried for `wait_s`."""
    with open_store(config) as store:
        _persist("The store", store.check, wait_s)
    yield ("keyspace", config.cassandra.keyspace) if config.cassandra else ("folder", str(config.data))
    if config.kafka:
        with Cluster(config.kafka) as cluster, Admin(cluster, config.log_retention_days) as admin:
            _persist("Kafka", lambda: admin.create_own(*admin.own_topics), wait_s)
            yield from (("topic", name) for name in admin.own_topics)


def _persist(subject: str, attempt: Callable[[], object], wait_s: float) -> None:
    health, give_up_at = Health(), None
    while True:
        try:
            attempt()
            return health.clear(subject)
        except UnavailableError as error:
            give_up_at = give_up_at or time.monotonic() + wait_s
            if time.monotonic() >= give_up_at:
                raise
            health.fault(subject, str(error))
            time.sleep(_RETRY_S)
