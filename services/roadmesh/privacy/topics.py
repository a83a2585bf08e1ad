"""Retention on Kafka, which cannot delete single records."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from roadmesh.config import Config
from roadmesh.domain.errors import UnavailableError
from roadmesh.domain.times import format_time
from roadmesh.runtime.kafka.admin import Admin
from roadmesh.runtime.kafka.cluster import Cluster


def shorten_topics(config: Config) -> None:
    with _admin(config) as admin:
        admin.shorten(config.retention_days * 86_400_000)


def topics_remain(config: Config, now_ms: int) -> str:
    """For people: until when what is on Kafka now can stay there."""
    what = "Kafka's topics keep its records, alerts, crops and video"
    try:
        with _admin(config) as admin:
            kept_ms = max(admin.kept_ms().values(), default=0)
    except UnavailableError as error:
        return f"{what} until their retention ends, which could not be read: {error}"
    if math.isinf(kept_ms):
        return f"{what}, and one of them has no retention. `roadmesh serve` sets it."
    return f"{what} until {format_time(now_ms + round(kept_ms))} at the latest. A replay cannot store them."


@contextmanager
def _admin(config: Config) -> Iterator[Admin]:
    assert config.kafka
    with Cluster(config.kafka) as cluster, Admin(cluster, config.log_retention_days) as admin:
        yield admin
