"""Draws a car, well enough that a detector trained on photographs takes it for one."""

from functools import cache

import cv2
import numpy as np
from scipy.interpolate import PchipInterpolator

from roadmesh.demo.lens import Color, Lens, disc
from roadmesh.demo.town import Vehicle
from roadmesh.domain.boxes import Floats, Image

_HALF_LENGTH_M = 2.15
_AXLES_M = (-1.32, 1.35)
_PAINTS = {
    "red": (38, 34, 190),
    "blue": (170, 82, 34),
    "green": (62, 130, 44),
    "yellow": (44, 196, 232),
    "white": (246, 246, 244),
    "black": (26, 25, 24),
}
_GLASS, _TRIM, _CHROME, _SKY = (44, 40, 34), (22, 22, 22), (175, 172, 170), (240, 228, 218)
_SUN = np.array([0.25, -0.45, 0.86])

# From tail to nose: the distance forward, the half width, and the heights of the waist and the top.
_PROFILE = np.array(
    [
        (-2.15, 0.74, 0.86, 0.90),
        (-2.08, 0.83, 0.94, 1.00),
        (-1.70, 0.88, 0.97, 1.05),
        (-1.00, 0.90, 0.96, 1.42),
        (-0.40, 0.90, 0.94, 1.47),
        (0.25, 0.90, 0.93, 1.42),
        (1.05, 0.90, 0.91, 1.01),
        (1.75, 0.87, 0.80, 0.89),
        (2.05, 0.81, 0.71, 0.78),
        (2.15, 0.72, 0.66, 0.70),
    ]
)


def _body() -> tuple[Floats, Floats, Floats]:
    """(N, 4, 3) faces, their (N, 3) normals, and (N,) 1 for those of glass."""
    x = np.unique(np.linspace(_PROFILE[:-1, 0], _PROFILE[1:, 0], 5).round(4))
    half, waist, top = PchipInterpolator(_PROFILE[:, 0], _PROFILE[:, 1:])(x).T
    rise = top - waist
    roof = half - 0.07 - 0.45 * rise
    flank = [(0.93, 0.0), (0.98, 0.15), (1.0, 0.4), (1.0, 0.65), (0.985, 0.85), (0.955, 1.0)]
    section = [
        *((half * out, 0.22 + (waist - 0.22) * up) for out, up in flank),
        (roof + 0.04, waist + 0.78 * rise),
        (roof, waist + 0.88 * rise),
        *((roof * out, top - 0.12 * rise * out**2) for out in (0.9, 0.6, 0.3, 0.0)),
    ]
    grid = np.array([np.stack([x, y, z], axis=1) for y, z in section])
    faces = np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], axis=2)
    normals = np.cross(faces[:, :, 2] - faces[:, :, 0], faces[:, :, 3] - faces[:, :, 1])
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    strip, forward = np.arange(len(faces))[:, None], faces[..., 0].mean(axis=2)
    screens = (strip >= 8) & ((abs(forward - 0.65) < 0.4) | (abs(forward + 1.35) < 0.35))
    windows = (strip == 5) & (abs(forward + 0.3) < 1.15) & (abs(forward + 0.32) > 0.05)
    mirror = np.array([1, -1, 1])
    return (
        np.concatenate([faces, faces * mirror]).reshape(-1, 4, 3),
        np.concatenate([normals, normals * mirror]).reshape(-1, 3),
        np.tile((screens | windows).ravel(), 2).astype(float),
    )


_FACES, _NORMALS, _IS_GLASS = _body()
_CENTRES = _FACES.mean(axis=1)
# Each tyre is a stack of discs.
_TYRES = np.concatenate(
    [
        disc((x, y, 0.33), (0.33, 0, 0), (0, 0, 0.33))
        for x in _AXLES_M
        for y in np.outer((-1, 1), np.linspace(0.64, 0.88, 9)).ravel()
    ]
)


def draw_car(image: Image, lens: Lens, vehicle: Vehicle, place: Floats) -> None:
    """`place` is the point on the road below the middle of the car."""
    paint = np.array(_PAINTS[vehicle.color], float)
    eye = lens.eye - place
    end, side = np.copysign(1, eye[:2])

    def fill(faces: Floats, color: Floats | Color) -> None:
        lens.fill(image, faces + place, color)

    for spread, shade in ((0.22, 84), (0.14, 62), (0.07, 42), (0, 24)):
        fill(disc((0, 0.05, 0), (2.1 + spread, 0, 0), (0, 0.9 + spread, 0), 0.7), (shade + 2, shade, shade))
    fill(_TYRES, _TRIM)
    for either in (-1, 1):
        _mirror(image, lens, place, either, paint)

    to_eye = eye - _CENTRES
    distance = np.linalg.norm(to_eye, axis=1)
    facing = (to_eye * _NORMALS).sum(axis=1) / distance
    order = np.argsort(-distance)
    order = order[facing[order] > 0]
    fill(_FACES[order], _shaded(paint, to_eye / distance[:, None], facing)[order])

    if abs(eye[1]) > 1.1:
        for x in _AXLES_M:
            for radius, tone in ((0.38, (10, 10, 10)), (0.33, (30, 30, 30)), (0.21, _CHROME), (0.06, _TRIM)):
                fill(disc((x, side * 0.91, 0.33), (radius, 0, 0), (0, 0, min(radius, 0.36))), tone)
        _mirror(image, lens, place, side, paint)
    if abs(eye[0]) > _HALF_LENGTH_M:
        for (y, z), (wide, tall), color in _front(paint) if end > 0 else _rear(paint):
            fill(disc((end * _HALF_LENGTH_M, y, z), (0, wide, 0), (0, 0, tall), 0.72), color)
        lens.paste(image, _plate(vehicle.plate), plate_corners(lens, place))


def plate_corners(lens: Lens, place: Floats) -> Floats:
    """(4, 3) the plate on the end of the car that faces the camera, clockwise from its top left."""
    end = np.sign(lens.eye[0] - place[0])
    outline = np.array([(0, -0.26, 0.056), (0, 0.26, 0.056), (0, 0.26, -0.056), (0, -0.26, -0.056)])
    corners: Floats = place + (end * _HALF_LENGTH_M, 0, 0.44 if end > 0 else 0.68) + outline * (1, end, 1)
    return corners


def silhouette(lens: Lens, place: Floats) -> Image | None:
    """(N, 1, 2) the car's outline in pixels. None if it is not wholly ahead of the camera."""
    pixels = lens.project(_CENTRES + place)
    return None if np.isnan(pixels).any() else cv2.convexHull(pixels.astype(np.int32))


def _shaded(paint: Floats, to_eye: Floats, facing: Floats) -> Floats:
    """(N, 3) sunlight on each face, under a gloss that mirrors the sky."""
    glass = _IS_GLASS[:, None]
    light = (0.6 + 0.42 * (_NORMALS @ _SUN).clip(0)) * np.interp(_CENTRES[:, 2], (0.2, 0.6), (0.6, 1))
    mirrored = 2 * facing[:, None] * _NORMALS - to_eye
    gloss = (0.05 + 0.4 * (1 - facing.clip(0)) ** 4) * np.interp(mirrored[:, 2], (-0.1, 0.15), (0.1, 1))
    gloss = (gloss + 0.35 * (mirrored @ _SUN).clip(0) ** 24)[:, None] * (1 + 0.7 * glass)
    colors: Floats = np.where(glass, _GLASS, paint * light[:, None]) * (1 - gloss) + gloss * _SKY
    return colors


def _mirror(image: Image, lens: Lens, place: Floats, side: float, paint: Floats) -> None:
    for axis in ((0.06, 0, 0), (0, 0, 0.06)):
        lens.fill(image, disc((0.8, side * 0.96, 1.02), (0, 0.11, 0), axis, 0.4) + place, paint * 0.6)


_Part = tuple[tuple[float, float], tuple[float, float], Floats | Color]
"""A rounded patch on one end of the car: its middle, its half sizes and its colour."""


def _front(paint: Floats) -> list[_Part]:
    parts: list[_Part] = [
        ((0, 0.46), (0.76, 0.25), paint * 0.6),
        ((0, 0.51), (0.76, 0.18), paint * 0.72),
        ((0, 0.31), (0.48, 0.06), _TRIM),
        ((0, 0.62), (0.37, 0.075), _CHROME),
        ((0, 0.62), (0.35, 0.06), _TRIM),
        ((0, 0.62), (0.04, 0.04), _CHROME),
    ]
    for y in (-0.59, 0.59):
        parts += [((y, 0.65), (0.18, 0.07), (60, 58, 56)), ((y, 0.655), (0.15, 0.048), (228, 226, 222))]
        parts += [((y * 1.06, 0.34), (0.08, 0.04), _TRIM)]
    return parts


def _rear(paint: Floats) -> list[_Part]:
    parts: list[_Part] = [
        ((0, 0.58), (0.78, 0.33), paint * 0.7),
        ((0, 0.53), (0.79, 0.03), paint * 0.45),
        ((0, 0.44), (0.81, 0.08), paint * 0.76),
        ((0, 0.29), (0.76, 0.07), _TRIM),
        ((0, 0.68), (0.3, 0.085), paint * 0.45),
        ((0, 0.83), (0.035, 0.03), _CHROME),
    ]
    for y in (-0.6, 0.6):
        parts += [((y, 0.8), (0.2, 0.08), (16, 14, 70)), ((y, 0.81), (0.17, 0.05), (36, 30, 200))]
        parts += [((y * 0.9, 0.775), (0.08, 0.018), (200, 200, 215))]
    return parts


@cache
def _plate(text: str) -> Image:
    # OpenCV's built-in font differs between versions, so the lettering is cut out and scaled to fit.
    ink = np.zeros((200, 1200), np.uint8)
    cv2.putText(ink, text, (20, 150), cv2.FONT_HERSHEY_SIMPLEX, 4, (255,), 10, cv2.LINE_AA)
    x, y, width, height = cv2.boundingRect(ink)
    letters = cv2.resize(ink[y : y + height, x : x + width], (440, 76), interpolation=cv2.INTER_AREA)
    plate = np.full((112, 520, 3), 235, np.uint8)
    plate[18:94, 58:498] = (235 - 0.85 * letters)[..., None]
    plate[:, :40] = (160, 70, 20)
    return cv2.rectangle(plate, (0, 0), (519, 111), _TRIM, 6)
