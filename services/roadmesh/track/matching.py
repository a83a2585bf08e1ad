"""Which detection continues which track."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from roadmesh.domain.boxes import Box, Floats
from roadmesh.track import motion
from roadmesh.track.candidates import OUTWARD, Candidates, Flags, Indices, on_border
from roadmesh.track.state import Track

# A pair's score is the log odds that the detection is that track's, rather than a new object's.
_PRIOR = 1.5
_MISSED_PENALTY = 2.0
_UNCONFIRMED_PENALTY = 1.0
_DOUBT_PENALTY = 3.0
_CERTAIN = 1000.0

_TAILS = 5.0
_CUT_ERROR = 3.0
_CLIPPED_DOUBT = 0.3
_PARKED_HORIZON_S = 0.3


def expect(tracks: Sequence[Track], time_ms: int, bounds: Box | None) -> tuple[Floats, Floats]:
    """The (N, 8) means and (N, 8, 8) covariances of where the tracks should be now."""
    mean = np.array([track.mean for track in tracks])
    elapsed_s = np.array([(time_ms - track.seen_ms) / 1000 for track in tracks])
    for row, track in enumerate(tracks):
        if track.parked and track.missed:
            mean[row, :4], mean[row, 4:] = track.rest, 0
            elapsed_s[row] = min(elapsed_s[row], _PARKED_HORIZON_S)
    mean, covariance = motion.predict(mean, np.array([track.covariance for track in tracks]), elapsed_s)

    # An edge on the border stands still while a vehicle drives in, then sets off after the opposite one.
    first = np.array([[track.detections <= 1] for track in tracks])
    reach = abs(mean[:, [6, 7, 4, 5]]) * elapsed_s[:, None] + first * motion.scales(mean)
    clipped = on_border(np.array([track.box for track in tracks]), bounds)
    covariance[:, range(4), range(4)] += (clipped * reach * _CLIPPED_DOUBT) ** 2
    return mean, covariance


def match(
    tracks: Sequence[Track], mean: Floats, covariance: Floats, found: Candidates, unchanged: bool
) -> tuple[Indices, Indices]:
    """The rows (tracks) and columns (candidates) of the likeliest one-to-one pairing."""
    prior = [_PRIOR - _MISSED_PENALTY * t.missed - _UNCONFIRMED_PENALTY * (not t.confirmed) for t in tracks]
    scores = (
        _fit(mean, covariance, found) + np.array(prior)[:, None] - _DOUBT_PENALTY * (1 - found.confidence)
    )
    if unchanged:
        last = np.array([track.box for track in tracks])
        scores[(last[:, None] == found.boxes).all(axis=2)] += _CERTAIN
    scores[np.array([track.kind for track in tracks])[:, None] != found.kind] = 0
    rows, columns = linear_sum_assignment(scores.clip(min=0), maximize=True)
    likely = scores[rows, columns] > 0
    return rows[likely], columns[likely]


def correct(mean: Floats, covariance: Floats, found: Candidates, columns: Indices) -> tuple[Floats, Floats]:
    """The states of the matched tracks after each has seen its candidate."""
    boxes = found.boxes[columns]
    cut = _cut_short(boxes - mean[:, :4], (found.clipped | found.hidden)[columns])
    error = motion.detector_error(boxes) * np.where(cut, _CUT_ERROR**2, 1)[:, None]
    return motion.correct(mean, covariance, boxes, error)


def _fit(mean: Floats, covariance: Floats, found: Candidates) -> Floats:
    """(N, M) log likelihood of each candidate under each state, with lengths in sizes of the smaller box."""
    spread = covariance[:, :4, :4] + motion.detector_error(mean)
    miss = found.boxes - mean[:, None, :4]
    miss[_cut_short(miss, found.clipped | found.hidden)] /= _CUT_ERROR
    distance = np.einsum("nmi,nmi->nm", miss @ np.linalg.inv(spread), miss)
    size = np.minimum.outer(*(np.log(motion.scales(boxes)).sum(axis=1) for boxes in (mean, found.boxes)))
    vagueness = np.linalg.slogdet(spread)[1][:, None] / 2 - size
    # Student's t, as a detector's box now and then jumps far more than a normal error would.
    likelihood: Floats = -vagueness - (_TAILS + 4) / 2 * np.log1p(distance / _TAILS)
    return likelihood


def _cut_short(miss: Floats, blocked: Flags) -> Flags:
    """Edges that fall short of the expected ones where the rest of the object could not have been seen."""
    cut: Flags = blocked & (miss * OUTWARD < 0)
    return cut
