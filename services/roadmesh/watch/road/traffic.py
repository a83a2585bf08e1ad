"""A camera's traffic in each quarter of an hour, and whether it is far from the usual."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date, datetime, tzinfo
from functools import cache
from statistics import median
from typing import NamedTuple

from roadmesh.domain.digest import digest
from roadmesh.domain.times import format_time, moment_of
from roadmesh.store import Store

QUARTER_MS = 900_000
_LEAST_WATCHED_MS = 600_000
_DAY_MS = 86_400_000
_HISTORY_MS, _LEAST_DAYS = 28 * _DAY_MS, 3
_KEEP_S = 60 * 86_400
_RATIO, _LEAST_VEHICLES = 2, 10
_CHANCE_SIGMAS, _HABIT_SIGMAS = 4, 3
_SIGMA_PER_MAD = 1.4826
_CALM_QUARTERS = 4


@dataclass
class Quarter:
    from_ms: int
    vehicles: int = 0
    watched_ms: int = 0


class Level(NamedTuple):
    """In vehicles an hour."""

    rate: float
    usual: float
    days: int
    """That the usual level is from."""
    verdict: str
    """High, low or usual."""


_Quarters = Mapping[int, Quarter]


class Traffic:
    """Verdicts depend only on what is stored, so an episode outlasts a stream and a replay agrees."""

    def __init__(self, store: Store, camera: str, zone: tzinfo) -> None:
        self._store, self._zone = store, zone
        self._shelf = f"road.traffic.{digest(camera, str(zone))}"

    def put(self, quarter: Quarter, stream: str) -> None:
        key = f"{self._hour(quarter.from_ms)}/{format_time(quarter.from_ms)}/{digest(stream)}"
        value = json.dumps([quarter.from_ms, quarter.vehicles, quarter.watched_ms]).encode()
        self._store.shelves.put(self._shelf, {key: value}, min(self._store.retention_s, _KEEP_S))

    def episode_at(self, from_ms: int) -> Level | None:
        """The level of this quarter, if an episode begins with it. An hour of other levels ends one."""
        read = cache(lambda hour: self._read(hour, from_ms))
        level = self._level(from_ms, read)
        if level is None or level.verdict == "usual":
            return None
        calm = 0
        for earlier_ms in range(from_ms - QUARTER_MS, from_ms - _DAY_MS, -QUARTER_MS):
            if earlier := self._level(earlier_ms, read):
                if earlier.verdict == level.verdict:
                    return None
                if (calm := calm + 1) == _CALM_QUARTERS:
                    break
        return level

    def _level(self, from_ms: int, read: Callable[[str], _Quarters]) -> Level | None:
        """None without enough video of it, or of the same hour on earlier days."""
        quarters = read(self._hour(from_ms))
        if not (own := quarters.get(from_ms)):
            return None
        today, days = self._local(from_ms).date(), defaultdict[date, list[float]](list)
        for one in quarters.values():
            if one.from_ms >= from_ms - _HISTORY_MS and (day := self._local(one.from_ms).date()) < today:
                days[day].append(_rate(one))
        if len(days) < _LEAST_DAYS:
            return None
        rates = [rate for day in days.values() for rate in day]
        rate, usual = _rate(own), median(rates)
        hours = min(own.watched_ms, QUARTER_MS) / 3_600_000
        # It must stand out from the chance of a Poisson count, and from how much this hour varies anyway.
        least = max(
            _CHANCE_SIGMAS * math.sqrt(usual / hours),
            _HABIT_SIGMAS * _SIGMA_PER_MAD * median(abs(one - usual) for one in rates),
            _LEAST_VEHICLES / hours,
        )
        is_far = abs(rate - usual) >= least and max(rate, usual) >= _RATIO * min(rate, usual)
        return Level(rate, usual, len(days), ("high" if rate > usual else "low") if is_far else "usual")

    def _read(self, hour: str, last_ms: int) -> _Quarters:
        """Several streams may each have seen a part of one."""
        first, last = (f"{hour}/{format_time(ms)}" for ms in (last_ms - _HISTORY_MS - _DAY_MS, last_ms + 1))
        quarters: dict[int, Quarter] = {}
        for _, value in self._store.shelves.scan(self._shelf, first, last):
            from_ms, vehicles, watched_ms = json.loads(value)
            quarter = quarters.setdefault(from_ms, Quarter(from_ms))
            quarter.vehicles += vehicles
            quarter.watched_ms += watched_ms
        return {from_ms: one for from_ms, one in quarters.items() if one.watched_ms >= _LEAST_WATCHED_MS}

    def _hour(self, time_ms: int) -> str:
        local = self._local(time_ms)
        return f"{'weekend' if local.weekday() >= 5 else 'weekday'}/{local.hour:02}"

    def _local(self, time_ms: int) -> datetime:
        return moment_of(time_ms).astimezone(self._zone)


def _rate(quarter: Quarter) -> float:
    return quarter.vehicles * 3_600_000 / quarter.watched_ms
