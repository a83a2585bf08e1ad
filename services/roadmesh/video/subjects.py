"""The sightings and alerts that a request names. Others are not told whether one exists."""

from typing import Any

from roadmesh.access.gate import Gate
from roadmesh.domain.cameras import check_name
from roadmesh.domain.errors import NotFoundError
from roadmesh.domain.sighting import Sighting
from roadmesh.store import Store
from roadmesh.store.alerts.log import AlertLog
from roadmesh.v1.alerts_pb2 import Alert
from roadmesh.video.moments import Around
from roadmesh.watch.alerts.choosing import visible


def named_sighting(store: Store, gate: Gate, id: str) -> Sighting:
    sighting = store.get(check_name(id, "a sighting's id")) if id else None
    if not (sighting and gate.may_see(sighting)):
        raise NotFoundError(f"there is no sighting {id!r}")
    return sighting


def named_alert(store: Store, gate: Gate, id: str) -> Alert:
    stored = AlertLog(store).get(check_name(id, "an alert's id")) if id else None
    for alert in visible(gate, filter(None, [stored])):
        return alert
    raise NotFoundError(f"there is no alert {id!r}")


def around_of(request: Any) -> Around:
    return Around(
        **{name: getattr(request, name) for name in ("before_s", "after_s") if request.HasField(name)}
    )
