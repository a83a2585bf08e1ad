"""What index makes of a camera's checkups."""

import pytest

from roadmesh.config import Config
from roadmesh.store import open_store
from roadmesh.store.quality import accept_view, qualities, view
from roadmesh.store.search import Hidden, Search
from roadmesh.v1.records_pb2 import Position
from tests.health.rig import Camera, outline, turned
from tests.watching import NOON_MS

HOUR_MS = 3_600_000
RIGHT, WRONG, BLACK = outline(), outline(1), outline(0, 0)


@pytest.fixture
def store(tmp_path):
    with open_store(Config(data=tmp_path)) as opened:
        yield opened


@pytest.fixture
def gate(store):
    return Camera(store, "gate", NOON_MS)


def test_figures_are_of_the_latest_day_and_a_replay_adds_nothing(store, gate):
    gate.sees(RIGHT, plates_px=[20, 80, 90], read=2)
    Camera(store, "gate", NOON_MS).sees(RIGHT, plates_px=[20, 80, 90], read=2)
    Camera(store, "gate", NOON_MS + HOUR_MS, "reconnected").sees(RIGHT, plates_px=[30, 100], read=1)
    assert (gate.figures.vehicles, gate.figures.read, gate.figures.plate_px) == (5, 3, 80)
    gate.time_ms += 24 * HOUR_MS
    gate.sees(RIGHT, plates_px=[24])
    assert (gate.figures.vehicles, gate.figures.read, gate.figures.plate_px) == (3, 1, 30)


def test_recording_that_is_processed_again_counts_once_and_a_hidden_one_shows_nowhere(store, gate):
    for stream in "first", "second":
        Camera(store, "gate", NOON_MS, stream).sees(RIGHT, RIGHT, plates_px=[64], recording="r")
    assert gate.figures.vehicles == 2
    limited = Search(hidden=Hidden(recordings=frozenset("r")))
    assert not qualities(store, limited)
    gate.sees(RIGHT, plates_px=[30])
    assert qualities(store, limited)["gate"].figures.plate_px == gate.figures.plate_px == 30


def test_turn_must_last_a_minute_and_ends_when_it_is_turned_back(gate):
    assert gate.sees(RIGHT, WRONG, WRONG, RIGHT, WRONG, WRONG) == "unchanged"
    assert gate.sees(WRONG) == "changed"
    assert gate.figures.changed_ms == gate.time_ms - 60_000
    assert gate.sees(BLACK, BLACK, BLACK, BLACK) == "changed"
    assert gate.sees(RIGHT) == "unchanged" and not gate.figures.changed_ms


def test_things_that_pass_in_front_one_after_another_are_no_new_view(gate):
    assert gate.sees(RIGHT, *map(outline, range(1, 8))) == "unchanged"


def test_cover_is_sudden_and_dusk_is_not(gate):
    assert gate.sees(RIGHT) == "unchanged"
    assert gate.sees(BLACK, BLACK, BLACK, moving_ms=20_000) == "covered"
    dusk = [outline(0, round(0.7**step, 3)) for step in range(14)]
    assert gate.sees(*dusk, *[BLACK] * 20) == "unchanged"
    gate.time_ms += 8 * HOUR_MS
    assert gate.sees(WRONG, WRONG, WRONG) == "changed"


def test_darkness_that_outlasts_any_night_is_a_cover(gate, monkeypatch):
    monkeypatch.setattr(view, "_NIGHT_MS", HOUR_MS)
    assert gate.sees(*(outline(0, round(0.7**step, 3)) for step in range(14))) == "unchanged"
    assert gate.sees(*[BLACK] * 100) == "unchanged"
    assert gate.sees(*[BLACK] * 21) == "covered"


def test_accepted_view_is_the_one_to_keep(store):
    gate = turned(store, "gate", NOON_MS)
    accept_view(store, qualities(store, Search())["gate"])
    assert gate.figures.view == gate.figures.VIEW_UNCHANGED
    assert gate.sees(RIGHT, RIGHT, RIGHT) == "changed"
    assert gate.sees(WRONG) == "unchanged"


def test_dashcam_that_was_parked_drives_off_and_waits_at_a_red_light(gate):
    assert gate.sees(*[RIGHT] * 30) == "unchanged"
    assert gate.sees(outline(2), moving_ms=25_000) == "moving"
    assert gate.sees(*[WRONG] * 10, *[outline(3)] * 10) == "moving"


def test_camera_whose_position_moves_is_not_compared(gate):
    gate.sees(RIGHT)
    assert gate.sees(*[WRONG] * 4, position=Position(lat=0.01)) == "moving"


def test_camera_that_shakes_or_takes_seconds_to_turn_is_still_fixed(gate):
    gate.sees(RIGHT)
    assert gate.sees(RIGHT, RIGHT, moving_ms=30_000) == "unchanged"
    gate.sees(WRONG, moving_ms=3000)
    assert gate.sees(WRONG, WRONG) == "changed"


def test_new_masks_start_the_comparison_afresh(gate):
    gate.sees(RIGHT)
    assert gate.sees(*[WRONG] * 4, masks="other") == "unchanged"
