"""Fits the head to the reader's features by CTC. The reader itself is not changed."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from roadmesh.inference.plate_head import REACH, SHAPES, TO_SHAPE, shape_scores

_STEP_UNITS, _NEAR_UNITS = 96, 128
_EPOCHS, _BATCH, _RATE, _DROPOUT = 6, 64, 3e-3, 0.25


class Example(NamedTuple):
    features: np.ndarray
    """(T, channels)."""
    letters: np.ndarray
    """(T, ALPHABET), as the reader scores them."""
    text: str


class _Head(nn.Module):  # type: ignore[misc]
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.step = nn.Linear(channels, _STEP_UNITS)
        self.near = nn.Linear((2 * REACH + 1) * _STEP_UNITS, _NEAR_UNITS)
        self.out = nn.Linear(_NEAR_UNITS, len(SHAPES) + 1)
        self.trust = nn.Parameter(torch.tensor(0.7))
        nn.init.zeros_(self.out.weight)

    def forward(self, features: torch.Tensor, stock: torch.Tensor) -> torch.Tensor:
        own = self.step(functional.dropout(features, _DROPOUT)).relu()
        near = functional.pad(own, (0, 0, REACH, REACH)).unfold(1, 2 * REACH + 1, 1).flatten(2)
        return (self.out(self.near(near).relu()) + self.trust * stock).log_softmax(-1)


def fit(examples: Sequence[Example]) -> dict[str, np.ndarray]:
    """The weights, as `PlateHead` loads them."""
    torch.manual_seed(0)
    some = torch.tensor(np.vstack([example.features for example in examples[:1000]])).float()
    mean, spread = some.mean(0), some.std(0) + 1e-3
    head, rng = _Head(len(mean)), np.random.default_rng(0)
    batches = [batch for _ in range(_EPOCHS) for batch in _batches(examples, rng)]
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, len(batches), pct_start=0.15)
    for batch in batches:
        features, letters, texts = zip(*batch, strict=True)
        scores = head(
            (torch.tensor(np.stack(features)).float() - mean) / spread,
            torch.tensor(np.stack([shape_scores(each) for each in letters])).float(),
        )
        wanted = torch.tensor([SHAPES.index(shape) for shape in "".join(texts).translate(TO_SHAPE)])
        steps, lengths = [scores.shape[1]] * len(batch), [len(text) for text in texts]
        loss = functional.ctc_loss(scores.transpose(0, 1), wanted, steps, lengths, len(SHAPES), "sum", True)
        optimiser.zero_grad()
        (loss / _BATCH).backward()
        nn.utils.clip_grad_norm_(head.parameters(), 5)
        optimiser.step()
        schedule.step()
    weights = head.state_dict()
    weights["step.weight"] = weights["step.weight"] / spread
    weights["step.bias"] = weights["step.bias"] - weights["step.weight"] @ mean
    return {name: tensor.numpy().astype(np.float16) for name, tensor in weights.items()}


def _batches(examples: Sequence[Example], rng: np.random.Generator) -> list[list[Example]]:
    """Each of one length, in random order."""
    by_length = defaultdict(list)
    for index in rng.permutation(len(examples)):
        by_length[len(examples[index].features)].append(examples[index])
    batches = [each[at : at + _BATCH] for each in by_length.values() for at in range(0, len(each), _BATCH)]
    return [batches[index] for index in rng.permutation(len(batches))]
