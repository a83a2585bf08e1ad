from collections import Counter

import pytest

from loadtest.alert_scoring import EACH, PAIRS, WATCHLIST, WINDOW_S, Due, Event
from loadtest.alerting import report
from loadtest.standing_delay import delays_ms
from loadtest.subscriber import Received
from roadmesh.client.alerts import to_alert
from roadmesh.v1 import records_pb2 as pb
from roadmesh.v1.alerts_pb2 import Alert


def heard(*frames):
    """Each frame is its stream, its second, and the plates of its tracks."""
    due = Due({"A"})
    for stream, time_s, plates in frames:
        objects = [{"id": track, "plate": plate} for track, plate in plates.items()]
        due.take("gate", stream, pb.ObjectsRecord(time_ms=time_s * 1000, objects=objects))
    return due


def alert(name, *tracks, camera="gate", **fields):
    objects = [{"id": track} for track in tracks]
    return to_alert(Alert(kind=Alert.KIND_QUERY, name=name, camera=camera, objects=objects, **fields))


def pairs(due):
    return {"".join(event.plates) for event in due.events() if event.name == PAIRS}


TWO_CARS = ("s", 0, {"a": "A", "b": ""}), ("s", 1, {"a": "A", "b": "B"})
HIT, PAIR = alert(WATCHLIST, "a", hits=[{"plate": "A"}]), alert(PAIRS, "a", "b")
ALL = [HIT, alert(EACH, "a"), alert(EACH, "b"), PAIR]


def test_each_plate_each_pair_and_each_listed_plate_is_due_once():
    assert heard(*TWO_CARS, ("s", 2, {"b2": "B"})).events() == {
        Event(WATCHLIST, "gate", ("A",)),
        Event(EACH, "gate", ("A",)),
        Event(EACH, "gate", ("B",)),
        Event(PAIRS, "gate", ("A", "B")),
    }


def test_a_pair_is_in_one_stream_in_two_frames_and_inside_the_window():
    assert pairs(heard(("s", 0, {"a": "A", "b": "B"}), ("t", 1, {"c": "C"}))) == set()
    assert pairs(heard(*TWO_CARS, ("s", WINDOW_S, {"c": "C"}))) == {"AB", "BC"}


@pytest.mark.parametrize("place", ["log", "topic", "subscriber"])
@pytest.mark.parametrize(
    ("found", "fault"),
    [
        (ALL, None),
        (ALL[:-1], "lost"),
        (ALL[1:], "lost"),
        ([*ALL, HIT], "duplicated"),
        ([*ALL, alert(PAIRS, "a", "b", id="another")], "duplicated"),
        ([*ALL, alert(PAIRS, "b", "a")], "wrong"),
    ],
)
def test_a_fault_in_any_one_place_is_counted(place, found, fault):
    places = {"log": ALL, "topic": ALL, "subscriber": ALL} | {place: found}
    assert report(heard(*TWO_CARS), places) == Counter(expected=4, **{fault: 1} if fault else {})


def test_an_alert_that_is_lost_everywhere_counts_once():
    assert report(heard(*TWO_CARS), {"log": ALL[1:], "topic": ALL[1:]})["lost"] == 1


def test_a_drill_that_called_for_no_alert_does_not_pass():
    with pytest.raises(RuntimeError, match=PAIRS):
        report(heard(TWO_CARS[0]), {"log": ALL[:2]})


def test_a_delay_counts_from_the_alerts_own_frame_and_record():
    received = [
        Received(alert("q", camera=camera, time_ms=1000, raised_ms=1240), 1.25) for camera in ("rtsp", "jpeg")
    ]
    sent_ms = {("rtsp", 1000): 1200, ("jpeg", 1000): 1220, ("rtsp", 1200): 1230}
    assert delays_ms(received, sent_ms) == {
        "match": [10, 10],
        "record": [50, 30],
        "pushed_frame": [250],
        "rtsp_frame": [250],
    }
