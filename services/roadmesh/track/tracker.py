"""Detections to tracks, for one stream."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from roadmesh.domain.boxes import Box, Detection, Floats, areas, as_boxes, intersections
from roadmesh.track import matching, motion
from roadmesh.track.candidates import OUTWARD, Candidates, Flags, Indices
from roadmesh.track.state import LOST_PATIENCE_MS, Track

# Shares of a box's size.
_MOVED = 0.1
_OUTGROWN = 0.5
_IN_VIEW = 0.6


@dataclass(frozen=True)
class Frame:
    time_ms: int
    keys: Sequence[str]
    """One for each detection, unique in the stream. A track takes that of its first."""
    detections: Sequence[Detection]
    bounds: Box | None = None
    """The picture, where its size is known."""
    view_motion: Sequence[float] = ()
    """Row-major 2x3 motion of the background since the last frame, or nothing."""
    view_moving: bool = False
    unchanged: bool = False
    """The detections are the last frame's, carried forward."""


@dataclass(frozen=True)
class Link:
    track: str
    detection: int
    """Its place in the frame."""
    confirmed: bool


@dataclass(frozen=True)
class Changes:
    links: Sequence[Link]
    """In the order of the detections."""
    ended: Sequence[str]


class Tracker:
    """Call it in time order. Its results depend on nothing but its input."""

    def __init__(self) -> None:
        self._tracks: list[Track] = []

    def update(self, frame: Frame) -> Changes:
        found = Candidates.of(frame.detections, frame.bounds)
        ended = self.age(frame.time_ms)
        owners: dict[int, Track] = {}
        if self._tracks:
            self._follow_view(frame)
            mean, covariance = matching.expect(self._tracks, frame.time_ms)
            rows, columns = matching.match(self._tracks, mean, covariance, found, frame.unchanged)
            owners = {int(column): self._tracks[row] for row, column in zip(rows, columns, strict=True)}
            for track in self._tracks:
                track.missed = True
            states = matching.correct(mean[rows], covariance[rows], found, columns)
            _advance(list(owners.values()), *states, found, columns, frame.time_ms)
            ended += self._give_up(frame, mean)
        for column in found.newcomers(np.array(list(owners), dtype=np.intp)):
            owners[column] = self._start(frame, found, column)
        cut = found.cut
        for column, track in owners.items():
            track.cut = cut[column]
            if not frame.unchanged:
                track.credit(float(found.confidence[column]))
        links = (Link(t.key, int(found.index[column]), t.confirmed) for column, t in owners.items())
        return Changes(sorted(links, key=lambda link: link.detection), ended)

    def age(self, time_ms: int) -> list[str]:
        """Time has passed with no look at the scene. Returns the keys of the tracks that this ends."""
        # Even an unconfirmed track must last from one sample to the next, at the slowest sampling.
        return self._end(lambda t: time_ms - t.seen_ms > max(t.patience_ms(), LOST_PATIENCE_MS))

    def finish(self) -> list[str]:
        """Ends every track, and returns their keys."""
        return self._end(lambda _: True)

    def snapshot(self) -> bytes:
        """JSON, which Python writes with enough digits to give every double back exactly."""
        return json.dumps([track.to_json() for track in self._tracks]).encode()

    def restore(self, snapshot: bytes) -> None:
        self._tracks = [Track.from_json(values) for values in json.loads(snapshot or b"[]")]

    def _follow_view(self, frame: Frame) -> None:
        if frame.unchanged or not frame.view_motion:
            return
        mean = np.array([track.mean for track in self._tracks])
        shifts = motion.view_shift(mean, np.reshape(frame.view_motion, (2, 3)))
        mean[:, :4] += shifts
        for track, moved, shift in zip(self._tracks, mean, shifts, strict=True):
            track.mean, track.rest = moved, track.rest + shift

    def _start(self, frame: Frame, found: Candidates, column: int) -> Track:
        box, now = found.boxes[column], frame.time_ms
        (mean,), (covariance,) = motion.start(box[None], found.cut[[column]])
        key, kind = frame.keys[found.index[column]], str(found.kind[column])
        self._tracks.append(
            Track(
                key,
                kind,
                mean,
                covariance,
                box,
                found.cut[column],
                seen_ms=now,
                rest=box,
                rest_ms=now,
                confidence=float(found.confidence[column]),
            )
        )
        return self._tracks[-1]

    def _give_up(self, frame: Frame, expected: Floats) -> list[str]:
        """A vehicle that has driven out of the picture ends at once, so that the next one in is new."""
        left = set()
        if frame.bounds:
            last = np.array([track.box for track in self._tracks])
            in_view = intersections(expected[:, :4], as_boxes(frame.bounds))[:, 0]
            outside = in_view < _IN_VIEW * np.minimum(areas(last), areas(expected))
            left = {self._tracks[row].key for row in np.flatnonzero(outside)}
        return self._end(
            lambda t: (
                t.missed and (t.key in left or frame.time_ms - t.seen_ms > t.patience_ms(frame.view_moving))
            )
        )

    def _end(self, is_over: Callable[[Track], bool]) -> list[str]:
        ended = [track.key for track in self._tracks if is_over(track)]
        if ended:
            self._tracks = [track for track in self._tracks if not is_over(track)]
        return ended


def _advance(
    tracks: Sequence[Track],
    mean: Floats,
    covariance: Floats,
    found: Candidates,
    columns: Indices,
    now_ms: int,
) -> None:
    moved = _has_moved(np.array([track.rest for track in tracks]).reshape(-1, 4), found, columns)
    for row, (track, box) in enumerate(zip(tracks, found.boxes[columns], strict=True)):
        track.mean, track.covariance, track.box = mean[row], covariance[row], box
        track.seen_ms, track.missed = now_ms, False
        if moved[row]:
            track.rest, track.rest_ms = box, now_ms


def _has_moved(rest: Floats, found: Candidates, columns: Indices) -> Flags:
    """It takes two opposite edges: one alone also shifts when something passes in front."""
    growth = (found.boxes[columns] - rest) * OUTWARD / motion.scales(rest)
    shifted = (growth > _MOVED) | ((growth < -_MOVED) & ~found.hidden[columns])
    opposite = np.roll(shifted | found.clipped[columns], 2, axis=1)
    moved: Flags = ((shifted & opposite) | (growth > _OUTGROWN)).any(axis=1)
    return moved
