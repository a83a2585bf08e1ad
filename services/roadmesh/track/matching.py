"""Which detection continues which track."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from roadmesh.domain.boxes import Floats, iou
from roadmesh.track import motion
from roadmesh.track.candidates import OPPOSITE, OUTWARD, Candidates, Flags, Indices
from roadmesh.track.state import Track

# A pair's score is the log odds that the detection is that track's, rather than a new object's.
_PRIOR = 1.5
_MISSED_WEIGHT = 0.75
_UNCONFIRMED_PENALTY = 1.0
_DOUBT_PENALTY = 3.0
_WEAK = 0.6
_WEAK_IOU = 0.3
_CERTAIN = 1000.0

_TAILS = 5.0
_RESTORED = 0.9
_CUT_DOUBT = 0.15
_PARKED_HORIZON_S = 0.3


def expect(tracks: Sequence[Track], time_ms: int) -> tuple[Floats, Floats]:
    """The (N, 8) means and (N, 8, 8) covariances of where the tracks should be now."""
    mean = np.array([track.mean for track in tracks])
    elapsed_s = np.array([(time_ms - track.seen_ms) / 1000 for track in tracks])
    for row, track in enumerate(tracks):
        if track.parked and track.missed:
            mean[row, :4], mean[row, 4:] = track.rest, 0
            elapsed_s[row] = min(elapsed_s[row], _PARKED_HORIZON_S)
    cut = np.array([track.cut for track in tracks])
    whole = ~cut[:, 1::2].any(axis=1)
    mean, covariance = motion.predict(mean, np.array([track.covariance for track in tracks]), elapsed_s, whole)

    # A cut edge stands still while a vehicle comes into view, then sets off after the opposite one.
    reach = motion.scales(mean) + abs(mean[:, 4:]) * elapsed_s[:, None]
    covariance[:, range(4), range(4)] += (_CUT_DOUBT * cut * reach) ** 2
    return mean, covariance


def match(
    tracks: Sequence[Track], mean: Floats, covariance: Floats, found: Candidates, unchanged: bool
) -> tuple[Indices, Indices]:
    """The rows (tracks) and columns (candidates) of the likeliest one-to-one pairing."""
    prior = [_PRIOR - _UNCONFIRMED_PENALTY * (not t.confirmed) for t in tracks]
    scores = (
        _fit(mean, covariance, found) + np.array(prior)[:, None] - _DOUBT_PENALTY * (1 - found.confidence)
    )
    scores[[track.missed for track in tracks]] *= _MISSED_WEIGHT
    weak = found.confidence < _WEAK
    if weak.any():
        scores[:, weak] *= iou(mean[:, :4], found.boxes[weak]) >= _WEAK_IOU
    if unchanged:
        last = np.array([track.box for track in tracks])
        scores[(last[:, None] == found.boxes).all(axis=2)] += _CERTAIN
    scores[np.array([track.kind for track in tracks])[:, None] != found.kind] = 0
    rows, columns = linear_sum_assignment(scores.clip(min=0), maximize=True)
    likely = scores[rows, columns] > 0
    return rows[likely], columns[likely]


def correct(mean: Floats, covariance: Floats, found: Candidates, columns: Indices) -> tuple[Floats, Floats]:
    """The states of the matched tracks after each has seen its candidate."""
    boxes = mean[:, :4] + _completed(found.boxes[columns] - mean[:, :4], found.cut[columns])
    return motion.correct(mean, covariance, boxes)


def _fit(mean: Floats, covariance: Floats, found: Candidates) -> Floats:
    """(N, M) log likelihood of each candidate under each state, with lengths in sizes of the smaller box."""
    spread = covariance[:, :4, :4] + motion.detector_error(mean)
    miss = _completed(found.boxes - mean[:, None, :4], found.cut)
    distance = np.einsum("nmi,nmi->nm", miss @ np.linalg.inv(spread), miss)
    size = np.minimum.outer(*(np.log(motion.scales(boxes)).sum(axis=1) for boxes in (mean, found.boxes)))
    vagueness = np.linalg.slogdet(spread)[1][:, None] / 2 - size
    # Student's t, as a detector's box now and then jumps far more than a normal error would.
    likelihood: Floats = -vagueness - (_TAILS + 4) / 2 * np.log1p(distance / _TAILS)
    return likelihood


def _completed(miss: Floats, cut: Flags) -> Floats:
    """(..., 4) detected minus expected edges, once a box that is too small has grown out at its cut edges."""
    growth = miss * OUTWARD
    lack = -np.minimum(growth + growth[..., OPPOSITE], 0)
    blame = cut * (np.maximum(-growth, 0) + 1e-6)
    share = blame / np.maximum(blame + blame[..., OPPOSITE], 1e-9)
    completed: Floats = miss + OUTWARD * lack * share * _RESTORED
    return completed
