"""Writes corrections and verdicts, in an order in which any step may be the last before a crash.

1. The entry, in the sighting's ledger. Of two writers at once, one is made to go again.
2. The announcement, from which on every writer of sightings applies it.
3. The sighting itself, in every index.
"""

from collections.abc import Callable, Sequence

from roadmesh.domain.errors import InputError, NotFoundError
from roadmesh.domain.sighting import Sighting
from roadmesh.store import Store
from roadmesh.store.feedback import Ledgers
from roadmesh.store.ledger import DIFFERENT, SAME, Entry, Ledger, Likeness, Signature, uncorrected

MAX_ENTRIES = 500


class Book:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._ledgers = Ledgers(store.shelves)

    def correct(self, sighting: Sighting, entries: Sequence[Entry], picture: bytes = b"") -> Ledger:
        """All or none. `picture` is what the box among them was drawn on."""
        for drawn in (one.drawn for one in entries if one.drawn):
            self._ledgers.keep_picture(self._edit(sighting, lambda same: same), drawn.picture, picture)

        def added(ledger: Ledger) -> Ledger:
            for entry in entries:
                last = ledger.correction(entry.kind)
                read = "" if entry.drawn else getattr(uncorrected(sighting), entry.kind) or ""
                before = last.after if last else read
                if (entry.after, entry.drawn) != (before, last and last.drawn):
                    ledger = _with(ledger, entry.changed(before=before))
            return ledger

        return self._publish(sighting, added)

    def judge(self, one: Sighting, other: Sighting, same: bool, made: Signature) -> tuple[Ledger, Entry]:
        low, high = sorted((one, other), key=lambda sighting: sighting.id)
        verdict = Entry(kind="verdict", after=SAME if same else DIFFERENT, other=high.id, made=made)

        def pointing(ledger: Ledger) -> Ledger:
            _check_room(ledger.judged_in)
            return ledger.changed(judged_in=tuple(sorted({*ledger.judged_in, low.id})))

        def added(ledger: Ledger) -> Ledger:
            before = last.after if (last := ledger.standing().get(("verdict", high.id))) else ""
            return ledger if before == verdict.after else _with(ledger, verdict.changed(before=before))

        self._publish(high, pointing)  # First, so that removing either sighting finds the verdict.
        ledger = self._publish(low, added)
        return ledger, ledger.standing()["verdict", high.id]

    def undo(self, sighting: Sighting, number: int, undone: Signature) -> Ledger:
        def marked(ledger: Ledger) -> Ledger:
            entries = (
                one.changed(undone=one.undone or undone) if one.number == number else one
                for one in ledger.entries
            )
            return ledger.changed(entries=tuple(entries))

        return self._publish(sighting, marked)

    def _publish(self, sighting: Sighting, edit: Callable[[Ledger], Ledger]) -> Ledger:
        ledger = self._edit(sighting, edit)
        self._ledgers.announce(sighting.id)
        if (latest := self._store.get(sighting.id)) is None:
            self._ledgers.forget(sighting.id)
            raise _gone(sighting)
        self._store.rewrite([latest])
        return ledger

    def _edit(self, sighting: Sighting, edit: Callable[[Ledger], Ledger]) -> Ledger:
        if not (kept := self._store.kept([sighting.id]).get(sighting.id)):
            raise _gone(sighting)
        if (old := self._ledgers.get(sighting.id)) and not old.holds_for(sighting):
            self._ledgers.forget(sighting.id)
        blank = Ledger(
            sighting=sighting.id,
            recording=sighting.recording,
            likeness=Likeness.of(sighting),
            expires_ms=kept.expires_ms,
        )
        if ledger := self._ledgers.edit(sighting.id, lambda old: edit(old or blank)):
            return ledger
        raise _gone(sighting)


def _with(ledger: Ledger, entry: Entry) -> Ledger:
    _check_room(ledger.entries)
    number = ledger.last_number + 1
    return ledger.changed(entries=(*ledger.entries, entry.changed(number=number)), last_number=number)


def _check_room(items: Sequence[object]) -> None:
    if len(items) >= MAX_ENTRIES:
        raise InputError(f"a sighting may have at most {MAX_ENTRIES} corrections and verdicts")


def _gone(sighting: Sighting) -> NotFoundError:
    return NotFoundError(f"the sighting {sighting.id} has just been removed")
