"""Deletes a sighting's appearance with it, and notes the sightings whose appearance may have to be made."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Self

from roadmesh.domain.batches import chunks
from roadmesh.domain.sighting import Sighting
from roadmesh.store.appearances import Appearances
from roadmesh.store.layer import Layer

_AT_ONCE = 10_000


class Followed(Layer):
    """Where re-identification has never been used, a write costs one small read.

    That read comes after the write. So either it finds them on, or their first survey finds the write.
    """

    def __enter__(self) -> Self:
        super().__enter__()
        self._appearances = Appearances(self._store.shelves)
        return self

    def put(self, sightings: Iterable[Sighting], crops: Mapping[str, bytes] = {}) -> int:
        batch = list(sightings)
        new = self._store.put(batch, crops)
        # All but imported rows, which have no crop.
        self._note([one.id for one in batch if one.lineage or one.revision > 1 or one.id in crops])
        return new

    def rewrite(self, sightings: Iterable[Sighting]) -> None:
        for batch in chunks(sightings, _AT_ONCE):
            self._store.rewrite(batch)
            self._note([one.id for one in batch])

    def retract(self, sightings: Iterable[Sighting]) -> None:
        for batch in chunks(sightings, _AT_ONCE):
            with self._removing([one.id for one in batch]):
                self._store.retract(batch)

    def remove(self, sighting_ids: Iterable[str]) -> None:
        for ids in chunks(sighting_ids, _AT_ONCE):
            with self._removing(ids):
                self._store.remove(ids)

    def finish_run(
        self, recordings: Sequence[str], stream: str, lineage: str, settings: Mapping[str, str] = {}
    ) -> None:
        found = self._store.of_recordings(recordings) if self._appearances.are_on() else ()
        with self._removing([one.id for one in found if (one.stream, one.lineage) != (stream, lineage)]):
            self._store.finish_run(recordings, stream, lineage, settings)

    def _note(self, ids: Sequence[str]) -> None:
        if ids and self._appearances.are_on():
            self._appearances.stale.note(ids)

    @contextmanager
    def _removing(self, ids: Sequence[str]) -> Iterator[None]:
        """First, while the sightings can lead a second try to them, and again for one made meanwhile.

        The note brings back that of a sighting which stays, as one does whose retraction is out of date.
        """
        try:
            self._delete(ids)
            yield
            self._delete(ids)
        finally:
            self._note(ids)

    def _delete(self, ids: Sequence[str]) -> None:
        if ids and self._appearances.are_on():
            self._appearances.delete(ids)
