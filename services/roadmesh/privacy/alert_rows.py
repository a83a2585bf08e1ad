"""Alerts as they are disclosed and held: a row for one vehicle, with nothing of any other."""

from collections.abc import Iterable, Iterator
from urllib.parse import quote

from roadmesh.domain.enums import enum_word
from roadmesh.domain.plates import plate_key
from roadmesh.domain.sheets import csv_lines
from roadmesh.domain.times import format_time
from roadmesh.privacy.archive import File
from roadmesh.v1.alerts_pb2 import Alert

Row = dict[str, object]

_COLUMNS = (
    *("time", "kind", "name", "camera", "plate", "sighting"),
    *("reasons", "verdict", "reviewed_by", "reviewed", "crop"),
)


def alert_row(alert: Alert, index: int | None, key: str) -> Row:
    """Of the object at `index`, if any. The summary and the note may name other plates, and are left out."""
    row: Row = {
        "id": alert.id if index is None else f"{alert.id}-{index}",
        "time": format_time(alert.time_ms),
        "kind": enum_word(Alert.Kind, alert.kind),
        "name": alert.name,
        "reasons": [hit.reason for hit in alert.hits if plate_key(hit.plate) == key],
        "verdict": enum_word(Alert.Verdict, alert.verdict) if alert.verdict else None,
        "reviewed_by": alert.reviewed_by,
        "reviewed": format_time(alert.reviewed_ms) if alert.reviewed_ms else None,
    }
    if index is not None:
        one = alert.objects[index]
        row["time"] = format_time(one.time_ms or alert.time_ms)
        row |= {"camera": one.camera or alert.camera, "plate": one.plate, "sighting": one.sighting}
    return row


def alert_files(shown: Iterable[tuple[Row, bytes | None]], folder: str = "") -> Iterator[File]:
    """Each row comes with its crop."""
    rows = []
    for row, crop in shown:
        name = f"alerts/{quote(str(row['id']), safe='')}.jpg"
        rows.append(row | {"crop": name if crop else None})
        if crop:
            yield folder + name, [crop]
    yield f"{folder}alerts.csv", map(str.encode, csv_lines(rows, _COLUMNS))
