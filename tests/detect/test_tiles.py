import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadmesh.detect.tiles import TiledDetector, tiles_of
from tests.scenes import RED, PaintDetector


class NearSighted(PaintDetector):
    """In a whole 4K frame it sees only large cars."""

    looks = 0

    def detect(self, images):
        self.looks += len(images)
        pairs = zip(images, super().detect(images), strict=True)
        return [[d for d in found if d.box[2] - d.box[0] > image.shape[1] / 30] for image, found in pairs]


def frame(*boxes):
    picture = np.zeros((2160, 3840, 3), np.uint8)
    for left, top, right, bottom in boxes:
        picture[top:bottom, left:right] = RED
    return picture


@given(st.integers(1, 8192), st.integers(1, 8192), st.floats(0, 1), st.floats(0, 1))
def test_any_small_vehicle_is_whole_in_some_tile(columns, rows, across, down):
    width, height = min(columns, 190), min(rows, 190)
    left, top = across * (columns - width), down * (rows - height)
    tiles = np.array(tiles_of(columns, rows) or [(0, 0, columns, rows)])
    assert (tiles[:, :2] >= 0).all() and (tiles[:, 2:] <= (columns, rows)).all()
    assert (
        ((tiles[:, :2] <= (left, top)) & (tiles[:, 2:] + 1e-6 >= (left + width, top + height)))
        .all(axis=1)
        .any()
    )


@pytest.mark.parametrize(
    ("size", "count"), [((1280, 720), 0), ((1920, 1080), 4), ((3840, 2160), 9), ((2160, 3840), 9)]
)
def test_usual_frames_have_few_tiles(size, count):
    assert len(tiles_of(*size)) == count


def test_each_vehicle_is_found_once_in_a_corner_in_an_overlap_or_across_tiles():
    cars = [(0, 0, 80, 50), (1260, 700, 1340, 750), (1370, 1000, 1450, 1050), (2000, 1200, 3000, 1800)]
    assert sorted(one.box for one in TiledDetector(NearSighted()).detect([frame(*cars)])[0]) == cars


def test_only_tiles_that_changed_are_searched_again():
    tiled, parked = TiledDetector(inner := NearSighted()), (3000, 1900, 3080, 1950)
    _, found = tiled.detect([frame((100, 100, 180, 150), parked), frame((140, 100, 220, 150), parked)])
    assert (sorted(one.box for one in found), inner.looks) == ([(140, 100, 220, 150), parked], 10 + 2)
