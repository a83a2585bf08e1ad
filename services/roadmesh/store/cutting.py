"""Cuts boxes out of pictures. A box is x, y, width and height, in fractions of its picture."""

import cv2
import numpy as np

from roadmesh.domain.boxes import Image

Fractions = tuple[float, float, float, float]
_JPEG = (cv2.IMWRITE_JPEG_QUALITY, 92)


def decoded(jpeg: bytes) -> Image:
    image = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
    if image is None:
        raise ValueError("a stored picture is not a JPEG")
    return image


def encoded(image: Image) -> bytes:
    return cv2.imencode(".jpg", image, _JPEG)[1].tobytes()


def in_pixels(image: Image, box: Fractions) -> tuple[int, int, int, int]:
    """x, y, width and height. It is inside the picture, and never empty."""
    rows, columns = image.shape[:2]
    x, y, width, height = box
    left, top = min(max(round(x * columns), 0), columns - 1), min(max(round(y * rows), 0), rows - 1)
    right, bottom = min(round((x + width) * columns), columns), min(round((y + height) * rows), rows)
    return left, top, max(right - left, 1), max(bottom - top, 1)


def cut(jpeg: bytes, box: Fractions) -> bytes:
    x, y, width, height = in_pixels(image := decoded(jpeg), box)
    return encoded(image[y : y + height, x : x + width])
