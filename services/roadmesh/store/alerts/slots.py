"""The log's row of numbered slots. A slot is taken by a write that only one writer can win."""

from collections.abc import Callable, Iterator

from roadmesh.domain.times import now_ms
from roadmesh.store.shelves import Place, Shelves, change
from roadmesh.v1.stored_alerts_pb2 import AlertSlot

PER_SHELF = 500
MAX_BYTES = 64_000
"""Of a slot with several alerts, so that a shelf stays under 50 MB."""

_DIRECTORY = "alerts/1/shelves"
"""Lists the shelves, each with a time before which nothing on it expires."""

Numbered = tuple[int, AlertSlot]


class Slots:
    """They are numbered from 1, with no holes but for whole shelves that have expired."""

    def __init__(self, shelves: Shelves) -> None:
        self._shelves = shelves
        self._seen = 0

    def last(self) -> Numbered:
        """An empty log has slot 0."""
        found = self._last_on(_shelf_of(self._seen)) if self._seen else None
        if found is None or found[0] % PER_SHELF == 0:
            # The last shelf is listed before it has a slot.
            lasts = map(self._last_on, self._listed(reverse=True, limit=2))
            found = next(filter(None, lasts), (0, AlertSlot()))
        self._seen = found[0]
        return found

    def take(self, number: int, slot: AlertSlot) -> bool:
        if number % PER_SHELF == 1:
            self._shelves.put(_DIRECTORY, {_key(_shelf_of(number)): b"0"})
        return self._shelves.swap(*_place(number), None, slot.SerializeToString())

    def get(self, number: int) -> AlertSlot:
        return AlertSlot.FromString(self._shelves.get(*_place(number)) or b"")

    def edit(self, number: int, edit: Callable[[AlertSlot], None]) -> AlertSlot:
        """`edit` may run more than once."""

        def edited(stored: bytes | None) -> bytes | None:
            if stored is None:
                return None
            edit(slot := AlertSlot.FromString(stored))
            return slot.SerializeToString()

        return AlertSlot.FromString(change(self._shelves, *_place(number), edited) or b"")

    def starting_at(self, number: int, limit: int) -> list[Numbered]:
        """The next few, in a row. A Cassandra scan can show a new slot before the one in front of it."""
        if run := self._run(number, limit):
            return run
        following = self._listed(first=_key(_shelf_of(number)), limit=1)
        if following and following[0] > _shelf_of(number):
            return self._run(following[0] * PER_SHELF + 1, limit)
        return []

    def back_from(self, number: int) -> Iterator[Numbered]:
        for shelf in self._listed(last=_key(_shelf_of(number)), reverse=True):
            last, limit = number, 50
            while rows := list(self._shelves.scan(_name(shelf), last=_key(last), reverse=True, limit=limit)):
                yield from ((int(key), AlertSlot.FromString(stored)) for key, stored in rows)
                if len(rows) < limit:
                    break
                last, limit = int(rows[-1][0]) - 1, PER_SHELF

    def expire(self) -> None:
        """Empties the slots that have expired. The last shelf stays, so that no number is used twice."""
        time_ms, last_shelf = now_ms(), _shelf_of(self.last()[0])
        for key, due_ms in list(self._shelves.scan(_DIRECTORY)):
            if int(due_ms) > time_ms:
                continue
            rows, expiries = list(self._shelves.scan(_name(int(key)))), []
            for number, stored in rows:
                slot = AlertSlot.FromString(stored)
                if slot.expires_ms > time_ms:
                    expiries.append(slot.expires_ms)
                elif slot.alerts:
                    self.edit(int(number), lambda slot: slot.ClearField("alerts"))
            if int(key) < last_shelf and expiries:
                self._shelves.put(_DIRECTORY, {key: b"%d" % min(expiries)})
            elif int(key) < last_shelf:
                self._shelves.delete(_DIRECTORY, [key])
                # Should Cassandra order this before a swap, what stays is an empty slot that nobody reads.
                self._shelves.delete(_name(int(key)), [number for number, _ in rows])

    def _run(self, number: int, limit: int) -> list[Numbered]:
        rows = list(self._shelves.scan(*_place(number), limit=limit))
        return [
            (n, AlertSlot.FromString(value)) for n, (key, value) in enumerate(rows, number) if int(key) == n
        ]

    def _last_on(self, shelf: int) -> Numbered | None:
        rows = list(self._shelves.scan(_name(shelf), reverse=True, limit=1))
        return (int(rows[0][0]), AlertSlot.FromString(rows[0][1])) if rows else None

    def _listed(
        self, first: str = "", last: str | None = None, reverse: bool = False, limit: int | None = None
    ) -> list[int]:
        return [int(key) for key, _ in self._shelves.scan(_DIRECTORY, first, last, reverse, limit)]


def _shelf_of(number: int) -> int:
    return max(number - 1, 0) // PER_SHELF


def _name(shelf: int) -> str:
    return f"alerts/1/slots/{shelf}"


def _key(number: int) -> str:
    return f"{number:016}"


def _place(number: int) -> Place:
    return _name(_shelf_of(number)), _key(number)
