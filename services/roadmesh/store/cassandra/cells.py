"""Reads of `by_cell`, a page at a time."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from roadmesh.domain.batches import chunks
from roadmesh.domain.period import ALWAYS
from roadmesh.store.cassandra import directories
from roadmesh.store.cassandra.cluster import Cluster
from roadmesh.store.cassandra.columns import NUMBERS, Sieve, numbers_of, vehicles_of
from roadmesh.store.cassandra.directories import ERA_SHIFT
from roadmesh.store.cassandra.numbering import Numbering
from roadmesh.store.cassandra.session import KEYS_PER_READ, Request
from roadmesh.store.facts import Facts
from roadmesh.store.keys import cell_of
from roadmesh.store.protocol import KeyRange
from roadmesh.store.search import Search

BATCH_PARTITIONS = 300
"""If all are full, 3 million sightings: 150 MB as `Facts`."""
_ROWS_AT_ONCE = 5000
# The filtering is of one range of each partition that is named.
_SELECT = """
    SELECT %s FROM {keyspace}.by_cell
    WHERE cell = ? AND bucket IN ? AND shard = ? AND geohash >= ? AND geohash <= ?
    AND time_ms >= ? AND time_ms < ? ALLOW FILTERING"""


class Part(NamedTuple):
    """A range of geohashes in one shard of some bucket."""

    cell: int
    shard: int
    first: int
    last: int


class Page(NamedTuple):
    numbers: NDArray[np.void]
    kind: NDArray[np.int64]
    values: list[Any]


class CellRead:
    """The sightings in some ranges that meet a search."""

    def __init__(self, cluster: Cluster, ranges: Sequence[KeyRange], search: Search) -> None:
        self._cluster, self._search = cluster, search
        self._sieve = Sieve(search)
        self._parts: dict[int, list[Part]] = defaultdict(list)
        shards = self._shards(ranges)
        for first, last, buckets in ranges:
            for bucket in buckets:
                for shard in shards.get((cell := cell_of(first), bucket), ()):
                    self._parts[bucket].append(Part(cell, shard, first, last))

    def sightings(self) -> Iterator[str]:
        """As stored."""
        return (text for page in self._pages(self._parts, texts=True) for text in page.values)

    def facts(self) -> Iterator[Facts]:
        numbering = Numbering()
        for window in self._windows():
            pages = [(numbering.of(keys), *rest) for *rest, keys in self._pages(window, kinds=True)]
            if pages:
                vehicle, numbers, kind = map(np.concatenate, zip(*pages, strict=True))
                columns = (numbers[name].copy() for name in NUMBERS.names or ())
                yield Facts._make((vehicle, *columns, kind, self._sieve.kinds, numbering.plate_key))

    def _windows(self) -> Iterator[list[int]]:
        """Runs of buckets with few enough partitions to bound a batch, unless one bucket has more."""
        window: list[int] = []
        partitions = 0
        for bucket in sorted(self._parts):
            its = len({part[:2] for part in self._parts[bucket]})
            if window and partitions + its > BATCH_PARTITIONS:
                yield window
                window, partitions = [], 0
            window.append(bucket)
            partitions += its
        yield window

    def _pages(self, buckets: Iterable[int], kinds: bool = False, texts: bool = False) -> Iterator[Page]:
        """Their values are vehicle keys, or with `texts` whole sightings. None is empty."""
        kinds = kinds or self._sieve.tests_traits
        columns = ", ".join(compress(("facts", "traits", "sighting"), (True, kinds, texts)))
        with self._cluster.session() as session:
            for rows in chunks(session.read(self._requests(buckets, columns)), _ROWS_AT_ONCE):
                blobs, *others = zip(*rows, strict=True)
                numbers, kind = numbers_of(blobs), np.zeros(len(rows), np.int64)
                if kinds:
                    kind = np.fromiter(map(self._sieve.kind_of, others[0]), np.int64, len(rows))
                if (kept := self._sieve.admits(numbers) & (kind >= 0)).any():
                    values = list(compress(others[-1] if texts else blobs, kept.tolist()))
                    yield Page(numbers[kept], kind[kept], values if texts else vehicles_of(values))

    def _requests(self, buckets: Iterable[int], columns: str) -> Iterator[Request]:
        buckets_of = defaultdict(list)
        for bucket in buckets:
            for part in self._parts[bucket]:
                buckets_of[part].append(bucket)
        cql, times = _SELECT % columns, first_seen(self._search)
        for (cell, *rest), its in buckets_of.items():
            yield from ((cql, (cell, few, *rest, *times)) for few in chunks(its, KEYS_PER_READ))

    def _shards(self, ranges: Sequence[KeyRange]) -> dict[tuple[int, int], set[int]]:
        """By cell and bucket."""
        wanted: dict[int, set[int]] = defaultdict(set)
        for first, _, buckets in ranges:
            wanted[cell_of(first)].update(buckets)
        cells, requests = {}, []
        for cell, its in wanted.items():
            for era in {bucket >> ERA_SHIFT for bucket in its}:
                cells[(directory := directories.buckets(cell, era)).name] = cell
                requests.append(directory.select_named(min(its), max(its)))
        shards = defaultdict(set)
        with self._cluster.session() as session:
            for name, bucket, shard in session.read(requests):
                shards[cells[name], bucket].add(shard)
        return shards


def first_seen(search: Search) -> tuple[int, int]:
    """The part of the exact test that the server makes."""
    return ALWAYS.from_ms if search.period.present else search.period.from_ms, search.period.to_ms
