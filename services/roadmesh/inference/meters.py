"""Counts and times the calls to each model."""

from collections.abc import Sequence

from prometheus_client import Counter, Histogram

from roadmesh.domain.boxes import Floats, Image
from roadmesh.inference.network import Network

_CALLS = Counter("roadmesh_model_calls", "Calls to a model.", ["model", "outcome"])
_IMAGES = Counter("roadmesh_model_images", "Pictures given to a model.", ["model"])
_SECONDS = Histogram(
    "roadmesh_model_seconds",
    "The time of a call to a model, with its wait for the device.",
    ["model"],
    buckets=(0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10),
)


class ModelMeter:
    """It is named for the model's job, since a detector's own name may be a user's folder."""

    def __init__(self, model: str) -> None:
        self._ok, self._failed = _CALLS.labels(model, "ok"), _CALLS.labels(model, "failed")
        self._images, self._seconds = _IMAGES.labels(model), _SECONDS.labels(model)

    def run(self, network: Network, images: Sequence[Image]) -> list[tuple[Floats, ...]]:
        if not images:
            return []
        self._images.inc(len(images))
        with self._failed.count_exceptions(), self._seconds.time():
            outputs = network.run(images)
        self._ok.inc()
        return outputs


DETECTOR, FINDER, READER = map(ModelMeter, ("detector", "text_finder", "text_reader"))
