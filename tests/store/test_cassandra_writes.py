"""Writes that are cut short, or that race. The server is real; only the moment of the fault is arranged."""

import random
import time
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count as numbers
from types import SimpleNamespace

import pytest

from roadmesh.domain.patterns import Pattern
from roadmesh.query.queries import sightings, trajectory
from roadmesh.store import Run
from roadmesh.store.cassandra import store as store_module
from roadmesh.store.cassandra import writer
from roadmesh.store.cassandra.session import Session
from tests.stores import HOUR_MS, STORE_FIXTURES, sighting

pytest_plugins = STORE_FIXTURES

FIRST = sighting()
MOVED = sighting(revision=2, plate="XY9", lat=-33.0, time_ms=5 * HOUR_MS, camera="bridge")
LAST = sighting(revision=3, plate="ZZ7", lon=20.0, time_ms=2000 * HOUR_MS)
AMENDED = replace(FIRST, lat=10.0, time_ms=3000 * HOUR_MS, last_seen_ms=3000 * HOUR_MS)


class KilledError(Exception):
    pass


@contextmanager
def interrupted(step, fault):
    """Calls `fault(requests, write)` in place of the write with this number, and says whether it did."""
    real, steps, reached = Session.write, numbers(), []

    def write(session, requests):
        if (requests := list(requests)) and next(steps) == step:
            reached.append(step)
            fault(requests, lambda some: real(session, some))
        else:
            real(session, requests)

    with pytest.MonkeyPatch.context() as patch, suppress(KilledError):
        patch.setattr(Session, "write", write)
        yield reached


@pytest.fixture
def pair(keyspace):
    """Two stores, which share nothing but the server, as two processes would."""
    with keyspace.open() as one, keyspace.open() as other:
        yield one, other


def start_again(keyspace, stores):
    keyspace.empty()
    for store in stores:
        store._writer._entries.clear()


def assert_holds(keyspace, store, expected, *crops):
    """Counts the tables' own rows too, since a search hides an exact duplicate."""
    assert list(sightings(store)) == list(store.of_recordings(["r"])) == expected
    assert [s for plate in ("AB123", "XY9", "ZZ7") for s in trajectory(store, plate)] == expected
    assert [len(keyspace.select("id", table)) for table in ("by_cell", "by_plate")] == [len(expected)] * 2
    assert len(keyspace.select("written_us", "by_id")) <= 1
    assert store.crop("a") in crops
    assert store.get("a") == (expected[0] if expected else None)
    for key in (s.plate.replace(" ", "") for s in expected):
        assert key in store.plates_like(Pattern(f"*{key[1:]}"))


def nothing(store):
    pass


def put(*revisions):
    return lambda store: store.put(revisions, {"a": revisions[-1].plate.encode()})


def retract(store):
    store.retract([sighting(revision=4, plate=None)])


def rewrite(sighting):
    return lambda store: store.rewrite([sighting])


def remove(store):
    store.remove(["a"])


def finish(store):
    store.finish_run(["r"], "s", "l2")
    assert store.run_of("r") == Run("s", "l2", finished=True)


@pytest.mark.parametrize(
    ("before", "killed", "after", "expected"),
    [
        pytest.param(nothing, put(FIRST), put(FIRST), [FIRST], id="new"),
        pytest.param(put(FIRST), put(MOVED), put(MOVED), [MOVED], id="moved"),
        pytest.param(put(FIRST), put(MOVED), put(FIRST, MOVED, LAST), [LAST], id="longer-replay"),
        pytest.param(put(FIRST), put(MOVED), retract, [], id="retracted-next"),
        pytest.param(put(FIRST), put(MOVED), finish, [], id="abandoned"),
        pytest.param(put(FIRST), retract, retract, [], id="retract"),
        pytest.param(put(FIRST), finish, finish, [], id="finish"),
        pytest.param(put(FIRST), rewrite(AMENDED), rewrite(AMENDED), [AMENDED], id="rewrite"),
        pytest.param(put(FIRST), rewrite(AMENDED), remove, [], id="removed-next"),
        pytest.param(put(FIRST), remove, remove, [], id="remove"),
    ],
)
def test_write_cut_short_anywhere_is_completed_by_the_next(keyspace, pair, before, killed, after, expected):
    chance = random.Random(0)
    for step in numbers():
        for share in (0, 0.5, 1):

            def die(requests, write, share=share):
                write(chance.sample(requests, int(share * len(requests))))
                raise KilledError

            start_again(keyspace, pair)
            before(pair[0])
            with interrupted(step, die) as reached:
                killed(pair[0])
            if not reached:
                assert step >= 3
                return
            after(pair[1])
            assert_holds(keyspace, pair[1], expected, expected[0].plate.encode() if expected else None)


def test_run_is_not_finished_while_another_runs_sighting_is_left(keyspace, pair):
    def die(requests, write):
        raise KilledError

    pair[0].put([FIRST])
    with interrupted(1, die):
        finish(pair[0])
    assert list(sightings(pair[1])) == [FIRST]
    assert pair[1].run_of("r") is None


@pytest.mark.parametrize(
    ("before", "stalled", "meanwhile", "expected"),
    [
        pytest.param(nothing, put(FIRST), put(FIRST), [FIRST], id="same-import"),
        pytest.param(put(FIRST), put(MOVED), put(LAST), [LAST], id="overtaken"),
        pytest.param(put(FIRST), put(LAST), put(MOVED), [LAST], id="ahead"),
        pytest.param(put(FIRST), put(MOVED), retract, [], id="retracted"),
    ],
)
@pytest.mark.parametrize("ahead_s", [0, 0.05])
def test_writer_that_stalls_anywhere_leaves_only_the_highest_revision(
    keyspace, pair, monkeypatch, before, stalled, meanwhile, expected, ahead_s
):
    def stall(requests, write):
        skew_clock(monkeypatch, 0)
        meanwhile(pair[1])
        write(requests)

    for step in numbers():
        start_again(keyspace, pair)
        before(pair[0])
        skew_clock(monkeypatch, ahead_s)
        with interrupted(step, stall) as reached:
            stalled(pair[0])
        skew_clock(monkeypatch, 0)
        time.sleep(ahead_s)  # Or emptying the keyspace would miss what is dated ahead.
        if not reached:
            assert step >= 3
            return
        crops = [s.plate.encode() for s in expected] or [None]
        if expected == [LAST] and ahead_s:
            crops.append(b"XY9")  # The sighting has one crop, which goes by timestamp alone.
        assert_holds(keyspace, pair[1], expected, *crops)


@pytest.mark.parametrize(
    ("stalled", "meanwhile", "outcomes"),
    [
        pytest.param(rewrite(AMENDED), remove, [[]], id="rewrite-remove"),
        pytest.param(remove, rewrite(AMENDED), [[]], id="remove-rewrite"),
        pytest.param(rewrite(AMENDED), retract, [[]], id="rewrite-retract"),
        pytest.param(rewrite(AMENDED), rewrite(MOVED), [[MOVED]], id="two-rewrites"),
        pytest.param(put(MOVED), rewrite(AMENDED), [[MOVED]], id="put-rewrite"),
        pytest.param(put(MOVED), remove, [[MOVED], []], id="put-remove"),
    ],
)
@pytest.mark.parametrize("ahead_s", [0, 0.1])
def test_racing_rewrites_and_removals_end_as_if_one_came_after_the_other(
    keyspace, pair, monkeypatch, stalled, meanwhile, outcomes, ahead_s
):
    def stall(requests, write):
        skew_clock(monkeypatch, 0)
        meanwhile(pair[1])
        write(requests)

    for step in numbers():
        start_again(keyspace, pair)
        put(FIRST)(pair[0])
        skew_clock(monkeypatch, ahead_s)
        with interrupted(step, stall) as reached:
            stalled(pair[0])
        skew_clock(monkeypatch, 0)
        time.sleep(ahead_s)
        if not reached:
            assert step >= 3
            return
        found = list(sightings(pair[1]))
        assert found in outcomes
        assert_holds(keyspace, pair[1], found, *([b"AB 123", b"XY9", None] if found else [None]))


def forget(store):
    store.forget_plate("AB123")


def test_forgetting_cut_short_anywhere_is_completed_by_the_next(keyspace, pair):
    def die(requests, write):
        write(requests[::2])
        raise KilledError

    for step in range(2):
        put(FIRST)(pair[0])
        assert list(pair[0].plates_near("AB124")) == ["AB123"]
        remove(pair[0])
        with interrupted(step, die) as reached:
            forget(pair[1])
        assert reached
        forget(pair[1])
        assert keyspace.select("plate", "plates") == keyspace.select("plate", "rotations") == []


@pytest.mark.parametrize("step", [0, 1])
def test_plate_seen_while_it_is_being_forgotten_is_still_found(keyspace, pair, step):
    def stall(requests, write):
        put(FIRST)(pair[0])
        write(requests)

    put(FIRST)(pair[0])
    remove(pair[0])
    with interrupted(step, stall) as reached:
        forget(pair[1])
    assert reached
    assert_holds(keyspace, pair[1], [FIRST], b"AB 123")


def skew_clock(monkeypatch, ahead_s):
    clock = SimpleNamespace(time=time.time, time_ns=lambda: time.time_ns() + int(ahead_s * 1e9))
    for module in (writer, store_module):
        monkeypatch.setattr(module, "time", clock)


def test_writer_whose_clock_is_behind_still_replaces_what_it_finds(keyspace, pair, monkeypatch):
    pair[0].begin_run(["r"], "s", "l")
    put(FIRST)(pair[0])
    skew_clock(monkeypatch, -600)
    put(MOVED)(pair[1])
    assert_holds(keyspace, pair[0], [MOVED], b"XY9")
    finish(pair[1])
    assert_holds(keyspace, pair[0], [], None)
    put(LAST)(pair[1])
    assert_holds(keyspace, pair[0], [LAST], b"ZZ7")
