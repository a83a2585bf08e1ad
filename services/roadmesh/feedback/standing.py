"""All the feedback that still has its sightings, for lists, exports and training."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from roadmesh.config import Config
from roadmesh.domain.sighting import Sighting
from roadmesh.domain.times import now_ms
from roadmesh.store import Store
from roadmesh.store.feedback import Ledgers
from roadmesh.store.ledger import COUNTED, SAME, Entry, Ledger


class Said(NamedTuple):
    sighting: Sighting
    ledger: Ledger


class Pair(NamedTuple):
    first: str
    second: str
    same: bool


def gather(store: Store, config: Config, admits: Callable[[Sighting], bool]) -> dict[str, Said]:
    """By sighting id. A verdict is left out unless both of its sightings are here."""
    found = {
        sighting.id: Said(sighting, ledger)
        for ledger in Ledgers(store.shelves).stored()
        if ledger.expires_ms > now_ms()
        and (sighting := store.get(ledger.sighting))
        and ledger.holds_for(sighting)
        and admits(sighting)
    }

    def shown(sighting: Sighting, entry: Entry) -> bool:
        if entry.other and (
            entry.other not in found or config.counts_only(found[entry.other].sighting.camera)
        ):
            return False
        return entry.kind in COUNTED or not config.counts_only(sighting.camera)

    return {
        id: Said(sighting, ledger.changed(entries=tuple(e for e in ledger.entries if shown(sighting, e))))
        for id, (sighting, ledger) in sorted(found.items())
    }


def pairs(said: dict[str, Said]) -> Iterator[Pair]:
    for id, (_, ledger) in said.items():
        yield from (Pair(id, one.other, one.after == SAME) for one in ledger.standing().values() if one.other)
