"""Lag, busy time and dead letters, when stages hang and fail."""

import threading
import time
from contextlib import contextmanager

import pytest

from roadmesh.domain.errors import UnavailableError
from roadmesh.embedded import backlog
from roadmesh.ingest.spool import Spool
from roadmesh.runtime import wire
from roadmesh.runtime.crew import Crew
from roadmesh.runtime.health import Health
from roadmesh.runtime.kafka import host as hosts
from roadmesh.runtime.kafka.directory import INGEST
from roadmesh.runtime.lag import Lag
from roadmesh.runtime.log import Checkpoint, Entry
from roadmesh.runtime.meters import meter_of
from roadmesh.runtime.role import Role
from roadmesh.runtime.runner import run_groups
from roadmesh.runtime.sqlite_log import SqliteLog
from roadmesh.runtime.topics import SIGHTINGS
from roadmesh.v1 import records_pb2 as pb
from tests.metrics.pages import Page
from tests.runtime.kafka.brokers import PLACE, open_admin, open_log
from tests.runtime.toys import (
    NUMBERS,
    RUN,
    Counter,
    Pair,
    Sum,
    failing_at,
    frame,
    fused,
    held,
    run_of,
)
from tests.support import eventually


@contextmanager
def hosting(admin, kind, build):
    """Gives a function that waits for a new measurement of its lag."""
    host, measured = hosts.Host(admin, Role([kind], build), Health()), threading.Event()

    def lag():
        for _ in range(2):
            measured.clear()
            assert measured.wait(60)
        return Lag.total(host.lags(lambda: [PLACE]))

    with Crew(Health()) as crew:
        crew.start("host", "host", lambda stop: host.serve(PLACE, stop))
        crew.start("lag", "lag", lambda stop: host.measure_lags(stop, measured.set))
        yield lag


def send(log, numbers, run=RUN):
    log.announce(run, [INGEST], [NUMBERS])
    records = [record for n in numbers for record in frame(NUMBERS, 100 * n, n)]
    log.commit(run, INGEST, [wire.encode(record) for record in records], Checkpoint())


def test_lag_on_kafka_while_a_stage_cannot_start_hangs_and_catches_up(kafka, monkeypatch):
    monkeypatch.setattr(hosts, "MEASURE_EVERY_S", 0.02)
    store_is_up, hanging, freed, quiet = *(threading.Event() for _ in range(3)), run_of("quiet")

    def hang(batch):
        if 4 in batch:
            hanging.set()
            freed.wait(60)

    def build(*_):
        if not store_is_up.is_set():
            raise UnavailableError("the store is down")
        return [Sum(before=hang)]

    with open_admin(kafka) as admin, open_log(admin) as log:
        send(log, [1], quiet)
        sent_s = time.time()
        send(log, [1, 2, 3])
        with hosting(admin, Sum, build) as lag, hosting(admin, Pair, lambda *_: [Pair()]) as lag_after:
            eventually(lambda: lag().records)
            waited_s, behind = time.time() - sent_s, lag()
            assert behind.records == 2 + 6 + 2  # Each transaction has a marker.
            assert behind.seconds >= waited_s  # Since it was written, which is before this replica began.
            store_is_up.set()
            eventually(lambda: len(held(log)) == 6 and lag() == Lag())

            sending_s = time.time() - 0.001  # Kafka rounds down.
            send(log, [4])
            assert hanging.wait(60)
            busy_s = meter_of("sum").busy.seconds
            send(log, range(5, 55))
            eventually(lambda: lag().records == 2 + 100 + 2)  # The quiet stream adds nothing.
            assert 0 < lag().seconds < time.time() - sending_s
            assert meter_of("sum").busy.seconds > busy_s
            eventually(lambda: lag_after() == Lag())  # It waits for sum, which is no lag of its own.
            freed.set()
            eventually(lambda: lag() == lag_after() == Lag())


def test_embedded_lag_is_what_lies_past_each_checkpoint(tmp_path):
    def waiting(runs):
        return {stage: lag.records for stage, lag in backlog.measure(spool, log, runs).items()}

    with Spool(tmp_path, 10**6) as spool, SqliteLog(tmp_path) as log:
        feed, began_s = spool.live("gate"), time.time()
        for time_ms in (1000, 2000, 3000):
            feed.add(pb.SegmentRecord(time_ms=time_ms, packets=[pb.Packet(data=b"video")]))
        assert waiting({}) == {"decode": 3, "index": 0, "watch": 0}
        assert 0 < backlog.measure(spool, log, {})["decode"].seconds <= time.time() - began_s
        done = Checkpoint({"segments": spool.read(0, 10**6)[1].number + 1})
        log.commit(RUN, backlog.VISION_GROUP, [Entry(SIGHTINGS, "id", b"")] * 5, done)
        log.commit(RUN, "index", [], Checkpoint({"sightings": 1}))
        assert waiting({feed.stream: RUN}) == {"decode": 1, "index": 4, "watch": 0}


def test_lag_that_can_no_longer_be_measured_goes_on_growing():
    long_ago_s = time.monotonic() - 100
    assert Lag.total([Lag(2, 1, long_ago_s), Lag(3, 5)]).seconds >= 90
    assert Lag.total([Lag(0, 0, long_ago_s), Lag(3, 5)]) == Lag(3, 5)


@pytest.mark.parametrize("batch_size", [1, 4])
def test_a_failed_frame_is_dead_letters_of_one_fused_stage_and_a_gap_in_both(tmp_path, batch_size):
    meter_of("sum"), meter_of("pair")
    before = Page.of()
    with SqliteLog(tmp_path) as log:
        run_groups(log, RUN, fused(Counter(6), Sum(batch_size, failing_at(2, ValueError("bad"))), Pair()))
    after = Page.of()

    def added(metric, **labels):
        return [after(metric, stage=s, **labels) - before(metric, stage=s, **labels) for s in ("sum", "pair")]

    assert added("stage_dead_letters_total") == [2, 0]  # Its number, and its end.
    assert added("stage_frames_total", status="gap") == [1, 1]
    assert added("stage_frames_total", status="analysed") == [5, 5]
    assert added("stage_batch_size_sum") == [9, 9]  # With two heartbeats and the end.
    assert added("stage_batch_size_count")[0] == (9 if batch_size == 1 else 3)
