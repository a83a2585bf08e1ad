"""Reads, opens and removes the outputs of nodes."""

import secrets
from collections.abc import Collection, Iterator

from roadmesh.config import Config
from roadmesh.domain.times import now_ms
from roadmesh.store.amendments import Amendment
from roadmesh.store.results.censoring import Censor
from roadmesh.store.results.clocks import as_taken_in
from roadmesh.store.results.filing import (
    CHUNK_OFFSETS,
    HEAD_SHELVES,
    ITEM_ROWS,
    DisplacedError,
    Folder,
    head_place,
)
from roadmesh.store.results.purging import censor_chunks, censor_states, sightings_of
from roadmesh.store.results.rows import ANONYMOUS, SIGHTINGS, Row, values_of
from roadmesh.store.results.writer import Writer
from roadmesh.store.rules import Rules
from roadmesh.store.shelves import Shelves, change
from roadmesh.v1.stored_results_pb2 import StoredChunk, StoredOutput

_DAY_S = 86_400


class Results:
    """Any thread or process may call it. Offsets rise, with holes."""

    def __init__(self, shelves: Shelves, config: Config) -> None:
        self.shelves, self.config = shelves, config
        self.keep_s = config.retention_days * _DAY_S

    def about(self, stream: str, lineage: str) -> StoredOutput | None:
        head = StoredOutput.FromString(self.shelves.get(*head_place(stream, lineage)) or b"")
        return head if head.expires_ms > now_ms() else None

    def writer(self, stream: str, lineage: str, new: StoredOutput) -> Writer:
        """It goes on with what is stored, or else begins an output that `new` describes."""
        old = self.shelves.get(*(place := head_place(stream, lineage)))
        head = StoredOutput.FromString(old or b"")
        if head.expires_ms <= now_ms():
            self._remove(stream, lineage, head.edition)
            old = None
            head.CopyFrom(new)
            head.edition = secrets.token_hex(12)
        return Writer(self.shelves, place, old, head, self.keep_s)

    def rows(
        self,
        stream: str,
        lineage: str,
        node: str = "",
        types: Collection[str] = (),
        from_ms: int | None = None,
        to_ms: int | None = None,
        after: int = -1,
    ) -> Iterator[Row]:
        """In the order they were written. With no `types`, those of the node's first."""
        if not (head := self.about(stream, lineage)):
            return
        types = types or head.types[:1]
        first = max(
            after, 0, 0 if from_ms is None else Folder(self.shelves, head).chunk_at(from_ms) * CHUNK_OFFSETS
        )
        for offset, item in self.items(head, first - first % ITEM_ROWS):
            # A sighting is written when it ends, and has the time at which it began.
            if to_ms is not None and item.time_ms >= to_ms and SIGHTINGS not in types:
                return
            values = values_of(item, head.camera) if item.type in types else ()
            for place, (time_ms, key, value) in enumerate(values, offset):
                if (
                    place > after
                    and (from_ms is None or from_ms <= time_ms)
                    and (to_ms is None or time_ms < to_ms)
                ):
                    yield Row(place, head.camera, time_ms, node, item.type, key, value)

    def items(
        self, head: StoredOutput, offset: int = 0, whole: bool = False
    ) -> Iterator[tuple[int, StoredChunk.Item]]:
        """From `offset` on. With `whole`, a part that is gone raises DisplacedError."""
        folder, first = Folder(self.shelves, head), offset // CHUNK_OFFSETS
        if head.whole_until_ms <= now_ms() and not whole and first + 1 < head.chunks:
            first = max(first, folder.chunk_at(None))
        for number, chunk in folder.read(first):
            if chunk is None and whole:
                raise DisplacedError("a part of the stored results has expired or was removed")
            for position, item in enumerate(chunk.items if chunk else ()):
                if item.value and (place := number * CHUNK_OFFSETS + position * ITEM_ROWS) >= offset:
                    yield place, item

    def offset_at(self, stream: str, lineage: str, time_ms: int) -> int:
        """That of the first record at or after this time, or else the end."""
        if not (head := self.about(stream, lineage)):
            return 0
        items = self.items(head, Folder(self.shelves, head).chunk_at(time_ms) * CHUNK_OFFSETS)
        return next((offset for offset, item in items if item.time_ms >= time_ms), self.end_of(head))

    def end_offset(self, stream: str, lineage: str) -> int:
        """No later record has a lower one."""
        head = self.about(stream, lineage)
        return self.end_of(head) if head else 0

    @staticmethod
    def end_of(head: StoredOutput) -> int:
        return head.chunks * CHUNK_OFFSETS

    def remove(self, stream: str, lineage: str) -> None:
        head = StoredOutput.FromString(self.shelves.get(*head_place(stream, lineage)) or b"")
        self._remove(stream, lineage, head.edition)

    def expire(self) -> None:
        """Chunks and states expire by themselves. This takes the heads that are left."""
        for stream, lineage, head in self._outputs():
            if head.expires_ms <= now_ms():
                self._remove(stream, lineage, head.edition)

    def remove_recording(self, recording: str) -> None:
        """All that was made of any stream that it is a part of."""
        for stream, lineage, head in self._outputs():
            if recording in head.recordings:
                self._remove(stream, lineage, head.edition)

    def remove_period(self, camera: str, from_ms: int, to_ms: int, number: int = 0) -> None:
        """By the clock as the amendments before that `number` have set it."""
        rules = Rules(self.shelves).refresh()
        removal = Amendment(number=number, camera=camera, from_ms=from_ms, to_ms=to_ms, remove=True)
        for stream, lineage, head in self._outputs():
            for span in as_taken_in(rules, removal, head.recordings) if head.camera == camera else ():
                self._cut(stream, lineage, head, *span)

    def naming(self, plate_key: str, sighting_ids: Collection[str] = ()) -> Iterator[Row]:
        """The rows that `erase` would take."""
        folders, censor = self._suspects(plate_key, sighting_ids)
        for folder in folders:
            for offset, item in self.items(folder.head):
                before = list(values_of(item, folder.head.camera))
                if before and censor.takes_from(item):
                    after = list(values_of(item, folder.head.camera)) if item.value else []
                    for time_ms, key, value in (row for row in before if row not in after):
                        yield Row(offset, folder.head.camera, time_ms, "", item.type, key, value)

    def erase(self, plate_key: str, sighting_ids: Collection[str] = (), dry_run: bool = False) -> int:
        """Counts the rows. Call it after `Rules.erase`, which keeps writers from adding more."""
        (folders, censor), count = self._suspects(plate_key, sighting_ids), 0
        # Sightings last, so that a second attempt still finds the ids by which the rest is known.
        for folder in sorted(folders, key=lambda folder: SIGHTINGS in folder.head.types):
            if not dry_run:
                censor_states(folder, censor)
            count += censor_chunks(folder, censor, folder.chunk_at(None), dry_run)
        return count

    def _cut(self, stream: str, lineage: str, head: StoredOutput, from_ms: int, to_ms: int) -> None:
        """A finished output that lies within the period goes whole. Others keep their other records."""
        if head.last_ms < from_ms or to_ms <= head.first_ms:
            return
        if head.finished and from_ms <= head.first_ms and head.last_ms < to_ms:
            self._remove(stream, lineage, head.edition)
            return
        change(self.shelves, *head_place(stream, lineage), _holed)
        folder = Folder(self.shelves, head)
        censor_chunks(folder, Censor(periods=[(from_ms, to_ms)]), folder.chunk_at(from_ms))
        if head.last_ms < to_ms:
            folder.drop_states()

    def _suspects(self, plate_key: str, sighting_ids: Collection[str]) -> tuple[list[Folder], Censor]:
        heads = [head for *_, head in self._outputs() if set(head.types) - set(ANONYMOUS)]
        folders, by_plate = (
            [Folder(self.shelves, head) for head in heads],
            Censor(lambda key, _: key == plate_key),
        )
        ids = {*sighting_ids, *(id for folder in folders for id in sightings_of(folder, by_plate))}
        return folders, Censor(by_plate.is_erased, ids - {""})

    def _outputs(self) -> Iterator[tuple[str, str, StoredOutput]]:
        for shelf in HEAD_SHELVES:
            for key, value in list(self.shelves.scan(shelf)):
                stream, _, lineage = key.rpartition("/")
                yield stream, lineage, StoredOutput.FromString(value)

    def _remove(self, stream: str, lineage: str, edition: str) -> None:
        """The head is first marked as expired, which hides it, stops its writer, and outlasts a kill."""
        place = head_place(stream, lineage)
        while (old := self.shelves.get(*place)) and (head := StoredOutput.FromString(old)).edition == edition:
            head.expires_ms = 0
            if self.shelves.swap(*place, old, marked := head.SerializeToString()):
                folder = Folder(self.shelves, head)
                for shelf, contents in folder.everything():
                    self.shelves.delete(shelf, [key for key, _ in contents])
                folder.drop_states()
                self.shelves.swap(*place, marked, None)


def _holed(value: bytes | None) -> bytes | None:
    head = StoredOutput.FromString(value or b"")
    head.holed = True
    return value and head.SerializeToString()
