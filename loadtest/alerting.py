"""The fault drill's alerts: switching them on, collecting them from each place, and the report."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from loadtest.alert_scoring import QUERIES, WATCHLIST, Due, anywhere, mark_alerts
from loadtest.harness import show
from loadtest.rig import Mesh, note, wait_for
from loadtest.subscriber import Received
from roadmesh import rpc
from roadmesh.client import Client
from roadmesh.client.alerts import Alert, to_alert
from roadmesh.client.topics import Topics
from roadmesh.v1.alerts_pb2 import ListAlertsRequest
from roadmesh.v1.alerts_pb2_grpc import AlertServiceStub
from roadmesh.v1.watchlists_pb2 import ChangeEntriesRequest, WatchlistEntry
from roadmesh.v1.watchlists_pb2_grpc import WatchlistServiceStub
from roadmesh.watch.lists.expiry import LATEST_MS

Places = Mapping[str, Sequence[Alert]]
_DELIVERY_S = 30
_NOTED = 10


def switch_on(mesh: Mesh, plates: Iterable[str]) -> bool:
    """It may be called again."""
    server = mesh.server("watch")
    entries = [WatchlistEntry(plate=plate, reason="drill", expires_ms=LATEST_MS) for plate in plates]
    with rpc.channel(server) as channel, rpc.translated(server.address):
        WatchlistServiceStub(channel).ChangeEntries(ChangeEntriesRequest(watchlist=WATCHLIST, add=entries))
    with Client(server.address) as client:
        for name, text in QUERIES.items():
            client.add_query(name, text, replace=True)
    return True


def collect(mesh: Mesh, received: Sequence[Received]) -> Places:
    """Once watch has finished. The topic and the subscriber get a while to catch up with the log."""
    server, places = mesh.server("watch"), dict[str, Sequence[Alert]](log=[], topic=[], subscriber=[])

    def have_caught_up() -> bool:
        with rpc.channel(server) as channel, rpc.translated(server.address):
            pages = AlertServiceStub(channel).ListAlerts(ListAlertsRequest())
            places["log"] = [to_alert(alert) for page in pages for alert in page.alerts]
        places["subscriber"] = [one.alert for one in received]
        with Topics(mesh.config) as topics:
            names = [name for name in topics.names() if name.endswith(".alerts.Alert.proto")]
            places["topic"] = [to_alert(record.value) for name in names for record in topics.read(name)]
        logged = {alert.id for alert in places["log"]}
        return all(logged <= {alert.id for alert in alerts} for alerts in places.values())

    wait_for(have_caught_up, _DELIVERY_S, every_s=1)
    return places


def report(due: Due, places: Places) -> Counter[str]:
    events = due.events()
    if missing := {WATCHLIST, *QUERIES} - {event.name for event in events}:
        raise RuntimeError(f"nothing called for an alert of {', '.join(sorted(missing))}")
    marks = [mark_alerts(events, list(map(due.event_of, alerts))) for alerts in places.values()]
    faults = {kind: [getattr(one, kind) for one in marks] for kind in ("lost", "duplicated", "wrong")}
    rows = [
        ("expected", *(len(events) for _ in places)),
        ("found", *map(len, places.values())),
        *((kind, *(each.total() for each in by_place)) for kind, by_place in faults.items()),
    ]
    show("Alerts", ("", *places), rows)
    totals = Counter(expected=len(events))
    for kind, by_place in faults.items():
        totals[kind] = (worst := anywhere(by_place)).total()
        for event in list(worst)[:_NOTED]:
            note(f"{event.camera}: the alert `{event.name}` of {' then '.join(event.plates)} is {kind}")
    return totals
