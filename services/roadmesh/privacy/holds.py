"""Evidence, copied to shelves, where nothing expires."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from functools import partial
from itertools import islice
from operator import itemgetter

from roadmesh.domain.digest import digest
from roadmesh.domain.errors import InputError, NotFoundError
from roadmesh.domain.plates import plate_key
from roadmesh.domain.sighting import Sighting
from roadmesh.domain.times import format_time
from roadmesh.privacy.alert_rows import Row, alert_files, alert_row
from roadmesh.privacy.archive import File, json_file, sighting_files
from roadmesh.rpc.messages import pages
from roadmesh.store import Store
from roadmesh.store.alerts.log import AlertLog
from roadmesh.store.shelves import change
from roadmesh.v1.alerts_pb2 import Alert
from roadmesh.v1.privacy_pb2 import Hold

# Together they keep every shelf under 50 MB: a row is about 600 bytes, and a crop under 30 kB.
MAX_SIGHTINGS = MAX_ALERTS = 50_000
_CROP_SHELVES = 64
_MAX_NAME_CHARS = 100
_HOLDS = "holds"


class Holds:
    def __init__(self, store: Store) -> None:
        self._store, self._shelves, self._log = store, store.shelves, AlertLog(store)

    def all(self) -> list[Hold]:
        return [Hold.FromString(value) for _, value in self._shelves.scan(_HOLDS)]

    def get(self, name: str) -> Hold:
        if (value := self._shelves.get(_HOLDS, checked_name(name))) is None:
            raise NotFoundError(f"there is no hold named {name!r}; `roadmesh holds list` shows them")
        return Hold.FromString(value)

    def add(self, hold: Hold, sightings: Iterable[Sighting]) -> Hold:
        """What is held is never replaced, except a provisional sighting and an alert with no review."""
        name = checked_name(hold.name)
        found = list(islice(sightings, MAX_SIGHTINGS + 1))
        if not found:
            raise NotFoundError("no sighting matches, so nothing was held")
        held = {one.id: one.final for one in self.sightings(name)}
        if len(held.keys() | {one.id for one in found}) > MAX_SIGHTINGS:
            raise InputError(f"a hold takes at most {MAX_SIGHTINGS:,} sightings; narrow it, or make several")
        held_alerts = {row["id"]: row["reviewed"] for row in self.alerts(name)}
        alerts = list(islice(self._alerts_of(found), MAX_ALERTS + 1))
        if len(held_alerts.keys() | {row["id"] for row, _, _ in alerts}) > MAX_ALERTS:
            raise InputError(f"a hold takes at most {MAX_ALERTS:,} alerts; narrow it, or make several")
        # Listed first, so that nothing is ever kept that cannot be seen and released.
        change(self._shelves, _HOLDS, name, lambda old: old or hold.SerializeToString())
        for page in pages(one for one in found if not held.get(one.id)):
            crops = {one.id: self._store.crop(one.id) for one in page}
            self._put(name, _rows_shelf(name), {one.id: asdict(one) for one in page}, crops)
        for shown in pages(one for one in alerts if not held_alerts.get(one[0]["id"])):
            crops = {str(row["id"]): self._log.crop(alert, index) for row, alert, index in shown}
            self._put(name, _alerts_shelf(name), {str(row["id"]): row for row, _, _ in shown}, crops)
        counts = [sum(1 for _ in self._shelves.scan(shelf(name))) for shelf in (_rows_shelf, _alerts_shelf)]

        def counted(old: bytes | None) -> bytes:
            current = Hold.FromString(old or hold.SerializeToString())
            current.sightings, current.alerts = counts
            return current.SerializeToString()

        return Hold.FromString(change(self._shelves, _HOLDS, name, counted) or b"")

    def release(self, name: str) -> Hold:
        hold = self.get(name)
        crops = (f"{_rows_shelf(name)}.{n}" for n in range(_CROP_SHELVES))
        # The sightings go last, since by them erasure reports what a release that was cut short has left.
        for shelf in (*crops, _alerts_shelf(name), _rows_shelf(name)):
            if keys := [key for key, _ in self._shelves.scan(shelf)]:
                self._shelves.delete(shelf, keys)
        change(self._shelves, _HOLDS, name, lambda _: None)
        return hold

    def sightings(self, name: str) -> list[Sighting]:
        """Oldest first."""
        held = (Sighting(**json.loads(value)) for _, value in self._shelves.scan(_rows_shelf(name)))
        return sorted(held, key=lambda one: (one.time_ms, one.id))

    def of_plate(self, key: str) -> Iterator[tuple[Hold, list[Sighting]]]:
        for hold in self.all():
            if own := [one for one in self.sightings(hold.name) if plate_key(one.plate or "") == key]:
                yield hold, own

    def files(self, hold: Hold, sightings: list[Sighting], folder: str = "") -> Iterator[File]:
        ids, crop = {one.id for one in sightings}, partial(self.crop, hold.name)
        alerts = sorted(
            (row for row in self.alerts(hold.name) if row["sighting"] in ids), key=itemgetter("time", "id")
        )
        counts = {"sightings": len(sightings), "alerts": len(alerts)}
        yield json_file(f"{folder}hold.json", hold_row(hold) | counts)
        yield from sighting_files(sightings, crop, folder)
        yield from alert_files(((row, crop(str(row["id"]))) for row in alerts), folder)

    def alerts(self, name: str) -> list[Row]:
        return [json.loads(value) for _, value in self._shelves.scan(_alerts_shelf(name))]

    def _alerts_of(self, sightings: list[Sighting]) -> Iterator[tuple[Row, Alert, int]]:
        """Each stored alert's objects that are one of these vehicles, with the object's index."""
        by_id, by_plate = {one.id: one for one in sightings}, defaultdict(list)
        for sighting in sightings:
            if sighting.plate:
                by_plate[sighting.camera, plate_key(sighting.plate)].append(sighting)
        for alert in self._log.newest_first():
            for index, seen in enumerate(alert.objects):
                # The sighting that an alert names may since have become part of another.
                same = by_plate.get((seen.camera, plate_key(seen.plate)), ())
                joined = (one for one in same if one.time_ms <= seen.time_ms <= one.last_seen_ms)
                if own := by_id.get(seen.sighting) or next(joined, None):
                    row = alert_row(alert, index, plate_key(seen.plate))
                    yield row | {"sighting": own.id}, alert, index

    def crop(self, name: str, row_id: str) -> bytes | None:
        return self._shelves.get(_crop_shelf(name, row_id), row_id)

    def _put(self, name: str, shelf: str, rows: dict[str, Row], crops: dict[str, bytes | None]) -> None:
        """Crops go first, so a row that is held is held whole."""
        shelved: dict[str, dict[str, bytes]] = defaultdict(dict)
        for id, crop in crops.items():
            if crop:
                shelved[_crop_shelf(name, id)][id] = crop
        for crop_shelf, items in shelved.items():
            self._shelves.put(crop_shelf, items)
        self._shelves.put(shelf, {id: json.dumps(row).encode() for id, row in rows.items()})


def hold_row(hold: Hold) -> dict[str, object]:
    made = {"created": format_time(hold.created_ms), "user": hold.user, "purpose": hold.purpose}
    return {"name": hold.name, "sightings": hold.sightings, "alerts": hold.alerts, **made}


def checked_name(name: str) -> str:
    if not name.strip() or len(name) > _MAX_NAME_CHARS or not name.isprintable():
        raise InputError(f"a hold's name must be 1 to {_MAX_NAME_CHARS} printable characters")
    return name


def _rows_shelf(name: str) -> str:
    return f"hold.{digest(name)}"


def _alerts_shelf(name: str) -> str:
    return f"{_rows_shelf(name)}.alerts"


def _crop_shelf(name: str, row_id: str) -> str:
    return f"{_rows_shelf(name)}.{int(digest(row_id), 16) % _CROP_SHELVES}"
