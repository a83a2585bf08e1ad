"""The record of each version of the appearance model: who trained it, how it scored, and what it replaced."""

from typing import Literal

from pydantic import BaseModel

from roadmesh.domain.errors import InputError, NotFoundError, UnavailableError
from roadmesh.reid.heads import BASE, Head, Heads
from roadmesh.store.shelves import Shelves

_SHELF = "reid/1/versions"


class Version(BaseModel, frozen=True):
    format: Literal[1] = 1
    name: str = ""
    owner: str
    made_ms: int
    backbone: str
    rival: str
    """The version that was in use, and that it was tried against."""
    result: str
    """As in Trial. Only a better one's head is kept."""
    training_vehicles: int
    held_out_vehicles: int
    rank1: float
    map: float
    rival_rank1: float
    rival_map: float


class Versions:
    def __init__(self, shelves: Shelves) -> None:
        self._shelves = shelves
        self._heads = Heads(shelves)

    def all(self) -> list[Version]:
        """Oldest first, without the base."""
        return [Version.model_validate_json(value) for _, value in self._shelves.scan(_SHELF)]

    def add(self, version: Version) -> Version:
        """Gives it the next name."""
        while True:
            number = len(self.all()) + 1
            named = version.model_copy(update={"name": f"v{number}"})
            if self._shelves.swap(_SHELF, f"{number:06}", None, named.model_dump_json().encode()):
                return named

    def promote(self, version: Version, head: Head, current: str) -> None:
        self._heads.put(version.name, head)
        if not self._heads.switch(current, version.name):
            self._heads.delete(version.name)
            raise UnavailableError(
                f"{current} was replaced while this was being tried against it; train again"
            )

    def before(self, name: str) -> str:
        if name == BASE:
            raise InputError("the base version is in use, so there is nothing to roll back")
        return self._named(name).rival

    def check_kept(self, name: str) -> None:
        if name != BASE:
            if self._named(name).result != "better":
                raise InputError(f"{name} was never promoted, so it was not kept")
            self._heads.get(name)

    def use(self, name: str, current: str) -> None:
        if not self._heads.switch(current, name):
            raise UnavailableError(
                "somebody has just changed the version in use; see `roadmesh train --list`"
            )

    def _named(self, name: str) -> Version:
        if version := next((one for one in self.all() if one.name == name), None):
            return version
        raise NotFoundError(f"there is no version {name!r}; `roadmesh train --list` shows them")
