"""Standing queries and alerts, as the client gives them. None means unknown."""

import threading
from collections import deque
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from roadmesh.domain.alerts import alert_row
from roadmesh.domain.enums import enum_word
from roadmesh.domain.times import moment_of
from roadmesh.rpc.following import Following
from roadmesh.runtime.threads import Stop
from roadmesh.v1 import alerts_pb2, watch_pb2
from roadmesh.v1.alerts_pb2_grpc import AlertServiceStub


@dataclass(frozen=True, slots=True, kw_only=True)
class StandingQuery:
    name: str
    text: str
    owner: str
    state: str
    """`active`, `finished` or `suspended`."""
    detail: str | None
    expires: datetime | None


@dataclass(frozen=True, slots=True, kw_only=True)
class AlertObject:
    id: str
    sighting: str | None
    camera: str | None
    label: str | None
    color: str | None
    plate: str | None
    direction: str | None
    time: datetime | None
    confidence: float | None
    box: tuple[float, float, float, float] | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Hit:
    """A watchlist's entry that a plate met."""

    watchlist: str
    plate: str
    near: bool
    owner: str | None
    reason: str | None
    expires: datetime | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Alert:
    """The fields are those that `roadmesh alerts list --json` prints."""

    id: str
    cursor: str
    kind: str
    name: str
    summary: str
    time: datetime
    raised: datetime
    historical: bool
    camera: str | None
    lat: float | None
    lon: float | None
    recording: str | None
    objects: tuple[AlertObject, ...]
    values: dict[str, Any]
    hits: tuple[Hit, ...]
    verdict: str | None
    reviewed_by: str | None
    reviewed: datetime | None
    note: str | None


class Subscription:
    """Each alert once, in the order raised, from the moment that it is made. It waits out any outage.

    It ends when it or its client is closed, which any thread may do.
    """

    cursor: str
    """Subscribing from here gives the alerts that this has not yet given."""

    def __init__(
        self,
        stub: AlertServiceStub,
        request: alerts_pb2.SubscribeAlertsRequest,
        address: str,
        closed: threading.Event,
    ) -> None:
        self._following = Following(stub.SubscribeAlerts, request, address, Stop(closed))
        self._responses = iter(self._following)
        self._ready = deque[alerts_pb2.Alert]()
        self.cursor = next(self._responses, request).cursor

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._following.close()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Alert:
        while not self._ready:
            response = next(self._responses)
            self._ready.extend(response.alerts)
            self.cursor = self.cursor if self._ready else response.cursor
        alert = to_alert(self._ready.popleft())
        self.cursor = alert.cursor
        return alert


def to_alert(message: alerts_pb2.Alert) -> Alert:
    row = _typed(alert_row(message))
    row["objects"] = tuple(AlertObject(**_typed(one)) for one in row["objects"])
    row["hits"] = tuple(Hit(**_typed(hit)) for hit in row["hits"])
    return Alert(**row)


def to_query(message: watch_pb2.StandingQuery) -> StandingQuery:
    return StandingQuery(
        name=message.name,
        text=message.text,
        owner=message.audience.owner,
        state=enum_word(watch_pb2.StandingQuery.State, message.state),
        detail=message.detail or None,
        expires=moment_of(message.expires_ms) if message.HasField("expires_ms") else None,
    )


def _typed(row: dict[str, Any]) -> dict[str, Any]:
    times = {name: row[name] for name in ("time", "raised", "reviewed", "expires") if row.get(name)}
    box = {"box": tuple(row["box"])} if row.get("box") else {}
    return row | box | {name: datetime.fromisoformat(text) for name, text in times.items()}
