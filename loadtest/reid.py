"""Re-identification with plates masked, before and after feedback. docs/reid.md gives the method."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from loadtest import reid_views
from loadtest.harness import show
from loadtest.reid_vehicles import Vehicle, vehicles
from roadmesh.config import Config
from roadmesh.domain.boxes import Image
from roadmesh.inference.models import Models
from roadmesh.reid.features import Features, decode_crop
from roadmesh.reid.heads import Head, Vectors, unit
from roadmesh.reid.training.scoring import scores
from roadmesh.reid.training.trial import improve

VIEWS = 4
_SPLIT_SHARE = 0.75
_JUDGED = 10
"""The candidates that get a verdict in each search."""
_HISTOGRAM, _PIXELS, _BEFORE, _AFTER = "colour histogram", "pixels", "before feedback", "after feedback"


class Crops(NamedTuple):
    jpegs: list[bytes]
    vehicle: NDArray[np.int64]
    for_testing: NDArray[np.bool_]
    is_new: NDArray[np.bool_]
    """The first view that was made from its real picture."""

    @classmethod
    def of(cls, found: Sequence[Vehicle]) -> "Crops":
        streets, rng = reid_views.streets(), np.random.default_rng(0)
        each = [(one, view) for one in found for view in range(VIEWS)]
        return cls(
            [reid_views.view(one.pictures[view % len(one.pictures)], streets, rng) for one, view in each],
            np.repeat(np.arange(len(found)), VIEWS),
            np.array([one.for_testing for one, _ in each]),
            np.array([view < len(one.pictures) for one, view in each]),
        )


def run(quick: bool) -> dict[str, Any]:
    models = Models(Config())
    return measure(Crops.of(vehicles(models, quick)), Features(models), splits=3 if quick else 10)


def measure(crops: Crops, model: Features, splits: int) -> dict[str, Any]:
    features, base = model.of_crops(crops.jpegs), Head.untrained(model.identity, model.size)
    images = list(map(decode_crop, crops.jpegs))
    fixed = {
        _PIXELS: unit(np.array(list(map(_thumbnail, images)))),
        _HISTOGRAM: unit(np.array(list(map(_histogram, images)))),
        _BEFORE: base.vectors(features),
    }
    results, promoted, verdicts = defaultdict(list), 0, 0
    for seed in range(splits):
        rng = np.random.default_rng(seed)
        training, testing = (_drawn(crops, side, rng) for side in (~crops.for_testing, crops.for_testing))
        confirmed, rejected = _verdicts(fixed[_BEFORE][training], crops.vehicle[training])
        trial = improve(features[training], confirmed, rejected, base)
        head = trial.head if trial.head and trial.result == "better" else base
        if head is base:
            print(f"Split {seed} was not promoted, and keeps its score from before. {trial.summary}")
        promoted, verdicts = promoted + (head is not base), verdicts + len(confirmed) + len(rejected)
        for name, vectors in (fixed | {_AFTER: head.vectors(features)}).items():
            every = scores(vectors[testing], crops.vehicle[testing])
            again = scores(vectors[testing & crops.is_new], crops.vehicle[testing & crops.is_new])
            results[name].append((every.rank1, every.map, again.map))
    mean = {name: np.mean(own, axis=0).tolist() for name, own in results.items()}
    spread = {name: np.std(own, axis=0).tolist() for name, own in results.items()}
    counts = [int(side.sum()) // VIEWS for side in (training, testing)]
    show(
        f"{splits} splits of {counts[0]} training and {counts[1]} test vehicles, {VIEWS} views each",
        ("", "rank-1", "mAP", "mAP, really seen again"),
        (
            [name, *(f"{m:.3f} ± {s:.3f}" for m, s in zip(mean[name], spread[name], strict=True))]
            for name in mean
        ),
    )
    gains = np.array(results[_AFTER])[:, 1] - np.array(results[_BEFORE])[:, 1]
    return {
        "rank1": mean[_BEFORE][0],
        "map": mean[_BEFORE][1],
        "baseline_map": mean[_HISTOGRAM][1],
        "rank1_after_feedback": mean[_AFTER][0],
        "map_after_feedback": mean[_AFTER][1],
        "least_map_gain": float(gains.min()),
        "pixels_map": mean[_PIXELS][1],
        "seen_again_map": mean[_BEFORE][2],
        "seen_again_map_after_feedback": mean[_AFTER][2],
        "splits": splits,
        "promoted": promoted,
        "verdicts": verdicts // splits,
    }


def _drawn(crops: Crops, side: NDArray[np.bool_], rng: np.random.Generator) -> NDArray[np.bool_]:
    own = np.unique(crops.vehicle[side])
    return np.isin(crops.vehicle, rng.permutation(own)[: round(len(own) * _SPLIT_SHARE)])


def _verdicts(vectors: Vectors, vehicle: NDArray[np.int64]) -> tuple[list[tuple[int, int]], ...]:
    """Confirmed and rejected pairs, from a user who searches once for each vehicle, and judges rightly."""
    queries = np.unique(vehicle, return_index=True)[1].tolist()
    listed = {query: np.argsort(-vectors @ vectors[query])[1 : _JUDGED + 1].tolist() for query in queries}
    pairs = [(query, other) for query, others in listed.items() for other in others]
    return tuple([(a, b) for a, b in pairs if (vehicle[a] == vehicle[b]) == same] for same in (True, False))


def _middle(image: Image) -> Image:
    """The baselines are spared the background."""
    rows, columns = image.shape[:2]
    return image[rows // 5 : -rows // 5, columns // 5 : -columns // 5]


def _histogram(image: Image) -> Vectors:
    """Of hue, saturation and value. The cosine of its square root is Bhattacharyya's coefficient."""
    hsv = cv2.cvtColor(_middle(image), cv2.COLOR_BGR2HSV)
    counts = cv2.calcHist([hsv], [0, 1, 2], None, [8, 4, 4], [0, 180, 0, 256, 0, 256])
    return np.sqrt(counts, dtype=np.float32).ravel()


def _thumbnail(image: Image) -> Vectors:
    """Near-identical frames would match by this. Mirroring makes no difference to it."""
    small = cv2.resize(_middle(image), (16, 16), interpolation=cv2.INTER_AREA).astype(np.float32)
    return np.asarray(small + small[:, ::-1] - 2 * small.mean()).ravel()
