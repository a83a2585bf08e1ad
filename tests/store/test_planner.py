import pytest

from roadmesh.domain.area import Area
from roadmesh.domain.period import Period
from roadmesh.store.planner import by_bucket, plan
from roadmesh.store.search import Search
from tests.stores import HOUR_MS, STORE_FIXTURES, each_store, sighting

pytest_plugins = STORE_FIXTURES
pytestmark = each_store


@pytest.fixture
def store(new_store):
    """A gate in London with a car in each of 100 hours, and one car in Sydney in hour 900."""
    with new_store() as store:
        store.put(sighting(str(hour), time_ms=hour * HOUR_MS) for hour in range(100))
        store.put([sighting("far", time_ms=900 * HOUR_MS, lat=-33.9, lon=151.2, camera="quay")])
        yield store


def hours(store, **search):
    return [bucket for bucket, _ in by_bucket(plan(store, Search(**search)))]


def test_open_ended_search_reads_one_range_for_each_occupied_cell(store):
    assert len(plan(store, Search())) == 2
    assert hours(store) == [*range(100), 900]


def test_empty_space_and_time_read_nothing(store):
    assert hours(store, area=Area(-30, -170, 51.4, 170)) == []
    assert hours(store, period=Period(100 * HOUR_MS, 900 * HOUR_MS)) == []


def test_period_reads_only_its_own_buckets(store):
    assert hours(store, period=Period(5 * HOUR_MS, 7 * HOUR_MS)) == [5, 6]


def test_camera_reads_only_its_own_cells(store):
    assert hours(store, camera="quay") == [900]
    assert hours(store, camera="unknown") == []


def test_long_stay_adds_its_own_bucket_and_not_those_between(store):
    store.put([sighting("parked", time_ms=3 * HOUR_MS, last_seen_ms=90 * HOUR_MS)])
    assert hours(store, period=Period(80 * HOUR_MS, 81 * HOUR_MS, present=True)) == [3, 80]
    assert hours(store, period=Period(95 * HOUR_MS, 96 * HOUR_MS, present=True)) == [95]
