"""The one ordered log of a site's alerts."""

from collections.abc import Callable, Iterator, Sequence
from weakref import WeakKeyDictionary

from roadmesh.domain.period import ALWAYS
from roadmesh.domain.times import now_ms
from roadmesh.store import Store
from roadmesh.store.alerts.appending import Appender, Entry
from roadmesh.store.alerts.bell import Bell
from roadmesh.store.alerts.places import PER_SLOT, crop_place, end_of, index_place
from roadmesh.store.alerts.slots import Slots
from roadmesh.store.shelves import Shelves
from roadmesh.v1.alerts_pb2 import Alert
from roadmesh.v1.stored_alerts_pb2 import AlertSlot

_SLOTS_PER_READ = 30  # Under 2 MB, and a gRPC client takes messages of 4.

_shared = WeakKeyDictionary[Shelves, tuple[Appender, Bell]]()


class AlertLog:
    """Any thread or process may call it. Positions rise, with holes. An alert's `cursor` is its position."""

    def __init__(self, store: Store) -> None:
        self._store, self._shelves = store, store.shelves
        self._slots = Slots(store.shelves)
        self._appender, self._bell = _shared.setdefault(store.shelves, (Appender(), Bell()))

    def append(self, entries: Sequence[Entry]) -> None:
        """Durable on return. One whose id is in the log is left out."""
        self._bell.ring(self._appender.append(self._store, self._slots, entries))

    def end(self) -> int:
        return end_of(self._slots.last()[0])

    def after(self, position: int) -> tuple[list[Alert], int]:
        """The next few, and where to go on from. That moves unless there are no more."""
        run = self._slots.starting_at(max((position + 1) // PER_SLOT, 1), _SLOTS_PER_READ)
        alerts = [alert for number, slot in run for alert in _kept(number, slot)]
        return [one for one in alerts if int(one.cursor) > position], end_of(run[-1][0]) if run else position

    def oldest_first(self, position: int = 0) -> Iterator[Alert]:
        """All after the position."""
        while True:
            alerts, reached = self.after(position)
            yield from alerts
            if reached == position:
                return
            position = reached

    def wait(self, position: int, timeout_s: float, poll_s: float) -> bool:
        """Whether there is more after the position. Another process's alert shows within `poll_s`."""
        return self._bell.wait(position, self.end, timeout_s, poll_s)

    def newest_first(self, up_to: int | None = None, from_ms: int = ALWAYS.from_ms) -> Iterator[Alert]:
        """From that position back. It ends where no earlier alert's `time_ms` reaches `from_ms`."""
        up_to = self.end() if up_to is None else up_to
        for number, slot in self._slots.back_from(max(up_to, 0) // PER_SLOT):
            if slot.latest_ms < from_ms:
                return
            yield from (alert for alert in reversed(_kept(number, slot)) if int(alert.cursor) <= up_to)

    def get(self, alert_id: str) -> Alert | None:
        # In this order, since a slot is indexed before it stops being the last.
        number, slot = self._slots.last()
        if all(alert.id != alert_id for alert in slot.alerts):
            if (position := self._shelves.get(*index_place(alert_id))) is None:
                return None
            slot = self._slots.get(number := int(position) // PER_SLOT)
        return next((alert for alert in _kept(number, slot) if alert.id == alert_id), None)

    def crop(self, alert: Alert, index: int) -> bytes | None:
        return self._shelves.get(*crop_place(alert.id, index))

    def edit(self, alert: Alert, edit: Callable[[Alert], None]) -> Alert | None:
        """Changes one that was read from the log, unless it has gone since. `edit` may run more than once."""
        number, index = divmod(int(alert.cursor), PER_SLOT)

        def edit_slot(slot: AlertSlot) -> None:
            if slot.alerts and not _is_erased(slot.alerts[index]):
                edit(slot.alerts[index])

        edited = _kept(number, self._slots.edit(number, edit_slot))
        return next((one for one in edited if one.id == alert.id), None)

    def erase(self, alert: Alert) -> None:
        """With its crops. Its id stays, so that a replay does not raise it again."""
        shelf, _ = crop_place(alert.id, 0)
        self._shelves.delete(shelf, [crop_place(alert.id, index)[1] for index in range(len(alert.objects))])
        self.edit(alert, lambda stored: stored.CopyFrom(Alert(id=alert.id)))

    def expire(self) -> None:
        """Deletes those that have expired, which no read gives. Call it before `Store.expire`."""
        self._slots.expire()


def _kept(number: int, slot: AlertSlot) -> list[Alert]:
    if slot.expires_ms <= now_ms():
        return []
    kept = [(index, alert) for index, alert in enumerate(slot.alerts) if not _is_erased(alert)]
    for index, alert in kept:
        alert.cursor = str(number * PER_SLOT + index)
    return [alert for _, alert in kept]


def _is_erased(alert: Alert) -> bool:
    return alert.ByteSize() == Alert(id=alert.id).ByteSize()
