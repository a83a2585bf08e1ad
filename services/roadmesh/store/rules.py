"""The amendments and erasures that every write must obey. They are one journal, which only grows."""

import hashlib
import json
import secrets
import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from operator import attrgetter
from typing import Any

from roadmesh.domain.errors import InputError
from roadmesh.domain.plates import plate_key
from roadmesh.domain.sighting import Sighting
from roadmesh.store.amendments import Amendment
from roadmesh.store.shelves import Shelves

_SHELF = "rules"


@dataclass(frozen=True)
class _Erased:
    until_ms: int
    later: frozenset[str]
    """The ids of those that a wrong clock had put after `until_ms`."""


@dataclass
class _Book:
    version: int = 0
    salt: bytes = b""
    erased: dict[str, _Erased] = field(default_factory=dict)
    by_camera: dict[str | None, tuple[Amendment, ...]] = field(default_factory=dict)
    by_recording: dict[str | None, tuple[Amendment, ...]] = field(default_factory=dict)
    barred: frozenset[str] = frozenset()

    def copy(self) -> "_Book":
        indexes = {**self.by_camera}, {**self.by_recording}
        return _Book(self.version, self.salt, {**self.erased}, *indexes, self.barred)

    def enter(self, number: int, entry: Mapping[str, Any]) -> None:
        self.version = number
        for kind, body in entry.items():
            if kind == "salt":
                self.salt = self.salt or bytes.fromhex(body)
            elif kind == "erase":
                old = self.erased.get(body["plate"], _Erased(body["until_ms"], frozenset()))
                until_ms = max(old.until_ms, body["until_ms"])
                self.erased[body["plate"]] = _Erased(until_ms, old.later.union(body["later"]))
            elif kind == "bar":
                self.barred = self.barred.union(body)
            elif kind == "amend":
                values: Any = {name: tuple(v) if isinstance(v, list) else v for name, v in body.items()}
                new = Amendment(**values | {"number": number})
                index = self.by_recording if new.recording else self.by_camera
                index[new.recording or new.camera] = (*index.get(new.recording or new.camera, ()), new)
            elif kind == "cancel":
                for index in (self.by_camera, self.by_recording):
                    for source, own in index.items():
                        index[source] = tuple(one for one in own if one.number not in body)
            else:
                raise InputError("the store has an amendment from a newer roadmesh; upgrade")


class Rules:
    """As they stood at the last `refresh`. Any thread may call it."""

    def __init__(self, shelves: Shelves) -> None:
        self._shelves = shelves
        self._book = _Book()
        self._lock = threading.Lock()

    @property
    def version(self) -> int:
        """It rises with every change, from 0."""
        return self._book.version

    @property
    def barred(self) -> frozenset[str]:
        """The ids that `bar` was given."""
        return self._book.barred

    def refresh(self) -> "Rules":
        """One small read, where nothing has changed."""
        if entries := list(self._shelves.scan(_SHELF, _key(self.version + 1))):
            with self._lock:
                book = self._book.copy()
                for key, value in entries:
                    if int(key) > book.version:
                        book.enter(int(key), json.loads(value))
                self._book = book
        return self

    def amendments(self, camera: str | None, recording: str | None) -> Sequence[Amendment]:
        """Those of either source, in order. A removal that was undone is not among them."""
        book = self._book
        first, second = book.by_camera.get(camera, ()), book.by_recording.get(recording, ())
        return sorted(first + second, key=attrgetter("number")) if first and second else first or second

    def all_amendments(self) -> list[Amendment]:
        book = self._book
        groups = [*book.by_camera.values(), *book.by_recording.values()]
        return sorted((one for group in groups for one in group), key=attrgetter("number"))

    def is_removed(self, recording: str) -> bool:
        return any(one.remove for one in self.amendments(None, recording))

    def applied_to(self, sighting: Sighting) -> Sighting | None:
        """What may be stored of it: the same object, where no rule holds."""
        if sighting.id in self._book.barred:
            return None
        earliest_ms = sighting.time_ms
        for amendment in self.amendments(sighting.camera, sighting.recording):
            if amendment.holds_for(sighting):
                if amendment.remove:
                    return None
                sighting = amendment.applied_to(sighting)
                earliest_ms = min(earliest_ms, sighting.time_ms)
        if sighting.plate and self._book.erased:
            erased = self._book.erased.get(self._hashed(sighting.plate))
            if erased and (earliest_ms <= erased.until_ms or sighting.id in erased.later):
                return None
        return sighting

    def amend(self, amendment: Amendment) -> bool:
        """False if another has changed the rules since `refresh`, so that the caller can look again."""
        return self._append({"amend": asdict(amendment)})

    def cancel(self, removals: Sequence[Amendment]) -> None:
        while not self._append({"cancel": [one.number for one in removals]}):
            pass

    def erase(self, plate: str, until_ms: int, later: Sequence[str]) -> None:
        """Bars the plate's sightings up to this time, and those with these ids."""
        while not self.refresh()._book.salt:
            self._append({"salt": secrets.token_hex(16)})
        body = {"plate": self._hashed(plate), "until_ms": until_ms, "later": list(later)}
        while not self._append({"erase": body}):
            pass

    def bar(self, sighting_ids: Iterable[str]) -> None:
        """For those that a person gave an erased plate: a replay would store them under the misreading."""
        ids = set(sighting_ids)
        while new := ids - self.refresh()._book.barred:
            self._append({"bar": sorted(new)})

    def is_erased(self, sighting: Sighting) -> bool:
        """Of one that may not be stored: whether an erasure could be the cause."""
        return sighting.id in self._book.barred or bool(sighting.plate and self.erased_ms(sighting.plate))

    def erased_ms(self, plate: str) -> int | None:
        """When it was last erased."""
        erased = self._book.erased.get(self._hashed(plate))
        return erased.until_ms if erased else None

    def can_adopt(self, other: "Rules") -> bool:
        """Hashes with another salt are another site's."""
        return len({self._book.salt, other._book.salt} - {b""}) < 2

    def adopt_erasures(self, other: "Rules") -> None:
        """Bars what the other bars. Nothing that is stored is deleted."""
        while other._book.salt and not self.refresh()._book.salt:
            self._append({"salt": other._book.salt.hex()})
        self.bar(other._book.barred)
        for plate, erased in other._book.erased.items():
            body = {"plate": plate, "until_ms": erased.until_ms, "later": sorted(erased.later)}
            while self._book.erased.get(plate) != erased and not self._append({"erase": body}):
                pass

    def _append(self, entry: Mapping[str, object]) -> bool:
        added = self._shelves.swap(_SHELF, _key(self.version + 1), None, json.dumps(entry).encode())
        self.refresh()
        return added

    def _hashed(self, plate: str) -> str:
        return hashlib.blake2s(plate_key(plate).encode(), digest_size=16, key=self._book.salt).hexdigest()


def check_not_removed(shelves: Shelves, recording: str) -> None:
    if Rules(shelves).refresh().is_removed(recording):
        raise InputError(
            f"this file was removed by an amendment; `roadmesh amend {recording} --restore` lets it back in"
        )


def _key(number: int) -> str:
    return f"{number:010}"
