"""Traffic against the usual level of the hour."""

from datetime import UTC
from zoneinfo import ZoneInfo

import pytest

from roadmesh.v1.alerts_pb2 import Alert
from roadmesh.watch.road.traffic import QUARTER_MS, Quarter, Traffic
from tests.watch.road.street import NOON_MS, at

HOUR_MS, DAY_MS = 3_600_000, 86_400_000
FRIDAY_MS = NOON_MS + 4 * DAY_MS


def taught(street, days, zone=UTC, hours=1):
    """`days` are the vehicles in each quarter from noon, from Monday on."""
    traffic = Traffic(street.store, "gate", zone)
    for day, vehicles in enumerate(days):
        for quarter in range(4 * hours):
            traffic.put(Quarter(NOON_MS + day * DAY_MS + quarter * QUARTER_MS, vehicles, QUARTER_MS), "old")
    return traffic


def verdict(traffic, from_ms, vehicles, watched_ms=QUARTER_MS):
    traffic.put(Quarter(from_ms, vehicles, watched_ms), "now")
    level = traffic.episode_at(from_ms)
    return level and level.verdict


@pytest.mark.parametrize(
    ("days", "vehicles", "expected"),
    [
        pytest.param([95, 100, 105], 250, "high", id="a rush"),
        pytest.param([95, 100, 105], 10, "low", id="a closed road"),
        pytest.param([95, 100, 105], 170, None, id="less than twice"),
        pytest.param([1, 1, 2], 7, None, id="chance on a quiet road"),
        pytest.param([30, 100, 170], 250, None, id="an hour that always varies"),
        pytest.param([100, 0, 100, 100], 10, "low", id="one odd day in the past"),
        pytest.param([100, 100], 900, None, id="too few days"),
    ],
)
def test_verdict_on(street, days, vehicles, expected):
    assert verdict(taught(street, days), FRIDAY_MS, vehicles) == expected


def test_other_hours_weekends_and_an_outage_are_not_compared(street):
    traffic = taught(street, [100] * 3)
    assert verdict(traffic, FRIDAY_MS + HOUR_MS, 0) is None
    assert verdict(traffic, FRIDAY_MS + DAY_MS, 0) is None
    assert verdict(traffic, FRIDAY_MS, 0, watched_ms=120_000) is None


def test_hour_is_that_of_the_local_clock_after_it_changes(street):
    traffic = taught(street, [100] * 3, ZoneInfo("America/New_York"))
    assert verdict(traffic, NOON_MS + 7 * DAY_MS - HOUR_MS, 0) == "low"
    assert verdict(traffic, NOON_MS + 8 * DAY_MS, 300) is None


def test_episode_alerts_once_and_ends_after_a_usual_hour(street):
    traffic = taught(street, [100] * 3, hours=3)
    quarters = [300, 300, 100, 300, 100, 100, 100, 100, 300]
    verdicts = [verdict(traffic, FRIDAY_MS + n * QUARTER_MS, cars) for n, cars in enumerate(quarters)]
    assert verdicts == ["high", *[None] * 7, "high"]


def test_stage_counts_moving_vehicles_and_alerts_once_when_the_quarter_ends(street):
    taught(street, [2] * 3)
    film = street.draw(alert_unusual_traffic=True).film(FRIDAY_MS)
    for frame in range(181):
        walker = at(200 + frame % 6 * 150, 700, f"p{frame // 6}", label="person")
        film.show(at(200 + frame % 6 * 150, id=str(frame // 6)), at(300, 200, "parked"), walker)
        film.time_ms = FRIDAY_MS + (frame + 1) * 5000
    film.play(commit=False).end()
    (alert,) = street.alerts()
    assert (alert.kind, alert.time_ms) == (Alert.KIND_UNUSUAL_TRAFFIC, FRIDAY_MS + QUARTER_MS)
    assert alert.summary == "Traffic is high: 121 vehicles an hour, where 8 is usual."
