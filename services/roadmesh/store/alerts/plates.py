"""The alerts that are about a plate. Finding them reads the whole log."""

from collections.abc import Collection, Iterator

from roadmesh.domain.plates import plate_key
from roadmesh.store.alerts.log import AlertLog
from roadmesh.v1.alerts_pb2 import Alert


def plates_of(alert: Alert) -> set[str]:
    """The keys of those read and those listed, and of all selected text: AS can give a plate any name."""
    selected = (value.string_value for value in alert.values.fields.values())
    texts = [*(one.plate for one in alert.objects), *(hit.plate for hit in alert.hits), *selected]
    return {plate_key(text) for text in texts if text} - {""}


def of_plate(log: AlertLog, key: str, sighting_ids: Collection[str] = ()) -> Iterator[Alert]:
    """Newest first. An alert that was raised before the plate was read is known by its sighting."""
    for alert in log.newest_first():
        if key in plates_of(alert) or any(one.sighting in sighting_ids for one in alert.objects):
            yield alert
