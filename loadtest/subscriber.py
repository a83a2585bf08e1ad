"""A gRPC subscriber to a mesh's alerts, which resumes from its cursor as any user of the client does."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple

from loadtest.rig import Mesh
from roadmesh.client import Client
from roadmesh.client.alerts import Alert


class Received(NamedTuple):
    alert: Alert
    at_s: float
    """By the wall clock."""


@contextmanager
def subscribed(mesh: Mesh) -> Iterator[list[Received]]:
    """The list grows on another thread. What ends the subscription early is raised on leaving."""
    received: list[Received] = []

    def follow() -> None:
        for alert in subscription:
            received.append(Received(alert, time.time()))

    with Client(mesh.running("watch").address) as client, ThreadPoolExecutor(1) as pool:
        with client.subscribe(historical=True) as subscription:
            following = pool.submit(follow)
            yield received
        following.result()
