from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roadmesh.domain.boxes import as_boxes, from_rect, iou, to_rect

boxes = st.builds(
    lambda x, y, w, h: (x, y, x + w, y + h), *[st.integers(-5, 5)] * 2, *[st.integers(1, 8)] * 2
)


def pixels(box):
    return set(product(range(box[0], box[2]), range(box[1], box[3])))


@given(st.lists(boxes, max_size=3), st.lists(boxes, max_size=3))
def test_iou_equals_a_count_of_pixels(some, others):
    found = iou(as_boxes(some), as_boxes(others))
    assert found.shape == (len(some), len(others))
    counted = [len(pixels(a) & pixels(b)) / len(pixels(a) | pixels(b)) for a, b in product(some, others)]
    assert found.ravel().tolist() == pytest.approx(counted)


def test_boxes_with_no_area_have_no_overlap():
    assert iou(as_boxes([3, 3, 3, 3]), as_boxes([3, 3, 3, 3])).tolist() == [[0]]


@given(boxes)
def test_whole_pixel_box_survives_a_record(box):
    assert from_rect(to_rect(box)) == box


def test_box_thinner_than_a_pixel_keeps_one():
    assert from_rect(to_rect((1.6, 2.1, 1.9, 7.7))) == (2, 2, 3, 8)
