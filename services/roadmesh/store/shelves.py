"""The small records that a site keeps beside its sightings: users, the audit log, coverage and so on."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Protocol

from roadmesh.domain.errors import UnavailableError

_ATTEMPTS = 1000

Place = tuple[str, str]
"""A shelf and a key."""


class Shelves(Protocol):
    """Named shelves of values, each in the order of its keys. Any thread or process may call it.

    A shelf is one Cassandra partition, so it must stay under about 50 MB, and names and keys under 2 kB.
    A key is written either by `swap` or by `put` and `delete`, never both: Cassandra orders them apart.
    """

    def get(self, shelf: str, key: str) -> bytes | None: ...

    def get_many(self, places: Iterable[Place]) -> dict[Place, bytes]:
        """Those that have a value."""

    def scan(
        self,
        shelf: str,
        first: str = "",
        last: str | None = None,
        reverse: bool = False,
        limit: int | None = None,
    ) -> Iterator[tuple[str, bytes]]:
        """The keys from `first` to `last`, both included, by code point."""

    def put(self, shelf: str, items: Mapping[str, bytes], keep_s: float | None = None) -> None:
        """With `keep_s`, they expire after that long."""

    def put_many(self, items: Mapping[Place, bytes], keep_s: float | None = None) -> None:
        """As `put`, on several shelves for the cost of one."""

    def delete(self, shelf: str, keys: Iterable[str]) -> None: ...

    def swap(self, shelf: str, key: str, old: bytes | None, new: bytes | None) -> bool:
        """Changes the value only if it is still `old`, and says whether it did. None is no value."""


def change(
    shelves: Shelves, shelf: str, key: str, edit: Callable[[bytes | None], bytes | None]
) -> bytes | None:
    """Stores and returns what `edit` makes of a value, losing no other writer's change. It may run again."""
    for _ in range(_ATTEMPTS):
        old = shelves.get(shelf, key)
        new = edit(old)
        if new == old or shelves.swap(shelf, key, old, new):
            return new
    raise UnavailableError("others keep changing the same record; try again")
