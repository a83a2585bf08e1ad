"""What the sweep, erasure and disclosure do to corrections and verdicts."""

from collections.abc import Iterator
from functools import partial

from roadmesh.access.terms import spells
from roadmesh.config import Config
from roadmesh.domain.plates import plate_key
from roadmesh.domain.sheets import csv_lines
from roadmesh.domain.sighting import Sighting
from roadmesh.domain.times import format_time, now_ms
from roadmesh.privacy.archive import File
from roadmesh.store import Store
from roadmesh.store.feedback import Ledgers
from roadmesh.store.ledger import Entry, Ledger, Likeness, Signature, uncorrected
from roadmesh.store.rules import Rules

_COLUMNS = ("sighting", "field", "before", "after", "time", "user", "undone")


def settle(store: Store, config: Config, ledger: Ledger, sighting: Sighting) -> Sighting:
    """Completes a correction that was cut short, and gives the sighting as it then stands."""
    if sighting == ledger.applied_to(uncorrected(sighting), config.counts_only(sighting.camera)):
        return sighting
    Ledgers(store.shelves).announce(sighting.id)
    store.rewrite([sighting])
    return store.get(sighting.id) or sighting


def sweep(store: Store, config: Config) -> None:
    """Feedback goes when its sighting has expired, was retracted, or was replaced by another vehicle's."""
    ledgers = Ledgers(store.shelves)
    for ledger in ledgers.stored():
        sighting = store.get(ledger.sighting)
        is_expired = ledger.expires_ms <= now_ms()
        if not (is_expired or sighting) and _may_come_back(store, ledger):
            continue
        if is_expired or not sighting or (sighting.final and not ledger.holds_for(sighting)):
            ledgers.forget(ledger.sighting)
        else:
            settle(store, config, ledger, sighting)
            if sighting.lineage == ledger.likeness.lineage and Likeness.of(sighting) != ledger.likeness:
                ledgers.edit(sighting.id, partial(_like, sighting))


def erase(store: Store, key: str, dry_run: bool) -> list[Sighting]:
    """Gives the corrected sightings that were read as this plate, or given it, for the caller to remove.

    They are barred for good. Other sightings' histories lose the plate.
    """
    ledgers, doomed = Ledgers(store.shelves), []
    for ledger in ledgers.stored():
        sighting = store.get(ledger.sighting)
        if sighting and ledger.correction("plate") and key in _plate_keys(ledger, sighting):
            doomed.append(sighting)
        elif dry_run:
            continue
        elif not sighting or ledger.expires_ms <= now_ms():
            ledgers.forget(ledger.sighting)
        elif _without(key, ledger) != ledger:
            ledgers.edit(ledger.sighting, partial(_without, key))
    if not dry_run:
        Rules(store.shelves).bar(one.id for one in doomed)
    return doomed


def plates(store: Store) -> Iterator[str]:
    """The keys that corrections hold, which the index of plates may lack."""
    for ledger in Ledgers(store.shelves).stored():
        yield from filter(None, (ledger.likeness.plate_key, *(k for e in ledger.entries for k in _named(e))))


def disclosed(store: Store, key: str, sighting_ids: set[str]) -> File:
    """Another plate in an entry may be another person's, and so may a reason."""

    def shown(entry: Entry, value: str) -> str:
        return "(another plate)" if entry.kind == "plate" and plate_key(value) not in ("", key) else value

    rows = [
        {
            "sighting": ledger.sighting,
            "field": one.kind,
            "before": shown(one, one.before),
            "after": shown(one, one.after),
            "time": format_time(one.made.time_ms),
            "user": one.made.user,
            "undone": one.undone and format_time(one.undone.time_ms),
        }
        for ledger in Ledgers(store.shelves).stored()
        for one in ledger.entries
        if {ledger.sighting, one.other} & sighting_ids or key in _named(one)
    ]
    return "corrections.csv", map(str.encode, csv_lines(rows, _COLUMNS))


def _may_come_back(store: Store, ledger: Ledger) -> bool:
    """Processing a recording afresh begins by deleting its sightings."""
    run = store.run_of(ledger.recording) if ledger.recording else None
    if run is None or Rules(store.shelves).refresh().is_removed(ledger.recording):
        return False
    # It may have come back, and its run have finished, since it was missed.
    return not (run.finished and run.stream) or store.get(ledger.sighting) is not None


def _like(sighting: Sighting, ledger: Ledger | None) -> Ledger | None:
    return ledger and ledger.changed(likeness=Likeness.of(sighting))


def _plate_keys(ledger: Ledger, sighting: Sighting) -> set[str]:
    read = uncorrected(sighting)
    return {plate_key(one.plate or "") for one in (read, sighting, ledger.applied_to(read))}


def _named(entry: Entry) -> set[str]:
    return {plate_key(entry.before), plate_key(entry.after)} if entry.kind == "plate" else set()


def _without(key: str, ledger: Ledger | None) -> Ledger | None:
    def blanked(signature: Signature) -> Signature:
        texts = {"reason": signature.reason, "purpose": signature.purpose}
        return signature.changed(**{name: "" for name, text in texts.items() if spells(key, text)})

    if not ledger:
        return None
    entries = tuple(
        one.changed(
            before="" if key in _named(one) else one.before,
            made=blanked(one.made),
            undone=one.undone and blanked(one.undone),
        )
        for one in ledger.entries
        if not (one.kind == "plate" and plate_key(one.after) == key)
    )
    likeness = ledger.likeness.changed(plate_key="") if ledger.likeness.plate_key == key else ledger.likeness
    return ledger.changed(entries=entries, likeness=likeness)
