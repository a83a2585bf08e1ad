"""Evidence, copied to shelves, where nothing expires."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from functools import partial
from itertools import islice

from roadmesh.domain.digest import digest
from roadmesh.domain.errors import InputError, NotFoundError
from roadmesh.domain.plates import plate_key
from roadmesh.domain.sighting import Sighting
from roadmesh.domain.times import format_time
from roadmesh.privacy.archive import File, json_file, sighting_files
from roadmesh.rpc.messages import pages
from roadmesh.store import Store
from roadmesh.store.shelves import change
from roadmesh.v1.privacy_pb2 import Hold

# Together they keep every shelf under 50 MB: a sighting is about 600 bytes, and a crop under 30 kB.
MAX_SIGHTINGS = 50_000
_CROP_SHELVES = 64
_MAX_NAME_CHARS = 100
_HOLDS = "holds"


class Holds:
    def __init__(self, store: Store) -> None:
        self._store, self._shelves = store, store.shelves

    def all(self) -> list[Hold]:
        return [Hold.FromString(value) for _, value in self._shelves.scan(_HOLDS)]

    def get(self, name: str) -> Hold:
        if (value := self._shelves.get(_HOLDS, checked_name(name))) is None:
            raise NotFoundError(f"there is no hold named {name!r}; `roadmesh holds list` shows them")
        return Hold.FromString(value)

    def add(self, hold: Hold, sightings: Iterable[Sighting]) -> Hold:
        """What is held is never replaced, except a provisional sighting."""
        name = checked_name(hold.name)
        found = list(islice(sightings, MAX_SIGHTINGS + 1))
        if not found:
            raise NotFoundError("no sighting matches, so nothing was held")
        held = {one.id: one.final for one in self.sightings(name)}
        if len(held.keys() | {one.id for one in found}) > MAX_SIGHTINGS:
            raise InputError(f"a hold takes at most {MAX_SIGHTINGS:,} sightings; narrow it, or make several")
        # Listed first, so that nothing is ever kept that cannot be seen and released.
        change(self._shelves, _HOLDS, name, lambda old: old or hold.SerializeToString())
        for page in pages(one for one in found if not held.get(one.id)):
            self._copy(name, page)
        count = sum(1 for _ in self._shelves.scan(_rows_shelf(name)))

        def counted(old: bytes | None) -> bytes:
            current = Hold.FromString(old or hold.SerializeToString())
            current.sightings = count
            return current.SerializeToString()

        return Hold.FromString(change(self._shelves, _HOLDS, name, counted) or b"")

    def release(self, name: str) -> Hold:
        hold = self.get(name)
        for shelf in (_rows_shelf(name), *(f"{_rows_shelf(name)}.{n}" for n in range(_CROP_SHELVES))):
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
        yield json_file(f"{folder}hold.json", hold_row(hold) | {"sightings": len(sightings)})
        yield from sighting_files(sightings, partial(self._crop, hold.name), folder)

    def _crop(self, name: str, sighting_id: str) -> bytes | None:
        return self._shelves.get(_crop_shelf(name, sighting_id), sighting_id)

    def _copy(self, name: str, sightings: list[Sighting]) -> None:
        """Crops go first, so a sighting that is held is held whole."""
        crops: dict[str, dict[str, bytes]] = defaultdict(dict)
        for sighting in sightings:
            if crop := self._store.crop(sighting.id):
                crops[_crop_shelf(name, sighting.id)][sighting.id] = crop
        for shelf, items in crops.items():
            self._shelves.put(shelf, items)
        self._shelves.put(_rows_shelf(name), {one.id: json.dumps(asdict(one)).encode() for one in sightings})


def hold_row(hold: Hold) -> dict[str, object]:
    made = {"created": format_time(hold.created_ms), "user": hold.user, "purpose": hold.purpose}
    return {"name": hold.name, "sightings": hold.sightings, **made}


def checked_name(name: str) -> str:
    if not name.strip() or len(name) > _MAX_NAME_CHARS or not name.isprintable():
        raise InputError(f"a hold's name must be 1 to {_MAX_NAME_CHARS} printable characters")
    return name


def _rows_shelf(name: str) -> str:
    return f"hold.{digest(name)}"


def _crop_shelf(name: str, sighting_id: str) -> str:
    return f"{_rows_shelf(name)}.{int(digest(sighting_id), 16) % _CROP_SHELVES}"
