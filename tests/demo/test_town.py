from dataclasses import replace
from itertools import islice, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadmesh.config import Config
from roadmesh.demo import film, town
from roadmesh.demo.folder import DemoFolder
from roadmesh.demo.footage import record
from roadmesh.domain.errors import InputError
from roadmesh.domain.geo import distance_m
from roadmesh.ingest.plan import PlanOptions, plan_recordings


@given(st.floats(0, 1990))
def test_a_step_along_the_ring_is_that_far_on_the_earth(along_m):
    # Round a corner, the straight line is shorter.
    assert 6.8 < distance_m(*town.position(along_m), *town.position(along_m + 10)) < 10.2


def test_the_followed_car_passes_every_camera_in_turn_at_its_own_speed():
    route = [
        (camera, real)
        for camera in town.CAMERAS
        for real in film.passes(camera)
        if real.vehicle == town.FOLLOWED
    ]
    assert [camera for camera, _ in route] == list(town.CAMERAS)
    assert [real.legible for _, real in route] == [camera.kind != "drone" for camera in town.CAMERAS]
    for (here, earlier), (there, later) in pairwise(route):
        speed_m_s = (there.place_m - here.place_m) / (later.first_ms - earlier.first_ms) * 1000
        assert speed_m_s == pytest.approx(town.SPEED_M_S, rel=0.15)


def test_the_dashcam_sees_the_street_go_by():
    dashcam = next(camera for camera in town.CAMERAS if camera.kind == "dashcam")
    first, second = islice(film.frames(dashcam), 2)
    assert (first[:250, :200] != second[:250, :200]).mean() > 0.2


def test_the_footage_alone_says_when_and_where_it_was_filmed(tmp_path):
    folder = DemoFolder(tmp_path)
    config = folder.prepare(Config(), town.CAMERAS)
    for camera in town.CAMERAS:
        record(replace(camera, duration_s=1), folder.footage)
    plan = plan_recordings([folder.footage], PlanOptions(zone=config.zone, cameras=config.cameras))
    assert plan.unreadable == []
    assert [(r.camera, r.start_ms, r.notes) for (r,) in plan.streams] == [
        (camera.name, town.instant_ms(camera.start_s), ()) for camera in town.CAMERAS
    ]


def test_drawing_again_gives_the_same_recording(tmp_path):
    camera = next(replace(camera, duration_s=3) for camera in town.CAMERAS if camera.kind == "dashcam")
    assert record(camera, tmp_path).read_bytes() == record(camera, tmp_path).read_bytes()


@pytest.mark.parametrize("name", ["roadmesh.yaml", "footage", "data"])
def test_a_folder_with_the_users_own_files_in_the_way_is_refused(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=f"{name} was not made by the demo"):
        DemoFolder(tmp_path).prepare(Config())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_the_users_model_settings_are_kept_but_not_their_data_folder(tmp_path):
    DemoFolder(tmp_path).prepare(Config())
    (tmp_path / "data").mkdir()
    config = DemoFolder(tmp_path).prepare(Config(data=tmp_path / "real", precision="f32"))
    assert (config.precision, config.data) == ("f32", tmp_path / "data")
