"""Delay, from how long passing vehicles stay in view of fixed cameras.

A site is a camera in a cell. A timing is the median stay of five vehicles in a row there: a car that stops
while others pass leaves no mark on it, and a queue, which holds up all five, does.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from roadmesh.domain.grid import MAX_GRID_CELLS, Grid
from roadmesh.domain.period import ALWAYS, Period
from roadmesh.query.columns import Floats, Ints, Reading, firsts, in_order, sorted_together, take
from roadmesh.query.question import Scope
from roadmesh.store.keys import BUCKET_MS
from roadmesh.store.planner import plan

MIN_VEHICLES = 5
MAX_PASS_MS = 30 * 60_000
FREE_FLOW_PERCENTILE = 15
MAX_FREE_FLOW_MS = 20_000
"""160 m at 30 km/h. A camera that has only ever seen a jam must not take it for free flow."""

_AROUND_MS = 7 * 24 * BUCKET_MS
_HOURS_AROUND = 24
_SPAN = MAX_PASS_MS + 1  # A site and a timing sort as one number: site * _SPAN + ms.


class Delay(NamedTuple):
    in_view_s: float
    ratio: float


class _Sites(NamedTuple):
    site: Ints
    """Rising: the camera's number * MAX_GRID_CELLS + the cell's."""
    timings: Ints
    total_ms: Ints
    quick_ms: Ints


def delays(scope: Scope, grid: Grid) -> dict[int, Delay]:
    """By cell number, where enough vehicles were timed."""
    reading = Reading(scope.store, scope.search)
    now = _sites(reading, grid)
    if not len(now.site):
        return {}
    around = _sites(_around(scope, reading.cameras), grid, leave_out=scope.search.period)
    free_ms = np.minimum(now.quick_ms, MAX_FREE_FLOW_MS)
    _, here, there = np.intersect1d(now.site, around.site, return_indices=True)
    free_ms[here] = np.minimum(free_ms[here], around.quick_ms[there])
    cells, cell = np.unique(now.site % MAX_GRID_CELLS, return_inverse=True)
    total_ms: Floats = np.bincount(cell, now.total_ms).astype(float)
    in_view_s = total_ms / np.bincount(cell, now.timings) / 1000
    ratios = np.maximum(1, total_ms / np.bincount(cell, now.timings * free_ms))
    return dict(zip(cells.tolist(), map(Delay, in_view_s.tolist(), ratios.tolist()), strict=True))


def _around(scope: Scope, cameras: dict[str, int]) -> Reading:
    """Some hours of the week before and the week after. All of them would make a short period slow."""
    period = scope.search.period
    weeks = Period(
        max(period.from_ms - _AROUND_MS, ALWAYS.from_ms), min(period.to_ms + _AROUND_MS, ALWAYS.to_ms)
    )
    search, ranges = scope.narrow(replace(scope.search, period=weeks)), []
    for whole in plan(scope.store, search):
        hours = [h for h in whole.buckets if not period.from_ms <= h * BUCKET_MS <= period.to_ms - BUCKET_MS]
        if hours:
            chosen = {hours[n * len(hours) // _HOURS_AROUND] for n in range(_HOURS_AROUND)}
            ranges.append(whole._replace(buckets=sorted(chosen)))
    return Reading(scope.store, search, ranges, cameras)


def _sites(reading: Reading, grid: Grid, leave_out: Period | None = None) -> _Sites:
    parts: list[Ints] = []
    site = stay_ms = np.empty(0, np.int64)
    for rows in reading:
        passing = reading.at_fixed_camera & [not kind.parked for kind in reading.kinds]
        stays_ms = rows.last_seen_ms - rows.time_ms
        timed = passing[rows.kind] & (stays_ms > 0) & (stays_ms <= MAX_PASS_MS)
        if leave_out:
            timed &= (rows.time_ms < leave_out.from_ms) | (rows.time_ms >= leave_out.to_ms)
        rows = take(rows, timed)
        sites = reading.camera[rows.kind] * MAX_GRID_CELLS + grid.cells_of(rows.lat, rows.lon)
        order = in_order(rows, sites)
        site, stay_ms = (
            np.concatenate([site, sites[order]]),
            np.concatenate([stay_ms, stays_ms[timed][order]]),
        )
        order = np.argsort(site, kind="stable")
        site, stay_ms = site[order], stay_ms[order]
        if len(site) >= MIN_VEHICLES:
            whole = np.flatnonzero(site[MIN_VEHICLES - 1 :] == site[: 1 - MIN_VEHICLES])
            medians = np.sort(sliding_window_view(stay_ms, MIN_VEHICLES)[whole])[:, MIN_VEHICLES // 2]
            parts.append(site[whole] * _SPAN + medians)
            site, stay_ms = np.delete(site, whole), np.delete(stay_ms, whole)
    packed = sorted_together(parts)
    starts = np.flatnonzero(firsts(packed // _SPAN))
    site, timings = packed[starts] // _SPAN, np.diff(starts, append=len(packed))
    packed %= _SPAN
    quick_ms = packed[starts + (timings - 1) * FREE_FLOW_PERCENTILE // 100]
    return _Sites(site, timings, np.add.reduceat(packed, starts), quick_ms)
