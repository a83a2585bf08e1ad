"""Picks the store that a configuration names."""

from contextlib import AbstractContextManager
from typing import cast

from roadmesh.config import Config
from roadmesh.store.crops import StoredCrops
from roadmesh.store.followed import Followed
from roadmesh.store.guard import Guard
from roadmesh.store.protocol import Store
from roadmesh.store.sqlite import SqliteStore


def open_store(config: Config, create: bool = True) -> AbstractContextManager[Store]:
    """Without `create`, a store that has not been made is left so, and reads as empty.

    Cassandra need not be up: it is reached on first use, and again after each failure.
    """
    inner = cast(AbstractContextManager[Store], StoredCrops(_unguarded(config, create), config.storage))
    followed = cast(AbstractContextManager[Store], Followed(inner))
    return cast(AbstractContextManager[Store], Guard(followed, config))


def _unguarded(config: Config, create: bool) -> AbstractContextManager[Store]:
    retention_s = config.retention_days * 86_400
    if config.cassandra is None:
        return SqliteStore(config.data, create, retention_s=retention_s)
    from roadmesh.store.cassandra import CassandraStore  # Its driver is slow to import.

    return CassandraStore(config.cassandra, create, retention_s)
