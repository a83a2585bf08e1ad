"""Fits a head that shrinks the directions in which pictures of one vehicle differ: light, angle, background.

It is solved exactly. Gradient descent on a contrastive loss, from here or from nothing, scored no better.
"""

import numpy as np
import torch

from roadmesh.reid.heads import Head, Vectors
from roadmesh.reid.training.vehicles import Ints

_SHRINKAGE = 0.3
"""As a share of the mean variance. It bounds the weight of a direction that no pair has shown."""


def fit(backbone: str, features: Vectors, vehicles: Ints) -> Head:
    """`features` is (N, D), and `vehicles` (N,)."""
    rows = torch.from_numpy(features).double()
    owners = torch.from_numpy(np.unique(vehicles, return_inverse=True)[1])
    sums = rows.new_zeros(int(owners.max()) + 1, rows.shape[1]).index_add_(0, owners, rows)
    within = rows - (sums / owners.bincount()[:, None])[owners]
    variances, axes = torch.linalg.eigh(within.T @ within)
    weights = axes * (variances / variances.mean().clamp(min=1e-9) + _SHRINKAGE).rsqrt()
    return Head(backbone, features.mean(axis=0), weights.float().contiguous().numpy())
