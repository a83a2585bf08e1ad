"""Detections to tracks, for one stream."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from roadmesh.domain.boxes import Box, Detection, Floats, as_boxes, iou
from roadmesh.track import motion

START = 0.7
LOST_MS = 2500


@dataclass(frozen=True)
class Frame:
    time_ms: int
    keys: Sequence[str]
    detections: Sequence[Detection]
    bounds: Box | None = None
    view_motion: Sequence[float] = ()
    unchanged: bool = False


@dataclass(frozen=True)
class Link:
    track: str
    detection: int
    confirmed: bool


@dataclass
class _Track:
    key: str
    mean: Floats
    covariance: Floats
    seen_ms: int
    hits: int = 1


class Tracker:
    def __init__(self) -> None:
        self._tracks: list[_Track] = []

    def update(self, frame: Frame) -> tuple[list[Link], list[str]]:
        ended = self.age(frame.time_ms)
        boxes = as_boxes([d.box for d in frame.detections])
        links = []
        tracks = self._tracks
        if tracks and len(boxes):
            mean, cov = motion.predict(
                np.array([t.mean for t in tracks]),
                np.array([t.covariance for t in tracks]),
                np.array([(frame.time_ms - t.seen_ms) / 1000 for t in tracks]),
            )
            spread = cov[:, :4, :4] + motion.detector_error(mean)
            miss = boxes[None] - mean[:, None, :4]
            distance = ((miss @ np.linalg.inv(spread)) * miss).sum(axis=2)
            vague = np.linalg.slogdet(spread)[1] / 2 - np.log(motion.scales(mean)).sum(axis=1)
            score = (3 - vague[:, None] - 4 * np.log1p(distance / 4)).clip(min=0)
            rows, columns = linear_sum_assignment(score, maximize=True)
            good = score[rows, columns] > 0
            rows, columns = rows[good], columns[good]
            seen = boxes[columns]
            mean, cov = motion.correct(mean[rows], cov[rows], seen, motion.detector_error(seen))
            for row, column, m, c in zip(rows, columns, mean, cov, strict=True):
                track = tracks[row]
                track.mean, track.covariance, track.seen_ms = m, c, frame.time_ms
                track.hits += not frame.unchanged and frame.detections[column].confidence >= START
                links.append(Link(track.key, int(column), track.hits > 1))
        taken = [link.detection for link in links]
        overlap = iou(boxes, boxes)
        for i, detection in enumerate(frame.detections):
            if detection.confidence >= START and not (overlap[i, taken] > 0.6).any():
                mean, cov = motion.start(boxes[[i]])
                tracks.append(_Track(frame.keys[i], mean[0], cov[0], frame.time_ms))
                links.append(Link(frame.keys[i], i, False))
                taken.append(i)
        return links, ended

    def age(self, time_ms: int) -> list[str]:
        ended = [t.key for t in self._tracks if time_ms - t.seen_ms > (LOST_MS if t.hits > 1 else 500)]
        self._tracks = [t for t in self._tracks if t.key not in ended]
        return ended

    def finish(self) -> list[str]:
        ended, self._tracks = [t.key for t in self._tracks], []
        return ended

    def snapshot(self) -> bytes:
        return json.dumps([vars(t) for t in self._tracks], default=np.ndarray.tolist).encode()

    def restore(self, snapshot: bytes) -> None:
        self._tracks = [
            _Track(**t | {"mean": np.array(t["mean"]), "covariance": np.array(t["covariance"])})
            for t in json.loads(snapshot or b"[]")
        ]
