import time
from functools import partial

import pytest

from roadmesh.config import Config
from roadmesh.query.queries import count, sightings, trajectory
from roadmesh.store import open_store
from tests.stores import HOUR_MS, STORE_FIXTURES, sighting

pytest_plugins = STORE_FIXTURES

BRIEF_S = 3  # Cassandra counts whole seconds.


@pytest.fixture(params=["sqlite", "cassandra"])
def opened(request, tmp_path):
    """Opens one store again and again, with any settings."""
    if request.param == "cassandra":
        return request.getfixturevalue("keyspace").open
    return partial(lambda **settings: open_store(Config(**settings)), data=tmp_path)


def test_expiry_is_fixed_when_first_stored_and_needs_no_sweep(opened):
    with opened(retention_days=BRIEF_S / 86_400) as brief, opened() as store:
        store.put([sighting("lasting", plate="XY9", recording="other")], {"lasting": b"jpeg"})
        brief.put([sighting("lasting", plate="XY9", recording="other", revision=2)])
        brief.put([sighting(id) for id in "abc"], dict.fromkeys("abc", b"jpeg"))
        store.put([sighting("b", revision=2)], {"b": b"later"})
        store.rewrite([sighting("c", time_ms=HOUR_MS)])
        brief.retract([sighting("d", revision=2)])
        brief.finish_run(["r"], "s", "l")
        time.sleep(BRIEF_S + 1.1)

        assert [s.id for s in sightings(store)] == ["lasting"]
        assert count(store).vehicles == 1
        assert not [*trajectory(store, "AB123"), *store.of_recordings(["r"])]
        assert {read(id) for id in "abc" for read in (store.get, store.crop, store.first_stored_ms)} == {None}
        assert store.run_of("r") is None

        assert store.put([sighting("a"), sighting("d")]) == 2
        store.expire()
        assert [s.id for s in trajectory(store, "AB123")] == ["a", "d"]
        assert [store.crop(id) for id in ("a", "lasting")] == [None, b"jpeg"]
        assert sorted(store.plates_near("AB124")) == ["AB123"]
