"""Drawn vehicles, and the service as a command has it."""

from contextvars import Context
from functools import cache

import cv2
import numpy as np

from roadmesh.config import Config
from roadmesh.reid.features import Features, as_crop
from roadmesh.reid.service import ReidService
from roadmesh.reid.upkeep import OnDemand
from roadmesh.rpc.local import LocalStub, act_as_local_user
from roadmesh.v1.reid_pb2 import SimilarRequest
from tests.stores import HOUR_MS, sighting


@cache
def crop(vehicle, view=0):
    """Each vehicle has markings of its own. Its views differ in framing and light."""
    rng = np.random.default_rng(vehicle)
    picture = np.full((140, 200, 3), rng.integers(40, 220, 3), np.uint8)
    for _ in range(int(rng.integers(2, 25))):
        at, paint = rng.integers(0, (200, 140), (2, 2)).tolist(), rng.integers(0, 255, 3).tolist()
        if vehicle % 2:
            cv2.line(picture, *at, paint, 1 + vehicle % 7)
        else:
            cv2.circle(picture, at[0], 4 + 3 * (vehicle % 7), paint, cv2.FILLED)
    return as_crop((picture[view:, 2 * view :] * (1 - 0.03 * view)).astype(np.uint8))


def see(store, id, vehicle, view=0, hour=0, **fields):
    """By default with no plate, on a camera of its own."""
    usual = {"plate": None, "confidence": None, "camera": f"camera-{id}", "time_ms": round(hour * HOUR_MS)}
    store.put([one := sighting(id, **{"label": "car"} | usual | fields)], {id: crop(vehicle, view)})
    return one


class Counting(Features):
    """The real model, which counts the crops that it is shown, and can be overtaken by another writer."""

    embedded = 0
    meanwhile = None

    def of_images(self, images):
        self.embedded += len(images)
        if action := self.meanwhile:
            self.meanwhile = None
            action()
        return super().of_images(images)


def locally(servicer, method, request):
    context = Context()
    context.run(act_as_local_user)
    return context.run(getattr(LocalStub(servicer), method), request)


class Asker:
    def __init__(self, store, models, **settings):
        config = Config(**settings)
        self.features = Counting(models)
        self.upkeep = OnDemand(store, config, self.features)
        self._service = ReidService(store, config, self.upkeep, list)

    def __call__(self, sighting_id=None, **fields):
        return locally(self._service, "Similar", SimilarRequest(sighting_id=sighting_id, **fields))


def ids(answer):
    return [one.sighting.id for one in answer.candidates]
