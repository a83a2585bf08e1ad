"""Coverage as index and imports would note it, under a clock that a test sets."""

from types import SimpleNamespace

import pytest

from roadmesh.domain.period import Period
from roadmesh.store.coverage import ImportCoverage, Recorder, coverage, pieces
from roadmesh.store.search import Search
from roadmesh.v1.query_pb2 import Coverage
from roadmesh.v1.records_pb2 import Progress
from tests.stores import sighting

NOON_MS = 1_772_366_400_000
HOUR_S, DAY_S = 3600, 86_400
GATE = (50.0, 8.0)


def ms(seconds):
    """Tests give times in seconds from noon on 1 March 2026."""
    return NOON_MS + round(seconds * 1000)


@pytest.fixture
def clock(monkeypatch):
    """Set its `s`. It starts a day after noon."""
    now = SimpleNamespace(s=DAY_S)
    monkeypatch.setattr(pieces, "time", SimpleNamespace(time_ns=lambda: ms(now.s) * 1_000_000))
    return now


def span(from_s, to_s, gap=False, at=GATE, to=None, recording=""):
    (south, west), (north, east) = at, to or at
    box = {"south": south, "west": west, "north": north, "east": east}
    name = recording and f"{recording}.mp4"
    return Progress.Span(
        from_ms=ms(from_s),
        to_ms=ms(to_s),
        gap=gap,
        recording=recording,
        name=name,
        start_ms=ms(from_s),
        **box,
    )


def record(store, camera, *spans, stream="s", lineage="l", ended=False):
    Recorder(store, camera, stream, lineage).add(spans, ended)


def imported(store, recording, *rows):
    """Each row is a camera, a time and a position."""
    seen = ImportCoverage(recording, f"{recording}.csv")
    for camera, time_s, (lat, lon) in rows:
        seen.add(sighting(camera=camera, time_ms=ms(time_s), lat=lat, lon=lon))
    seen.save(store)


def search(from_s=None, to_s=None, **fields):
    ends = {name: ms(value) for name, value in (("from_ms", from_s), ("to_ms", to_s)) if value is not None}
    return Search(period=Period(**ends), **fields)


def ask(store, *period, allowed=None, **fields):
    asked = search(*period, **fields)
    return coverage(store, asked, allowed or asked)


def gaps(answer):
    """Each as its camera, its ends and its reason, with None for what is absent."""
    return [
        (
            gap.camera or None,
            *(
                (getattr(gap, end) - NOON_MS) / 1000 if gap.HasField(end) else None
                for end in ("from_ms", "to_ms")
            ),
            Coverage.Reason.Name(gap.reason).removeprefix("REASON_").lower(),
        )
        for gap in getattr(answer, "message", answer).gaps
    ]
