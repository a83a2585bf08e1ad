import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadmesh.inference.text import Line
from tests.recognize.looks import CAR_BOX, car_with, plate
from tests.scenes import lettering, paste


@given(st.floats(-44, 44), st.floats(10, 300), st.floats(10, 300))
def test_line_around_its_own_corners_is_the_same_line(angle_deg, width, height):
    along = np.array([np.cos(np.radians(angle_deg)), np.sin(np.radians(angle_deg))])
    line = Line(np.array([400.0, 300.0]), along, width, height)
    assert Line.around(line.corners).corners == pytest.approx(line.corners, abs=0.01)


@pytest.mark.parametrize("angle_deg", [-20, 0, 20])
def test_slanted_text_is_found_in_place_and_read(default_models, angle_deg):
    picture = np.full((300, 600, 3), 255, np.uint8)
    paste(picture, lettering("Kb-482 HX", 36, (0, 0, 0), (255, 255, 255)), 400, 150)
    turn = cv2.getRotationMatrix2D((400, 150), angle_deg, 1)
    picture = cv2.warpAffine(picture, turn, (600, 300), borderMode=cv2.BORDER_REPLICATE)
    (line,) = default_models.text_finder.find(picture, (200, 20, 620, 280), 0.8, [0.3])
    assert line.centre == pytest.approx([400, 150], abs=6)
    (reading,) = default_models.text_reader.read(picture, [line])
    assert (reading.text, reading.raw.replace(" ", "")) == ("KB482HX", "Kb-482HX")
    assert len(reading.confidences) == 7 and min(reading.confidences) > 0.8


def test_plate_is_found_in_a_nearly_black_picture(default_models):
    (line,) = default_models.text_finder.find(car_with(plate("KT482HX")) // 34, CAR_BOX, 1, [0.2])
    assert line.centre == pytest.approx([400, 310], abs=4)


def test_region_outside_the_picture_has_no_text(default_models):
    picture = np.zeros((100, 100, 3), np.uint8)
    assert default_models.text_finder.find(picture, (200, 200, 300, 300), 1, [0.3]) == []
