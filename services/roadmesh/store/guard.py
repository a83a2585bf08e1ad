"""The one way into a store. It holds every write to amendments, corrections, erasures and count-only mode."""

import json
import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Self

from roadmesh.config import Config
from roadmesh.domain.batches import chunks
from roadmesh.domain.digest import digest
from roadmesh.domain.plates import plate_key
from roadmesh.domain.sighting import Sighting
from roadmesh.store import blanks
from roadmesh.store.corrected import Corrected
from roadmesh.store.feedback import Ledgers
from roadmesh.store.layer import Layer
from roadmesh.store.ledger import Ledger, uncorrected
from roadmesh.store.protocol import Revision, Store
from roadmesh.store.rules import Rules
from roadmesh.store.search import Search

BARRED = "barred"
"""Notes of a camera, a recording and refused ids, until the log and the latest frames are rid of them."""

_STREAMED, _IN_MEMORY = 10_000, 250_000

logger = logging.getLogger(__name__)


class Guard(Layer):
    def __init__(self, opened: AbstractContextManager[Store], config: Config) -> None:
        super().__init__(opened)
        self._config = config
        self._strips = config.count_only or any(camera.count_only for camera in config.cameras.values())
        self._warned: set[str] = set()

    def __enter__(self) -> Self:
        super().__enter__()
        self._rules = Rules(self._store.shelves)
        self._corrected = Corrected(self._store.shelves)
        return self

    def put(self, sightings: Iterable[Sighting], crops: Mapping[str, bytes] = {}) -> int:
        size = _IN_MEMORY if isinstance(sightings, Sequence) else _STREAMED
        return sum(self._put(batch, crops) for batch in chunks(sightings, size))

    def rewrite(self, sightings: Iterable[Sighting]) -> None:
        """Whatever its caller read before a correction or an amendment, neither is lost."""
        for batch in chunks(sightings, _STREAMED):
            version = self._version()
            self._store.rewrite(batch := self._admitted(batch))
            self._recheck(batch, version)

    def remove(self, sighting_ids: Iterable[str]) -> None:
        """Their feedback goes too. What a crash leaves of it is given to nobody, and the sweep takes it."""
        for ids in chunks(sighting_ids, _STREAMED):
            self._store.remove(ids)
            self._corrected.refresh()
            for id in self._corrected.ledgers(ids):
                Ledgers(self._store.shelves).forget(id)

    def _put(self, batch: list[Sighting], crops: Mapping[str, bytes]) -> int:
        if self._strips:
            batch, crops = self._stripped(batch, crops)
        if any(version := self._version()):
            batch = self._admitted(batch)
        new = self._store.put(batch, crops) if batch else 0
        self._recheck(batch, version)
        return new

    def _version(self) -> tuple[int, int]:
        return self._rules.refresh().version, self._corrected.refresh()

    def _recheck(self, batch: Sequence[Sighting], version: tuple[int, int]) -> None:
        """A rule or a correction is published before the store is searched for what it covers.

        So either that search has found this write, or the change shows here.
        """
        while batch and version != (now := self._version()):
            ids = {one.id for one in batch}
            if now[0] == version[0]:
                ids = set(self._corrected.ledgers(ids))
            version, stored = now, [one for id in ids if (one := self._store.get(id))]
            unchanged = set(stored)
            self._store.rewrite(one for one in self._admitted(stored) if one not in unchanged)

    def _allowed(self, sighting: Sighting, ledger: Ledger | None) -> Sighting | None:
        """Erasure tests the plate as it was read, and as it was corrected."""
        plain = self._rules.applied_to(uncorrected(sighting))
        if not (plain and ledger):
            return plain
        corrected = ledger.applied_to(plain, self._config.counts_only(plain.camera))
        if self._rules.applied_to(corrected) is None:
            self._rules.bar([sighting.id])
            return None
        return corrected

    def _admitted(self, batch: Sequence[Sighting]) -> list[Sighting]:
        """The last revision decides. An earlier one may have no plate, and yet its crop shows it."""
        kept: list[Sighting] = []
        barred: dict[str, Sighting] = {}
        ledgers = self._corrected.ledgers(one.id for one in batch)
        for sighting in batch:
            if amended := self._allowed(sighting, ledgers.get(sighting.id)):
                kept.append(amended)
                if sighting.id in barred and sighting.revision > barred[sighting.id].revision:
                    del barred[sighting.id]
            else:
                barred[sighting.id] = sighting
        if not barred:
            return kept
        self._bar(list(barred.values()))
        return [sighting for sighting in kept if sighting.id not in barred]

    def _bar(self, sightings: Sequence[Sighting]) -> None:
        stored = {one.id: old for one in sightings if (old := self._store.get(one.id))}
        sightings = [one for one in sightings if not _outlasts(stored.get(one.id), one)]
        doomed = [stored[one.id] for one in sightings if one.id in stored]
        note_barred(self._store, sightings)
        blanks.note_erased(self._store, filter(self._rules.is_erased, map(uncorrected, sightings)))
        self.remove(one.id for one in sightings)
        for key in {plate_key(one.plate or "") for one in doomed if one.plate}:
            if next(self._store.of_plate(key, Search()), None) is None:
                self._store.forget_plate(key)
        for source in {one.source or f"Camera {one.camera}" for one in sightings} - self._warned:
            self._warned.add(source)
            logger.warning("%s: sightings that were erased, or removed with `amend`, are left out", source)

    def _stripped(
        self, batch: Sequence[Sighting], crops: Mapping[str, bytes]
    ) -> tuple[list[Sighting], Mapping[str, bytes]]:
        bare = {one.id for one in batch if self._config.counts_only(one.camera)}
        stripped = [replace(one, plate=None, confidence=None) if one.id in bare else one for one in batch]
        return stripped, {id: crop for id, crop in crops.items() if id not in bare}


def note_barred(store: Store, sightings: Iterable[Sighting]) -> None:
    """Many to a note, because Cassandra will not read a shelf from which 100,000 keys were deleted."""
    ids = defaultdict(list)
    for one in sightings:
        if one.lineage and one.camera:  # An imported row has no lineage, and was in no log or frame.
            ids[one.camera, one.recording].append(one.id)
    if notes := {digest(own): json.dumps([*source, own]).encode() for source, own in ids.items()}:
        store.shelves.put(BARRED, notes, store.retention_s)


def _outlasts(stored: Sighting | None, barred: Sighting) -> bool:
    """A later revision that corrected a misreading does, and so does another file's copy of a row."""
    if stored is None:
        return False
    return Revision.of(barred).is_behind(Revision.of(stored)) or stored.recording != barred.recording
