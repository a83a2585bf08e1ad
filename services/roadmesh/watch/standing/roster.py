"""The standing queries that are running, and what each may see."""

import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from roadmesh.access.accounts import AccountBook, Accounts
from roadmesh.access.caller import Caller
from roadmesh.access.grants import GrantBook, Snapshot
from roadmesh.config import Config
from roadmesh.domain.errors import InputError
from roadmesh.domain.times import now_ms
from roadmesh.store import Store
from roadmesh.store.standing import QueryBook
from roadmesh.v1.watch_pb2 import StandingQuery
from roadmesh.watch.engine.network import Network
from roadmesh.watch.language.tree import Clock, Query
from roadmesh.watch.lists.index import Watchlists
from roadmesh.watch.standing import owners
from roadmesh.watch.standing.texts import for_streams, lists_in, parsed

MAX_AGE_S = 0.5
_REREAD_S = 30  # A process may die between changing a query and changing the book's version.
_NO_GRANTS = Snapshot(None, {}, {})


@dataclass(frozen=True)
class Running:
    stored: StandingQuery
    query: Query
    owner: Caller


@dataclass(frozen=True)
class Roster:
    """As of one moment. Any thread may call it."""

    clock: Clock
    lists: Watchlists
    running: Mapping[str, Running] = field(default_factory=dict)
    """By id."""
    idle: Mapping[str, StandingQuery] = field(default_factory=dict)
    """Those that are stored as active and cannot run now, each with its state and the reason."""
    grants: Snapshot = _NO_GRANTS
    _networks: dict[frozenset[Caller], Network] = field(default_factory=dict)
    _building: threading.Lock = field(default_factory=threading.Lock)

    def may_see(self, query_id: str, camera: str, recording: str) -> bool:
        return owners.may_see(self.running[query_id].owner, self.grants, camera, recording)

    def network(self, camera: str = "", recording: str = "") -> Network:
        """Of the queries that may see this source."""
        everyone = {one.owner for one in self.running.values()}
        barred = frozenset(who for who in everyone if not owners.may_see(who, self.grants, camera, recording))
        with self._building:
            if barred not in self._networks:
                allowed = ((id, one) for id, one in self.running.items() if one.owner not in barred)
                queries = {id: for_streams(one.query) for id, one in allowed}
                self._networks[barred] = Network(queries, self.clock, self.lists)
            return self._networks[barred]


class Rosters:
    """Follows the store. The roster stays the same object until something in it changes."""

    def __init__(self, store: Store, config: Config) -> None:
        self._config = config
        self._book, self._accounts, self._grants = (
            QueryBook(store.shelves),
            AccountBook(store),
            GrantBook(store),
        )
        self._roster = Roster(Clock.of_camera(config.sampled_fps), Watchlists(store))
        self._active: list[StandingQuery] = []
        self._queries: dict[str, Query | None] = {}
        self._version: bytes | None = None
        self._judged_by: object = None
        self._read_s = self._reread_s = float("-inf")
        self._reading = threading.Lock()

    def recent(self) -> Roster:
        """For each frame. Only one thread at a time pays for reading the store."""
        if time.monotonic() - self._read_s >= MAX_AGE_S and self._reading.acquire(blocking=False):
            try:
                self._read(wait=False)
            finally:
                self._reading.release()
        return self._roster

    def fresh(self) -> Roster:
        with self._reading:
            self._read(wait=True)
            return self._roster

    def outdate(self) -> None:
        """After a change by this process."""
        self._read_s = float("-inf")

    def _read(self, wait: bool) -> None:
        began_s, old = time.monotonic(), self._roster
        if (version := self._book.version()) != self._version or began_s - self._reread_s > _REREAD_S:
            self._active = [one for one in self._book.all() if one.state == StandingQuery.STATE_ACTIVE]
            self._queries = {one.id: self._queries.get(one.id) or _readable(one) for one in self._active}
            self._version, self._reread_s = version, began_s
        old.lists.refresh(wait)
        accounts = self._accounts.latest.fresh() if self._active else Accounts()
        grants = self._grants.latest.fresh() if self._active else _NO_GRANTS
        now = now_ms()
        expired = {one.id for one in self._active if one.HasField("expires_ms") and one.expires_ms <= now}
        if (facts := (self._reread_s, accounts.users, old.lists.version, expired)) != self._judged_by:
            self._roster, self._judged_by = self._judged(accounts, expired), facts
        if self._roster.grants is not grants:
            self._roster = replace(self._roster, grants=grants)
        self._read_s = began_s

    def _judged(self, accounts: Accounts, expired: set[str]) -> Roster:
        old, running, idle = self._roster, {}, {}
        for stored in self._active:
            query = self._queries[stored.id]
            owner = owners.owner_named(stored.audience.owner, accounts, self._config.serve)
            if stored.id in expired:
                idle[stored.id] = _with_state(stored, StandingQuery.STATE_FINISHED, "it has expired")
            elif hindrance := self._hindrance(query, owner):
                idle[stored.id] = _with_state(stored, StandingQuery.STATE_SUSPENDED, hindrance)
            elif query and owner:
                running[stored.id] = Running(stored, query, owner)
        if running == old.running:
            return old if idle == old.idle else replace(old, idle=idle)
        return Roster(old.clock, old.lists, running, idle, old.grants)

    def _hindrance(self, query: Query | None, owner: Caller | None) -> str:
        if query is None:
            return "this version of roadmesh cannot read it"
        if owner is None:
            return "its owner has been removed or disabled"
        for listed in lists_in(query):
            if not self._roster.lists.is_usable_by(listed.watchlist, owner):
                return (
                    f"the watchlist {listed.watchlist!r} has been removed, or its owner may no longer read it"
                )
        return ""


def _readable(stored: StandingQuery) -> Query | None:
    try:
        return parsed(stored.text)
    except InputError:
        return None


def _with_state(stored: StandingQuery, state: StandingQuery.State, detail: str) -> StandingQuery:
    changed = StandingQuery()
    changed.CopyFrom(stored)
    changed.state, changed.detail = state, detail
    return changed
