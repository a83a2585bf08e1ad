"""The index against brute force."""

from itertools import islice

import numpy as np
import pytest

from roadmesh.domain.area import Area
from roadmesh.domain.period import Period
from roadmesh.domain.times import now_ms
from roadmesh.reid import vectors
from roadmesh.reid.gallery import Gallery
from roadmesh.reid.heads import Head, unit
from roadmesh.store.appearances import Appearance
from roadmesh.store.search import Hidden, Search
from tests.stores import HOUR_MS, sighting

ROWS, SIZE, KINDS = 6000, 24, 12
SEARCHES = [
    Search(),
    Search(camera="3"),
    Search(camera="none such"),
    Search(period=Period(1000, 1100)),
    Search(period=Period(1000, 1100, present=True)),
    Search(Area(2, 179, 3, -179)),
    Search(hidden=Hidden(frozenset(map(str, range(1, KINDS))), frozenset({"r0"}))),
]


@pytest.fixture
def town(monkeypatch):
    """Each camera sees one kind of vehicle, so what a filter allows is mostly far from the query."""
    monkeypatch.setattr(vectors, "EXACT_UP_TO", 1000)
    rng = np.random.default_rng(0)
    kind = rng.integers(KINDS, size=ROWS).tolist()
    features = unit(rng.normal(size=(KINDS, SIZE))[kind] + 0.6 * rng.normal(size=(ROWS, SIZE))).astype("f2")
    seen = [
        sighting(
            str(n), time_ms=n, last_seen_ms=n + 300, lat=k, lon=180, camera=str(k), recording=f"r{n % 3}"
        )
        for n, k in enumerate(kind)
    ]
    shared = (b"b", b"", now_ms() + HOUR_MS)
    rows = {
        one.id: Appearance(
            *shared, one.time_ms, one.last_seen_ms, one.lat, one.lon, one.camera, one.recording, own.tobytes()
        )
        for one, own in zip(seen, features, strict=True)
    }
    return seen, unit(features.astype("f4")), rows


def test_no_filter_costs_recall_also_after_slots_are_used_again(town):
    seen, features, rows = town
    gallery = Gallery("base", Head.untrained("b", SIZE), [rows], ROWS)
    gone = set(map(str, range(0, ROWS, 4)))
    gallery.remove(map(str, range(0, ROWS, 2)))
    gallery.put({id: rows[id] for id in map(str, range(ROWS - 2, 0, -4))})
    assert len(gallery) == ROWS - len(gone)
    for search in SEARCHES:
        admitted = np.array(
            [n for n, one in enumerate(seen) if search.admits(one) and one.id not in gone], int
        )
        found = wanted = 0
        for query in features[:20]:
            listed = [int(one.sighting_id) for one in islice(gallery.neighbours(query, search), 20)]
            best = np.sort(features[admitted] @ query)[::-1][:20]
            assert len(listed) == len(best) and set(listed) <= set(admitted)
            found += sum(features[listed] @ query >= best.min(initial=1) - 1e-3)
            wanted += len(best)
        assert found >= (wanted if len(admitted) <= 1000 else 0.98 * wanted), search


def test_reading_on_gives_every_sighting_once(town):
    _, features, rows = town
    gallery = Gallery("base", Head.untrained("b", SIZE), [rows], ROWS)
    assert sorted(one.sighting_id for one in gallery.neighbours(features[0], Search())) == sorted(rows)


def test_features_of_another_backbone_are_left_out(town):
    _, features, rows = town
    gallery = Gallery("base", Head.untrained("c", SIZE), [rows], ROWS)
    assert not list(gallery.neighbours(features[0], Search()))
