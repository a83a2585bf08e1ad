"""Removes what has passed its retention."""

from roadmesh.config import Config
from roadmesh.store import Store


def sweep(store: Store, config: Config) -> None:
    store.expire()
