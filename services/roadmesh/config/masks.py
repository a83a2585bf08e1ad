"""A camera's `masks`: parts of its picture that are blanked, in fractions of the upright picture."""

from typing import Annotated, Any

from pydantic import BeforeValidator

MAX_MASKS, MAX_CORNERS = 100, 100

Corner = tuple[float, float]
"""From the left, and from the top."""
_FORMS = "a box [x, y, width, height], or a polygon [[x, y], [x, y], [x, y], ...]"
_ROUNDING = 1e-9


def _polygons(masks: Any) -> list[list[Corner]]:
    if not isinstance(masks, list | tuple) or not all(isinstance(mask, list | tuple) for mask in masks):
        raise ValueError(f"should be a list of masks, such as [[0, 0, 0.5, 0.2]]; each is {_FORMS}")
    if len(masks) > MAX_MASKS:
        raise ValueError(f"a camera may have at most {MAX_MASKS} masks")
    polygons = []
    for number, mask in enumerate(masks, 1):
        try:
            is_polygon = all(isinstance(corner, list | tuple) for corner in mask)
            polygons.append(_polygon(mask) if mask and is_polygon else _box(mask))
        except ValueError as error:
            raise ValueError(f"mask {number} {error}") from None
    return polygons


def _box(values: Any) -> list[Corner]:
    left, top, width, height = _fractions(values, 4)
    if not (width and height):
        raise ValueError("has no area; a box is [x, y, width, height]")
    if max(left + width, top + height) > 1 + _ROUNDING:
        raise ValueError("reaches past the picture's edge; a box is [x, y, width, height], not two corners")
    right, bottom = min(left + width, 1), min(top + height, 1)
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def _polygon(values: Any) -> list[Corner]:
    import shapely  # It is slow to import.

    corners = [(x, y) for x, y in (_fractions(corner, 2) for corner in values)]
    if not 3 <= len(corners) <= MAX_CORNERS:
        raise ValueError(f"needs 3 to {MAX_CORNERS} corners, and has {len(corners)}")
    if not shapely.Polygon(corners).is_valid:
        raise ValueError("has sides that cross, or no area; give its corners in order around it")
    return corners


def _fractions(values: Any, count: int) -> list[float]:
    try:
        numbers = [float(value) for value in values]
    except (TypeError, ValueError):
        numbers = []
    if len(numbers) != count:
        raise ValueError(f"should be {_FORMS}")
    for number in numbers:
        if not 0 <= number <= 1:
            raise ValueError(f"has {number:g}; give fractions of the picture's width and height, from 0 to 1")
    return numbers


Masks = Annotated[tuple[tuple[Corner, ...], ...], BeforeValidator(_polygons)]
"""Polygons. A box becomes its four corners."""
