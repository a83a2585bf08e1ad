"""Which alerts a filter asks for, and which a caller may see."""

from collections.abc import Iterable, Iterator

from roadmesh.access.audience import hide_other_users, is_for
from roadmesh.access.caller import caller
from roadmesh.access.gate import Gate
from roadmesh.domain.cameras import check_name
from roadmesh.domain.errors import InputError
from roadmesh.domain.plates import plate_key
from roadmesh.store.alerts.plates import plates_of
from roadmesh.v1.alerts_pb2 import Alert, AlertFilter

MAX_CHOICES = 1000


class Wanted:
    """A checked filter."""

    def __init__(self, filter: AlertFilter, with_historical: bool) -> None:
        if len(filter.names) + len(filter.cameras) + len(filter.kinds) + len(filter.verdicts) > MAX_CHOICES:
            raise InputError(f"a filter may list {MAX_CHOICES:,} kinds, names, cameras and verdicts")
        self._kinds, self._verdicts = set(filter.kinds), set(filter.verdicts)
        self._names = {check_name(name, "a name").casefold() for name in filter.names}
        self._cameras = {check_name(camera, "a camera's id") for camera in filter.cameras}
        self._key = plate_key(check_name(filter.plate, "a plate"))
        if filter.plate and not self._key:
            raise InputError(f"the plate {filter.plate!r} has no letter or digit")
        self._with_historical = with_historical

    def __call__(self, alert: Alert) -> bool:
        return (
            (self._with_historical or not alert.historical)
            and (not self._kinds or alert.kind in self._kinds)
            and (not self._verdicts or alert.verdict in self._verdicts)
            and (not self._names or alert.name.casefold() in self._names)
            and (not self._cameras or not self._cameras.isdisjoint(_cameras(alert)))
            and (not self._key or self._key in plates_of(alert))
        )


def visible(gate: Gate, alerts: Iterable[Alert]) -> Iterator[Alert]:
    """Those that the caller may see, as the caller may see them."""
    who, hidden, earliest_ms = caller.get(), gate.hidden(), gate.earliest_ms()
    for alert in alerts:
        times_ms = [alert.time_ms, *(one.time_ms for one in alert.objects if one.time_ms)]
        if (
            is_for(alert.audience, who)
            and hidden.cameras.isdisjoint(_cameras(alert))
            and hidden.recordings.isdisjoint([alert.recording, *(one.recording for one in alert.objects)])
            and (earliest_ms is None or min(times_ms) >= earliest_ms)
        ):
            hide_other_users(alert.audience, who)
            yield alert


def _cameras(alert: Alert) -> list[str]:
    return [alert.camera, *(one.camera for one in alert.objects)]
