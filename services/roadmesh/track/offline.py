"""The tracker run over a whole event file, where what comes later is known."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from roadmesh.domain.boxes import Box, as_boxes
from roadmesh.domain.errors import InputError
from roadmesh.domain.events import Event
from roadmesh.track.tracker import Frame, Tracker

MIN_FPS, MAX_FPS = 0.5, 1000
MAX_FRAME_DETECTIONS = 2000
"""Matching takes memory by the square of this."""
MAX_FILLED_GAP_S = 1.0


@dataclass(frozen=True, slots=True)
class TrackedBox:
    frame: int
    id: int
    """Counts from 1, in order of first appearance."""
    label: str
    """The track's commonest."""
    box: Box
    confidence: float | None
    """None for a box that fills a gap."""


def track_events(events: Sequence[Event], fps: float) -> list[TrackedBox]:
    """Every box of every track that was ever confirmed, with short gaps filled, by frame and then id."""
    tracker = Tracker()
    members: dict[str, list[Event]] = defaultdict(list)
    confirmed = set()
    for number, frame in frames_of(events, fps):
        for link in tracker.update(frame).links:
            members[link.track].append(Event(number, frame.detections[link.detection]))
            if link.confirmed:
                confirmed.add(link.track)
    tracks = (track for key, track in members.items() if key in confirmed)
    boxes = [box for track_id, track in enumerate(tracks, 1) for box in _boxes(track_id, track, fps)]
    return sorted(boxes, key=lambda box: (box.frame, box.id))


def frames_of(events: Sequence[Event], fps: float) -> Iterator[tuple[int, Frame]]:
    """The frames with their numbers. Of a run of empty ones, only the last can matter to the tracker."""
    if not events:
        return
    # The file does not give the picture's size, but boxes cut off at its edge reach no further.
    boxes = as_boxes([event.detection.box for event in events])
    left, top = boxes[:, :2].min(axis=0, initial=0)
    right, bottom = boxes[:, 2:].max(axis=0)
    first = previous = events[0].frame

    def frame(number: int, found: Sequence[Event]) -> tuple[int, Frame]:
        if len(found) > MAX_FRAME_DETECTIONS:
            raise InputError(f"frame {number} has {len(found):,} rows; the most is {MAX_FRAME_DETECTIONS:,}")
        keys = [f"{number}_{index}" for index in range(len(found))]
        time_ms = round((number - first) * 1000 / fps)
        return number, Frame(time_ms, keys, [e.detection for e in found], (left, top, right, bottom))

    for number, found in groupby(events, lambda event: event.frame):
        if number > previous + 1:
            yield frame(number - 1, [])
        yield frame(number, list(found))
        previous = number


def _boxes(track_id: int, track: Sequence[Event], fps: float) -> Iterator[TrackedBox]:
    label = Counter(event.detection.label for event in track).most_common(1)[0][0]
    for event in track:
        yield TrackedBox(event.frame, track_id, label, event.detection.box, event.detection.confidence)
    for before, after in pairwise(track):
        steps = after.frame - before.frame
        if 1 < steps <= MAX_FILLED_GAP_S * fps:
            start, end = as_boxes([before.detection.box, after.detection.box])
            for step in range(1, steps):
                box = tuple((start + (end - start) * step / steps).round(2).tolist())
                yield TrackedBox(before.frame + step, track_id, label, box, None)
