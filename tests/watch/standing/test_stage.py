"""From the `objects` topic to stored alerts. Each `play` is a restart from the last checkpoint."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from roadmesh.domain.errors import UnavailableError
from roadmesh.domain.times import now_ms
from roadmesh.runtime.sqlite_log import SqliteLog
from roadmesh.v1.alerts_pb2 import Alert
from roadmesh.v1.road_pb2 import Layout
from roadmesh.v1.watchlists_pb2 import Watchlist
from roadmesh.watch.road.layouts import Layouts
from roadmesh.watch.standing import flood
from roadmesh.watch.standing.saved import without_plates
from tests.access.sites import jpeg
from tests.watch.lists.filling import fill
from tests.watch.rig import Film, car
from tests.watch.standing.asking import CARS, ELSEWHERE, RED, add, alerts, raised, states

SEQ = """SELECT SEQ(Object[1], Object[2]) FROM Data_stream
    WHERE Object[1].color = "red" AND Object[2].label = "person" WITHIN_TIME_WINDOW = 5 s"""
RUN = "SELECT COUNT(Object) FROM Data_stream WHERE COUNT(Object) >= 1 FOREACH_FRAME WITHIN_TIME_WINDOW = 2 s"
TOTALS = """SELECT Object.color, COUNT(Object) AS n FROM Data_stream
    GROUP BY Object.color WITHIN_TIME_WINDOW = 1 minute"""
NOON_MS = 1_772_366_400_000


def test_match_is_an_alert_at_the_first_frame_where_it_holds(site):
    add(site.bob, "red", RED, audience={"users": ["eve"]})
    film = Film(site.config).show(car("a"), seconds=1)
    film.show(car("a", color="red", direction="left"), car("b", ELSEWHERE, color="blue"), seconds=1).play()
    (alert,) = alerts(site)
    assert (alert.kind, alert.name, alert.summary) == (Alert.KIND_QUERY, "red", "Red car at gate.")
    assert (alert.time_ms, alert.camera, alert.position.lat) == (film.start_ms + 1000, "gate", 51.5)
    assert (alert.audience.owner, alert.audience.users) == ("bob", ["eve"])
    assert (alert.historical, alert.recording) == (False, "")
    (seen,) = alert.objects
    assert (seen.id, seen.direction, seen.confidence, seen.box) == ("a", "left", 0.9, [100, 300, 200, 120])


def test_faint_detection_matches_only_once_it_is_taken_for_a_vehicle(site):
    add(site.ann, "cars", CARS)
    sign = car("sign", ELSEWHERE, faint=True)
    film = Film(site.config).show(sign, car("a", faint=True), seconds=1).show(sign, car("a")).end()
    assert (raised(site), alerts(site)[0].time_ms) == ([("cars", "a")], film.start_ms + 1000)


def test_hit_fires_with_its_crop_while_the_vehicle_is_in_view(site):
    fill(site.store, "stolen", ["AB 123 CD"])
    film = Film(site.config).show(car("a"), car("b", ELSEWHERE, plate="ZZ999ZZ"), seconds=1)
    film.show(car("a", plate="AB123CD")).play()
    (alert,) = alerts(site)
    assert (alert.kind, alert.verdict) == (Alert.KIND_WATCHLIST, Alert.VERDICT_UNCONFIRMED)
    assert (alert.hits[0].plate, alert.hits[0].reason) == ("AB 123 CD", "stolen")
    assert site.ann.GetAlertCrop(id=alert.id).jpeg == jpeg()
    film.show(car("a", plate="AB123CD"), seconds=2).leave("a").end()
    assert len(alerts(site)) == 1


@pytest.mark.parametrize("later", [{"likely_plate": "AB123CD"}, {"plate": "AB123CD"}], ids=["never", "then"])
def test_listed_plate_hits_once_and_in_view_before_it_is_sure(site, later):
    fill(site.store, "stolen", ["AB123CD"])
    film = Film(site.config).show(car("a", likely_plate="AB123CD")).play()
    (alert,) = alerts(site)
    assert (alert.time_ms, alert.objects[0].plate) == (film.start_ms, "AB123CD")
    film.show(car("a", **later), seconds=1).show(seconds=20).leave("a", plate="AB123CD").end()
    assert alerts(site) == [alert]


@pytest.mark.parametrize(
    ("condition", "alerts_early"),
    [
        ('plate = "AB123CD"', True),
        ('plate IN ("AB123CD", "XY1") AND label = "car"', True),
        ("plate IN WATCHLIST permits", True),
        ('plate = "AB123CD" AND label = "bus"', False),
        ('plate != "XY1"', False),
        ('NOT plate IN ("XY1")', False),
        ('plate LIKE "AB%"', False),
        ('plate NEAR "AB123CE"', False),
    ],
)
def test_likely_plate_matches_only_a_query_that_names_it(site, condition, alerts_early):
    fill(site.store, "permits", ["AB123CD"], alerts=Watchlist.ALERTS_NONE)
    add(site.ann, "sought", f"SELECT Object FROM Data_stream WHERE {condition}")
    film = Film(site.config).show(car("a", likely_plate="AB123CD"), seconds=1).play()
    assert [alert.objects[0].plate for alert in alerts(site)] == ["AB123CD"] * alerts_early
    film.show(car("a", plate="AB123CD")).end()
    assert raised(site) == ([] if "bus" in condition else [("sought", "a")])


def test_near_plate_that_was_never_sure_hits_only_with_its_final_sighting(site):
    fill(site.store, "stolen", ["AB123CD"], alerts=Watchlist.ALERTS_NEAR)
    film = Film(site.config).show(car("a", likely_plate="AB123CE"), seconds=1).show(seconds=20).play()
    assert not alerts(site)
    film.leave("a", plate="AB123CE").play()
    (alert,) = alerts(site)
    assert alert.summary == "Car AB123CE at gate is one character from AB123CD on the watchlist stolen."
    assert site.ann.GetAlertCrop(id=alert.id).jpeg == jpeg()


def test_query_or_entry_that_is_added_finds_a_vehicle_that_is_already_in_view(site):
    fill(site.store, "permits", ["XY1"], alerts=Watchlist.ALERTS_NONE)
    add(site.ann, "permitted", "SELECT Object FROM Data_stream WHERE Object.plate IN WATCHLIST permits")
    parked = car("a", plate="AB123CD")
    film = Film(site.config).show(parked, seconds=1).play()
    assert raised(site) == []
    add(site.ann, "cars", CARS)
    fill(site.store, "stolen", ["AB123CD"])
    fill(site.store, "permits", ["AB123CD"])
    film.show(parked).play()
    assert sorted(raised(site)) == [("cars", "a"), ("permitted", "a"), ("stolen", "a")]
    assert {alert.name: len(alert.hits) for alert in alerts(site)} == {"cars": 0, "permitted": 1, "stolen": 1}


@pytest.mark.parametrize("plate", ["", "AB123CD"])
def test_parked_car_alerts_once_through_broken_tracks_and_a_new_stream(site, plate):
    add(site.ann, "cars", CARS)
    add(site.ann, "sighted", "SELECT Object FROM Sightings")
    add(site.ann, "two", "SELECT Object[1], Object[2] FROM Data_stream WITHIN_TIME_WINDOW = 1 minute")
    fill(site.store, "stolen", ["AB123CD"])
    film = Film(site.config)
    for track in "abc":
        film.show(car(track), seconds=1).show(car(track, (104, 298, 200, 120), plate=plate), seconds=70)
        film.show(seconds=2).leave(track).gap(20).play()
    film.end()
    after = Film(site.config, start_ms=film.time_ms + 10_000)
    after.show(car("d"), seconds=1).show(car("d", plate=plate), seconds=5).leave("d").end()
    assert sorted(raised(site)) == [("cars", "a"), ("sighted", "a"), ("stolen", "a")][: 3 if plate else 2]


@pytest.mark.parametrize("restarts", [False, True], ids=["outage", "restart"])
@pytest.mark.parametrize(("unwatched_s", "alerted"), [(300, "a"), (700, "ab")])
def test_parked_car_outlasts_some_minutes_without_video(site, restarts, unwatched_s, alerted):
    add(site.ann, "cars", CARS)
    film = Film(site.config).show(car("a"), seconds=5)
    if restarts:
        film = Film(site.config, start_ms=film.end().time_ms + unwatched_s * 1000)
    else:
        film.gap(unwatched_s)
    film.show(seconds=1).show(car("b"), seconds=1).end()
    assert raised(site) == [("cars", track) for track in alerted]


def test_vehicle_alerts_again_when_it_comes_back_later_or_at_another_camera(site):
    fill(site.store, "stolen", ["AB123CD"])
    film = Film(site.config).show(car("a", plate="AB123CD"), seconds=5).show(seconds=61)
    film.show(car("b", plate="AB123CD")).end()
    Film(site.config, "bridge", film.time_ms).show(car("c", plate="AB123CD")).end()
    Film(site.config, "gate", film.time_ms + 61_000).show(car("d", plate="AB123CD")).end()
    assert raised(site) == [("stolen", track) for track in "abcd"]


def test_another_vehicle_in_the_same_place_alerts_too(site):
    add(site.ann, "cars", CARS)
    fill(site.store, "stolen", ["AB123CD", "XY987ZZ"])
    film = Film(site.config).show(car("passing")).show(seconds=1)
    film.show(car("parked", plate="AB123CD", color="red"), seconds=5).show(seconds=1)
    film.show(car("blue", color="blue")).show(seconds=1)
    film.show(car("twin", color="red")).show(car("twin", color="red", plate="XY987ZZ"))
    film.show(car("arriving", ELSEWHERE)).show(car("arriving"), seconds=5).end()
    assert [track for name, track in raised(site) if name == "stolen"] == ["parked", "twin"]
    assert {"passing", "parked", "blue", "arriving"} <= {
        track for name, track in raised(site) if name == "cars"
    }


def _story(film):
    red, walker = car("a", color="red", plate="AB123CD"), car("p", ELSEWHERE, label="person")
    yield film.show(red, seconds=1.4)
    yield film.show(red, seconds=1.4).leave("a")
    yield film.show(walker, seconds=1.4).gap(4)
    yield film.show(walker, car("b", color="blue"), seconds=1.4).close()


STORY = [("run", "a"), ("seq", "a", "p"), ("stolen", "a"), ("totals",), ("totals",), ("totals",)]


def _watch_for_the_story(site):
    fill(site.store, "stolen", ["AB123CD"])
    for name, text in {"seq": SEQ, "run": RUN, "totals": TOTALS}.items():
        add(site.ann, name, text)


@pytest.mark.parametrize("crashes", [False, True])
def test_restarts_and_crashes_lose_and_double_nothing(site, crashes):
    _watch_for_the_story(site)
    for film in _story(Film(site.config, start_ms=NOON_MS)):
        if crashes:
            film.play(commit=False)
        film.play()
    assert sorted(raised(site)) == STORY
    assert [dict(alert.values) for alert in alerts(site)[-3:]] == [
        {"color": color, "n": 1} for color in ("blue", "red", None)
    ]


def test_old_file_is_historical_and_raises_nothing_when_it_is_processed_again(site):
    _watch_for_the_story(site)
    for _ in range(2):
        *_, film = _story(Film(site.config, start_ms=NOON_MS, file="noon.mp4"))
        film.play()
        assert sorted(raised(site)) == STORY
    assert {(alert.historical, alert.recording) for alert in alerts(site)} == {(True, film.recording)}


def test_stream_waits_while_the_store_is_down(site):
    add(site.ann, "cars", CARS)
    film = Film(site.config).show(car("a"))
    with site.outage(), pytest.raises(UnavailableError):
        film.play()
    film.play()
    assert raised(site) == [("cars", "a")]


def test_sequence_across_cameras_is_one_alert_whichever_comes_first(site):
    add(
        site.ann,
        "through",
        """SELECT SEQ(Object[1], Object[2]) FROM Sightings WHERE Object[1].plate = Object[2].plate
        AND Object[1].camera = "gate" AND Object[2].camera = "bridge" WITHIN_TIME_WINDOW = 1 minute""",
    )
    Film(site.config, "bridge").show(car("b", plate="AB123CD")).leave("b").end()
    Film(site.config, "gate", now_ms() - 30_000).show(car("a", plate="AB123CD")).leave("a").end()
    (alert,) = alerts(site)
    assert (alert.summary, alert.camera) == ("Car AB123CD at gate, then car AB123CD at bridge.", "bridge")


def test_zone_is_that_of_the_cameras_layout_while_the_view_is_still(site):
    corners = [{"x": x, "y": y} for x, y in ((0, 0), (0.5, 0), (0.5, 1), (0, 1))]
    Layouts(site.store.shelves).set("gate", Layout(zones=[{"name": "Bay", "corners": corners}]))
    add(site.ann, "bay", 'SELECT Object FROM Data_stream WHERE Object.zone = "bay"')
    Film(site.config).show(car("a"), car("b", ELSEWHERE)).show(car("c"), view_moving=True).end()
    assert raised(site) == [("bay", "a")]


def test_limit_counts_across_streams_and_not_a_replay(site):
    add(site.ann, "five", f"{CARS} LIMIT 5")
    first = Film(site.config).show(car("a"), car("b", ELSEWHERE))
    first.play(commit=False).play()
    assert states(site.ann) == {"five": ("active", "")}
    films = [Film(site.config, camera).show(car(f"{camera}1")).show(car(f"{camera}2")) for camera in "xyz"]
    with ThreadPoolExecutor() as pool:
        list(pool.map(Film.end, films))
    assert len(alerts(site)) == 5
    assert states(site.ann) == {"five": ("finished", "it has raised its LIMIT of 5 alerts")}


def test_last_alert_of_a_limit_survives_a_crash_after_it_was_counted(site):
    query = add(site.ann, "one", f"{CARS} LIMIT 1")
    quotas = site.parts.watcher.quotas
    assert quotas.take(query.id, 1, ["counted"]) == {"counted"}
    Film(site.config).show(car("a")).end()
    assert (raised(site), states(site.ann)) == ([], {"one": ("active", "")})
    assert quotas.take(query.id, 1, ["counted", "other"]) == {"counted"}
    assert quotas.settle(query.id, 1, ["counted"])


def test_query_past_its_limits_is_suspended_with_an_alert_and_others_go_on(site):
    add(site.bob, "greedy", "SELECT Object[1], Object[2], Object[3], Object[4] FROM Data_stream")
    add(site.eve, "red", RED)
    film = Film(site.config).show(*(car(str(number)) for number in range(30))).play(commit=False).play()
    film.show(car("late", color="red")).end()
    fault, found = alerts(site)
    assert (fault.kind, fault.audience.owner, found.name) == (Alert.KIND_FAULT, "bob", "red")
    state, detail = states(site.bob)["greedy"]
    assert state == "suspended" and "narrow" in detail and detail in fault.summary


def test_flood_is_held_to_its_rate_and_reported_once(site):
    add(site.ann, "pairs", "SELECT Object[1], Object[2] FROM Data_stream WITHIN_TIME_WINDOW = 1 frame")
    film = Film(site.config, start_ms=NOON_MS)
    for frame in range(6):
        film.show(*(car(f"{frame}.{number}", (number * 60, frame * 100, 50, 50)) for number in range(20)))
        film.play()
    kinds = [alert.kind for alert in alerts(site)]
    assert (kinds.count(Alert.KIND_QUERY), kinds.count(Alert.KIND_FAULT)) == (flood.AT_ONCE + flood.PER_S, 1)
    assert states(site.ann) == {"pairs": ("active", "")}


def test_erased_plate_leaves_the_checkpoint_and_others_stay(site):
    add(site.ann, "cars", CARS)
    film = Film(site.config).show(car("a", plate="AB123CD"), car("b", ELSEWHERE, plate="XY987ZZ")).play()
    with SqliteLog(site.config.data) as log:
        snapshot = log.checkpoint(film.run, "watch").snapshots["watch"]
    erased = without_plates(snapshot, lambda seen: seen.plate == "AB123CD")
    assert b"AB123CD" in snapshot and b"AB123CD" not in erased and b"XY987ZZ" in erased
    assert without_plates(snapshot, lambda _: False) == snapshot


def test_plates_from_a_camera_that_only_counts_reach_no_alert(site):
    fill(site.store, "stolen", ["AB123CD", "XY987ZZ"])
    add(site.ann, "red", RED)
    film = Film(site.config.model_copy(update={"count_only": True}))
    film.show(car("a", color="red", plate="AB123CD"), car("b", ELSEWHERE, likely_plate="XY987ZZ"))
    film.leave("a").end()
    assert [(alert.name, alert.objects[0].plate) for alert in alerts(site)] == [("red", "")]
