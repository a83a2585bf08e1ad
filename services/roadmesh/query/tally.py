"""Counts by kind and by step, in one read."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from roadmesh.domain.period import Period
from roadmesh.query.columns import Ints, Reading, Rows, firsts, lasts, running_max
from roadmesh.query.queries import distinct
from roadmesh.query.question import Scope
from roadmesh.store.facts import Kind
from roadmesh.v1 import query_pb2 as pb

_MOTION = {False: "moving", True: "parked", None: "motion_unknown"}


def tally(scope: Scope, split: bool, edges_ms: Sequence[int]) -> pb.CountResponse:
    reading, vehicles = Reading(scope.store, scope.search), _VehiclesByKind()
    steps = _Steps(np.array(edges_ms, np.int64), scope.search.period)
    for rows in reading:
        vehicles.add(rows, reading.kinds)
        if edges_ms:
            steps.add(rows)
    everyone = vehicles.of(vehicles.kinds)
    unidentified = int(np.searchsorted(everyone, 0))
    response = pb.CountResponse(identified=len(everyone) - unidentified, unidentified=unidentified)
    del everyone
    if split:
        response.split.CopyFrom(_split(vehicles))
    if len(edges_ms) > 1:
        shares = scope.coverage.watched_steps(steps.edges_ms).tolist()
        for (from_ms, to_ms), count, watched in zip(pairwise(edges_ms), steps.counts(), shares, strict=True):
            response.steps.add(
                from_ms=from_ms, to_ms=to_ms, vehicles=count, watched=watched, no_data=not (count or watched)
            )
    return response


def _split(vehicles: "_VehiclesByKind") -> pb.CountResponse.Split:
    labels, fields = defaultdict(list), defaultdict(list)
    for kind in vehicles.kinds:
        labels[kind.label or "unknown"].append(kind)
        fields[_MOTION[kind.parked]].append(kind)
        fields["mobile" if kind.mobile else "fixed"].append(kind)
    split = pb.CountResponse.Split(labels={label: len(vehicles.of(kinds)) for label, kinds in labels.items()})
    for field, kinds in fields.items():
        setattr(split, field, len(vehicles.of(kinds)))
    return split


class _VehiclesByKind:
    """Kinds that differ only in their camera are one."""

    def __init__(self) -> None:
        self._parts: dict[Kind, list[Ints]] = defaultdict(list)

    @property
    def kinds(self) -> list[Kind]:
        return list(self._parts)

    def add(self, rows: Rows, kinds: Sequence[Kind]) -> None:
        numbers: dict[Kind, int] = {}
        number = np.array([numbers.setdefault(kind._replace(camera=None), len(numbers)) for kind in kinds])
        order = np.argsort(number[rows.kind], kind="stable")
        ends = np.cumsum(np.bincount(number[rows.kind], minlength=len(numbers)))
        for kind, vehicles in zip(numbers, np.split(rows.vehicle[order], ends[:-1]), strict=True):
            if len(vehicles):
                parts = self._parts[kind]
                parts.append(distinct([vehicles]))
                # Merging only once the rest outgrow the first keeps the work in proportion to the rows.
                if sum(map(len, parts)) > 2 * len(parts[0]):
                    parts[:] = [distinct(parts)]

    def of(self, kinds: Iterable[Kind]) -> Ints:
        """Rising."""
        return distinct(part for kind in kinds for part in self._parts[kind])


class _Steps:
    """A sighting adds its vehicle to those of its steps that come after the last in which it was counted."""

    def __init__(self, edges_ms: Ints, allowed: Period) -> None:
        self.edges_ms, self._allowed = edges_ms, allowed
        self._changes = np.zeros(len(edges_ms), np.int64)
        self._vehicle = self._counted_to = np.empty(0, np.int64)

    def add(self, rows: Rows) -> None:
        # A stay may have begun before the caller may look, and must not show in the steps of that time.
        first, last = (
            np.searchsorted(self.edges_ms, ms.clip(self._allowed.from_ms, self._allowed.to_ms - 1), "right")
            - 1
            for ms in (rows.time_ms, rows.last_seen_ms if self._allowed.present else rows.time_ms)
        )
        newest, by_time = first.max(), np.argsort(first, kind="stable")
        vehicle = np.concatenate([self._vehicle, rows.vehicle[by_time]])
        order = np.argsort(vehicle, kind="stable")
        first = np.concatenate([self._counted_to + 1, first[by_time]])[order]
        last = np.concatenate([self._counted_to, last[by_time]])[order]
        vehicle = vehicle[order]
        begins = firsts(vehicle)
        counted_to = running_max(last, begins)
        first = np.where(begins, first, np.maximum(first, np.roll(counted_to, 1) + 1))
        adds = first <= last
        self._changes += np.bincount(first[adds], minlength=len(self._changes))
        self._changes -= np.bincount(last[adds] + 1, minlength=len(self._changes))
        still_open = lasts(begins) & (counted_to >= newest)
        self._vehicle, self._counted_to = vehicle[still_open], counted_to[still_open]

    def counts(self) -> list[int]:
        return [int(count) for count in np.cumsum(self._changes[:-1])]
