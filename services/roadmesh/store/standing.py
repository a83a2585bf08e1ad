"""The site's standing queries, as stored."""

import secrets
from collections.abc import Callable

from roadmesh.store.audiences import names_user, strike_user
from roadmesh.store.shelves import Shelves, change
from roadmesh.store.watchlists.heads import folded
from roadmesh.v1.watch_pb2 import StandingQuery

_QUERIES = "standing/1/queries"
_VERSION = ("standing/1", "version")


class QueryBook:
    """Any thread or process may call it. Names ignore case."""

    def __init__(self, shelves: Shelves) -> None:
        self._shelves = shelves

    def version(self) -> bytes | None:
        """It changes just after any query does."""
        return self._shelves.get(*_VERSION)

    def all(self) -> list[StandingQuery]:
        """By name."""
        return [StandingQuery.FromString(stored) for _, stored in self._shelves.scan(_QUERIES)]

    def get(self, name: str) -> StandingQuery | None:
        return _parsed(self._shelves.get(_QUERIES, folded(name)))

    def change(self, name: str, edit: Callable[[StandingQuery | None], StandingQuery | None]) -> None:
        """None is no query. `edit` may run more than once."""

        def edited(stored: bytes | None) -> bytes | None:
            new = edit(_parsed(stored))
            return None if new is None else new.SerializeToString()

        change(self._shelves, _QUERIES, folded(name), edited)
        change(self._shelves, *_VERSION, lambda _: secrets.token_bytes(12))

    def stop(self, query: StandingQuery, state: StandingQuery.State, detail: str) -> None:
        """For good, unless it has been stopped or replaced since it was read."""

        def edit(stored: StandingQuery | None) -> StandingQuery | None:
            if stored and (stored.id, stored.state) == (query.id, StandingQuery.STATE_ACTIVE):
                stored.state, stored.detail = state, detail
            return stored

        self.change(query.name, edit)

    def forget_user(self, user: str) -> None:
        """Their queries stop, for want of an owner, and a later user of that name gets nothing."""

        def edit(stored: StandingQuery | None) -> StandingQuery | None:
            if stored:
                strike_user(stored.audience, user)
            return stored

        for query in self.all():
            if names_user(query.audience, user):
                self.change(query.name, edit)


def _parsed(stored: bytes | None) -> StandingQuery | None:
    return None if stored is None else StandingQuery.FromString(stored)
