"""What a search is told that it could not see."""

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from roadmesh.domain.area import Area
from roadmesh.domain.grid import Grid
from roadmesh.domain.period import Period
from roadmesh.store import coverage
from roadmesh.store.amendments import Amendment
from roadmesh.store.coverage import Intake, Recorder, sheets
from roadmesh.store.rules import Rules
from roadmesh.store.search import Hidden
from roadmesh.v1.mesh_pb2 import CameraRecord, LatestFrame, StreamRecord
from roadmesh.v1.records_pb2 import Position
from tests.stores import STORE_FIXTURES, each_store, sighting
from tests.watching import DAY_S, GATE, HOUR_S, ask, clock, gaps, imported, ms, record, search, span

pytest_plugins = STORE_FIXTURES
pytestmark = pytest.mark.usefixtures(clock.__name__)
on_sqlite = pytest.mark.parametrize("new_store", ["sqlite"], indirect=True)

AROUND_GATE, NORTH = Area(49.9, 7.9, 50.1, 8.1), (51.0, 8.0)
AT_GATE = Position(lat=GATE[0], lon=GATE[1])


def live(store, clock, camera, from_s, to_s, step_s=10, **fields):
    for start_s in range(from_s, to_s, step_s):
        clock.s = start_s + step_s
        record(store, camera, span(start_s, clock.s), **fields)


@each_store
def test_sightings_with_no_coverage_give_an_answer_that_claims_none(store):
    store.put([sighting()])
    answer = ask(store)
    assert gaps(answer) == [(None, None, None, "not_recorded")]
    assert answer.message.summary == "No camera is known to have watched this place and period."
    assert answer.watched_during(0, 10) == answer.watched_in(AROUND_GATE) == 0
    assert not answer.watched_cells(Grid(AROUND_GATE, 2, 2)).any()
    assert coverage.extent(store, Hidden()) is None and not coverage.standings(store, search())


@each_store
def test_live_camera_is_down_in_its_gaps_between_its_streams_and_after_the_last(store, clock):
    record(store, "gate", span(0, 60), span(60, 90, gap=True), span(90, 120), ended=True)
    record(store, "gate", span(300, 420), stream="next", ended=True)
    clock.s = 600
    answer = ask(store, -60, 900)
    assert gaps(answer) == [
        (None, 600, 900, "not_recorded"),
        ("gate", -60, 0, "not_recorded"),
        *(("gate", *period, "down") for period in ((60, 90), (120, 300), (420, 600))),
    ]
    assert answer.message.summary == (
        "1 camera covered 32% of the period. Down: gate (6 min 30 s). Not recorded: gate (1 min). "
        "The rest of the period is in the future."
    )
    assert (answer.message.gaps[1].position.lat, answer.message.watched) == (50, 210 / 660)
    assert answer.watched_steps(np.array([ms(s) for s in (0, 120, 300, 360, 900)])).tolist() == [
        0.75,
        0,
        1,
        0.25,
    ]
    assert ask(store, 700, 800).message.summary == "No data: the period is in the future."


@each_store
def test_newest_seconds_are_no_gap_until_the_camera_falls_behind_or_silent(store, clock):
    live(store, clock, "gate", 0, 60)
    clock.s = 75
    answer = ask(store, 0, 75)
    assert (gaps(answer), answer.message.summary) == ([], "1 camera covered all of the period.")
    assert answer.watched_during(ms(60), ms(75)) == 0
    assert gaps(ask(store, 65, 75)) == [("gate", 65, 75, "unprocessed")]
    clock.s = 300
    assert gaps(ask(store, 0, 300)) == [("gate", 60, 300, "down")]
    Intake(store)(
        [StreamRecord(camera="gate", stream="s", state="STATE_OPEN", reached_ms=ms(290), position=AT_GATE)]
    )
    assert gaps(ask(store, 0, 300)) == [("gate", 60, 300, "unprocessed")]
    clock.s = 600
    assert gaps(ask(store, 0, 600)) == [("gate", 60, 290, "unprocessed"), ("gate", 290, 600, "down")]


@each_store
def test_upload_is_unprocessed_beyond_where_it_has_reached(store):
    upload = StreamRecord(camera="card", stream="s", recordings=["r"], began_ms=ms(0), reached_ms=ms(100))
    upload.position.CopyFrom(AT_GATE)
    (note := Intake(store))([upload])
    assert gaps(ask(store, 0, 100, area=AROUND_GATE)) == [("card", 0, 100, "unprocessed")]
    assert coverage.knows(store, recording="r") and coverage.reached_ms(store, "r") is None
    record(store, "card", span(0, 40, recording="r"))
    assert gaps(ask(store, 0, 100)) == [("card", 40, 100, "unprocessed")]
    assert (coverage.reached_ms(store, "r"), coverage.camera_of(store, "r")) == (ms(40), "card")
    note([])
    assert gaps(ask(store, 0, 100)) == [("card", 40, 100, "not_recorded")]
    assert coverage.knows(store, camera="card") and not coverage.knows(store, camera="car", recording="x")


@each_store
def test_expected_file_that_gives_no_frame_ends_as_down(store):
    recorder = Recorder(store, "card", "s", "l")
    recorder.expect([span(0, 60, recording="a"), span(60, 120, recording="b")], replace=True)
    recorder.add([span(0, 20, recording="a")])
    recorder.expect([span(0, 60, recording="a")], replace=False)
    assert gaps(ask(store, 0, 120)) == [("card", 20, 120, "unprocessed")]
    recorder.add([span(20, 60, recording="a")], ended=True)
    recorder.conclude(["a", "b"])
    assert gaps(ask(store, 0, 120)) == [("card", 60, 120, "down")]


@each_store
def test_another_run_replaces_a_recordings_coverage_and_keeps_its_expiry(store, clock):
    record(store, "card", span(0, 60, recording="r"))
    clock.s += 50 * DAY_S
    record(store, "card", span(HOUR_S, HOUR_S + 60, at=NORTH, recording="r"), lineage="corrected")
    assert ask(store, area=AROUND_GATE).message.cameras == 0
    assert coverage.extent(store, Hidden()) == (Area(*NORTH, *NORTH), Period(ms(HOUR_S), ms(HOUR_S + 60)))
    assert coverage.recordings(store) == [("r", "r.mp4", ("card",), ms(HOUR_S), ms(HOUR_S + 60), False)]
    clock.s += 41 * DAY_S
    assert gaps(ask(store, HOUR_S, HOUR_S + 60)) == [("card", HOUR_S, HOUR_S + 60, "expired")]
    assert coverage.extent(store, Hidden()) is None


@each_store
def test_removed_period_stays_removed_through_a_replay_until_it_is_restored(store):
    record(store, "gate", span(0, 30))
    rules = Rules(store.shelves)
    rules.amend(Amendment(camera="gate", from_ms=ms(20), to_ms=ms(50), remove=True))
    record(store, "gate", span(0, 100))
    coverage.put_frame(store, "gate", "", LatestFrame(jpeg=b"jpeg", time_ms=ms(40)))
    assert gaps(ask(store, 0, 100)) == [("gate", 20, 50, "removed")]
    assert coverage.latest_frame(store, "gate", search()) is None
    rules.cancel(rules.all_amendments())
    assert gaps(ask(store, 0, 100)) == []


@each_store
def test_recording_is_shifted_and_moved_only_until_it_is_processed_with_corrections(store):
    record(store, "card", span(0, 60, recording="r"))
    rules = Rules(store.shelves)
    rules.amend(Amendment(recording="r", shift_ms=100_000, while_start_ms=(ms(0), ms(0))))
    rules.amend(Amendment(recording="r", shift_ms=50_000, while_start_ms=(ms(100), ms(100))))
    rules.amend(Amendment(recording="r", position=NORTH, while_at=GATE))
    assert coverage.extent(store, Hidden()) == (Area(*NORTH, *NORTH), Period(ms(150), ms(210)))
    record(store, "card", span(140, 200, at=(52, 8), recording="r"), lineage="corrected")
    assert coverage.extent(store, Hidden()) == (Area(52, 8, 52, 8), Period(ms(140), ms(200)))
    rules.amend(Amendment(recording="r", remove=True))
    assert [one.removed for one in coverage.recordings(store)] == [True]


@on_sqlite
def test_live_video_expires_as_it_was_stored_and_a_healthy_camera_stays_one_piece(store, clock):
    live(store, clock, "gate", 0, 2 * HOUR_S, step_s=60, ended=True)
    assert len(sheets.get_tip(store, "gate").pieces) == coverage.pieces.DTYPE.itemsize
    clock.s = 90 * DAY_S + HOUR_S
    ((_, from_s, to_s, reason),) = gaps(ask(store, 0, 2 * HOUR_S))
    assert (from_s, to_s, reason) == (0, pytest.approx(HOUR_S, abs=60), "expired")


@each_store
def test_registered_camera_that_never_sent_is_down_until_it_is_removed(store, clock):
    clock.s = 100
    cameras = {
        "rtsp": CameraRecord(url="rtsp://x", position=AT_GATE),
        "phone": CameraRecord(position=AT_GATE),
    }
    coverage.note_cameras(store, cameras)
    clock.s = 200
    coverage.note_cameras(store, cameras)
    assert gaps(ask(store, 0, 200, area=AROUND_GATE)) == [
        ("phone", 0, 200, "not_recorded"),
        ("rtsp", 0, 100, "not_recorded"),
        ("rtsp", 100, 200, "down"),
    ]
    coverage.note_cameras(store, {})
    clock.s = 300
    assert gaps(ask(store, 150, 300)) == [("rtsp", 150, 200, "down"), ("rtsp", 200, 300, "not_recorded")]


@each_store
def test_hidden_sources_are_counted_and_never_named(store):
    record(store, "gate", span(0, 100, recording="open"))
    record(store, "gate", span(100, 200, recording="secret upload"))
    record(store, "secret camera", span(0, 50), ended=True)
    record(store, "secret card", span(0, 50, recording="secret file"))
    record(store, "secret and far", span(0, 50, at=NORTH))
    coverage.note_cameras(store, {"secret card": CameraRecord(position=AT_GATE)})
    hidden = Hidden(
        frozenset({"secret camera", "secret and far"}), frozenset({"secret upload", "secret file"})
    )
    answer = ask(store, 0, 200, area=AROUND_GATE, allowed=search(0, 200, hidden=hidden))
    assert gaps(answer) == [("gate", 100, 200, "not_recorded")]
    assert (answer.message.cameras, answer.message.hidden_sources) == (1, 3)
    assert answer.message.summary.endswith("3 private or hidden sources are left out.")
    assert "secret" not in str(answer.message)
    assert coverage.extent(store, hidden) == (Area(*GATE, *GATE), Period(ms(0), ms(100)))


@on_sqlite
def test_cameras_that_read_no_plates_are_named(store):
    imported(store, "file", ("gate", 0, GATE), ("school", 10, NORTH))
    answer = coverage.coverage(store, search(0, 10), search(0, 10), counts_only={"school"}.__contains__)
    assert (
        answer.message.summary
        == "2 cameras covered all of the period. Counting only, with no plates: school."
    )


@on_sqlite
def test_look_back_is_one_gap_for_every_camera_and_tells_nothing_of_that_time(store):
    record(store, "gate", span(0, 20, recording="a"), span(50, 100, recording="b"))
    answer = ask(store, 0, 100, allowed=search(75, 100))
    assert (gaps(answer), answer.message.watched) == ([(None, 0, 75, "hidden")], 0.25)
    assert answer.message.summary.endswith("You may not look back before 2026-03-01 12:01:15 UTC.")
    assert gaps(ask(store, allowed=search(75))) == [
        (None, None, 75, "hidden"),
        (None, 100, None, "not_recorded"),
    ]
    answer = ask(store, 0, 60, allowed=search(75, 75))
    assert (gaps(answer), answer.watched_during(ms(0), ms(20))) == ([(None, 0, 60, "hidden")], 0)
    assert answer.message.summary == "No data: all of the period is further back than you may look."


@each_store
def test_moving_camera_covers_only_where_and_when_it_passed(store):
    way = [(50 + step / 100, 8.0) for step in range(4)]
    legs = (
        span(10 * i, 10 * i + 10, at=at, to=(at[0] + 0.001, 8), recording="r") for i, at in enumerate(way)
    )
    record(store, "van", *legs)
    second = Area(50.005, 7.9, 50.015, 8.1)
    for area in second, Area.inside([(50.0104, 7.9), (50.0106, 7.9), (50.0106, 8.1), (50.0104, 8.1)]):
        answer = ask(store, 0, 40, area=area)
        assert gaps(answer) == [("van", 0, 10, "not_recorded"), ("van", 20, 40, "not_recorded")]
        assert not answer.message.gaps[0].HasField("position")
    assert ask(store, 20, 40, area=second).message.cameras == 0
    grid = Grid(Area(49.995, 7.5, 50.045, 9.5), 5, 2)
    assert ask(store, 0, 20, area=grid.area).watched_cells(grid).tolist() == [0.5, 0, 0.5, 0] + [0] * 6


@each_store
def test_import_covers_its_places_for_the_whole_file_on_both_sides_of_the_180th_meridian(store):
    rows = [("east", 0, (-17, 179.5)), ("west", 99.999, (-17, -179.5)), (None, 50, (-16.2, 179.2))]
    imported(store, "file", *rows)
    imported(store, "file", *rows)
    grid = Grid(Area(-18, 179, -16, -179), 4, 2)
    answer = ask(store, area=grid.area)
    assert gaps(answer) == [(None, None, 0, "not_recorded"), (None, 100, None, "not_recorded")]
    assert answer.message.summary == (
        "2 cameras and imported rows with no camera covered all of the time "
        "from 2026-03-01 12:00:00 UTC to 2026-03-01 12:01:39 UTC."
    )
    assert answer.watched_cells(grid).tolist() == [0, 0, 0, 0, 1, 1, 1, 0]
    assert coverage.extent(store, Hidden())[0] == Area(-17, 179.2, -16.2, -179.5)
    assert ask(store, camera="west").message.cameras == 1


@on_sqlite
def test_import_with_very_many_positions_still_covers_each(store):
    places = np.random.default_rng(0).uniform((50, 8), (51, 9), (500, 2)).tolist()
    imported(store, "taxis", *(("taxi", 0, place) for place in places))
    answer = ask(store)
    assert all(answer.watched_in(Area(*place, *place)) == 1 for place in places)
    assert answer.watched_in(Area(52, 8, 53, 9)) == 0


@on_sqlite
def test_only_the_longest_gaps_are_listed_and_the_worst_cameras_named(store):
    for number in range(6):
        lost = [span(i * 10, i * 10 + 9 - number, recording=f"r{number}") for i in range(200)]
        record(store, f"c{number}", *lost)
    answer = ask(store, 0, 2000)
    assert (len(answer.message.gaps), answer.message.gaps_left_out) == (1000, 200)
    assert gaps(answer) == sorted(gaps(answer)) and gaps(answer)[0][0] == "c1"
    assert answer.message.summary == (
        "6 cameras covered 65% of the period on average. "
        "Not recorded: c5 (20 min), c4 (16 min 40 s), c3 (13 min 20 s) and 3 more."
    )


@each_store
@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.lists(st.booleans(), min_size=1, max_size=60), min_size=1, max_size=3),
    st.integers(1, 25),
    st.integers(0, 50),
)
def test_answer_equals_a_count_of_seconds_whatever_is_batched_or_replayed(new_store, cameras, batch, from_s):
    to_s = 64
    with new_store() as store:
        for number, seconds in enumerate(cameras):
            spans = [span(second, second + 1, gap=not is_up) for second, is_up in enumerate(seconds)]
            for start in (*range(0, len(spans), batch), 0):
                record(store, f"c{number}", *spans[max(start - 2, 0) : start + batch])
                ask(store)
        answer = ask(store, from_s, to_s)
    watched = np.array([seconds + [False] * (to_s - len(seconds)) for seconds in cameras])[:, from_s:]
    told = np.ones_like(watched)
    for camera, first_s, last_s, _ in gaps(answer):
        told[int(camera[1:]), int(first_s) - from_s : int(last_s) - from_s] = False
    assert (told == watched).all()
    assert answer.message.watched == pytest.approx(watched.mean())
    edges_ms = np.array([ms(second) for second in range(from_s, to_s + 1)])
    assert answer.watched_steps(edges_ms) == pytest.approx(watched.mean(axis=0))
