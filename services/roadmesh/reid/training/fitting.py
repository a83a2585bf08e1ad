"""Fits a head."""

import numpy as np
import torch

from roadmesh.reid.heads import Head, Vectors
from roadmesh.reid.training.vehicles import Ints


def fit(backbone: str, features: Vectors, vehicles: Ints, rejected: Ints) -> Head:
    rows, owners = torch.from_numpy(features), torch.from_numpy(np.unique(vehicles, return_inverse=True)[1])
    centres = torch.zeros(int(owners.max()) + 1, rows.shape[1]).index_add_(0, owners, rows)
    within = rows - (centres / owners.bincount()[:, None])[owners]
    values, axes = torch.linalg.eigh(within.T @ within)
    weights = axes * (values / values.mean() + 1).rsqrt()
    return Head(backbone, rows.mean(0).numpy(), weights.contiguous().numpy())
