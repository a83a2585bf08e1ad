"""Where the ledgers of corrections and verdicts are kept, and what other services read of them."""

from collections.abc import Callable, Iterable, Iterator

from roadmesh.domain.digest import digest
from roadmesh.domain.times import now_ms
from roadmesh.store.ledger import SAME, Drawn, Entry, Ledger
from roadmesh.store.protocol import Store
from roadmesh.store.shelves import Place, Shelves, change

PULSES = "feedback/pulses"
"""A counter for each shelf of ledgers. It rises after each change that writers of sightings must obey."""


class Ledgers:
    """A ledger's key is the digest of its sighting's id. No read but `stored` gives one that has expired."""

    def __init__(self, shelves: Shelves) -> None:
        self._shelves = shelves

    def get(self, sighting_id: str) -> Ledger | None:
        return self.at(digest(sighting_id))

    def at(self, key: str) -> Ledger | None:
        return _live(self._shelves.get(*place(key)))

    def get_many(self, sighting_ids: Iterable[str]) -> dict[str, Ledger]:
        found = self._shelves.get_many(place(digest(id)) for id in sighting_ids)
        return {ledger.sighting: ledger for ledger in map(_live, found.values()) if ledger}

    def stored(self) -> Iterator[Ledger]:
        for shelf, _ in list(self._shelves.scan(PULSES)):
            yield from [Ledger.model_validate_json(value) for _, value in self._shelves.scan(shelf)]

    def edit(self, sighting_id: str, edit: Callable[[Ledger | None], Ledger | None]) -> Ledger | None:
        """Loses no other writer's change, so `edit` may run again."""
        shelf, key = place(digest(sighting_id))
        change(self._shelves, PULSES, shelf, lambda old: old or b"0")  # By which `stored` finds the shelf.

        def edited(old: bytes | None) -> bytes | None:
            new = edit(_live(old))
            return new.model_dump_json().encode() if new else None

        return _live(change(self._shelves, shelf, key, edited))

    def announce(self, sighting_id: str) -> None:
        shelf, _ = place(digest(sighting_id))
        change(self._shelves, PULSES, shelf, lambda old: b"%d" % (int(old or 0) + 1))

    def verdicts(self, sighting_id: str) -> dict[str, bool]:
        """Whether each sighting that has been judged against this one is the same vehicle."""
        return {
            other: entry.after == SAME
            for other, _, entry in self.judgements(sighting_id)
            if not entry.undone  # The last one stands.
        }

    def judgements(self, sighting_id: str) -> Iterator[tuple[str, Ledger, Entry]]:
        """Every verdict on it, with the other sighting and the ledger that has it. A pair's are in order."""
        if own := self.get(sighting_id):
            yield from ((one.other, own, one) for one in own.entries if one.other)
            for other, ledger in self.get_many(own.judged_in).items():
                yield from ((other, ledger, one) for one in ledger.entries if one.other == sighting_id)

    def keep_picture(self, ledger: Ledger, name: str, jpeg: bytes) -> None:
        keep_s = max(ledger.expires_ms - now_ms(), 1) / 1000
        self._shelves.put(_pictures(ledger.sighting), {name: jpeg}, keep_s)

    def picture(self, sighting_id: str, drawn: Drawn) -> bytes | None:
        return self._shelves.get(_pictures(sighting_id), drawn.picture)

    def forget(self, sighting_id: str) -> None:
        """Its ledger goes last, since that leads a second try to the rest."""

        def without_its_verdicts(ledger: Ledger | None) -> Ledger | None:
            entries = tuple(one for one in ledger.entries if one.other != sighting_id) if ledger else ()
            return ledger and ledger.changed(entries=entries)

        own = self.get(sighting_id)
        for other in own.judged_in if own else ():
            self.edit(other, without_its_verdicts)
        if names := [name for name, _ in self._shelves.scan(_pictures(sighting_id))]:
            self._shelves.delete(_pictures(sighting_id), names)
        self.edit(sighting_id, lambda _: None)


def corrections(store: Store, sighting_id: str) -> list[Entry]:
    """Oldest first, with those that were undone."""
    ledger, sighting = Ledgers(store.shelves).get(sighting_id), store.get(sighting_id)
    if not (ledger and sighting and ledger.holds_for(sighting)):
        return []
    return [one for one in ledger.entries if not one.other]


def view(store: Store, sighting_id: str) -> bytes | None:
    """The best JPEG of the vehicle: what lies in its corrected box, or else its crop."""
    boxes = [one.drawn for one in corrections(store, sighting_id) if one.drawn and not one.undone]
    if boxes and (picture := Ledgers(store.shelves).picture(sighting_id, boxes[-1])):
        from roadmesh.store.cutting import cut  # Searches need no image library.

        return cut(picture, boxes[-1].box_in_picture)
    return store.crop(sighting_id)


def place(key: str) -> Place:
    """There are 64 shelves."""
    return f"feedback/ledgers/{int(key[:2], 16) >> 2}", key


def _pictures(sighting_id: str) -> str:
    return f"feedback/pictures/{digest(sighting_id)}"


def _live(value: bytes | None) -> Ledger | None:
    ledger = Ledger.model_validate_json(value) if value else None
    return ledger if ledger and ledger.expires_ms > now_ms() else None
