"""A month of a city's sightings, made up but skewed as real ones are. The same size gives the same city."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from roadmesh.domain.area import Area
from roadmesh.domain.colors import COLORS
from roadmesh.domain.digest import digest
from roadmesh.domain.sighting import Sighting
from roadmesh.domain.times import parse_time

HOUR_MS = 3_600_000
DAYS = 30
START_MS = parse_time("2026-06-01T00:00:00Z")
END_MS = START_MS + DAYS * 24 * HOUR_MS
AREA = Area(52.34000003, -2.12000003, 52.62000003, -1.68000003)
"""About 30 km square. Positions have seven decimals, so none is on a border of its grid."""
FIXED_CAMERAS, MOBILE_CAMERAS = 1000, 40

_BY_HOUR = (2, 1, 1, 1, 2, 5, 12, 24, 28, 18, 14, 14, 15, 15, 16, 20, 26, 29, 21, 14, 10, 8, 6, 3)
_BY_WEEKDAY = (1, 1, 1, 1, 1.1, 0.8, 0.6)
_LABELS = {"car": 0.82, "truck": 0.1, "bus": 0.04, "motorcycle": 0.04}
_SIGHTINGS_PER_PLATE = 8
_MOBILE, _UNREAD, _PARKED = 0.05, 0.12, 0.03
_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ"  # With no I or O, each plate has a key of its own.
_PLATES = len(_LETTERS) ** 5 * 100


@dataclass(frozen=True)
class City:
    """Its columns are (N,), oldest first."""

    time_ms: NDArray[np.int64]
    last_seen_ms: NDArray[np.int64]
    lat: NDArray[np.float64]
    lon: NDArray[np.float64]
    camera: NDArray[np.int16]
    vehicle: NDArray[np.int32]
    """A number for `plate`, or where none was read a negative one that no other sighting has."""
    parked: NDArray[np.bool_]

    @classmethod
    def of(cls, rows: int) -> "City":
        rng = np.random.default_rng(0)
        time_ms = _times(rng, rows)
        camera = _cameras(rng, rows)
        lat, lon = _positions(rng, camera, time_ms)
        # Squared, so that taxis and buses are seen thousands of times, and most plates a few.
        vehicle = (rng.random(rows) ** 2 * (rows // _SIGHTINGS_PER_PLATE)).astype(np.int32)
        unread = np.flatnonzero(rng.random(rows) < _UNREAD)
        vehicle[unread] = -1 - unread
        parked = (rng.random(rows) < _PARKED) & (camera < FIXED_CAMERAS)
        stay_ms = np.where(parked, 1.5 * HOUR_MS, 4000) * rng.lognormal(0, 0.9, rows)
        return cls(time_ms, time_ms + stay_ms.astype(np.int64), lat, lon, camera, vehicle, parked)

    def __len__(self) -> int:
        return len(self.time_ms)

    def first(self, rows: int) -> "City":
        return City(*(column[:rows] for column in vars(self).values()))

    def batches(self, size: int, start: int = 0, end: int | None = None) -> Iterator[list[Sighting]]:
        end = len(self) if end is None else end
        for first in range(start, end, size):
            yield self._sightings(first, min(first + size, end))

    def _sightings(self, start: int, end: int) -> list[Sighting]:
        rng, rows = np.random.default_rng([1, start]), end - start
        digits = rng.bytes(24 * rows).hex()  # Real ids are hashes too, and so in no helpful order.
        labels = rng.choice(list(_LABELS), rows, p=list(_LABELS.values())).tolist()
        names = [f"cam-{n:04}" for n in range(FIXED_CAMERAS + MOBILE_CAMERAS)]
        day = int(self.time_ms[start] - START_MS) // (24 * HOUR_MS)
        streams, lineage = [digest(name, day) for name in names], digest("city")
        columns = (column[start:end].tolist() for column in vars(self).values())
        return [
            Sighting(
                id=digits[48 * n : 48 * n + 24],
                track=digits[48 * n + 24 : 48 * n + 48],
                plate=plate(vehicle) if vehicle >= 0 else None,
                confidence=0.9 if vehicle >= 0 else None,
                time_ms=time_ms,
                last_seen_ms=last_seen_ms,
                lat=lat,
                lon=lon,
                camera=names[camera],
                label=labels[n],
                color=COLORS[vehicle % len(COLORS)],
                direction="stationary" if parked else "left",
                mobile=camera >= FIXED_CAMERAS,
                stream=streams[camera],
                lineage=lineage,
                recording=streams[camera] if camera >= FIXED_CAMERAS else "",
            )
            for n, (time_ms, last_seen_ms, lat, lon, camera, vehicle, parked) in enumerate(
                zip(*columns, strict=True)
            )
        ]


_PAIRS = [a + b for a in _LETTERS for b in _LETTERS]
_TRIPLES = [pair + c for pair in _PAIRS for c in _LETTERS]


def plate(vehicle: int) -> str:
    """Such as `AB12 CDE`. The multiplier shares no factor with the number of plates, so none repeats."""
    rest, last = divmod(vehicle * 492_113_783 % _PLATES, len(_TRIPLES))
    return f"{_PAIRS[rest // 100]}{rest % 100:02} {_TRIPLES[last]}"


def _times(rng: np.random.Generator, rows: int) -> NDArray[np.int64]:
    weights = np.outer(np.resize(_BY_WEEKDAY, DAYS), _BY_HOUR).ravel()
    hours = np.repeat(np.arange(len(weights)), rng.multinomial(rows, weights / weights.sum()))
    return np.sort(START_MS + hours * HOUR_MS + rng.integers(0, HOUR_MS, rows))


def _cameras(rng: np.random.Generator, rows: int) -> NDArray[np.int16]:
    """The busiest tenth of the fixed cameras see about half of the traffic."""
    fixed = rng.lognormal(0, 1.25, FIXED_CAMERAS)
    shares = np.r_[fixed / fixed.sum() * (1 - _MOBILE), np.full(MOBILE_CAMERAS, _MOBILE / MOBILE_CAMERAS)]
    return rng.choice(len(shares), rows, p=shares).astype(np.int16)


def _positions(
    rng: np.random.Generator, camera: NDArray[np.int16], time_ms: NDArray[np.int64]
) -> list[NDArray[np.float64]]:
    """Fixed cameras crowd the centre. Mobile ones drive to and fro."""
    moving = np.flatnonzero(camera >= FIXED_CAMERAS)
    count, columns = FIXED_CAMERAS + MOBILE_CAMERAS, []
    for low, high in ((AREA.south, AREA.north), (AREA.west, AREA.east)):
        share = rng.beta(4, 4, count)[camera]
        pace, reach = rng.uniform(1, 3, count) / HOUR_MS, rng.uniform(0.1, 0.45, count)
        share[moving] = 0.5 + reach[camera[moving]] * np.sin(pace[camera[moving]] * time_ms[moving])
        columns.append((low + (high - low) * share).round(7))
    return columns
