"""The small picture with boxes that shows an operator what a camera sees."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from roadmesh.domain.arrays import DeviceFrame, on_host
from roadmesh.domain.boxes import Image
from roadmesh.recognize.visit import View
from roadmesh.runtime.state import State

_SIDE_PX, _JPEG = 480, [cv2.IMWRITE_JPEG_QUALITY, 70]
_BUSY_EVERY_MS, _EMPTY_EVERY_MS = 15_000, 30_000
_COLOR, _FONT, _SCALE = (0, 200, 255), cv2.FONT_HERSHEY_SIMPLEX, 0.45
_LABELLED_PX = 36


class Glances(State):
    """No plate is written on them, since an erasure could not reach it in the log."""

    taken_ms: int | None = None
    was_busy: bool = False

    def take(self, time_ms: int, pixels: Image, views: Sequence[View]) -> bytes:
        """A JPEG, or nothing if none is due. A picture of an empty road gives way to the next vehicle."""
        shown = [view for view in views if view.confirmed]
        is_busy = any(not view.is_cut(view.detection.box)[0] for view in shown)
        wait_ms = _EMPTY_EVERY_MS if not is_busy else _BUSY_EVERY_MS if self.was_busy else 0
        if self.taken_ms is not None and time_ms - self.taken_ms < wait_ms:
            return b""
        self.taken_ms, self.was_busy = time_ms, is_busy
        scale = min(_SIDE_PX / max(pixels.shape[:2]), 1)
        small = resized(
            pixels, (max(round(pixels.shape[1] * scale), 1), max(round(pixels.shape[0] * scale), 1))
        )
        for view in shown:
            left, top, right, bottom = (round(edge * scale) for edge in view.detection.box)
            cv2.rectangle(
                small, (left, top), (right, bottom), _COLOR, 2 if right - left >= _LABELLED_PX else 1
            )
            if right - left >= _LABELLED_PX:
                _label(small, view.detection.label, max(left, 0), top)
        return cv2.imencode(".jpg", small, _JPEG)[1].tobytes()


def resized(pixels: Any, size: tuple[int, int]) -> Image:
    """A frame on a GPU is shrunk there."""
    if isinstance(pixels, DeviceFrame):
        return np.array(on_host(pixels.resized(size)))
    small: Image = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    return small


def _label(image: Image, text: str, left: int, bottom: int) -> None:
    (width, height), below = cv2.getTextSize(text, _FONT, _SCALE, 1)
    bottom = max(bottom, height + below)
    cv2.rectangle(image, (left, bottom - height - below), (left + width + 4, bottom), _COLOR, cv2.FILLED)
    cv2.putText(image, text, (left + 2, bottom - below + 1), _FONT, _SCALE, (0, 0, 0), 1, cv2.LINE_AA)
