"""How well vectors find each picture's own vehicle among the others, and whether one set does so better."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roadmesh.reid.heads import Vectors
from roadmesh.reid.training.vehicles import Ints

Floats = NDArray[np.float64]

_QUERIES_AT_ONCE = 256
_RESAMPLES = 2000


class Scores(NamedTuple):
    """One value for each vehicle with two pictures or more, so that one judged often counts once."""

    first_is_right: Floats
    average_precision: Floats

    @property
    def rank1(self) -> float:
        return float(self.first_is_right.mean())

    @property
    def map(self) -> float:
        return float(self.average_precision.mean())


def scores(vectors: Vectors, vehicles: Ints) -> Scores:
    """Each picture is a query among all the others. A tie counts against it."""
    _, owners, sizes = np.unique(vehicles, return_inverse=True, return_counts=True)
    queries = np.flatnonzero(sizes[owners] > 1)
    sums = np.zeros((2, len(sizes)))
    for start in range(0, len(queries), _QUERIES_AT_ONCE):
        rows = queries[start : start + _QUERIES_AT_ONCE]
        distances, is_own = -vectors[rows] @ vectors.T, owners[rows, None] == owners
        distances[np.arange(len(rows)), rows] = np.inf
        hits = np.take_along_axis(is_own, np.lexsort((is_own, distances))[:, :-1], axis=1)
        precisions = hits * hits.cumsum(axis=1) / np.arange(1, len(vectors))
        np.add.at(sums[0], owners[rows], hits[:, 0])
        np.add.at(sums[1], owners[rows], precisions.sum(axis=1) / hits.sum(axis=1))
    return Scores(*(sums / sizes)[:, sizes > 1])


def chance_of_gain(old: Scores, new: Scores) -> float:
    """How often a gain as large would come about if neither were better: a paired permutation test."""
    gains = new.average_precision - old.average_precision
    signs = np.random.default_rng(0).choice((-1.0, 1.0), (_RESAMPLES, len(gains)))
    return float(np.mean(signs @ gains >= gains.sum() - 1e-9))
