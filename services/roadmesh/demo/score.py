"""Compares the pipeline's sightings with what really passed each camera."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from roadmesh.demo.film import Pass
from roadmesh.domain.plates import plate_key
from roadmesh.domain.sighting import Sighting

_Visit = list[Sighting]
"""One sighting, or all that a moving camera gave of one track."""


@dataclass(frozen=True)
class Recovery:
    passes: int
    passes_found: int
    extra_sightings: int
    """Of nothing, or of a pass that was already found."""
    plates_legible: int
    plates_right: int
    """Of the legible ones."""
    plates_invented: int
    """Sightings with a plate that was not in that camera's view at the time."""
    colors_right: int


def score(truth: Sequence[Pass], sightings: Iterable[Sighting]) -> Recovery:
    by_track: dict[str, _Visit] = defaultdict(list)
    for sighting in sightings:
        by_track[sighting.track if sighting.mobile else sighting.id].append(sighting)
    visits = list(by_track.values())
    likeness = np.array([[_likeness(real, visit) for visit in visits] for real in truth])
    pairs = zip(*linear_sum_assignment(likeness.reshape(len(truth), len(visits)), maximize=True), strict=True)
    found = [(truth[row], visits[column]) for row, column in pairs if likeness[row, column] > 0]
    return Recovery(
        passes=len(truth),
        passes_found=len(found),
        extra_sightings=sum(map(len, visits)) - sum(len(visit) for _, visit in found),
        plates_legible=sum(real.legible for real in truth),
        plates_right=sum(real.legible and _has_plate(real, visit) for real, visit in found),
        plates_invented=sum(
            seen.plate is not None and not any(_overlap(p, [seen]) and _has_plate(p, [seen]) for p in truth)
            for visit in visits
            for seen in visit
        ),
        colors_right=sum(all(s.color == real.vehicle.color for s in visit) for real, visit in found),
    )


def _likeness(real: Pass, visit: _Visit) -> float:
    """0 unless they share a camera and a moment. Plate and colour tell apart vehicles seen together."""
    overlap = _overlap(real, visit)
    return overlap and overlap + 2 * _has_plate(real, visit) + 0.5 * (visit[0].color == real.vehicle.color)


def _overlap(real: Pass, visit: _Visit) -> float:
    """The time that they share at one camera, over the time that they span."""
    first_ms, last_ms = min(s.time_ms for s in visit), max(s.last_seen_ms for s in visit)
    shared_ms = min(last_ms, real.last_ms) - max(first_ms, real.first_ms) + 1
    spanned_ms = max(last_ms, real.last_ms) - min(first_ms, real.first_ms) + 1
    return max(shared_ms, 0) / spanned_ms if visit[0].camera == real.camera else 0.0


def _has_plate(real: Pass, visit: _Visit) -> bool:
    return {plate_key(s.plate) for s in visit if s.plate} == {plate_key(real.vehicle.plate)}
