"""Shares the places out among a service's replicas, through a Kafka consumer group."""

import asyncio
import threading
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from typing import Any

from aiokafka import ConsumerRebalanceListener

from roadmesh.runtime.kafka.admin import Admin
from roadmesh.runtime.kafka.directory import Place
from roadmesh.runtime.registry import Registry

_POLL_S = 0.25
_CLIENT = "roadmesh"


def stages_of(client_id: str) -> list[str]:
    """Those that a member of a group runs."""
    return client_id.split(".")[1:]


class Membership:
    """Two replicas may for a moment both think a place theirs. Fencing, not this, keeps records right."""

    def __init__(self, admin: Admin, registry: Registry, service: str, fused: Sequence[str] = ()) -> None:
        """`fused` are the stages that follow `service` in this replica."""
        self._client_id = ".".join([_CLIENT, service, *fused])
        self._admin, self._registry, self._service = admin, registry, service
        self.places: frozenset[Place] = frozenset()
        """They stay while Kafka is down or the group rebalances, so only work that moves is interrupted."""
        self._used: frozenset[Place] = frozenset()
        self._group_of: dict[str, str] = {}

    def used(self) -> frozenset[Place]:
        """Those of its places that have had a stream. A city's list of silent cameras costs no work."""
        return self.places & self._used

    def run(self, stop: threading.Event, working: Callable[[], None]) -> None:
        """Leaves the group on return, so that the others take over at once."""
        cluster = self._admin.cluster
        session_ms = round(cluster.config.takeover_s * 1000)
        consumer = cluster.consumer(
            group_id=self._admin.consumer_group(self._service),
            client_id=self._client_id,
            session_timeout_ms=session_ms,
            heartbeat_interval_ms=min(session_ms // 4, 1000),
        )
        try:
            known: Collection[str] = set()
            while not stop.is_set():
                groups = {camera.group for camera in self._registry.cameras().values()}
                if groups != known:
                    cluster.call(self._subscribe(consumer, known := groups))
                if groups:
                    cluster.call(self._poll(consumer))
                working()
                stop.wait(_POLL_S)
        finally:
            cluster.close(consumer)

    async def _subscribe(self, consumer: Any, groups: Collection[str]) -> None:
        self._group_of = group_of = {self._admin.streams_topic(group): group for group in groups}
        membership = self
        self.places = frozenset(place for place in self.places if place.group in groups)
        self._used &= self.places

        class Listener(ConsumerRebalanceListener):  # type: ignore[misc]
            def on_partitions_revoked(self, revoked: Iterable[Any]) -> None:
                """aiokafka revokes everything at each rebalance, and gives most of it back."""

            def on_partitions_assigned(self, assigned: Iterable[Any]) -> None:
                membership.places = membership._places_of(assigned)

        if group_of:
            consumer.subscribe(list(group_of), listener=Listener())
        else:
            consumer.unsubscribe()

    async def _poll(self, consumer: Any) -> None:
        """Reads each list of streams only as far as its first record."""
        with suppress(TimeoutError):
            found = await asyncio.wait_for(consumer.getmany(), _POLL_S)
            consumer.pause(*found.keys() & consumer.assignment())
            self._used |= self._places_of(found)

    def _places_of(self, partitions: Iterable[Any]) -> frozenset[Place]:
        known = (part for part in partitions if part.topic in self._group_of)
        return frozenset(Place(self._group_of[part.topic], part.partition) for part in known)
