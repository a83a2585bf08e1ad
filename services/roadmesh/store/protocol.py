"""What every store does. Each read is of known keys or key ranges, so none needs a scan."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from roadmesh.domain.geohash import Span
from roadmesh.domain.patterns import Pattern
from roadmesh.domain.sighting import Sighting
from roadmesh.store.facts import Facts
from roadmesh.store.search import Search
from roadmesh.store.shelves import Shelves


@dataclass(frozen=True, slots=True)
class Run:
    """The latest processing of a recording."""

    stream: str
    lineage: str
    finished: bool
    settings: str = ""
    """Once finished: a hash of how this recording was placed and processed, whatever it was joined to."""


@dataclass(frozen=True, slots=True)
class Count:
    identified: int
    unidentified: int

    @property
    def vehicles(self) -> int:
        return self.identified + self.unidentified


class KeyRange(NamedTuple):
    """The geohashes from `first` to `last`, which lie in one cell, in each of these time buckets."""

    first: int
    last: int
    buckets: Sequence[int]


class Revision(NamedTuple):
    number: int
    stream: str
    lineage: str

    @classmethod
    def of(cls, sighting: Sighting) -> "Revision":
        return cls(sighting.revision, sighting.stream, sighting.lineage)

    def same_run(self, other: "Revision") -> bool:
        return self.stream == other.stream and self.lineage == other.lineage

    def is_behind(self, other: "Revision") -> bool:
        return self.same_run(other) and self.number < other.number

    def may_rewrite(self, stored: "Revision") -> bool:
        """A copy from an earlier run would take the new run's place, and be deleted as that finishes."""
        return self.same_run(stored) and self.number >= stored.number

    def replaces(self, old: "Revision | None") -> bool:
        """Each run numbers its revisions from 1, so numbers are compared only within a run."""
        return old is None or self.number > old.number or not self.same_run(old)


class Kept(NamedTuple):
    """What a store holds under an id."""

    revision: Revision
    expires_ms: int
    crop: bytes | None
    """As its row has it, which for one in shared storage is a mark."""


class Store(Protocol):
    """Any thread may call it. It raises UnavailableError when it cannot be read or written.

    "Oldest first" is by `time_ms`, and then by id.
    A write that fails, or whose process is killed, may be half done. Making the same call again completes it.
    """

    @property
    def name(self) -> str:
        """For messages: the data folder, or `Cassandra at HOST:PORT/keyspace`."""

    @property
    def exists(self) -> bool:
        """False for one that was opened without `create`, and has not been made."""

    @property
    def shelves(self) -> Shelves:
        """Writable wherever the store exists."""

    @property
    def retention_s(self) -> float:
        """How long it keeps a sighting that is first stored now. No read gives one that has expired."""

    def check(self) -> None:
        """One small read, for health checks."""

    def put(self, sightings: Iterable[Sighting], crops: Mapping[str, bytes] = {}) -> int:
        """Stores each that is new, or that `Revision.replaces` the one with its id, and counts the new.

        `crops` are JPEGs by sighting id. A revision with none keeps the last one from its own run.
        """

    def retract(self, sightings: Iterable[Sighting]) -> None:
        """Removes what these revisions replace, and keeps their runs' earlier revisions from coming back."""

    def rewrite(self, sightings: Iterable[Sighting]) -> None:
        """Replaces those held from the same run, unless with a later revision. Crops and expiries stay."""

    def remove(self, sighting_ids: Iterable[str]) -> None:
        """Deletes them and their crops, and leaves no note: a later `put` stores them as new."""

    def forget_plate(self, key: str) -> None:
        """After `remove` of all its sightings: takes the key out of the indexes of plates."""

    def expire(self) -> None:
        """Frees the disk of what has expired, shelves included."""

    def scrub(self) -> None:
        """Overwrites what has been deleted, as far as the store can."""

    def get(self, sighting_id: str) -> Sighting | None: ...

    def crop(self, sighting_id: str) -> bytes | None: ...

    def kept(self, sighting_ids: Iterable[str]) -> dict[str, Kept]:
        """Those that are stored or retracted."""

    def first_stored_ms(self, sighting_id: str) -> int | None:
        """By the wall clock. Later revisions and runs do not change it."""

    def begin_run(self, recordings: Sequence[str], stream: str, lineage: str) -> None:
        """Notes that this run is processing these recordings."""

    def finish_run(
        self, recordings: Sequence[str], stream: str, lineage: str, settings: Mapping[str, str] = {}
    ) -> None:
        """Deletes what other runs made of these recordings, and then marks the run finished.

        `settings` are by recording.
        """

    def run_of(self, recording: str) -> Run | None: ...

    def of_recordings(self, recordings: Sequence[str]) -> Iterator[Sighting]:
        """Oldest first."""

    def cells(self, first: int, last: int, camera: str | None) -> Mapping[int, int]:
        """The occupied cells from `first` to `last`, each with its longest stay in ms.

        This directory and `buckets` may still list what has since been emptied.
        """

    def buckets(self, cell: int, first: int, last: int, seen_from_ms: int) -> Sequence[int]:
        """The cell's buckets from `first` to `last` with a sighting last seen at or after `seen_from_ms`."""

    def in_bucket(self, bucket: int, spans: Sequence[Span], search: Search) -> Iterator[Sighting]:
        """The sightings in these geohash ranges that meet the search, oldest first."""

    def facts(self, ranges: Sequence[KeyRange], search: Search) -> Iterator[Facts]:
        """Of the sightings that meet the search. Here and above, the ranges are from its plan.

        Each batch holds whole buckets, the oldest come first, and none is empty.
        """

    def of_plate(self, key: str, search: Search) -> Iterator[Sighting]:
        """The sightings with this plate key that meet the search, oldest first."""

    def plates_like(self, pattern: Pattern) -> Iterator[str]:
        """The plate keys that match, each once. Here and below, some may no longer have a sighting."""

    def plates_near(self, key: str) -> Iterator[str]:
        """The plate keys for which `is_near` holds, each once."""
