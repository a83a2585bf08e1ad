"""Keeps sightings' crops in shared storage: one object each, which is named by the sighting's id alone.

The row holds a mark in place of the JPEG, so a crop is given out only while its sighting is.
Writes go in this order, so that any may be the last before a crash:

1. A note of when the object is due, by which one with no row is still deleted.
2. The object.
3. The row. Until it is there the store counts the revision as new, so a replay writes all three again.
"""

import hashlib
import logging
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from roadmesh.config.storage import Storage
from roadmesh.domain.batches import chunks
from roadmesh.domain.digest import digest
from roadmesh.domain.errors import UnavailableError
from roadmesh.domain.sighting import Sighting
from roadmesh.domain.times import now_ms
from roadmesh.store import crop_dues
from roadmesh.store.layer import Layer
from roadmesh.store.protocol import Kept, Revision, Store

if TYPE_CHECKING:
    from roadmesh.storage import Blobs

MARK = b"in storage:"  # No JPEG begins so.
_AT_ONCE = 10_000
_SPARE_MS = 1000  # Cassandra counts whole seconds.

logger = logging.getLogger(__name__)


def crop_name(sighting_id: str) -> str:
    key = digest(sighting_id)
    return f"crops/{key[:3]}/{key}.jpg"


class StoredCrops(Layer):
    """With no `storage` it adds nothing, but will not pass over what is there."""

    def __init__(self, opened: AbstractContextManager[Store], storage: Storage | None) -> None:
        super().__init__(opened)
        self._blobs: Blobs | None = None
        if storage:
            from roadmesh import storage as shared

            self._blobs = shared.Blobs(storage)

    def put(self, sightings: Iterable[Sighting], crops: Mapping[str, bytes] = {}) -> int:
        if not self._blobs:
            return self._store.put(sightings, crops)
        batch = list(sightings)
        kept = self._store.kept({one.id for one in batch})
        last = {id: old.revision for id, old in kept.items()}
        marks: dict[str, bytes] = {}
        dropped = set()
        for sighting in batch:
            revision, old = Revision.of(sighting), last.get(id := sighting.id)
            if revision.replaces(old):
                last[id] = revision
                if crops.get(id):
                    marks[id] = MARK + hashlib.blake2s(crops[id], digest_size=12).digest()
                elif old and not revision.same_run(old) and _is_marked(kept.get(id)):
                    dropped.add(id)
        self._delete(dropped)
        # A parked car's revisions all carry the same crop.
        written = {id: old.crop for id, old in kept.items() if old.revision.same_run(last[id])}
        changed = [id for id, mark in marks.items() if written.get(id) != mark]
        new_ms = now_ms() + round(self._store.retention_s * 1000) + _SPARE_MS
        first = (id for id in changed if not _is_marked(kept.get(id)))
        dues_ms = {id: kept[id].expires_ms if id in kept else new_ms for id in first}
        crop_dues.note(self._store.shelves, dues_ms)
        self._blobs.put_many({crop_name(id): crops[id] for id in changed})
        new = self._store.put(batch, marks)
        # Another writer may have retracted one meanwhile.
        self._delete([id for id, now in self._store.kept(changed).items() if not _is_marked(now)])
        return new

    def retract(self, sightings: Iterable[Sighting]) -> None:
        for batch in chunks(sightings, _AT_ONCE):
            gone = []
            if self._blobs and crop_dues.any_noted(self._store.shelves):
                last = {id: old.revision for id, old in self._store.kept({one.id for one in batch}).items()}
                gone = [one.id for one in batch if Revision.of(one).replaces(last.get(one.id))]
            self._delete(gone)
            self._store.retract(batch)
            self._delete(gone)

    def remove(self, sighting_ids: Iterable[str]) -> None:
        """Objects go first, while their rows can lead a second try to them.

        They go again afterwards, for a writer that came between, or that crashed before its row.
        """
        for ids in chunks(sighting_ids, _AT_ONCE):
            if crop_dues.any_noted(self._store.shelves):
                self._delete(self._marked(ids))
            self._store.remove(ids)
            if self._blobs and crop_dues.any_noted(self._store.shelves):
                self._delete(ids)

    def finish_run(
        self, recordings: Sequence[str], stream: str, lineage: str, settings: Mapping[str, str] = {}
    ) -> None:
        if crop_dues.any_noted(self._store.shelves):
            found = self._store.of_recordings(recordings)
            others = [one.id for one in found if (one.stream, one.lineage) != (stream, lineage)]
            for ids in chunks(others, _AT_ONCE):
                self._delete(self._marked(ids))
        self._store.finish_run(recordings, stream, lineage, settings)

    def expire(self) -> None:
        """An outage of the storage must not hold up the deleting of everything else."""
        self._store.expire()
        try:
            for ids in crop_dues.due(self._store.shelves):
                # The same id may have been removed, and stored again with a later expiry.
                later = {id: now.expires_ms for id, now in self._store.kept(ids).items() if _is_marked(now)}
                crop_dues.note(self._store.shelves, later)
                self._delete([id for id in ids if id not in later])
        except UnavailableError as error:
            logger.warning("Crops that have expired could not be deleted this time: %s", error)

    def crop(self, sighting_id: str) -> bytes | None:
        held = self._store.crop(sighting_id)
        if not (held and held.startswith(MARK)):
            return held
        blobs, name = self._needed(), crop_name(sighting_id)
        if (jpeg := blobs.get(name)) is None and self._store.crop(sighting_id):
            logger.warning("storage %s has no %s, which the store lists", blobs.name, name)
        return jpeg

    def _marked(self, ids: Sequence[str]) -> list[str]:
        return [id for id, kept in self._store.kept(ids).items() if _is_marked(kept)]

    def _delete(self, ids: Iterable[str]) -> None:
        if names := [crop_name(id) for id in ids]:
            self._needed().delete(names)

    def _needed(self) -> "Blobs":
        if not self._blobs:
            raise UnavailableError(
                f"{self._store.name} keeps crops in shared storage; give the --config that has its `storage`"
            )
        return self._blobs


def _is_marked(kept: Kept | None) -> bool:
    return bool(kept and kept.crop and kept.crop.startswith(MARK))
