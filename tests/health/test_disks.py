import pytest

from roadmesh.config import Config
from roadmesh.control.health import disks
from roadmesh.control.health.forecast import DAY_MS, Limits, Sample, add_sample, forecast
from roadmesh.store import open_store
from roadmesh.v1.stored_health_pb2 import StoredDisk

GB = 10**9


def days_left(free_gb, age_days, store=0, log=0, spool=0, other=0, until_yesterday=1):
    """Each part gains this many GB a day. Until yesterday, it gained that share of it."""
    stored = StoredDisk()
    gained = until_yesterday * (age_days - 1)
    for day, share in (0, 0), (age_days - 1, gained), (age_days, gained + 1):
        sizes = {"store_bytes": store, "log_bytes": log, "spool_bytes": spool}
        free = free_gb + (gained + 1 - share) * (store + log + spool + other)
        sizes = {part: round(rate * share * GB) for part, rate in sizes.items()}
        add_sample(stored, Sample(time_ms=day * DAY_MS, free_bytes=round(free * GB), **sizes))
    return forecast(stored, Limits(90, 7, spool_bytes=5 * GB, reserve_bytes=GB)).days


@pytest.mark.parametrize(
    ("given", "days"),
    [
        ({"free_gb": 31, "age_days": 10, "store": 1}, 30),
        ({"free_gb": 31, "age_days": 70, "store": 1}, None),  # It levels off in 20 days.
        ({"free_gb": 31, "age_days": 2, "log": 5}, None),
        ({"free_gb": 36, "age_days": 2, "log": 5, "store": 1}, 10),
        ({"free_gb": 31, "age_days": 2, "spool": 2}, None),
        ({"free_gb": 201, "age_days": 2, "other": 1}, 200),
        ({"free_gb": 31, "age_days": 200, "store": 1}, 30),  # It grows although expiry has begun.
        # Cameras were added yesterday, so what expires from day 90 makes too little room.
        ({"free_gb": 41, "age_days": 80, "store": 2, "until_yesterday": 0.1}, pytest.approx(21.3, abs=0.1)),
        ({"free_gb": 0.5, "age_days": 2}, 0),
    ],
)
def test_days_left_allow_for_retention_and_the_reserve(given, days):
    assert days_left(**given) == (pytest.approx(days) if isinstance(days, int) else days)


def test_history_stays_short_and_spans_a_day():
    stored = StoredDisk()
    for minute in range(3000):
        add_sample(stored, Sample(time_ms=minute * 60_000))
    assert len(stored.recent) < 150 and stored.first.time_ms == 0
    assert 0 <= stored.recent[-1].time_ms - stored.recent[0].time_ms - DAY_MS <= 600_000


def test_growth_of_the_real_folder_is_measured_and_warned_of(tmp_path, monkeypatch):
    config = Config(data=tmp_path)
    with open_store(config) as store:
        disks.note_disks(store, config)
        (disk,) = disks.disks(store, config)
        assert not disk.HasField("days_left") and "once the server has run for 1 h" in disk.summary
        with (tmp_path / "log.sqlite").open("wb") as log:
            log.truncate(disk.free_bytes // 36)
        later_ms = disks.now_ms() + DAY_MS // 12
        monkeypatch.setattr(disks, "now_ms", lambda: later_ms)
        (disk,) = disks.disks(store, config)
    assert disk.days_left == pytest.approx(3, rel=0.3)
    assert "will be full in about" in disk.problem.summary and "retention_days" in disk.problem.advice
