import json

import pytest

from roadmesh.watch.engine.engine import Engine
from roadmesh.watch.engine.explain import explain
from roadmesh.watch.engine.limits import LIVE, Limits
from roadmesh.watch.engine.network import Network
from roadmesh.watch.engine.snapshot import without_plate
from roadmesh.watch.language.parser import parse
from roadmesh.watch.language.tree import Clock
from roadmesh.watch.observation import observe

CARS = 'SELECT Object FROM Data_stream WHERE Object.label = "car"'
CAR_AND_BUS = 'FROM Data_stream WHERE Object[1].label = "car" AND Object[2].label = "bus"'
THREE_CARS = "SELECT COUNT(Object) FROM Data_stream WHERE COUNT(Object) >= 3 FOREACH_FRAME"
PER_PLATE = "SELECT Object.plate, COUNT(*) AS n FROM Data_stream GROUP BY Object.plate"
EVERY_FORM = {
    "one": CARS,
    "pair": f"SELECT Object[1], Object[2] {CAR_AND_BUS}",
    "related": f"SELECT Object[1], Object[2] {CAR_AND_BUS} AND Object[1].xmin < Object[2].xmin",
    "left": f"SELECT LEFT(Object[1], Object[2]) {CAR_AND_BUS}",
    "seq": f"SELECT SEQ(Object[1], Object[2]) {CAR_AND_BUS}",
    "run": THREE_CARS,
    "totals": PER_PLATE,
}


def network_of(lists=None, **texts):
    return Network({key: parse(text) for key, text in texts.items()}, Clock.of_file(1), lists)


def seen(id, label="car", x=0, **more):
    return observe(str(id), 0, label, 0.9, (x, 0, x + 10, 10), **more)


def found(matches):
    return [(match.query, *(one.id for one in match.objects)) for match in matches]


class CountingLists:
    def __init__(self, *keys):
        self.keys, self.asked = set(keys), 0

    def holds(self, watchlist, key, near):
        self.asked += 1
        return key in self.keys


def test_premise_is_asked_once_for_all_queries_and_again_only_when_its_attribute_changes():
    lists = CountingLists()
    listed = "SELECT Object FROM Data_stream WHERE Object.plate IN WATCHLIST stolen"
    engine = Engine(network_of(lists, **{f"q{n}": f"{listed} AND Object.width > {n}" for n in range(20)}))
    for tick in range(50):
        engine.frame(tick, [seen(1, x=tick, plate="AB12", color="red" if tick % 2 else "blue")])
    assert lists.asked == 1
    engine.frame(50, [seen(1, plate="AB13")])
    assert lists.asked == 2


def test_car_in_view_matches_when_its_plate_is_listed():
    lists = CountingLists()
    network = network_of(lists, q="SELECT Object FROM Data_stream WHERE Object.plate IN WATCHLIST stolen")
    engine, parked = Engine(network), [seen(1, plate="AB12")]
    assert not engine.frame(0, parked)
    lists.keys.add("AB12")
    engine.use(network)
    assert found(engine.frame(1, parked)) == [("q", "1")]
    engine.use(network)
    assert not engine.frame(2, parked)


def test_added_query_sees_a_parked_car_and_the_old_query_does_not_repeat_it():
    engine, parked = Engine(network_of(old=CARS)), [seen(1)]
    assert found(engine.frame(0, parked)) == [("old", "1")]
    engine.use(network_of(new=CARS, old=CARS))
    assert found(engine.frame(1, parked)) == [("new", "1")]


def test_state_does_not_grow_with_the_stream():
    engine, sizes = Engine(network_of(**EVERY_FORM)), []
    for tick in range(100_000, 103_000):
        ids = range(tick // 2, tick // 2 + 6)
        engine.frame(tick, [seen(n, "car" if n % 2 else "bus", n % 5, plate=f"AB{n}") for n in ids])
        if tick % 300 == 299:
            sizes.append(len(engine.snapshot()))
    assert not engine.faults
    assert max(sizes) < 1.1 * min(sizes)


def test_objects_that_no_query_wants_are_not_remembered():
    engine = Engine(network_of(q=f"{CARS} WITHIN_TIME_WINDOW = 1 hour"))
    for tick in range(100):
        engine.frame(tick, [seen(tick, "person")])
    assert len(json.loads(engine.snapshot())["things"]) == 1


@pytest.mark.parametrize(
    ("greedy", "cause"),
    [
        ("SELECT Object[1], Object[2], Object[3], Object[4] FROM Data_stream", "remember over"),
        ("SELECT SEQ(Object[1], Object[2], Object[3], Object[4]) FROM Data_stream", "too many combinations"),
        (
            "SELECT Object[1], Object[2], Object[3], Object[4] FROM Data_stream "
            "WHERE Object[1].xmin > Object[4].xmax OR Object[2].xmin > Object[3].xmax",
            "too many combinations",
        ),
    ],
)
def test_greedy_query_is_dropped_with_its_reason_and_the_others_go_on(greedy, cause):
    engine, matches = Engine(network_of(greedy=greedy, cars=CARS), LIVE), []
    for tick in range(10):
        matches += engine.frame(tick, [seen(f"{tick}-{n}") for n in range(30)])
    assert list(engine.faults) == ["greedy"]
    assert cause in engine.faults["greedy"]
    assert sum(match.query == "cars" for match in matches) == 300


def test_dropped_query_stays_dropped_after_a_restart():
    limits = Limits(state=5, steps_at_once=1000, steps_per_frame=1000, steps_per_match=1)
    network = network_of(q=PER_PLATE)
    engine, again = Engine(network, limits), Engine(network, limits)
    engine.frame(0, [seen(n, plate=f"AB{n}") for n in range(6)])
    assert "remember over 5" in engine.faults["q"]
    again.restore(engine.snapshot())
    assert again.frame(1, [seen(1)]) == again.finish() == []
    assert again.is_done


def test_gap_in_the_video_ends_a_run():
    cars = [seen(n) for n in range(3)]
    whole, broken = (Engine(network_of(q=f"{THREE_CARS} WITHIN_TIME_WINDOW = 4 frames")) for _ in range(2))
    assert [tick for tick in range(7) if whole.frame(tick, cars)] == [3]
    assert not any(broken.frame(tick, cars) for tick in range(2))
    broken.gap()
    assert [tick for tick in range(3, 8) if broken.frame(tick, cars)] == [6]


def test_totals_come_when_their_window_has_passed_with_no_frame():
    engine = Engine(network_of(q=PER_PLATE))
    engine.frame(3, [seen(1, plate="AB12")])
    assert not engine.advance(9)
    assert [(match.tick, match.totals["n"]) for match in engine.advance(10)] == [(9, 1)]
    assert not engine.finish()


def test_erased_plate_leaves_the_snapshot_and_its_car_does_not_match_again():
    network = network_of(**EVERY_FORM)
    engine, again = Engine(network), Engine(network)
    engine.frame(0, [seen(1, plate="xy-987"), seen(2, plate="AB12")])
    erased = without_plate(engine.snapshot(), lambda one: one.plate == "XY987")
    assert b"987" not in erased
    assert b"AB12" in erased
    again.restore(erased)
    assert not again.frame(1, [seen(1), seen(2, plate="AB12")])
    assert sum(match.totals["n"] for match in again.finish()) == 4


def test_explanation_names_a_shared_premise_once():
    text = explain(network_of(first=CARS, second=EVERY_FORM["left"]))
    (line,) = (line for line in text.splitlines() if "car" in line)
    assert "shared by 2 queries" in line
    assert text.count(line.split()[0]) == 3
    assert "center_x" in text
