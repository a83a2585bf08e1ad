import itertools
import random
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from roadmesh.config import Config
from roadmesh.domain.times import now_ms
from roadmesh.store import open_store
from roadmesh.store.alerts import plates, slots
from roadmesh.store.alerts.appending import Entry
from roadmesh.store.alerts.log import AlertLog
from roadmesh.store.amendments import Amendment
from roadmesh.store.rules import Rules
from roadmesh.v1.alerts_pb2 import Alert, Hit
from roadmesh.watch.alerts.raiser import Raiser
from tests.stores import STORE_FIXTURES, each_store
from tests.watch.alerts.rig import alert, ids, read_on

pytest_plugins = STORE_FIXTURES


@pytest.fixture(autouse=True)
def _short_shelves(monkeypatch):
    monkeypatch.setattr(slots, "PER_SHELF", 3)


class KilledError(Exception):
    pass


class Interrupted:
    """The real shelves, as another process has them. `before` runs ahead of each call."""

    def __init__(self, shelves, before):
        self._shelves, self._before = shelves, before

    def __getattr__(self, name):
        self._before(name)
        return getattr(self._shelves, name)


def elsewhere(store, before=lambda _: None, retention_s=3600):
    return SimpleNamespace(shelves=Interrupted(store.shelves, before), retention_s=retention_s)


def append(log, *names):
    log.append([Entry(alert(name), [b"crop of %s" % str(name).encode()]) for name in names])


@each_store
def test_alerts_come_in_order_from_any_cursor(store):
    log = AlertLog(store)
    assert (log.end(), log.after(0), list(log.newest_first()), log.get("a")) == (0, ([], 0), [], None)
    for names in ("a", "bcb", "a", "d", "cef", "g", "h"):
        append(log, *names)
    found = read_on(log)
    assert ids(found) == list("abcdefgh")
    for index, one in enumerate(found):
        assert read_on(log, int(one.cursor)) == found[index + 1 :]
        assert list(log.newest_first(int(one.cursor))) == found[index::-1]
        assert (log.get(one.id), log.crop(one, 0)) == (one, b"crop of " + one.id.encode())


@each_store
def test_a_writer_that_dies_at_any_step_loses_and_repeats_nothing(store):
    log, expected = AlertLog(store), []
    for steps in itertools.count():
        left = itertools.count(steps, -1)

        def die(_, left=left):
            if next(left) == 0:
                raise KilledError

        names = [f"{steps}-{n}" for n in range(101)]  # Two slots.
        try:
            append(AlertLog(elsewhere(store, die)), *names)
            break
        except KilledError:
            append(log, f"other-{steps}")
            append(AlertLog(elsewhere(store)), *names)
            expected += [*names, f"other-{steps}"]
    assert steps > 8
    assert sorted(ids(read_on(log))) == sorted(expected + names)


@each_store
def test_a_rival_that_gets_in_at_any_step_leaves_one_copy(store):
    log = AlertLog(store)
    for steps in range(7):
        left = itertools.count(steps, -1)

        def rival(_, left=left, steps=steps):
            if next(left) == 0:
                append(log, f"same-{steps}")
                append(log, f"rival-{steps}")

        append(AlertLog(elsewhere(store, rival)), f"same-{steps}", f"own-{steps}")
    found = ids(read_on(log))
    assert len(found) == len(set(found)) > 14
    assert {f"{name}-{steps}" for name in ("same", "own") for steps in range(7)} < set(found)


@each_store
def test_a_follower_sees_each_alert_of_racing_writers_once(store):
    def write(seed):
        log = AlertLog(store if seed < 2 else elsewhere(store))
        for name in random.Random(seed).sample(range(20), 20):
            append(log, name, f"{seed}-{name}")

    log, position, seen = AlertLog(store), 0, []
    with ThreadPoolExecutor(4) as pool:
        writers = [pool.submit(write, seed) for seed in range(4)]
        while not all(writer.done() for writer in writers):
            if log.wait(position, 0.1, 0.01):
                alerts, position = log.after(position)
                seen += alerts
    assert [writer.result() for writer in writers] == [None] * 4
    seen += read_on(log, position)
    assert len(set(ids(seen))) == 100
    assert seen == read_on(log) == list(log.newest_first())[::-1]
    assert len(seen) == 100


@each_store
def test_a_reader_waits_at_a_slot_that_it_cannot_see_yet(store):
    row, log = slots.Slots(store.shelves), AlertLog(store)
    append(log, "a")
    row.take(3, row.get(1))
    assert log.after(0)[1] == log.after(199)[1] == 199


@each_store
def test_expired_alerts_go_and_cursors_still_hold(store):
    log, brief = AlertLog(store), AlertLog(elsewhere(store, retention_s=0.001))
    for name in "abcdefgh":
        append(log if name == "e" else brief, name)
    time.sleep(0.01)
    end = log.end()
    assert (ids(read_on(log)), log.get("a")) == (["e"], None)
    log.expire()
    stored = b"".join(value for n in range(3) for _, value in store.shelves.scan(f"alerts/1/slots/{n}"))
    assert stored.count(b"AB 123") == 1
    assert list(store.shelves.scan("alerts/1/slots/0")) == []
    append(AlertLog(elsewhere(store)), "i")
    assert ids(read_on(log)) == ids(read_on(log, 100)) == ["e", "i"]
    assert ids(read_on(log, end)) == ["i"]


@each_store
def test_erasing_a_plate_takes_its_alerts_and_crops_for_good(store):
    log, total = AlertLog(store), alert("total", objects=[])
    total.values.update({"registration": "ab-123", "n": 2})
    near = alert("near", "AB 128", hits=[Hit(plate="AB123", near=True)])
    entries = [alert("read"), alert("unread", ""), total, near, alert("other", "XY 9")]
    log.append([Entry(one, [b"jpeg"]) for one in entries])
    found = list(plates.of_plate(log, "AB123", {"seen-unread"}))
    assert len(found) == 4
    for one in found:
        log.erase(one)
    log.append([Entry(one, [b"jpeg"]) for one in entries])
    assert ids(read_on(log)) == ["other"]
    assert [log.crop(one, 0) for one in entries] == [None] * 4 + [b"jpeg"]


def test_a_recent_period_is_found_without_reading_the_old(tmp_path):
    with open_store(Config(data=tmp_path)) as store:
        log = AlertLog(store)
        for name, time_ms in enumerate([10, 20, 50, 5, 60]):
            log.append([Entry(alert(name, time_ms=2**50 + time_ms))])
        assert ids(log.newest_first(from_ms=2**50 + 50)) == ["4", "3", "2"]


def test_the_raiser_marks_old_events_and_hits(tmp_path):
    config = Config(data=tmp_path, cameras={"square": {"count_only": True}})
    with open_store(config) as store:
        raiser, log, began_ms = Raiser(store, config), AlertLog(store), now_ms()
        raiser.add(alert("old", time_ms=began_ms - 601_000), [b"jpeg"])
        raiser.add_all([(alert("hit", hits=[Hit(plate="AB123")]), ()), (alert("c", camera="square"), [b"j"])])
        found = read_on(log)
        assert [(one.historical, one.verdict, log.crop(one, 0)) for one in found] == [
            (True, Alert.VERDICT_UNSPECIFIED, b"jpeg"),
            (False, Alert.VERDICT_UNCONFIRMED, None),
            (False, Alert.VERDICT_UNSPECIFIED, None),
        ]
        assert all(one.raised_ms >= began_ms for one in found)


def test_a_replay_raises_nothing_that_was_erased_or_removed(tmp_path):
    config = Config(data=tmp_path)
    with open_store(config) as store:
        rules = Rules(store.shelves)

        def erase_meanwhile(call):
            if call == "swap":
                rules.erase("AB123", 1000, [])

        Raiser(elsewhere(store, erase_meanwhile), config).add(alert("racing", time_ms=900))
        rules.amend(Amendment(recording="film", remove=True))
        raised = [alert("erased", time_ms=900), alert("removed", "X1", recording="film"), alert("since")]
        Raiser(store, config).add_all((one, ()) for one in raised)
        assert ids(read_on(AlertLog(store))) == ["since"]
