"""Where an output lies on the shelves: a head, which is swapped, and the chunks and state that it names."""

import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count

from roadmesh.domain.batches import chunks
from roadmesh.domain.digest import digest
from roadmesh.domain.errors import UnavailableError
from roadmesh.store.shelves import Place, Shelves
from roadmesh.v1.stored_results_pb2 import StoredChunk, StoredOutput

CHUNK_ITEMS, CHUNK_BYTES = 4096, 256_000
ITEM_ROWS = 4096
"""Offsets leave room for an item to be this many rows."""
CHUNK_OFFSETS = CHUNK_ITEMS * ITEM_ROWS
_PREFIX = "results/1"
_SHELF_CHUNKS, _READ_CHUNKS = 128, 16
HEAD_SHELVES = [f"{_PREFIX}/heads/{number}" for number in range(64)]


class DisplacedError(UnavailableError):
    """Another writer has taken the output over, or it has been removed."""


def head_place(stream: str, lineage: str) -> Place:
    return HEAD_SHELVES[int(digest(stream, lineage), 16) % len(HEAD_SHELVES)], f"{stream}/{lineage}"


def packed(chunk: StoredChunk) -> bytes:
    return zlib.compress(chunk.SerializeToString(), 1)


def unpacked(value: bytes) -> StoredChunk:
    return StoredChunk.FromString(zlib.decompress(value))


@dataclass(frozen=True)
class Folder:
    """One edition of an output, as far as `head` has it."""

    shelves: Shelves
    head: StoredOutput

    @property
    def states(self) -> str:
        return f"{_PREFIX}/{self.head.edition}/states"

    def place(self, number: int) -> Place:
        turn = self.head.turns[bisect_right(self.head.turns, number, key=lambda turn: turn.first_chunk) - 1]
        return self._shelf(number // _SHELF_CHUNKS), f"{number:012}.{turn.writer}"

    def read(self, first: int) -> Iterator[tuple[int, StoredChunk | None]]:
        """None for one that has expired."""
        for numbers in chunks(range(first, self.head.chunks), _READ_CHUNKS):
            found = self.shelves.get_many(places := [self.place(number) for number in numbers])
            for number, place in zip(numbers, places, strict=True):
                yield number, unpacked(found[place]) if place in found else None

    def chunk_at(self, time_ms: int | None) -> int:
        """The first that is still stored and reaches this time."""

        def reaches(number: int) -> bool:
            value = self.shelves.get(*self.place(number))
            return value is not None and (time_ms is None or unpacked(value).items[-1].time_ms >= time_ms)

        return bisect_left(range(self.head.chunks), True, key=reaches)

    def everything(self, first: int = 0) -> Iterator[tuple[str, list[tuple[str, bytes]]]]:
        """Each shelf with its contents, those that were never committed included."""
        for number in count(first // _SHELF_CHUNKS):
            contents = list(self.shelves.scan(shelf := self._shelf(number)))
            if not contents and number * _SHELF_CHUNKS >= self.head.chunks:
                return
            yield shelf, contents

    def delete(self, places: Iterable[Place]) -> None:
        for shelf, key in places:
            self.shelves.delete(shelf, [key])

    def drop_states(self) -> None:
        if keys := [key for key, _ in self.shelves.scan(self.states)]:
            self.shelves.delete(self.states, keys)

    def _shelf(self, number: int) -> str:
        return f"{_PREFIX}/{self.head.edition}/{number}"
