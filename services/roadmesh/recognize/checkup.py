"""Tells index how well the camera sees: its plates' sizes, how many were read, and its view's outline."""

from collections.abc import Sequence

import cv2
import numpy as np

from roadmesh.config.masks import Masks
from roadmesh.domain import edges
from roadmesh.domain.boxes import Image
from roadmesh.domain.digest import digest
from roadmesh.recognize.glance import resized
from roadmesh.recognize.visit import View, Visit
from roadmesh.runtime.stage import Moment
from roadmesh.runtime.state import State
from roadmesh.runtime.topics import FRAME_INFO, FRAMES
from roadmesh.v1 import records_pb2 as pb

# They begin close together, for short recordings. A stream's first frame cannot show whether the view moves.
_FIRST_MS, _FILE_EVERY_MS, _LIVE_EVERY_MS = 200, 10_000, 30_000
_LONGEST_FRAME_MS = 2000


class Checkups(State):
    plates_px: list[int] = []
    read: int = 0
    moving_ms: int = 0
    first_ms: int | None = None
    frame_ms: int = 0
    due_ms: int = 0

    def count(self, visit: Visit) -> None:
        """A vehicle that has left."""
        is_read = visit.evidence.plate is not None
        self.plates_px.append(round((is_read and visit.read_px) or visit.likely_plate_px))
        self.read += is_read

    def take(
        self, moment: Moment, views: Sequence[View], masks: Masks, count_only: bool
    ) -> pb.Checkup | None:
        """Call it with every moment."""
        outline = b""
        if moment.is_frame and moment.status != pb.FRAME_STATUS_GAP:
            info, pixels = moment.end_of_frame(FRAME_INFO).value, moment.end_of_frame(FRAMES).pixels
            if self.first_ms is None:
                self.first_ms, self.due_ms = moment.time_ms, moment.time_ms + _FIRST_MS
            elif info.view_moving:
                self.moving_ms += min(moment.time_ms - self.frame_ms, _LONGEST_FRAME_MS)
            self.frame_ms = moment.time_ms
            if pixels is not None and moment.time_ms >= self.due_ms:
                every_ms = _FILE_EVERY_MS if info.origin.name else _LIVE_EVERY_MS
                self.due_ms = moment.time_ms + min(moment.time_ms - self.first_ms, every_ms)
                outline = _outline(pixels, views, masks)
        if not (outline or (moment.is_last and self.first_ms is not None)):
            return None
        checkup = pb.Checkup(
            plates_px=self.plates_px,
            read=self.read,
            outline=outline,
            moving_ms=self.moving_ms,
            masks=digest(masks) if masks else "",
            count_only=count_only,
        )
        self.plates_px, self.read, self.moving_ms = [], 0, 0
        return checkup


def _outline(pixels: Image, views: Sequence[View], masks: Masks) -> bytes:
    """A mask's own edges are left out too, since they would stay wherever the camera looked."""
    hidden = [np.array(mask) for mask in masks]
    for view in views:
        left, top, right, bottom = view.detection.box
        corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
        hidden.append(corners / (view.info.columns, view.info.rows))
    return edges.outline_of(cv2.cvtColor(resized(pixels, edges.SIZE), cv2.COLOR_BGR2GRAY), hidden)
