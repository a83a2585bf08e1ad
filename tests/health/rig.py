"""Drawn views, and checkups as recognize would send them."""

from functools import cache

import cv2
import numpy as np

from roadmesh.domain import edges
from roadmesh.store.quality import Examiner, qualities
from roadmesh.store.search import Search
from roadmesh.v1.monitor_pb2 import CameraQuality
from roadmesh.v1.records_pb2 import Checkup


@cache
def town(seed=0):
    """Grey, (360, 640)."""
    chance, picture = np.random.default_rng(seed), np.full((360, 640), 120, np.uint8)
    for _ in range(90):
        centre, size = chance.uniform(0, (640, 360)), chance.uniform(20, 110, 2)
        corners = cv2.boxPoints((centre.tolist(), size.tolist(), chance.uniform(0, 180)))
        cv2.fillPoly(picture, [corners.astype(np.int32)], int(chance.integers(70, 190)))
    return picture


@cache
def outline(seed=0, light=1.0):
    small = cv2.resize(town(seed), edges.SIZE, interpolation=cv2.INTER_AREA)
    noise = np.random.default_rng(round(light * 1000)).normal(0, 1, small.shape)
    return edges.outline_of((small * light + noise).clip(0, 255).astype(np.uint8), [])


class Camera:
    """Its checkups are 30 s apart."""

    def __init__(self, store, name, start_ms, stream="s"):
        self.store, self.name, self.time_ms = store, name, start_ms
        self.examiner = Examiner(store, name, stream, "lineage")

    def sees(self, *outlines, **fields):
        checkups = [
            (self.time_ms + 30_000 * at, Checkup(outline=one, **fields)) for at, one in enumerate(outlines, 1)
        ]
        self.examiner.add(checkups)
        self.time_ms = checkups[-1][0]
        return CameraQuality.View.Name(self.figures.view).removeprefix("VIEW_").lower()

    @property
    def figures(self):
        return qualities(self.store, Search())[self.name].figures


def turned(store, name, start_ms):
    camera = Camera(store, name, start_ms)
    assert camera.sees(outline(), *[outline(1)] * 3) == "changed"
    return camera
