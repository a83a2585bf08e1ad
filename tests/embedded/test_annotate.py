from dataclasses import replace

import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadmesh.config import Config
from roadmesh.demo import town
from roadmesh.demo.footage import record
from roadmesh.domain.plates import plate_key
from roadmesh.embedded.annotate import Mark, draw
from roadmesh.inference.models import Models
from tests.ingest.footage import made_at, video
from tests.support import refusal, rows

YELLOW, BLUE, GREY = (0, 255, 255), (255, 0, 0), (200, 200, 200)
NEAR = Mark((300, 300, 700, 600), YELLOW, "1a2b RM26KTX", "red car")


def drawn(*marks, size=(1280, 720)):
    image = np.full((size[1], size[0], 3), 90, np.uint8)
    draw(image, marks)
    return image


def ink(image):
    return image.max(axis=2) < 80


def pictures(path):
    with av.open(path) as container:
        return [(frame.time, frame.to_ndarray(format="bgr24")) for frame in container.decode(video=0)]


@given(st.integers(200, 600), st.integers(240, 340), st.integers(10, 300), st.booleans())
def test_nothing_farther_is_drawn_over_the_nearest_vehicles_caption(left, top, side, is_vehicle):
    other = Mark((left, top, left + side, top + side), BLUE, "9f9f" if is_vehicle else "", "other")
    alone = drawn(NEAR)
    x, y, width, height = cv2.boundingRect(ink(alone).astype(np.uint8))
    caption = np.s_[y : y + height, x : x + width]
    assert width > 150
    for marks in ((NEAR, other), (other, NEAR)):
        assert (drawn(*marks)[caption] == alone[caption]).all()


def test_a_caption_with_no_room_above_its_box_goes_inside_it():
    far = Mark((320, 301, 400, 360), BLUE, "9f9f", "blue car")
    assert not ink(drawn(NEAR))[301:].any()
    assert ink(drawn(NEAR, far))[301:360, 320:400].any()


def test_a_tiny_person_has_a_box_but_no_caption():
    tiny, near = (drawn(Mark((100, 100, 130, 100 + tall), GREY, "", "person")) for tall in (50, 200))
    assert (tiny[125, 100] == GREY).all()
    assert not ink(tiny).any()
    assert ink(near).any()


@pytest.mark.parametrize("size", [(320, 240), (720, 1280), (3840, 2160)])
@pytest.mark.parametrize("corner", [(-0.1, -0.1), (0.95, 0.5)])
def test_a_caption_is_whole_and_large_enough_at_any_resolution_and_edge(size, corner):
    def letters(left, top):
        box = np.array([left, top, left + 0.4, top + 0.4]) * (*size, *size)
        return cv2.boundingRect(ink(drawn(replace(NEAR, box=tuple(box)), size=size)).astype(np.uint8))[2:]

    width, height = letters(*corner)
    assert (width, height) == letters(0.3, 0.3)
    assert height >= max(10, min(size) / 60)


def test_a_cars_plate_is_drawn_before_its_own_can_be_seen(tmp_path):
    camera = next(camera for camera in town.CAMERAS if camera.name == "market-square")
    clip, out = record(replace(camera, duration_s=3), tmp_path), tmp_path / "out.mp4"
    options = ("--at", "50,8", "--timezone", "UTC", "--detector", "background", "--data", tmp_path / "data")
    found = rows("process", clip, *options, "--annotate", out)
    plate = plate_key(town.VEHICLES[0].plate)
    assert found[0]["plate"] == plate

    original, annotated = pictures(clip), pictures(out)
    assert [time_s for time_s, _ in annotated] == pytest.approx([time_s for time_s, _ in original])
    models = Models(Config())

    def words(image):
        lines = models.text_finder.find(image, (0, 0, *image.shape[1::-1]), 1, [0.3])
        return plate_key("".join(reading.text for reading in models.text_reader.read(image, lines)))

    entering = 12
    assert plate not in words(original[entering][1])
    assert plate in words(annotated[entering][1])


def test_streams_follow_one_another_at_the_largest_size(tmp_path):
    small = video(tmp_path / "small.mp4", seconds=1, size=(32, 32), tags=made_at(0))
    large = video(tmp_path / "large.avi", seconds=2, size=(97, 65), codec="mjpeg")
    options = ("--at", "50,8", "--start", "2026-03-01T12:00Z", "--detector", "background")
    out = tmp_path / "out.mp4"
    rows(
        "process", small, large, *options, "--camera", "gate", "--data", tmp_path / "data", "--annotate", out
    )
    assert [image.shape for _, image in pictures(out)] == [(66, 98, 3)] * 15


def test_footage_is_never_overwritten(tmp_path):
    clip = video(tmp_path / "clip.mp4", seconds=1, tags=made_at(0))
    before = clip.read_bytes()
    message = refusal("process", clip, "--at", "50,8", "--data", tmp_path / "data", "--annotate", clip)
    assert "did not draw it" in message
    assert clip.read_bytes() == before
