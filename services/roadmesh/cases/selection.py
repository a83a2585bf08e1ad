"""What a request for a case names, as far as its caller may see it."""

from dataclasses import dataclass, field
from itertools import islice

from roadmesh.access.caller import caller
from roadmesh.access.gate import Gate
from roadmesh.domain.errors import DeniedError, InputError, NotFoundError
from roadmesh.domain.period import ALWAYS, Period
from roadmesh.domain.sighting import Sighting
from roadmesh.privacy.alert_rows import Row
from roadmesh.privacy.finding import key_of
from roadmesh.privacy.holds import Holds
from roadmesh.rpc.messages import from_period
from roadmesh.store import Store
from roadmesh.store.search import Search
from roadmesh.v1.alerts_pb2 import Alert
from roadmesh.v1.video_pb2 import ExportCaseRequest
from roadmesh.video.subjects import named_alert, named_sighting

MAX_EXHIBITS = 1000


@dataclass
class Selection:
    sightings: dict[str, Sighting] = field(default_factory=dict)
    alerts: list[Alert] = field(default_factory=list)
    hold: str = ""
    held: set[str] = field(default_factory=set)
    """The sightings that are that hold's copies."""
    held_alerts: list[Row] = field(default_factory=list)


def select(store: Store, gate: Gate, request: ExportCaseRequest) -> Selection:
    """An alert brings its vehicles' sightings."""
    period, chosen = from_period(request.period), Selection()
    if not (request.sighting_ids or request.alert_ids or request.plate or request.hold):
        raise InputError("a case needs sightings, alerts, a plate or a hold")
    if not request.plate and (period.from_ms, period.to_ms) != (ALWAYS.from_ms, ALWAYS.to_ms):
        raise InputError("a period narrows a plate's sightings, and no plate is given")
    _check_size(len(request.sighting_ids) + len(request.alert_ids))
    chosen.alerts = [named_alert(store, gate, id) for id in dict.fromkeys(request.alert_ids)]
    shown = (store.get(one.sighting) for alert in chosen.alerts for one in alert.objects if one.sighting)
    found = [one for one in shown if one and gate.may_see(one)]
    found += [named_sighting(store, gate, id) for id in request.sighting_ids]
    if request.plate:
        search = gate.narrow(Search(period=Period(period.from_ms, period.to_ms, present=True)))
        if not (seen := list(islice(store.of_plate(key_of(request.plate), search), MAX_EXHIBITS + 1))):
            raise NotFoundError("that plate has no sighting there, so there is no case to export")
        found += seen
    if request.hold:
        if not caller.get().is_admin:
            raise DeniedError("only an admin may export a hold")
        holds = Holds(store)
        found += (held := holds.sightings(holds.get(request.hold).name))
        chosen.hold, chosen.held = request.hold, {one.id for one in held}
        chosen.held_alerts = holds.alerts(request.hold)
    chosen.sightings = {one.id: one for one in found}
    _check_size(len(chosen.sightings) + len(chosen.alerts))
    return chosen


def _check_size(count: int) -> None:
    if count > MAX_EXHIBITS:
        raise InputError(
            f"a case takes at most {MAX_EXHIBITS:,} sightings and alerts; narrow it, or make several"
        )
