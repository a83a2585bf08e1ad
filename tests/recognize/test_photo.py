"""Drawn plates of every shape, and real ones in poor light, through the real text models."""

import cv2
import numpy as np
import pytest

from loadtest.data import photos
from roadmesh.domain.boxes import Detection
from roadmesh.domain.plates import plate_key
from roadmesh.recognize.photo import read_photo
from roadmesh.recognize.reader import PlateReader
from tests.recognize.looks import CAR_BOX, burnt, car_with, dark, infrared, plate, slanted
from tests.scenes import RED
from tests.support import shared

WHITE = (235, 235, 235)


@pytest.fixture
def keys(default_models):
    def read(picture, vehicle=CAR_BOX):
        reader = PlateReader(default_models.text_finder, default_models.text_reader)
        return [plate_key(one.text) for one in read_photo(reader, picture, [Detection("car", 1, vehicle)])]

    return read


@pytest.mark.parametrize(
    ("text", "spacing"),
    [("LS15\nEBC", 9), ("M\nAB 123", 2), ("KA 01\nAB 1234", 9), ("AB\n123\nCD", 9), ("12\nAB", 2)],
)
def test_rows_are_read_from_the_top_as_one_plate(keys, text, spacing):
    assert keys(car_with(plate(text, spacing=spacing))) == [plate_key(text)]


def test_word_above_a_whole_plate_is_no_row_of_it(keys):
    assert keys(car_with(plate("OHIO\nKT482H"))) == ["KT482H"]


@pytest.mark.parametrize("text", ["K9", "007", "SUNSHINE", "88888888", "NORTH12"])
def test_personalised_plate_is_kept_as_read(keys, text):
    assert keys(car_with(plate(text))) == [plate_key(text)]


def test_short_word_counts_in_the_middle_of_a_full_plate_but_not_on_paint(keys):
    assert keys(car_with(plate("        WOW        "))) == ["W0W"]
    assert keys(car_with(plate("WOW", paper=WHITE)[3:-3, 3:-3], WHITE)) == []


@pytest.mark.parametrize(
    "camera",
    [
        pytest.param(lambda picture, at: slanted(picture, 25, centre=at), id="turned"),
        pytest.param(lambda picture, at: slanted(picture, side_deg=-45, centre=at), id="from the side"),
        pytest.param(lambda picture, _: dark(picture), id="dark"),
        pytest.param(lambda picture, _: infrared(picture), id="infrared"),
        pytest.param(lambda picture, _: 255 - picture, id="light on dark"),
    ],
)
def test_real_plate_is_read_from_a_poor_view(keys, camera):
    shared("plates")
    photo = next(photo for photo in photos() if photo.plate == "RK735AS")
    x, y, width, height = photo.box
    centre = np.array([x + width / 2, y + height / 2])
    vehicle = tuple(np.tile(centre, 2) + width * np.array([-1.5, -1.6, 1.5, 0.6]))
    assert keys(camera(cv2.imread(str(photo.path)), centre), vehicle)[:1] == ["RK735AS"]


@pytest.mark.parametrize(
    ("name", "style", "paint"),
    [("NORTH 12", "boxed", RED), ("DOCK 3B", "outlined", WHITE), ("M25 J12N", "boxed", WHITE)],
)
def test_plate_is_read_beside_a_burnt_in_name_and_the_name_is_not(keys, name, style, paint):
    assert keys(burnt(car_with(plate("KT482HX", size=22), paint), name, (400, 250), style)) == ["KT482HX"]


def test_caption_at_the_foot_of_the_picture_is_no_plate(keys):
    assert keys(burnt(car_with(None), "M25 J12N", (400, 310), "boxed")[:340]) == []
