import random
from collections import defaultdict

import pytest

from roadmesh.config import Config
from roadmesh.domain.errors import UnavailableError
from roadmesh.watch.sightings import tallies
from roadmesh.watch.sightings.live import LiveSightings
from roadmesh.watch.sightings.tallies import GRACE_MS, SETTLE_MS
from tests.stores import STORE_FIXTURES, each_store, sighting
from tests.watch.history.cases import START_MS, draw_sightings, network_of, revision, tried

pytest_plugins = STORE_FIXTURES
on_sqlite = pytest.mark.parametrize("new_store", ["sqlite"], indirect=True)

PER_MINUTE = "SELECT COUNT(*) AS n FROM Sightings WITHIN_TIME_WINDOW 1 minute"
DEADLINE_MS = START_MS + 60_000 + 300_000


class Site:
    def __init__(self, store, **texts):
        self.store, self.network, self.now_ms = store, network_of(texts), START_MS
        self.live = self.replica()

    def replica(self):
        return LiveSightings(self.store, Config(), clock=lambda: self.now_ms)

    def issue(self, one, state="FINAL", **changes):
        outcome = self.live.matches(self.network, one.camera, [revision(one, state, **changes)], everything)
        assert not outcome.found

    def outcomes(self, now_ms, live=None):
        self.now_ms, outcomes = now_ms, []
        (live or self.live).close_windows(self.network, everything, outcomes.append)
        return outcomes

    def rows(self, now_ms, live=None):
        found = [match for outcome in self.outcomes(now_ms, live) for _, match in outcome.found]
        return [(match.tick, match.totals) for match in found]


def everything(*_):
    return True


def seen(id, after_ms=0, **fields):
    return sighting(id, time_ms=START_MS + after_ms, **fields)


@each_store
def test_live_and_stored_totals_are_those_of_plain_counting(new_store):
    text = """SELECT Object.camera AS camera, COUNT(*) AS n, COUNT(Object) AS vehicles FROM Sightings
        WHERE Object.label = 'car' GROUP BY Object.camera WITHIN_TIME_WINDOW {} seconds"""
    for seed in range(2):
        draw = random.Random(seed)
        sightings, window_s = draw_sightings(draw, 25), draw.choice((1, 3, 7))
        groups, window_ms = defaultdict(list), window_s * 1000
        for one in sightings:
            if one.label == "car":
                groups[(one.time_ms // window_ms + 1) * window_ms - 1, one.camera].append(one.track)
        expected = [
            (tick, {"camera": camera, "n": len(tracks), "vehicles": len(set(tracks))})
            for (tick, camera), tracks in sorted(groups.items())
        ]
        with new_store() as store:
            site = Site(store, q=text.format(window_s))
            for one in draw.sample(sightings, len(sightings)) + draw.sample(sightings, 5):
                site.issue(one, "PROVISIONAL", label="car")
                site.issue(one)
            closing = range(START_MS + 299_000, START_MS + 340_000, draw.choice((900, 9000)))
            assert [row for now_ms in closing for row in site.rows(now_ms, site.replica())] == expected
            store.put(sightings)
            matches, _ = tried(store, text.format(window_s))
            assert [(match.time_ms, dict(match.values)) for match in matches] == expected


@on_sqlite
def test_a_window_closes_once_after_the_lateness_with_all_that_came_in_time(store):
    site = Site(store, q=PER_MINUTE)
    site.issue(seen("early"))
    site.issue(seen("withdrawn"), "PROVISIONAL")
    site.issue(seen("withdrawn"), "RETRACTED")
    site.now_ms = DEADLINE_MS
    site.issue(seen("just in time", 59_999))
    site.now_ms += 1
    site.issue(seen("too late"))
    assert site.rows(DEADLINE_MS + SETTLE_MS - 1) == []
    assert site.rows(DEADLINE_MS + SETTLE_MS) == [(START_MS + 59_999, {"n": 2})]
    assert site.rows(DEADLINE_MS + SETTLE_MS + 1) == []
    assert site.rows(DEADLINE_MS + 600_000, site.replica()) == []


@on_sqlite
def test_a_parked_car_that_is_revised_after_one_deadline_stays_in_every_window(store):
    site = Site(store, short=PER_MINUTE, long=PER_MINUTE.replace("1 minute", "2 minutes"))
    site.issue(seen("parked"), "PROVISIONAL")
    site.now_ms = DEADLINE_MS + 1
    site.issue(seen("parked"), "PROVISIONAL")
    assert [totals for _, totals in site.rows(DEADLINE_MS + 600_000)] == [{"n": 1}, {"n": 1}]


@each_store
def test_rows_that_were_not_delivered_come_again_with_the_same_ids(store):
    site, lost = Site(store, q=PER_MINUTE), []
    site.issue(seen("a"))

    def fail(outcome):
        lost.append(outcome)
        raise UnavailableError("the store is down")

    site.now_ms = DEADLINE_MS + SETTLE_MS
    with pytest.raises(UnavailableError):
        site.live.close_windows(site.network, everything, fail)
    assert len(lost) == 1
    assert site.outcomes(DEADLINE_MS + GRACE_MS) == lost


@on_sqlite
def test_old_footage_gives_no_standing_totals(store):
    site = Site(store, q=PER_MINUTE)
    site.now_ms = DEADLINE_MS + 60_000
    site.issue(seen("old"))
    assert site.rows(DEADLINE_MS + 600_000) == []


@on_sqlite
@pytest.mark.parametrize(("limit", "cause"), [("MAX_ROWS", "over 2 rows"), ("MAX_SIGHTINGS", "2 sightings")])
def test_a_window_past_a_limit_is_a_fault(store, monkeypatch, limit, cause):
    monkeypatch.setattr(tallies, limit, 2)
    by_plate = "SELECT Object.plate, COUNT(*) FROM Sightings GROUP BY Object.plate"
    site = Site(store, all=by_plate, one=by_plate.replace("GROUP", "WHERE Object.plate = 'A' GROUP"))
    for plate in "ABC":
        site.issue(seen(plate, plate=plate))
    fault, rows = site.outcomes(DEADLINE_MS + SETTLE_MS)
    assert cause in fault.faults["all"]
    assert [match.query for _, match in rows.found] == ["one"]
