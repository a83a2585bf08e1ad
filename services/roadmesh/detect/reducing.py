"""Frames as small pictures on the host."""

import cv2
import numpy as np

from roadmesh.domain.arrays import DeviceFrame, on_host
from roadmesh.domain.boxes import Floats, Image


def reduced(image: Image, long_side_px: int) -> Image:
    """(H, W, 3) BGR."""
    scale = long_side_px / max(image.shape[:2])
    width, height = (max(1, round(side * scale)) for side in image.shape[1::-1])
    if isinstance(image, DeviceFrame):
        return on_host(image.resized((width, height)))
    # Averaging every pixel of a 4K frame would cost more than all the rest.
    picked = cv2.resize(image, (3 * width, 3 * height), interpolation=cv2.INTER_LINEAR)
    small = cv2.resize(picked, (width, height), interpolation=cv2.INTER_AREA)
    return small if small.ndim == 3 else cv2.cvtColor(small, cv2.COLOR_GRAY2BGR)


def enlarged(boxes: Floats, picture: Image, image: Image) -> Floats:
    """(N, 4) boxes in the reduced picture, as boxes in the image."""
    scaled: Floats = boxes * np.tile(np.divide(image.shape[1::-1], picture.shape[1::-1]), 2)
    return scaled
