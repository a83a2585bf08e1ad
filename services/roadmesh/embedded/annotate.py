"""Draws boxes, ids and plates on a copy of processed video.

It is a second pass, over the log's records, so a plate shows from a vehicle's first frame, and a run that
was resumed is drawn whole.
"""

import logging
import math
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np

from roadmesh.config import Config
from roadmesh.decode.decoder import Decoder
from roadmesh.decode.masking import Masker
from roadmesh.decode.picture import Converter, CorruptSegmentError, Picture
from roadmesh.domain.boxes import Box, Image, areas, as_boxes, from_rect, intersections
from roadmesh.domain.labels import LABEL_OF_TYPE, is_vehicle
from roadmesh.ingest.probe import ANNOTATED
from roadmesh.ingest.recording import Recording
from roadmesh.ingest.segments import RecordingSource
from roadmesh.runtime.join import Join
from roadmesh.runtime.log import Log, Run
from roadmesh.runtime.source import committed
from roadmesh.runtime.topics import DETECTIONS, SIGHTINGS, TRACKS, Record, Topic
from roadmesh.v1 import records_pb2 as pb

ID_CHARACTERS = 4
"""How much of a sighting's track is drawn as its id."""
_MS = Fraction(1, 1000)
_BETWEEN_STREAMS_MS = 40
_COLORS = [(0, 159, 230), (233, 180, 86), (115, 208, 60), (66, 228, 240), (200, 150, 240), (90, 130, 255)]
_PASSER_BY = (200, 200, 200)
_FONT = cv2.FONT_HERSHEY_SIMPLEX
# Sizes are in units, which are pixels at 720p.
_SMALLEST_UNIT_PX = 0.75
_NEAR_VEHICLE_WIDTH = 90
_NEAR_PERSON_HEIGHT = 120

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Mark:
    """What is drawn on one object."""

    box: Box
    color: tuple[int, int, int]
    name: str
    """A vehicle's id and plate. People and bicycles have none."""
    description: str


@dataclass(frozen=True)
class _Sample:
    time_ms: int
    boxes: dict[str, Box]
    """By track key, as are the labels."""
    labels: dict[str, str]


@dataclass(frozen=True, order=True)
class _Known:
    first_seen_ms: int
    track: str
    name: str
    description: str


def annotate(
    out: Path,
    log: Log,
    streams: Sequence[tuple[Run, Sequence[Recording]]],
    advance: Callable[[float], None],
    config: Config,
) -> None:
    """The streams follow one another, at the largest one's size. `advance` is told of each second done.

    `config` has the cameras' masks.
    """
    sizes = [picture.size for _, recordings in streams for picture in islice(_pictures(recordings), 1)]
    if not sizes:
        logger.warning("%s is not written: no frame could be decoded", out)
        return
    # H.264 as players take it has even sides.
    columns, rows = (side + side % 2 for side in max(sizes, key=math.prod))
    partial = out.with_name(f".{out.name}.partial")
    try:
        with av.open(str(partial.absolute()), "w", format="mp4") as container:
            container.metadata["comment"] = ANNOTATED
            video = container.add_stream("libx264", options={"preset": "veryfast"})
            video.width, video.height = columns, rows
            video.time_base = video.codec_context.time_base = _MS
            pts = -_BETWEEN_STREAMS_MS
            for run, recordings in streams:
                previous_ms, camera = None, config.cameras.get(run.camera)
                masked = Masker(camera.masks if camera else ())
                for time_ms, image in _drawn(log, run, recordings, masked, columns, rows):
                    step_ms = _BETWEEN_STREAMS_MS if previous_ms is None else time_ms - previous_ms
                    frame = av.VideoFrame.from_ndarray(image, "bgr24")
                    frame.pts = pts = pts + step_ms
                    frame.time_base, previous_ms = _MS, time_ms
                    container.mux(video.encode(frame))
                    advance(step_ms / 1000)
            container.mux(video.encode())
        partial.replace(out)
    finally:
        partial.unlink(missing_ok=True)


def draw(image: Image, marks: Sequence[Mark]) -> None:
    """Every box, and then the captions, nearest vehicle first. One that would touch another gives way."""
    unit = max(max(image.shape[:2]) / 1280, _SMALLEST_UNIT_PX)
    ranked = sorted(marks, key=lambda mark: (bool(mark.name), areas(as_boxes(mark.box))[0]), reverse=True)
    for mark in reversed(ranked):
        left, top, right, bottom = map(round, mark.box)
        cv2.rectangle(image, (left, top), (right, bottom), mark.color, round(unit * (2 if mark.name else 1)))
    taken: list[Box] = []
    for mark in ranked:
        for text, scale in _wordings(mark, unit):
            if panel := _write(image, mark, text, scale * unit, taken):
                taken.append(panel)
                break


def _wordings(mark: Mark, unit: float) -> list[tuple[str, float]]:
    """Captions and their sizes, the best first. Whole ones would hide a distant queue or a crowd."""
    left, top, right, bottom = mark.box
    if not mark.name:
        return [(mark.description, 0.55)] if bottom - top >= _NEAR_PERSON_HEIGHT * unit else []
    whole = [(f"{mark.name} {mark.description}", 0.7)] if right - left >= _NEAR_VEHICLE_WIDTH * unit else []
    return [*whole, (mark.name, 0.55)]


def _write(image: Image, mark: Mark, text: str, scale: float, taken: Sequence[Box]) -> Box | None:
    """Above the box, or else inside its top. Returns the panel, or None where there is no room."""
    weight, margin = max(round(1.5 * scale), 1), round(5 * scale)
    (width, height), below = cv2.getTextSize(text, _FONT, scale, weight)
    wide, tall = width + 2 * margin, height + below + margin // 2
    rows, columns = image.shape[:2]
    left = min(max(round(mark.box[0]), 0), columns - wide)
    for wanted in (round(mark.box[1]) - tall, round(mark.box[1])):
        top = min(max(wanted, 0), rows - tall)
        panel = (left, top, left + wide, top + tall)
        if min(left, top) >= 0 and not intersections(as_boxes(panel), as_boxes(taken)).any():
            image[top : top + tall, left : left + wide] = mark.color
            origin = (left + margin, top + tall - below)
            cv2.putText(image, text, origin, _FONT, scale, (0, 0, 0), weight, cv2.LINE_AA)
            return panel
    return None


def _drawn(
    log: Log, run: Run, recordings: Sequence[Recording], masked: Masker, columns: int, rows: int
) -> Iterator[tuple[int, Image]]:
    known, samples, to_bgr = _known(log, run), _samples(log, run), Converter("bgr24")
    before, after = next(samples, None), next(samples, None)
    latest_ms = None
    for picture in _pictures(recordings):
        if latest_ms is not None and picture.time_ms <= latest_ms:
            continue
        latest_ms = picture.time_ms
        while after and after.time_ms <= picture.time_ms:
            before, after = after, next(samples, None)
        image, scale = _fitted(masked(to_bgr(picture)), columns, rows)
        if before:
            draw(image, list(_marks(picture.time_ms, before, after, known, scale)))
        yield picture.time_ms, image


def _marks(
    time_ms: int, before: _Sample, after: _Sample | None, known: Mapping[str, list[_Known]], scale: float
) -> Iterator[Mark]:
    for key, box in before.boxes.items():
        if after and key in after.boxes:
            share = (time_ms - before.time_ms) / (after.time_ms - before.time_ms)
            box = tuple(np.add(box, share * np.subtract(after.boxes[key], box)))
        box = tuple(np.multiply(box, scale))
        if sightings := known.get(key):
            seen = max((s for s in sightings if s.first_seen_ms <= time_ms), default=min(sightings))
            color = _COLORS[zlib.crc32(seen.track.encode()) % len(_COLORS)]
            yield Mark(box, color, seen.name, seen.description)
        elif not is_vehicle(before.labels[key]):
            yield Mark(box, _PASSER_BY, "", before.labels[key])


def _known(log: Log, run: Run) -> dict[str, list[_Known]]:
    """For each track key, the final sightings that it is part of."""
    known = defaultdict(list)
    for sighting in (record.value for record in committed(log, run, SIGHTINGS)):
        if sighting.state == pb.SightingRecord.STATE_FINAL:
            name = f"{sighting.track[:ID_CHARACTERS]} {sighting.plate}".strip()
            description = f"{sighting.color} {LABEL_OF_TYPE[sighting.type]}".strip()
            for key in sighting.track_keys:
                known[key].append(_Known(sighting.first_seen_ms, sighting.track, name, description))
    return known


def _samples(log: Log, run: Run) -> Iterator[_Sample]:
    join = Join([DETECTIONS, TRACKS])
    readers: dict[Topic[Any], Iterator[Record[Any]]] = {
        DETECTIONS: committed(log, run, DETECTIONS),
        TRACKS: committed(log, run, TRACKS),
    }
    while record := next(readers[join.awaited], None):
        for moment in filter(lambda moment: moment.is_frame, join.add(record.topic, record)):
            found = {record.key: record.value for record in moment.data(DETECTIONS)}
            tracked = {
                r.key: found[r.value.detection_key] for r in moment.data(TRACKS) if r.value.detection_key
            }
            yield _Sample(
                moment.time_ms,
                {key: from_rect(value.bounding_box) for key, value in tracked.items()},
                {key: LABEL_OF_TYPE[value.type] for key, value in tracked.items()},
            )


def _pictures(recordings: Sequence[Recording]) -> Iterator[Picture]:
    for recording in recordings:
        decoder = None
        for record in RecordingSource([recording]).read(0):
            if record and record.marker is None:
                decoder = decoder or Decoder(record.value)
                with suppress(CorruptSegmentError):
                    yield from decoder.decode(record.value)
        yield from decoder.flush() if decoder else ()


def _fitted(image: Image, columns: int, rows: int) -> tuple[Image, float]:
    """A copy at the top left of a black frame, and its scale."""
    scale = min(columns / image.shape[1], rows / image.shape[0])
    if scale != 1:
        size = (max(int(side * scale), 1) for side in image.shape[1::-1])
        image = cv2.resize(image, tuple(size), interpolation=cv2.INTER_AREA)
    return np.pad(image, ((0, rows - image.shape[0]), (0, columns - image.shape[1]), (0, 0))), scale
