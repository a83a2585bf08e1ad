"""The backbone of the appearance model: a vehicle's crop in, features out, on any back end."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from roadmesh.config import Config
from roadmesh.config.storage import Storage
from roadmesh.domain.boxes import Image
from roadmesh.domain.digest import digest
from roadmesh.inference import cache
from roadmesh.inference.batching import Batching
from roadmesh.inference.meters import ModelMeter
from roadmesh.inference.network import Network

SIDE_PX = 168
ONNX = "appearance.onnx"
_RECIPE = 1
"""Raise it when the features change. Stored ones are then made again, and trained heads no longer fit."""
_METER = ModelMeter("appearance")


class AppearanceModel:
    def __init__(self, network: Network, identity: str) -> None:
        self.network, self.identity = network, identity

    @cached_property
    def size(self) -> int:
        return int(self.features([np.zeros((SIDE_PX, SIDE_PX, 3), np.uint8)]).shape[1])

    def features(self, images: Sequence[Image]) -> NDArray[np.float32]:
        """(N, size), each row of length 1, for at least one picture."""
        outputs = _METER.run(self.network, [_squared(image) for image in images])
        rows = np.array([row for (row,) in outputs], np.float32)
        return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))


def identity_of(name: str) -> str:
    return digest(_RECIPE, cache.source_identity(name))


def prepared_appearance(name: str, storage: Storage | None = None) -> Path:
    """Its ONNX file in the cache."""
    folder = cache.cached_detector(name).folder
    onnx = folder.with_name(f"appearance{_RECIPE}-{folder.name}") / ONNX
    cache.prepare(name, onnx.parent, onnx.is_file, storage, "appearance model")
    return onnx


def load_appearance(config: Config, on_cuda: bool) -> AppearanceModel:
    """In this process."""
    name = config.reid.model
    if on_cuda:
        from roadmesh.inference.appearance_torch import cuda_network

        return AppearanceModel(Batching(cuda_network(name)), identity_of(name))
    from roadmesh.inference.openvino_cpu import float_network

    network = float_network(prepared_appearance(name, config.storage), config.precision)
    return AppearanceModel(network, identity_of(name))


def _squared(image: Image) -> Image:
    method = cv2.INTER_AREA if min(image.shape[:2]) > SIDE_PX else cv2.INTER_CUBIC
    return cv2.resize(image, (SIDE_PX, SIDE_PX), interpolation=method)
