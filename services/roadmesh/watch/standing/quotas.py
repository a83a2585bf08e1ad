"""LIMIT, counted across streams and replicas."""

from collections.abc import Callable, Sequence

from roadmesh.runtime.state import State
from roadmesh.store import Store
from roadmesh.store.alerts.log import AlertLog
from roadmesh.store.shelves import change

_SHELF = "standing/1/quotas"


class _Quota(State):
    used: int = 0
    pending: list[str] = []
    """Alerts that have been counted, and may not be stored yet. A replay does not count them again."""


class Quotas:
    """Any thread or process may call it."""

    def __init__(self, store: Store) -> None:
        self._shelves, self._log = store.shelves, AlertLog(store)

    def take(self, query_id: str, limit: int, alert_ids: Sequence[str]) -> set[str]:
        """Those that may be raised. Raise them, and then call `settle`."""

        def edit(quota: _Quota) -> None:
            for id in alert_ids:
                if quota.used < limit and id not in quota.pending and self._log.get(id) is None:
                    quota.used += 1
                    quota.pending.append(id)

        return set(self._change(query_id, edit).pending) & set(alert_ids)

    def settle(self, query_id: str, limit: int, alert_ids: Sequence[str]) -> bool:
        """Whether the query has now raised all that it may."""

        def edit(quota: _Quota) -> None:
            quota.pending = [id for id in quota.pending if id not in alert_ids]

        quota = self._change(query_id, edit)
        return quota.used >= limit and not quota.pending

    def forget(self, query_id: str) -> None:
        change(self._shelves, _SHELF, query_id, lambda _: None)

    def _change(self, query_id: str, edit: Callable[[_Quota], None]) -> _Quota:
        def edited(stored: bytes | None) -> bytes:
            edit(quota := _Quota.load(stored or b"{}"))
            return quota.dump()

        return _Quota.load(change(self._shelves, _SHELF, query_id, edited) or b"{}")
