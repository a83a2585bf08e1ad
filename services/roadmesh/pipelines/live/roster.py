"""The subscriptions that should be running now."""

import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass, field

from roadmesh.access.accounts import AccountBook, Accounts
from roadmesh.access.caller import Caller
from roadmesh.access.grants import GrantBook, Snapshot
from roadmesh.config import Config
from roadmesh.pipelines.published import heads, version_of
from roadmesh.store import Store
from roadmesh.store.pipelines.published import CHANGES, Head, Version
from roadmesh.store.pipelines.subscriptions import Failure, Subscription, SubscriptionBook
from roadmesh.v1.mesh_pb2 import StreamRecord
from roadmesh.watch.standing.owners import may_see, owner_named

MAX_AGE_S = 1.0
_REREAD_S = 30  # A process may die between making a change and announcing it.


@dataclass(frozen=True)
class Standing:
    """A subscription, judged by its pipeline and its owner's rights as they are now."""

    stored: Subscription
    version: Version
    resumed_ms: int
    owner: Caller | None
    suspension: str

    @classmethod
    def of(
        cls, stored: Subscription, head: Head, accounts: Accounts, grants: Snapshot, config: Config
    ) -> "Standing":
        owner, why = owner_named(stored.owner, accounts, config.serve), ""
        if head.withdrawn:
            why = "its pipeline has been withdrawn"
        elif owner is None:
            why = "its owner has been removed or disabled"
        elif not may_see(owner, grants, stored.camera, ""):
            why = "its owner may no longer see the camera"
        return cls(stored, version_of(head, stored.pinned_version), head.resumed_ms, owner, why)

    @property
    def failure(self) -> Failure | None:
        """Another version gets a chance of its own."""
        failure = self.stored.failure
        return failure if failure and failure.version == self.version.number else None

    @property
    def began_ms(self) -> int:
        """It has no claim on video that came before this."""
        return max(self.stored.subscribed_ms, self.resumed_ms)


@dataclass(frozen=True)
class Roster:
    cameras: Mapping[str, list[Standing]] = field(default_factory=dict)
    """Failed ones too, whose video waits for a retry, but none that is suspended."""
    grants: Snapshot = field(default_factory=lambda: Snapshot(None, {}, {}))

    def of_stream(self, stream: StreamRecord) -> list[Standing]:
        """An upload is for those that were subscribed when it began, and may see all of it."""
        return [
            one
            for one in self.cameras.get(stream.camera, ())
            if one.owner
            and not (stream.recordings and stream.opened_ms < one.began_ms)
            and all(may_see(one.owner, self.grants, stream.camera, id) for id in stream.recordings)
        ]


class Rosters:
    """Follows the store. Any thread may call it. With no subscription, each look reads one small value."""

    def __init__(self, store: Store, config: Config) -> None:
        self._shelves, self._config = store.shelves, config
        self._accounts, self._grants = AccountBook(store).latest, GrantBook(store).latest
        self._stored: list[Subscription] = []
        self._heads: dict[str, Head] = {}
        self._changes: bytes | None = None
        self._judged_by: object = None
        self.last = Roster()
        """As last read, for those that must not wait."""
        self._read_s = self._reread_s = float("-inf")
        self._reading = threading.Lock()

    def recent(self, max_age_s: float = MAX_AGE_S) -> Roster:
        with self._reading:
            if (began_s := time.monotonic()) - self._read_s >= max_age_s:
                self._read(began_s)
                self._read_s = began_s
            return self.last

    def _read(self, now_s: float) -> None:
        changes = self._shelves.get(*CHANGES)
        if changes != self._changes or (changes and now_s - self._reread_s > _REREAD_S):
            stored = SubscriptionBook(self._shelves).all()
            self._stored, self._heads = stored, heads(self._shelves) if stored else {}
            self._changes, self._reread_s = changes, now_s
        if not self._stored:
            self.last, self._judged_by = Roster(), None
            return
        accounts, grants = self._accounts.fresh(), self._grants.fresh()
        if (facts := (self._reread_s, accounts.users, grants.version)) != self._judged_by:
            cameras: dict[str, list[Standing]] = {}
            for one in self._stored:
                standing = Standing.of(one, self._heads[one.pipeline], accounts, grants, self._config)
                if not standing.suspension:
                    cameras.setdefault(one.camera, []).append(standing)
            self.last, self._judged_by = Roster(cameras, grants), facts
