"""Subscribing cameras to published pipelines, and reading what those find."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import grpc

from roadmesh import rpc
from roadmesh.client import convert
from roadmesh.domain.enums import enum_word
from roadmesh.domain.errors import InputError
from roadmesh.domain.structs import plain
from roadmesh.domain.times import moment_of
from roadmesh.rpc.limits import NO_DEADLINE_S
from roadmesh.v1 import pipelines_pb2 as pb
from roadmesh.v1.pipelines_pb2_grpc import PipelineServiceStub


@dataclass(frozen=True, slots=True, kw_only=True)
class PipelineSubscription:
    pipeline: str
    version: int
    camera: str
    owner: str
    state: str
    """waiting, running, failed or suspended."""
    reason: str | None
    reached: datetime | None
    missed_frames: int


@dataclass(frozen=True, slots=True, kw_only=True)
class PipelineResult:
    time: datetime
    camera: str
    version: int
    node: str
    type: str
    key: str
    value: dict[str, Any]


class Pipelines:
    """`Client.pipelines`."""

    def __init__(self, channel: grpc.Channel, address: str) -> None:
        self._stub, self._address = PipelineServiceStub(channel), address

    def subscribe(
        self, pipeline: str, cameras: Iterable[str], version: int = 0
    ) -> list[PipelineSubscription]:
        """With no `version`, they follow the latest."""
        request = pb.SubscribeRequest(
            pipeline=pipeline, cameras=convert.several(cameras), version=_count(version, "version")
        )
        with rpc.translated(self._address):
            return list(map(_subscription, self._stub.Subscribe(request).subscriptions))

    def unsubscribe(self, pipeline: str, cameras: Iterable[str]) -> None:
        with rpc.translated(self._address):
            self._stub.Unsubscribe(pb.UnsubscribeRequest(pipeline=pipeline, cameras=convert.several(cameras)))

    def subscriptions(self) -> list[PipelineSubscription]:
        with rpc.translated(self._address):
            found = self._stub.ListSubscriptions(pb.ListSubscriptionsRequest()).subscriptions
        return list(map(_subscription, found))

    def results(
        self,
        pipeline: str,
        *,
        camera: str | None = None,
        start: datetime | None = None,
        end: datetime | None = None,
        last: int = 0,
        follow: bool = False,
    ) -> Iterator[PipelineResult]:
        """Oldest first. `follow` goes on with new ones, and with no `start` or `last` gives only those."""
        period = convert.search(None, start, end, False)["period"]
        request = pb.ReadResultsRequest(
            pipeline=pipeline, camera=camera, period=period, last=_count(last, "last"), follow=follow
        )
        with rpc.translated(self._address):
            pages = self._stub.ReadResults(request, timeout=NO_DEADLINE_S if follow else None)
            try:
                yield from (_result(one) for page in pages for one in page.results)
            finally:
                pages.cancel()


def _count(number: int, name: str) -> int:
    if not 0 <= number < 2**32:
        raise InputError(f"{name}: {number} is out of range")
    return number


def _subscription(one: pb.Subscription) -> PipelineSubscription:
    return PipelineSubscription(
        **{name: getattr(one, name) for name in ("pipeline", "version", "camera", "owner", "missed_frames")},
        state=str(enum_word(pb.Subscription.State, one.state)),
        reason=one.reason or None,
        reached=moment_of(one.reached_ms) if one.reached_ms else None,
    )


def _result(one: pb.PipelineResult) -> PipelineResult:
    same = {name: getattr(one, name) for name in ("camera", "version", "node", "type", "key")}
    return PipelineResult(**same, time=moment_of(one.time_ms), value=plain(one.value))
