"""The site's webhooks, each with its key and how far it has been served."""

from collections.abc import Callable

from roadmesh.store.shelves import Shelves, change
from roadmesh.v1.stored_alerts_pb2 import StoredWebhook

_SHELF = "alerts/1/webhooks"


class WebhookBook:
    def __init__(self, shelves: Shelves) -> None:
        self._shelves = shelves

    def all(self) -> dict[str, StoredWebhook]:
        """In order of name."""
        return {name: StoredWebhook.FromString(stored) for name, stored in self._shelves.scan(_SHELF)}

    def get(self, name: str) -> StoredWebhook | None:
        stored = self._shelves.get(_SHELF, name)
        return StoredWebhook.FromString(stored) if stored else None

    def change(self, name: str, edit: Callable[[StoredWebhook], None], create: bool = False) -> StoredWebhook:
        """`edit` may run more than once. One that is not there is blank."""

        def edited(stored: bytes | None) -> bytes | None:
            if stored is None and not create:
                return None
            edit(hook := StoredWebhook.FromString(stored or b""))
            return hook.SerializeToString()

        return StoredWebhook.FromString(change(self._shelves, _SHELF, name, edited) or b"")

    def remove(self, name: str) -> None:
        change(self._shelves, _SHELF, name, lambda _: None)
