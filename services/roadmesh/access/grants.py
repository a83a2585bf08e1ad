"""Who owns each camera, upload and import, and who else may use it. One with no record is the site's."""

import secrets
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

from roadmesh.access.caller import Caller
from roadmesh.access.latest import Latest
from roadmesh.domain.digest import digest
from roadmesh.domain.errors import InputError
from roadmesh.domain.geohash import encode
from roadmesh.store import Store, coverage
from roadmesh.store.keys import cell_of
from roadmesh.store.search import Hidden
from roadmesh.store.shelves import change

_VERSION = ("access", "grants")
_LAST_CELL = cell_of(encode(90, 180))
_CAMERAS = "grants/cameras"
_RECORDINGS = {digit: f"grants/recordings/{digit}" for digit in "0123456789abcdef"}


class Source(NamedTuple):
    kind: Literal["camera", "recording"]
    id: str

    def __str__(self) -> str:
        return f"{self.kind} {self.id!r}"

    @property
    def shelf(self) -> str:
        return _CAMERAS if self.kind == "camera" else _RECORDINGS[digest(self.id)[0]]


class Grant(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: Literal[1] = 1
    name: str = ""
    owner: str = ""
    private: bool = False
    users: tuple[str, ...] = ()
    unlisted: bool = False
    """A camera that is registered only because a private upload named it."""
    camera: str = ""
    """Of an upload."""
    began_private: bool = False
    """Such an import's rows have ids of their own, whatever becomes of its grants."""

    def is_managed_by(self, who: Caller) -> bool:
        return who.is_admin or who.name == self.owner

    def includes(self, who: Caller) -> bool:
        return self.is_managed_by(who) or who.name in self.users

    def is_seen_by(self, who: Caller) -> bool:
        return not self.private or self.includes(who)

    def is_listed_for(self, who: Caller) -> bool:
        return not (self.private or self.unlisted) or self.includes(who)

    def changed(self, **fields: object) -> "Grant":
        return self.model_copy(update=fields)


SITE = Grant()


@dataclass(frozen=True)
class Snapshot:
    version: bytes | None
    cameras: Mapping[str, Grant]
    private_recordings: Mapping[str, Grant]

    def hidden_from(self, who: Caller | None) -> Hidden:
        """Every private source, for None."""
        return Hidden(
            *(
                frozenset(
                    id for id, grant in grants.items() if grant.private and not (who and grant.includes(who))
                )
                for grants in (self.cameras, self.private_recordings)
            )
        )


class GrantBook:
    def __init__(self, store: Store) -> None:
        self._shelves = store.shelves
        self.latest = Latest[Snapshot](self._read)

    def get(self, source: Source) -> Grant | None:
        return _parse(self._shelves.get(source.shelf, source.id))

    def all(self) -> Iterator[tuple[Source, Grant]]:
        yield from ((Source("camera", id), grant) for id, grant in self._scan(_CAMERAS))
        for shelf in _RECORDINGS.values():
            yield from ((Source("recording", id), grant) for id, grant in self._scan(shelf))

    def change(self, source: Source, edit: Callable[[Grant | None], Grant]) -> Grant:
        """Once it returns, every process's next search obeys it. `edit` may run more than once."""
        grants: list[Grant] = []

        def edited(stored: bytes | None) -> bytes:
            old = _parse(stored)
            grants[:] = old or SITE, edit(old)
            return grants[1].model_dump_json().encode()

        change(self._shelves, source.shelf, source.id, edited)
        # Also where nothing changed: an earlier attempt may have ended between the two writes.
        if source.kind == "camera" or any(grant.private for grant in grants):
            change(self._shelves, *_VERSION, lambda _: secrets.token_bytes(12))
            self.latest.outdate()
        return grants[1]

    def forget_user(self, name: str) -> None:
        """Or a later user of that name would inherit them. What was private stays so, for admins."""

        def without(grant: Grant | None) -> Grant:
            grant = grant or SITE
            users = tuple(user for user in grant.users if user != name)
            return grant.changed(owner="" if grant.owner == name else grant.owner, users=users)

        for source in [source for source, grant in self.all() if name in (grant.owner, *grant.users)]:
            self.change(source, without)

    def _read(self, last: Snapshot | None) -> Snapshot:
        version = self._shelves.get(*_VERSION)
        if last and last.version == version:
            return last
        private = {
            id: grant for shelf in _RECORDINGS.values() for id, grant in self._scan(shelf) if grant.private
        }
        return Snapshot(version, dict(self._scan(_CAMERAS)), private)

    def _scan(self, shelf: str) -> Iterator[tuple[str, Grant]]:
        return ((id, grant) for id, stored in self._shelves.scan(shelf) if (grant := _parse(stored)))


def _parse(stored: bytes | None) -> Grant | None:
    return None if stored is None else Grant.model_validate_json(stored)


def has_sightings(store: Store, source: Source) -> bool:
    """Or may have: it was processed, or a directory of the store still lists it."""
    if source.kind == "camera":
        return coverage.knows(store, camera=source.id) or bool(store.cells(0, _LAST_CELL, source.id))
    return store.run_of(source.id) is not None or any(True for _ in store.of_recordings([source.id]))


def check_not_live(store: Store, recording: str, advice: str) -> None:
    """Each connection of live video has a recording's id, but results and coverage know only its camera."""
    if store.run_of(recording) is None:
        for one in islice(store.of_recordings([recording]), 1):
            if one.offset_ms is not None and not one.source:
                raise InputError(
                    f"{recording!r} is live video of camera {one.camera!r}, and no file; {advice}"
                )
