"""The one way for a stage to raise an alert."""

from collections.abc import Iterable, Iterator, Sequence

from prometheus_client import Counter

from roadmesh.config import Config
from roadmesh.domain.enums import enum_word
from roadmesh.domain.sighting import Sighting
from roadmesh.domain.times import now_ms
from roadmesh.store import Store
from roadmesh.store.alerts.appending import Entry
from roadmesh.store.alerts.log import AlertLog
from roadmesh.store.alerts.plates import plates_of
from roadmesh.store.rules import Rules
from roadmesh.v1.alerts_pb2 import Alert

Crops = Sequence[bytes | None]
"""JPEGs, in the order of an alert's objects."""

_RAISED = Counter("roadmesh_alerts", "Alerts that stages have raised, replays included.", ["kind"])
for _kind in Alert.Kind.values()[1:]:
    _RAISED.labels(enum_word(Alert.Kind, _kind))


class Raiser:
    """Any thread may call it. An alert is durable on return, and raising its id again does nothing.

    It raises UnavailableError while the store is down, and then the stage must not commit.
    """

    def __init__(self, store: Store, config: Config) -> None:
        self._config = config
        self._log = AlertLog(store)
        self._rules = Rules(store.shelves)

    def add(self, alert: Alert, crops: Crops = ()) -> None:
        self.add_all([(alert, crops)])

    def add_all(self, raised: Iterable[tuple[Alert, Crops]]) -> None:
        """Many cost about as much as one."""
        if not (entries := [self._stamped(*one) for one in raised]):
            return
        version = self._rules.refresh().version
        if version:
            entries = [entry for entry in entries if not is_barred(self._rules, entry.alert)]
        self._log.append(entries)
        # A rule is published before the log is searched for what it covers. So either that search has found
        # this write, or the rule shows here.
        if self._rules.refresh().version != version:
            for alert, _ in entries:
                if is_barred(self._rules, alert) and (stored := self._log.get(alert.id)):
                    self._log.erase(stored)
        for alert, _ in entries:
            _RAISED.labels(enum_word(Alert.Kind, alert.kind)).inc()

    def _stamped(self, given: Alert, crops: Crops) -> Entry:
        if not given.id:
            raise ValueError("an alert needs an id")
        alert = Alert()
        alert.CopyFrom(given)
        alert.raised_ms = now_ms()
        alert.historical = alert.raised_ms - alert.time_ms > self._config.watch.historical_after_s * 1000
        if alert.hits:
            alert.verdict = Alert.VERDICT_UNCONFIRMED
        cameras = [one.camera or alert.camera for one in alert.objects]
        pairs = zip(cameras, crops, strict=False)
        return Entry(alert, [None if self._config.counts_only(camera) else crop for camera, crop in pairs])


def is_barred(rules: Rules, alert: Alert) -> bool:
    """It shows an erased plate, or video that an amendment has removed."""
    return any(rules.applied_to(one) is None for one in _as_sightings(alert))


def _as_sightings(alert: Alert) -> Iterator[Sighting]:
    seen = [("", plate, alert.time_ms, alert.camera, alert.recording) for plate in ("", *plates_of(alert))]
    seen += [(one.sighting, one.plate, one.time_ms, one.camera, one.recording) for one in alert.objects]
    for id, plate, time_ms, camera, recording in seen:
        yield Sighting(
            id=id,
            track="",
            plate=plate,
            confidence=None,
            time_ms=time_ms or alert.time_ms,
            last_seen_ms=time_ms or alert.time_ms,
            lat=alert.position.lat,
            lon=alert.position.lon,
            camera=camera,
            recording=recording,
        )
