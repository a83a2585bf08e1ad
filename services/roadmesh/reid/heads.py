"""The small trained part of the appearance model, and which one is in use."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO

import numpy as np
from numpy.typing import NDArray

from roadmesh.domain.errors import InputError, NotFoundError
from roadmesh.store.shelves import Shelves

BASE = "base"
"""The version of the model that has learnt from no feedback."""

_FORMAT = 1
_CURRENT = ("reid/1/current", "head")

Vectors = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Head:
    """A linear map from a backbone's features to the vectors that are compared by their cosine."""

    backbone: str
    """The `identity` of the backbone whose features it takes."""
    mean: Vectors
    """(D,)"""
    weights: Vectors
    """(D, K)"""

    @classmethod
    def untrained(cls, backbone: str, size: int) -> "Head":
        return cls(backbone, np.zeros(size, np.float32), np.eye(size, dtype=np.float32))

    def vectors(self, features: Vectors) -> Vectors:
        """(N, D) to (N, K), each of length 1."""
        return unit((features - self.mean) @ self.weights)

    @cached_property
    def id(self) -> str:
        content = self.backbone.encode() + self.mean.tobytes() + self.weights.tobytes()
        return hashlib.sha256(content).hexdigest()[:12]

    def to_bytes(self) -> bytes:
        np.savez(
            file := BytesIO(), format=_FORMAT, backbone=self.backbone, mean=self.mean, weights=self.weights
        )
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Head":
        with np.load(BytesIO(data)) as saved:
            if saved["format"] > _FORMAT:
                raise InputError("the appearance model was trained by a newer roadmesh; upgrade this one")
            return cls(str(saved["backbone"]), saved["mean"], saved["weights"])


def unit(rows: Vectors) -> Vectors:
    scaled: Vectors = rows / np.linalg.norm(rows, axis=-1, keepdims=True).clip(1e-12)
    return scaled.astype(np.float32, copy=False)


class Heads:
    """A site's trained heads, by version. Every replica of the service follows `current`."""

    def __init__(self, shelves: Shelves) -> None:
        self._shelves = shelves

    def put(self, version: str, head: Head) -> None:
        self._shelves.put(_shelf(version), {"head": head.to_bytes()})

    def get(self, version: str) -> Head:
        if (data := self._shelves.get(_shelf(version), "head")) is None:
            raise NotFoundError(f"the appearance model has no version {version}")
        return Head.from_bytes(data)

    def delete(self, version: str) -> None:
        self._shelves.delete(_shelf(version), ["head"])

    def current(self) -> str:
        return (self._shelves.get(*_CURRENT) or BASE.encode()).decode()

    def in_use(self, backbone: str, size: int) -> tuple[str, Head]:
        """The current version and its head. One that was trained on another backbone gives way to BASE."""
        version = self.current()
        if version != BASE and (head := self.get(version)).backbone == backbone:
            return version, head
        return BASE, Head.untrained(backbone, size)

    def switch(self, old: str, new: str) -> bool:
        """Makes `new` current only if `old` still is, and says whether it did."""
        before, after = (None if version == BASE else version.encode() for version in (old, new))
        return self._shelves.swap(*_CURRENT, before, after)


def _shelf(version: str) -> str:
    return f"reid/1/heads/{version}"
