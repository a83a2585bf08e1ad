"""Turns an area and a period into the key ranges that a store must read."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from roadmesh.domain import geohash
from roadmesh.domain.geohash import Span
from roadmesh.domain.sighting import Sighting
from roadmesh.store.keys import bucket_of, cell_of, span_of
from roadmesh.store.protocol import KeyRange, Store
from roadmesh.store.search import Search

_DIRECTORY_READS = 8
# More ranges fit an area's edge more closely, but each costs a seek in every bucket.
_RANGES_PER_CELL = 4


def plan(store: Store, search: Search) -> list[KeyRange]:
    """Ranges that do not overlap, and that hold every match. The store filters out the rest exactly."""
    period = search.period
    rectangles = geohash.rectangles(search.area)
    cells: dict[int, int] = {}
    for first, last in geohash.cover(rectangles, _DIRECTORY_READS):
        cells.update(store.cells(cell_of(first), cell_of(last), search.camera))
    ranges = []
    for cell, longest_stay_ms in cells.items():
        inside = [part for whole in rectangles if (part := geohash.overlap(whole, span_of(cell)))]
        if not inside:
            continue
        # A sighting is filed under its first moment, which for a long stay is in an earlier bucket.
        earliest_ms = period.from_ms - (longest_stay_ms if period.present else 0)
        buckets = store.buckets(cell, bucket_of(earliest_ms), bucket_of(period.to_ms - 1), period.from_ms)
        if buckets:
            ranges += [KeyRange(*span, buckets) for span in geohash.cover(inside, _RANGES_PER_CELL)]
    return ranges


def by_bucket(ranges: Iterable[KeyRange]) -> list[tuple[int, list[Span]]]:
    """The same keys, as each bucket's geohash ranges, oldest bucket first."""
    spans = defaultdict(list)
    for first, last, buckets in ranges:
        span = (first, last)
        for bucket in buckets:
            spans[bucket].append(span)
    return sorted(spans.items())


def oldest_first(store: Store, search: Search) -> Iterator[Sighting]:
    for bucket, spans in by_bucket(plan(store, search)):
        yield from store.in_bucket(bucket, spans, search)
