"""Who has subscribed which camera to which pipeline, and how far each has come."""

from collections.abc import Callable, Iterable, Mapping
from typing import Literal, NamedTuple, Self

from roadmesh.domain.digest import digest
from roadmesh.store.frozen import Frozen
from roadmesh.store.pipelines.published import note_change
from roadmesh.store.shelves import Shelves, change

_SUBSCRIPTIONS, _PROGRESS = "pipelines/subscriptions", "pipelines/progress"
_ERASED = "its reason has expired or was erased"


class Key(NamedTuple):
    pipeline: str
    camera: str
    owner: str


class Failure(Frozen):
    version: int
    node: str
    reason: str
    """A plug-in's message, which may hold a plate."""
    failed_ms: int


class Subscription(Frozen):
    format: Literal[1] = 1
    id: str
    """Subscribing anew gives another."""
    pipeline: str
    camera: str
    owner: str
    subscribed_ms: int
    pinned_version: int = 0
    failure: Failure | None = None
    attempt: int = 0
    """Counts its retries."""

    @property
    def key(self) -> Key:
        return Key(self.pipeline, self.camera, self.owner)

    def retried(self) -> Self:
        return self.changed(failure=None, attempt=self.attempt + 1)


class Progress(Frozen):
    format: Literal[1] = 1
    reached_ms: int = 0
    missed_frames: int = 0


class SubscriptionBook:
    """Any thread or process may call it."""

    def __init__(self, shelves: Shelves) -> None:
        self._shelves = shelves

    def all(self) -> list[Subscription]:
        """By pipeline, camera and owner."""
        found = (Subscription.model_validate_json(stored) for _, stored in self._shelves.scan(_SUBSCRIPTIONS))
        return sorted(found, key=lambda one: one.key)

    def get(self, key: Key) -> Subscription | None:
        return _parsed(self._shelves.get(_SUBSCRIPTIONS, digest(*key)))

    def change(
        self, keys: Iterable[Key], edit: Callable[[Key, Subscription | None], Subscription | None]
    ) -> list[Subscription]:
        """Gives those that then exist. None is no subscription. `edit` may run more than once."""

        def one(key: Key) -> Subscription | None:
            def edited(stored: bytes | None) -> bytes | None:
                new = edit(key, _parsed(stored))
                return None if new is None else new.model_dump_json().encode()

            return _parsed(change(self._shelves, _SUBSCRIPTIONS, digest(*key), edited))

        try:
            return [changed for key in keys if (changed := one(key))]
        finally:
            note_change(self._shelves)

    def fail(self, subscription: Subscription, failure: Failure) -> None:
        """Unless it has been changed since it was read."""
        failed = subscription.changed(failure=failure)
        self.change([subscription.key], lambda _, stored: failed if stored == subscription else stored)

    def erase_reasons(self, which: Callable[[Failure], bool]) -> None:
        """The subscriptions stay failed."""

        def is_chosen(one: Subscription | None) -> bool:
            return bool(one and one.failure and one.failure.reason != _ERASED and which(one.failure))

        def erased(_: Key, one: Subscription | None) -> Subscription | None:
            if one and one.failure and is_chosen(one):
                return one.changed(failure=one.failure.changed(reason=_ERASED))
            return one

        if keys := [one.key for one in self.all() if is_chosen(one)]:
            self.change(keys, erased)

    def forget_user(self, user: str) -> None:
        if keys := [one.key for one in self.all() if one.owner == user]:
            self.change(keys, lambda *_: None)

    def progress(self, ids: Iterable[str]) -> dict[str, Progress]:
        """Of those that a worker has had video for."""
        found = self._shelves.get_many((_PROGRESS, id) for id in ids)
        return {id: Progress.model_validate_json(stored) for (_, id), stored in found.items()}

    def put_progress(self, progress: Mapping[str, Progress], keep_s: float) -> None:
        self._shelves.put(_PROGRESS, {id: p.model_dump_json().encode() for id, p in progress.items()}, keep_s)


def _parsed(stored: bytes | None) -> Subscription | None:
    return None if stored is None else Subscription.model_validate_json(stored)
