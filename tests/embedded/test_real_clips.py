"""Real footage through the default models. The expected plates and counts are model-labelled."""

from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from loadtest.clips import drive_by, pick, video_frames, write_video
from loadtest.harness import process, times_read
from roadmesh.config import Config
from roadmesh.domain.plates import plate_key
from roadmesh.store import open_store
from tests.support import shared


@pytest.fixture
def sightings(default_models):
    return lambda name: process(shared(f"video/{name}.mp4"), default_models)[0]


def keys(sightings):
    return sorted(plate_key(sighting.plate) for sighting in sightings if sighting.plate)


@pytest.mark.parametrize(
    ("clip", "plates"),
    [
        ("plate-es-roadside", ["1741GWY"]),
        ("plate-uk-roundabout", ["LS15EBC"]),
        ("plate-fr-dashcam-rain", ["EJ728LY", "FG173ZW", "FL124XR", "FL920KF"]),
    ],
)
def test_each_legible_plate_gives_one_sighting_and_none_is_invented(sightings, clip, plates):
    # That one is real, but only 50 pixels wide.
    assert [key for key in keys(sightings(clip)) if key != "DS749ZA"] == plates


def test_each_car_that_passes_a_street_camera_is_seen_once(tmp_path, default_models):
    found, _ = process(shared("video/cctv-suburban-street.mp4"), default_models, tmp_path)
    # The labels leave out the distant junction, where the tracks differ with the CPU's int8 arithmetic.
    with open_store(Config(data=tmp_path)) as store:
        near = [sighting for sighting in found if Image.open(BytesIO(store.crop(sighting.id))).width > 64]
    left_s = sorted(sighting.last_seen_ms / 1000 for sighting in near if sighting.direction == "towards")
    assert left_s == pytest.approx([frame / 24 for frame in (26, 85, 140, 190, 247, 430, 490, 725)], abs=1)
    assert keys(found) == []


@pytest.mark.parametrize(
    ("clip", "colors"),
    [
        ("cctv-junction-cars-cyclist", {"white", "red"}),
        ("cctv-junction-cars-truck", {"green", "blue"}),
        ("dashcam-highway-two-cars", {"black", "white"}),
    ],
)
def test_each_moving_vehicle_is_seen_once_and_a_burnt_in_clock_is_no_plate(sightings, clip, colors):
    found = sightings(clip)
    moving = [s.color for s in found if s.direction != "stationary" and s.color in colors]
    assert sorted(moving) == sorted(colors) and keys(found) == []
    assert {sighting.mobile for sighting in found} == {clip.startswith("dashcam")}


@pytest.mark.parametrize(
    ("clip", "in_view_s"),
    [("cctv-overhead-car-park", [6.5, 16.5, 16.5, 26.5]), ("drone-car-park", [6.5, 6.5, 6.5, 6.5])],
)
def test_each_moving_vehicle_is_counted_once_from_straight_above(sightings, clip, in_view_s):
    found = sightings(clip)
    assert keys(found) == [] and {s.direction for s in found} == {"towards", "away"}
    assert all(s.time_ms < at_s * 1000 < s.last_seen_ms for s, at_s in zip(found, in_view_s, strict=True))


def test_tiles_find_small_vehicles_in_4k_once_each_though_they_cross_a_seam(tmp_path, default_models):
    street = video_frames(shared("video/cctv-junction-cars-cyclist.mp4"))[::4]
    around = ((1000, 560), (950, 2090), (0, 0))
    video = write_video(
        tmp_path / "4k.mp4", (np.pad(frame, around, constant_values=110) for frame in street), 5
    )

    def moving(tiles):
        found, _ = process(video, default_models, tiles=tiles)
        return sorted(s.color for s in found if s.direction != "stationary" and s.color in ("white", "red"))

    assert (moving(False), moving(True)) == ([], ["red", "white"])


def test_photographed_cars_that_drive_by_are_read_once_each(tmp_path, default_models):
    shared("plates")
    vehicles = pick(12)
    found, _ = process(write_video(tmp_path / "a.mp4", drive_by(vehicles)), default_models)
    counts = times_read(vehicles, [sighting.plate for sighting in found])
    assert max(counts) == 1 and sum(counts) >= 10
    assert not any(sighting.mobile for sighting in found)


def test_car_keeps_its_own_plate_though_its_box_holds_that_of_the_car_behind(tmp_path, default_models):
    shared("plates")
    (ahead, car) = ({photo.plate: photo for photo in pick()}[plate] for plate in ("WTC249", "RK735AS"))
    found, _ = process(write_video(tmp_path / "a.mp4", drive_by([ahead, car])), default_models)
    assert keys(found).count("RK735AS") == 1
