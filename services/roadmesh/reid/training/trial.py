"""Trains a head on some vehicles, and tries it against the current one on those that are held out."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from roadmesh.domain.plurals import counted
from roadmesh.reid.heads import Head, Vectors
from roadmesh.reid.training import scoring, vehicles
from roadmesh.reid.training.scoring import Scores
from roadmesh.reid.training.vehicles import Flags, Ints, Pairs

LEAST_TRAINING_VEHICLES, LEAST_HELD_OUT_VEHICLES = 10, 8
_MOST_CHANCE, _MOST_CHANCE_OF_NOISE = 0.05, 0.01

Result = Literal["better", "not better", "too little feedback"]


class Split(NamedTuple):
    vehicles: Ints
    training: Flags
    held_out: Flags

    @classmethod
    def of(cls, confirmed: Pairs, rejected: Pairs, held_out: Sequence[bool | None]) -> "Split":
        owners = vehicles.joined(len(held_out), confirmed)
        usable = ~vehicles.contradicted(owners, rejected)
        training, held = (np.array([side is which for side in held_out], bool) for which in (False, True))
        return cls(owners, training & usable, held & usable)

    @property
    def counts(self) -> tuple[int, int]:
        """The vehicles with at least two pictures: for training, and held out."""
        training, held = (np.bincount(self.vehicles[side]) > 1 for side in (self.training, self.held_out))
        return int(training.sum()), int(held.sum())

    @property
    def shortage(self) -> str | None:
        training, held = self.counts
        if training >= LEAST_TRAINING_VEHICLES and held >= LEAST_HELD_OUT_VEHICLES:
            return None
        return (
            "There is too little feedback to tell whether a new version is better. It takes "
            f"{LEAST_TRAINING_VEHICLES} vehicles with a confirmed pair to train on, and "
            f"{LEAST_HELD_OUT_VEHICLES} more to hold out. There are {training:,} and {held:,}."
        )


class Trial(NamedTuple):
    result: Result
    summary: str
    head: Head | None = None
    old: Scores | None = None
    new: Scores | None = None


def improve(
    features: Vectors,
    confirmed: Pairs,
    rejected: Pairs,
    current: Head,
    held_out: Sequence[bool | None] | None = None,
) -> Trial:
    """Pairs are rows of `features`, which is (N, D). `held_out` is as `vehicles.sides` gives it."""
    if held_out is None:
        names = list(map(str, range(len(features))))
        held_out = vehicles.sides(vehicles.joined(len(names), confirmed), names, [None] * len(names))
    split = Split.of(confirmed, rejected, held_out)
    if split.shortage:
        return Trial("too little feedback", split.shortage)
    from roadmesh.reid.training.fitting import fit  # torch is slow to import.

    head = fit(current.backbone, features[split.training], split.vehicles[split.training])
    held, owners = features[split.held_out], split.vehicles[split.held_out]
    old, new = (scoring.scores(one.vectors(held), owners) for one in (current, head))
    shuffled = scoring.scores(head.vectors(held), np.random.default_rng(0).permutation(owners))
    result, verdict = _judged(old, new, shuffled)
    summary = (
        f"On {counted(split.counts[1], 'held-out vehicle')}, mAP went from {old.map:.3f} to {new.map:.3f}, "
        f"and rank-1 from {old.rank1:.3f} to {new.rank1:.3f}. {verdict}"
    )
    return Trial(result, summary, head, old, new)


def _judged(old: Scores, new: Scores, shuffled: Scores) -> tuple[Result, str]:
    if scoring.chance_of_gain(shuffled, new) > _MOST_CHANCE_OF_NOISE:
        return "not better", "Pairs drawn at random score about as well, so check the verdicts."
    if new.map <= old.map or new.rank1 < old.rank1:
        return "not better", "That is not better."
    if (chance := scoring.chance_of_gain(old, new)) > _MOST_CHANCE:
        luck = f"Luck gives such a gain {chance:.0%} of the time, so there is too little feedback to tell."
        return "too little feedback", luck
    return "better", "That is better than luck would explain."
