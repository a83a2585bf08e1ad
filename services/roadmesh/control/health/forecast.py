"""How fast each data folder's disk fills, and how long it will last once retention is allowed for."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from roadmesh.v1.stored_health_pb2 import StoredDisk

DAY_MS = 86_400_000
MEASURED_AFTER_MS = 3_600_000
_SPACING_MS = 600_000
_HORIZON_DAYS = 3650

Sample = StoredDisk.Sample


class Limits(NamedTuple):
    retention_days: float
    log_retention_days: float
    spool_bytes: float
    reserve_bytes: int


class Forecast(NamedTuple):
    bytes_per_day: float
    days: float | None
    """Until the reserve is reached. None is never."""


class _Growth(NamedTuple):
    bytes_per_day: float
    from_day: float
    to_day: float


def add_sample(stored: StoredDisk, sample: Sample) -> None:
    """The first is kept for good, then one for every ten minutes of the last day, and the latest."""
    if not stored.HasField("first") or sample.time_ms < stored.recent[-1].time_ms:
        stored.Clear()
        stored.first.CopyFrom(sample)
    if len(stored.recent) > 1 and stored.recent[-1].time_ms - stored.recent[-2].time_ms < _SPACING_MS:
        del stored.recent[-1]
    stored.recent.append(sample)
    # A whole day, so that the night weighs as much as the rush hour.
    while len(stored.recent) > 2 and stored.recent[1].time_ms <= sample.time_ms - DAY_MS:
        del stored.recent[0]


def forecast(stored: StoredDisk, limits: Limits) -> Forecast | None:
    """If all goes on as in the last day. None until it has been measured for long enough."""
    first, old, new = stored.first, stored.recent[0], stored.recent[-1]
    if new.time_ms - old.time_ms < MEASURED_AFTER_MS:
        return None
    days, age_days = (new.time_ms - old.time_ms) / DAY_MS, (new.time_ms - first.time_ms) / DAY_MS
    total = (old.free_bytes - new.free_bytes) / days
    growths, others = [], total
    for part, kept_days in ("store_bytes", limits.retention_days), ("log_bytes", limits.log_retention_days):
        rate = (getattr(new, part) - getattr(old, part)) / days
        others -= rate
        growths.append(_Growth(max(rate, 0), 0, kept_days))
        if age_days < kept_days:
            # What it has gained since the first sample begins to expire, and makes room for as much again.
            gained = max(getattr(new, part) - getattr(first, part), 0) / age_days
            growths.append(_Growth(-min(gained, max(rate, 0)), kept_days - age_days, kept_days))
    rate = (new.spool_bytes - old.spool_bytes) / days
    if rate > 0:
        growths.append(_Growth(rate, 0, max(limits.spool_bytes - new.spool_bytes, 0) / rate))
    # Whatever else is filling the disk has no retention that is known here.
    growths.append(_Growth(max(others - rate, 0), 0, _HORIZON_DAYS))
    return Forecast(total, _filled(growths, new.free_bytes - limits.reserve_bytes))


def _filled(growths: Sequence[_Growth], room_bytes: float) -> float | None:
    if room_bytes <= 0:
        return 0
    turns = {min(day, _HORIZON_DAYS) for growth in growths for day in (growth.from_day, growth.to_day)}
    for start, end in pairwise(sorted(turns)):
        rate = sum(one.bytes_per_day for one in growths if one.from_day <= start < one.to_day)
        if rate * (end - start) >= room_bytes:
            return start + room_bytes / rate
        room_bytes -= rate * (end - start)
    return None
