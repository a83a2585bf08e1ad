"""What coverage adds to a search, for live cameras that each had one outage a day for a month."""

import random
import statistics
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

from loadtest.harness import show
from roadmesh.config import Config
from roadmesh.domain.area import Area
from roadmesh.domain.period import Period
from roadmesh.store import Store, open_store
from roadmesh.store.coverage import Recorder, coverage
from roadmesh.store.coverage.pieces import now_ms
from roadmesh.store.search import Search
from roadmesh.v1.records_pb2 import Progress

_DAYS, _DAY_MS, _HOUR_MS, _OUTAGE_MS = 30, 86_400_000, 3_600_000, 60_000
_PAST_REUSE_S = 2.1


def run(quick: bool) -> dict[str, float]:
    rows = [_measure(cameras) for cameras in ((5, 1000) if quick else (5, 1000, 10_000))]
    show("Processor ms", ("cameras", "first search", "month, all", "hour, 5 cameras", "one write"), rows)
    return {f"month_ms_{cameras}": month_ms for cameras, _, month_ms, *_ in rows}


def _measure(cameras: int) -> tuple[float, ...]:
    end_ms, chance = now_ms(), random.Random(0)
    month = Search(period=Period(end_ms - _DAYS * _DAY_MS, end_ms))
    hour = Search(Area(50, 8, 50.009, 8), Period(end_ms - _HOUR_MS, end_ms))
    with TemporaryDirectory() as data, open_store(Config(data=Path(data))) as store:
        for number in range(cameras):
            days_ms = range(month.period.from_ms, end_ms, _DAY_MS)
            outages_ms = [day_ms + chance.randrange(_DAY_MS - _OUTAGE_MS) for day_ms in days_ms]
            edges_ms = [edge for ms in outages_ms for edge in (ms, ms + _OUTAGE_MS)]
            _note(store, number, [month.period.from_ms, *edges_ms, end_ms])
        first_ms = _timed(coverage, store, month, month)
        month_ms, hour_ms, write_ms = [], [], []
        for step in range(3):
            edges_ms = [end_ms + step, end_ms + step + 1]
            # Every camera has written since the last search, as live ones do.
            write_ms += [_timed(_note, store, number, edges_ms) for number in range(cameras)]
            time.sleep(_PAST_REUSE_S)
            month_ms.append(_timed(coverage, store, month, month))
            hour_ms.append(_timed(coverage, store, hour, hour))
    return cameras, first_ms, *(statistics.median(times) for times in (month_ms, hour_ms, write_ms))


def _note(store: Store, number: int, edges_ms: list[int]) -> None:
    """The camera is up and down in turn between these times."""
    lat, lon = 50 + number % 100 * 0.002, 8 + number // 100 * 0.002
    spans = [
        Progress.Span(from_ms=a, to_ms=b, gap=bool(i % 2), south=lat, west=lon, north=lat, east=lon)
        for i, (a, b) in enumerate(pairwise(edges_ms))
    ]
    Recorder(store, f"camera {number}", "stream", "").add(spans)


def _timed(action: Callable[..., object], *arguments: object) -> float:
    began = time.process_time()
    action(*arguments)
    return (time.process_time() - began) * 1000
