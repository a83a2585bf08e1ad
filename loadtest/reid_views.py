"""Shows a real vehicle as another camera might: on another street, from another angle, in other light."""

from collections.abc import Sequence

import cv2
import numpy as np

from loadtest.data import SHARED_DATA
from roadmesh.domain.boxes import Floats, Image
from roadmesh.inference.photo import decode_photo

_SKEW, _BOX_ERROR = 0.12, 0.06
"""As shares of the vehicle's width and height."""
_WIDTHS_PX = (56, 200)


def streets() -> list[Image]:
    return [decode_photo(path) for path in sorted((SHARED_DATA / "detection" / "images").glob("kitti-*"))]


def view(picture: Image, backgrounds: Sequence[Image], rng: np.random.Generator) -> bytes:
    """A JPEG, as a sighting's crop is. Nothing in it but the vehicle depends on which vehicle it is."""
    layers = np.dstack([picture, _outline(*picture.shape[:2])]).astype(np.float32)
    if rng.random() < 0.5:
        layers = np.ascontiguousarray(layers[:, ::-1])
    layers = _from_elsewhere(layers, rng)
    rows, columns = layers.shape[:2]
    shown = layers[..., 3:]
    scene = shown * layers[..., :3] + (1 - shown) * _patch(backgrounds, rows, columns, rng)
    if rng.random() < 0.5:  # Another vehicle or a post hides one end.
        width = max(round(columns * rng.uniform(0.1, 0.25)), 1)
        left, top = rng.choice([0, columns - width]), round(rows * rng.uniform(0, 0.5))
        scene[top:, left : left + width] = _patch(backgrounds, rows - top, width, rng)
    return _through_camera(scene, rng)


def _outline(rows: int, columns: int) -> Floats:
    """(H, W) from 0 to 1: one shape for all, which narrows at the roof and errs on the inside."""
    y, x = np.meshgrid(np.linspace(-1, 1, rows), np.linspace(-1, 1, columns), indexing="ij")
    reach = (np.abs(x / (0.92 + 0.2 * np.minimum(y, 0))) ** 3 + np.abs(y / 0.92) ** 3) ** (1 / 3)
    return np.asarray(((1 - reach) * 20).clip(0, 1))


def _from_elsewhere(layers: Floats, rng: np.random.Generator) -> Floats:
    rows, columns = layers.shape[:2]
    square = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    moved = square + rng.uniform(-_SKEW, _SKEW, (4, 2)) + rng.uniform(-_BOX_ERROR, _BOX_ERROR, 2)
    size = (round(columns * rng.uniform(0.8, 1.2)), rows)
    before, after = ((square * (columns, rows)).astype(np.float32), (moved * size).astype(np.float32))
    return np.asarray(
        cv2.warpPerspective(layers, cv2.getPerspectiveTransform(before, after), size), np.float32
    )


def _patch(backgrounds: Sequence[Image], rows: int, columns: int, rng: np.random.Generator) -> Image:
    street = backgrounds[int(rng.integers(len(backgrounds)))]
    side = rng.integers(80, 200)
    top, left = (rng.integers(length - side) for length in street.shape[:2])
    return np.asarray(cv2.resize(street[top : top + side, left : left + side], (columns, rows)))


def _through_camera(scene: Floats, rng: np.random.Generator) -> bytes:
    scale = min(np.exp(rng.uniform(*np.log(_WIDTHS_PX))) / max(scene.shape[:2]), 1)
    light = cv2.resize(scene / 255, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA).clip(0, 1)
    light = cv2.GaussianBlur(light, (0, 0), rng.uniform(0.2, 1))
    grey = light.mean(axis=2, keepdims=True)
    light = (grey + (light - grey) * rng.uniform(0.6, 1.3)).clip(0, 1)
    exposure, white_balance = rng.uniform(0.65, 1.25), rng.uniform(0.9, 1.1, 3)
    haze, noise = rng.uniform(0, 0.15), rng.normal(0, rng.uniform(0, 0.02), light.shape)
    light = light ** rng.uniform(0.75, 1.35) * exposure * white_balance * (1 - haze) + haze * 0.6 + noise
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(50, 85))]
    return cv2.imencode(".jpg", (light.clip(0, 1) * 255).astype(np.uint8), quality)[1].tobytes()
