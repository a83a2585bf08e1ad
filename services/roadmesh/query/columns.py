"""Millions of sightings as arrays, a bounded batch at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from roadmesh.domain.geo import EARTH_RADIUS_M
from roadmesh.store import Store
from roadmesh.store.facts import Kind
from roadmesh.store.planner import plan
from roadmesh.store.protocol import KeyRange
from roadmesh.store.search import Search

BATCH_ROWS = 400_000
"""What one batch hands on to the next is sorted again with it, so small batches would be slow."""
NO_CAMERA = -1

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
_Table = TypeVar("_Table", bound=tuple[Any, ...])


class Rows(NamedTuple):
    """As in Facts."""

    vehicle: Ints
    time_ms: Ints
    last_seen_ms: Ints
    lat: Floats
    lon: Floats
    kind: Ints


def take(table: _Table, which: Ints | Flags | slice) -> _Table:
    """These rows of a named tuple of columns."""
    return type(table)(*(column[which] for column in table))


def joined(tables: Sequence[_Table]) -> _Table:
    return type(tables[0])(*map(np.concatenate, zip(*tables, strict=True)))


def firsts(values: NDArray[Any]) -> Flags:
    """Where each run of equal values begins."""
    flags = np.ones(len(values), bool)
    flags[1:] = values[1:] != values[:-1]
    return flags


def lasts(begins: Flags) -> Flags:
    """Where the runs end that begin here."""
    return np.roll(begins, -1)


def running_max(values: Ints, begins: Flags) -> Ints:
    """It starts afresh with each run, which is lifted above those before it. There must be a value."""
    span = int(values.max()) - int(values.min()) + 1
    if span * len(values) >= 2**62:
        distinct, ranks = np.unique(values, return_inverse=True)
        return distinct[running_max(ranks, begins)]
    lift = np.cumsum(begins) * span
    highest: Ints = np.maximum.accumulate(values + lift) - lift
    return highest


class Reading:
    """One read of a store's facts. Each batch's sightings began later than those of the batch before."""

    def __init__(
        self,
        store: Store,
        search: Search,
        ranges: Sequence[KeyRange] | None = None,
        cameras: dict[str, int] | None = None,
    ) -> None:
        self._facts = store.facts(plan(store, search) if ranges is None else ranges, search)
        self.cameras = {} if cameras is None else cameras
        """Their numbers, from 0 up. Two readings may share them."""
        self.kinds: Sequence[Kind] = ()
        self.plate_key: Callable[[int], str]
        """From the first batch on."""
        self.camera = np.empty(0, np.int64)
        """By kind: its camera's number, or NO_CAMERA."""
        self.at_fixed_camera = np.empty(0, bool)
        """By kind."""

    def __iter__(self) -> Iterator[Rows]:
        parts: list[Rows] = []
        size = 0
        for facts in self._facts:
            self.kinds, self.plate_key = facts.kinds, facts.plate_key
            parts.append(Rows(*(getattr(facts, name) for name in Rows._fields)))
            size += len(facts.vehicle)
            if size >= BATCH_ROWS:
                yield self._batch(parts)
                size = 0
        if parts:
            yield self._batch(parts)

    def _batch(self, parts: list[Rows]) -> Rows:
        numbers = [
            NO_CAMERA if kind.camera is None else self.cameras.setdefault(kind.camera, len(self.cameras))
            for kind in self.kinds
        ]
        self.camera = np.array(numbers, np.int64)
        self.at_fixed_camera = (self.camera != NO_CAMERA) & [not kind.mobile for kind in self.kinds]
        rows = joined(parts)
        parts.clear()
        return rows


def in_order(rows: Rows, group: Ints) -> Ints:
    """The order by group and then by time. It does not depend on the order in which a store gave them."""
    order = np.lexsort((rows.time_ms, group))
    alone = firsts(group[order]) | firsts(rows.time_ms[order])
    tied = ~(alone & lasts(alone))
    ties = take(rows, order[tied])
    by_place = np.lexsort((ties.lon, ties.lat, ties.last_seen_ms, ties.time_ms, group[order[tied]]))
    order[tied] = order[tied][by_place]
    return order


class Pairs(NamedTuple):
    first: Rows
    second: Rows
    until_ms: int
    """No later pair's second sighting begins before this."""

    @property
    def gap_s(self) -> Floats:
        gap_s: Floats = np.maximum(0, self.second.time_ms - self.first.last_seen_ms) / 1000
        return gap_s

    @property
    def distance_m(self) -> Floats:
        return distances_m(self.first.lat, self.first.lon, self.second.lat, self.second.lon)


def successive(batches: Iterable[Rows], memory_ms: int, from_latest: bool = False) -> Iterator[Pairs]:
    """Each sighting with the vehicle's one before, by vehicle and time. It forgets after `memory_ms`.

    With `from_latest` the one before is the one that ended last, as in `doubts.moves`.
    """
    held: list[Rows] = []
    for batch in batches:
        if not len(batch.vehicle):
            continue
        rows = joined([*held, take(batch, in_order(batch, batch.vehicle))])
        held.clear()
        order = np.argsort(rows.vehicle, kind="stable")
        begins, reference = firsts(rows.vehicle[order]), order
        if from_latest:
            ends_ms = rows.last_seen_ms[order]
            is_latest = ends_ms == running_max(ends_ms, begins)
            reference = order[np.maximum.accumulate(np.where(is_latest, np.arange(len(order)), 0))]
        until_ms, follows, kept = int(batch.time_ms.max()), np.flatnonzero(~begins), reference[lasts(begins)]
        pairs = Pairs(take(rows, reference[follows - 1]), take(rows, order[follows]), until_ms)
        held.append(take(rows, kept[rows.last_seen_ms[kept] >= until_ms - memory_ms]))
        del rows
        yield pairs


def distances_m(lat1: Floats, lon1: Floats, lat2: Floats, lon2: Floats) -> Floats:
    """As `geo.distance_m`."""
    narrowing = np.cos(np.radians(lat1)) * np.cos(np.radians(lat2))
    north, east = np.sin(np.radians(lat2 - lat1) / 2), np.sin(np.radians(lon2 - lon1) / 2)
    metres: Floats = 2 * EARTH_RADIUS_M * np.arcsin(np.minimum(1, np.sqrt(north**2 + narrowing * east**2)))
    return metres


def sorted_together(parts: list[Ints]) -> Ints:
    """Empties the list, so that its arrays are freed before the sort."""
    values = np.concatenate([np.empty(0, np.int64), *parts])
    parts.clear()
    values.sort()
    return values
