"""From the `objects` topic to counts and alerts. Each `play` is a restart from the last checkpoint."""

import random

import pytest

from roadmesh.runtime.sqlite_log import SqliteLog
from roadmesh.runtime.topics import PASSES
from roadmesh.v1.alerts_pb2 import Alert
from roadmesh.v1.records_pb2 import PassDetectionRecord, PassEvent
from tests.watch.rig import FRAME_MS, WatchSite, car
from tests.watch.road.street import (
    EAST,
    LINE,
    NO_STOPPING,
    NOON_MS,
    ONE_WAY,
    WEST,
    ZONE,
    Street,
    at,
    drive,
)
from tests.watch.standing.asking import add, raised

DITHER = [630, 652, 628, 655, 640, 631, 650] * 3


def test_crossings_are_counted_each_way_and_only_the_chosen_way_alerts(street):
    film = street.draw(lines=[LINE | {"alert_right_to_left": True}]).film()
    drive(film, [550, 610, 670, 730]).show(seconds=4)
    drive(film, EAST, id="b", label="truck")
    drive(film, WEST, id="c", color="orange", plate="AB123CD")
    drive(film, WEST, id="past its end", y=200)
    drive(film, WEST, id="walker", label="person").end()
    found = {(one.label, one.rightwards): one.times_ms for one in street.passages()}
    assert found.keys() == {("car", True), ("truck", True), ("car", False), ("person", False)}
    assert street.counts() == (2, 2) and found["car", True] == [NOON_MS + 1.5 * FRAME_MS]
    (alert,) = street.alerts()
    assert (alert.kind, alert.name, alert.time_ms) == (Alert.KIND_LINE_CROSSED, "Gate", *found["car", False])
    assert alert.summary == "An orange car crossed Gate from right to left."
    assert (alert.objects[0].plate, alert.values["direction"]) == ("AB123CD", "right_to_left")


def test_crossing_at_a_camera_that_only_counts_shows_no_plate(street):
    film = street.draw(lines=[LINE | {"alert_right_to_left": True}]).film()
    film.config = film.config.model_copy(update={"count_only": True})
    drive(film, WEST, plate="AB123CD").end()
    assert [alert.objects[0].plate for alert in street.alerts()] == [""]


@pytest.mark.parametrize(
    ("xs", "counts"),
    [
        pytest.param([500, 560, *DITHER, 720, 780], (1, 0), id="dithers and goes on"),
        pytest.param([500, 560, *DITHER, 560, 500], (0, 0), id="dithers and goes back"),
        pytest.param(DITHER, (0, 0), id="is parked on it"),
        pytest.param([500, 570, 640, 640, 710], (1, 0), id="steps exactly on it"),
        pytest.param([500, 600, 700, 800, 700, 600, 500], (1, 1), id="turns round beyond it"),
        pytest.param([470, 530, 590, 650], (1, 0), id="is lost just past it"),
        pytest.param([300, 1000], (1, 0), id="leaps it"),
    ],
)
def test_count_of_a_vehicle_that(street, xs, counts):
    drive(street.draw(lines=[LINE]).film(), xs).end()
    assert street.counts() == counts


def test_each_crossing_is_one_record_on_the_passes_topic(street):
    film = drive(street.draw(lines=[LINE]).film(), [550, 610, 670, 730, 670, 610, 550])
    film.run.lineages[PASSES.data_name] = "road"
    film.play(commit=False).end()
    with SqliteLog(street.config.data) as log:
        records = [PassDetectionRecord.FromString(one.value) for one in log.fetch(film.run, PASSES, 0)]
    events = [getattr(one.pass_candidate, "pass") for one in records if one.HasField("pass_candidate")]
    assert [(one.id.serial, one.cross_dir) for one in events] == [(0, PassEvent.LR), (1, PassEvent.RL)]
    assert {(one.pass_line_id, one.cross_point.x, one.cross_point.y) for one in events} == {
        ("Gate", 640, 500)
    }


def test_track_that_breaks_at_the_line_counts_once(street):
    film = drive(street.draw(lines=[LINE]).film(), range(500, 640, 26)).show()
    drive(film, range(655, 800, 26), id="b").end()
    assert street.counts() == (1, 0)


def test_noisy_vehicles_at_any_speed_are_each_counted_once_and_raise_nothing(street):
    chance, film = random.Random(5), street.draw(lines=[LINE], zones=[ONE_WAY | NO_STOPPING]).film()
    for number in range(20):
        for x in range(480, 850, chance.choice([6, 20, 60, 150])):
            film.show(at(x + chance.uniform(-8, 8), 500 + chance.uniform(-8, 8), str(number)))
    film.end()
    assert (street.counts(), street.alerts()) == ((20, 0), [])


def test_nothing_is_found_while_the_camera_pans(street):
    film = street.draw(lines=[LINE], zones=[ONE_WAY]).film()
    for x in WEST:
        film.show(at(x), view_moving=True)
    drive(film.show(seconds=10), EAST, id="b").end()
    assert (street.counts(), street.alerts()) == ((1, 0), [])


def test_only_the_vehicle_that_drives_against_the_flow_alerts_and_only_once(street):
    film = drive(street.draw(zones=[ONE_WAY]).film(), EAST, id="right way")
    drive(film, [300, 400, 500, 480, 460, 440], id="reverses a little")
    drive(film, [900, 950, 300, 350], id="track leaps")
    drive(film, WEST, id="other road", y=200)
    drive(film, WEST, id="walker", label="person")
    for step in range(10):
        film.show(at(700 - 12 * step, 340 + 35 * step, "crosses at a slant"))
    drive(film.show(seconds=4), WEST, id="wrong", label="truck").end()
    (alert,) = street.alerts()
    assert (alert.kind, alert.objects[0].id) == (Alert.KIND_WRONG_WAY, "wrong")
    assert alert.summary == "A truck is going the wrong way in High Street."


def test_stopped_vehicle_alerts_once_through_jitter_a_new_track_and_a_reconnection(street):
    film = drive(street.draw(zones=[NO_STOPPING]).film(), [200, 300, 400])
    stopped_ms = film.time_ms
    drive(film, [500, 504, 497, 502] * 10)
    film.show(car("bus", (380, 350, 300, 200), "bus"), seconds=2).show(at(500, id="b"), seconds=8).end()
    street.film(film.time_ms + 20_000).show(at(501, id="c"), seconds=8).end()
    (alert,) = street.alerts()
    assert (alert.kind, alert.time_ms) == (Alert.KIND_STOPPED, stopped_ms + 5000)
    assert alert.summary == "A car has stood in High Street for 5 s."


def test_next_vehicle_in_the_same_place_alerts_too(street):
    film = street.draw(zones=[NO_STOPPING]).film()
    for id in "ab":
        drive(film, [200, 300, 400], id=id).show(at(500, id=id), seconds=6)
        drive(film, [600, 700, 800, 900], id=id)
    film.end()
    assert [alert.objects[0].id for alert in street.alerts()] == ["a", "b"]


def test_short_stop_a_gap_in_the_video_a_person_or_a_stop_outside_the_zone_do_not_alert(street):
    film = street.draw(zones=[NO_STOPPING]).film()
    film.show(at(500), seconds=2).gap(30).show(at(500), seconds=2)
    drive(film, [600, 700, 800]).show(at(300, 200, "b"), at(900, id="c", label="person"), seconds=8).end()
    assert street.alerts() == []


def test_restarts_and_replays_give_the_counts_and_alerts_of_an_unbroken_run(street):
    street.draw(lines=[LINE | {"alert_right_to_left": True}], zones=[ONE_WAY | NO_STOPPING])
    results = []
    for hour, crashes in enumerate((False, True)):
        film = street.film(NOON_MS + hour * 3_600_000 + 57_000)  # The minute turns on the way.
        for xs in ([1000, 950, 900], [800, 700], DITHER[:3], [560, 480], [400] * 15, [400] * 15, [400] * 30):
            drive(film, xs, id=str(hour))
            if crashes:
                film.play(commit=False).play()
        drive(film, EAST[4:], id=str(hour)).end()
        alerts = [(one.summary, one.time_ms - film.start_ms) for one in street.alerts()]
        results.append([one for one in alerts if one[1] >= 0])
        assert street.counts() == (hour + 1, hour + 1)
    assert results[0] == results[1] and len(results[0]) == 3


def test_recording_that_is_processed_again_replaces_its_counts_and_alerts_no_more(street):
    street.draw(lines=[LINE | {"alert_left_to_right": True}])
    for _ in range(2):
        drive(street.film(file="a.mp4"), EAST).end()
    assert (street.counts(), len(street.alerts())) == ((1, 0), 1)
    drive(street.film(NOON_MS + 7_200_000, file="a.mp4"), EAST).end()
    assert street.counts() == (1, 0)


def test_queries_see_every_zone_that_a_vehicle_stands_in(tmp_path):
    bay = {"name": "Bay", "corners": [[0.6, 0.6], [1, 0.6], [1, 1], [0.6, 1]]}
    with WatchSite(tmp_path) as site:
        street = Street(site.config, site.store).draw(zones=[ZONE, bay])
        for name in ("high street", "BAY"):
            add(site.ann, name.split()[0], f"SELECT Object FROM Data_stream WHERE Object.zone = '{name}'")
        places = at(300, id="street"), at(900, id="both"), at(1000, 720, "edge"), at(300, 350, "neither")
        street.film(None).show(*places, seconds=1).end()
        assert sorted(raised(site)) == [
            ("BAY", "both"),
            ("BAY", "edge"),
            ("high", "both"),
            ("high", "street"),
        ]
