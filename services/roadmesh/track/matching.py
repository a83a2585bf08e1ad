"""Which detection continues which track."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from roadmesh.domain.boxes import Floats, iou
from roadmesh.track import motion
from roadmesh.track.candidates import OPPOSITE, OUTWARD, STARTING_CONFIDENCE, Candidates, Flags, Indices
from roadmesh.track.state import Track

# A pair's score is the log odds that the detection is that track's, rather than a new object's.
_PRIOR = 1.5
_MISSED_WEIGHT = 0.5
_UNCONFIRMED_PENALTY = 1.0
_DOUBT_PENALTY = 3.0
_REACH_DEVIATIONS = 4.0
_WEAK_IOU = 0.3
_SURE_IOU = 0.6
_CERTAIN = 1000.0

_TAILS = 5.0
_RESTORED = 0.9
"""Not all that a cut box lacks, so that the filter can still learn that a vehicle has become smaller."""
_CUT_DOUBT = 0.15
_HORIZON_S = 0.3
"""Doubt about a parked vehicle's place, a new one's speed or a cut edge stops growing after this long."""


def expect(tracks: Sequence[Track], time_ms: int) -> tuple[Floats, Floats]:
    """The (N, 8) means and (N, 8, 8) covariances of where the tracks should be now."""
    mean = np.array([track.mean for track in tracks])
    covariance = np.array([track.covariance for track in tracks])
    elapsed_s = np.array([(time_ms - track.seen_ms) / 1000 for track in tracks])
    for row, track in enumerate(tracks):
        if track.parked and track.missed:
            mean[row, :4], mean[row, 4:] = track.rest, 0
            elapsed_s[row] = min(elapsed_s[row], _HORIZON_S)
        elif not (track.confirmed or track.missed) and elapsed_s[row] > _HORIZON_S:
            # At slow sampling, allowing for every speed would leave even a slow vehicle unmatched.
            slower = np.repeat([1, _HORIZON_S / elapsed_s[row]], 4)
            covariance[row] *= np.outer(slower, slower)
    cut = np.array([track.cut for track in tracks])
    whole = ~(cut[:, 1] | cut[:, 3])
    mean, covariance = motion.predict(mean, covariance, elapsed_s, whole)

    # A cut edge stands still while a vehicle comes into view, then sets off after the opposite one.
    reach = motion.scales(mean) + abs(mean[:, 4:]) * np.minimum(elapsed_s, _HORIZON_S)[:, None]
    covariance[:, range(4), range(4)] += (_CUT_DOUBT * cut * reach) ** 2
    return mean, covariance


def match(
    tracks: Sequence[Track], mean: Floats, covariance: Floats, found: Candidates, unchanged: bool
) -> tuple[Indices, Indices]:
    """The rows (tracks) and columns (candidates) of the likeliest one-to-one pairing."""
    spread = covariance[:, :4, :4] + motion.detector_error(mean)
    same_kind = np.array([track.kind for track in tracks])[:, None] == found.kind
    rows, columns = np.nonzero(same_kind & _within_reach(mean, spread, found))
    prior = np.array([_PRIOR - _UNCONFIRMED_PENALTY * (not track.confirmed) for track in tracks])
    # Where tracks compete, a lost one gives way, and so does one that has been living on doubtful boxes.
    standing = np.array([track.confidence * (_MISSED_WEIGHT if track.missed else 1) for track in tracks])
    confidence = found.confidence[columns]
    odds = _fit(mean, spread, found, rows, columns) + prior[rows] - _DOUBT_PENALTY * (1 - confidence)

    scores = np.zeros(same_kind.shape)
    scores[rows, columns] = odds.clip(min=0) * (1 + standing[rows] * confidence)
    overlap = iou(mean[:, :4], found.boxes)
    # After seconds unseen, no box is likely in itself, but one just where it was expected will do.
    scores = np.maximum(scores, overlap * (same_kind & (overlap >= _SURE_IOU)))
    scores[(found.confidence < STARTING_CONFIDENCE) & (overlap < _WEAK_IOU)] = 0
    if unchanged:
        last = np.array([track.box for track in tracks])
        scores[same_kind & (last[:, None] == found.boxes).all(axis=2)] += _CERTAIN
    rows, columns = linear_sum_assignment(scores, maximize=True)
    likely = scores[rows, columns] > 0
    return rows[likely], columns[likely]


def correct(mean: Floats, covariance: Floats, found: Candidates, columns: Indices) -> tuple[Floats, Floats]:
    """The states of the matched tracks after each has seen its candidate."""
    boxes = mean[:, :4] + _completed(found.boxes[columns] - mean[:, :4], found.cut[columns])
    return motion.correct(mean, covariance, boxes)


def _within_reach(mean: Floats, spread: Floats, found: Candidates) -> Flags:
    """(N, M) pairs that are worth scoring."""
    reach = mean[:, :4] + OUTWARD * _REACH_DEVIATIONS * np.sqrt(spread.diagonal(axis1=1, axis2=2))
    left, top, right, bottom = reach.T[:, :, None]
    lefts, tops, rights, bottoms = found.boxes.T
    near: Flags = (left < rights) & (lefts < right) & (top < bottoms) & (tops < bottom)
    return near


def _fit(mean: Floats, spread: Floats, found: Candidates, rows: Indices, columns: Indices) -> Floats:
    """Each pair's log likelihood, with lengths in sizes of its smaller box."""
    miss = _completed(found.boxes[columns] - mean[rows, :4], found.cut[columns])
    distance = np.einsum("pi,pij,pj->p", miss, np.linalg.inv(spread)[rows], miss)
    expected_size = np.log(motion.scales(mean)).sum(axis=1)
    found_size = np.log(motion.whole_scales(found.boxes, found.hidden)).sum(axis=1)
    vagueness = np.linalg.slogdet(spread)[1][rows] / 2 - np.minimum(expected_size[rows], found_size[columns])
    # Student's t, as a detector's box now and then jumps far more than a normal error would.
    likelihood: Floats = -vagueness - (_TAILS + 4) / 2 * np.log1p(distance / _TAILS)
    return likelihood


def _completed(miss: Floats, cut: Flags) -> Floats:
    """(N, 4) detected minus expected edges, once a box that is too small has grown out at its cut edges."""
    growth = miss * OUTWARD
    lack = -np.minimum(growth + growth[:, OPPOSITE], 0)
    blame = cut * (np.maximum(-growth, 0) + 1e-6)
    share = blame / np.maximum(blame + blame[:, OPPOSITE], 1e-9)
    completed: Floats = miss + OUTWARD * lack * share * _RESTORED
    return completed
