"""Draws boxes, ids and plates on a copy of processed video.

It is a second pass, over the log's records, so a plate shows from a vehicle's first frame, and a run that
was resumed is drawn whole.
"""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from roadmesh.decode.decoder import Converter, Decoder, Picture
from roadmesh.domain.boxes import Box, Image, from_rect
from roadmesh.domain.labels import LABEL_OF_TYPE
from roadmesh.ingest.probe import ANNOTATED
from roadmesh.ingest.recording import Recording
from roadmesh.ingest.segments import RecordingSource
from roadmesh.runtime.join import Join
from roadmesh.runtime.log import Log, Run
from roadmesh.runtime.source import committed
from roadmesh.runtime.topics import DETECTIONS, SIGHTINGS, TRACKS
from roadmesh.v1 import records_pb2 as pb

_MS = Fraction(1, 1000)
_BETWEEN_STREAMS_MS = 40
_COLORS = [(0, 159, 230), (233, 180, 86), (115, 208, 60), (66, 228, 240), (200, 150, 240), (90, 130, 255)]
_FONT = cv2.FONT_HERSHEY_SIMPLEX


@dataclass(frozen=True)
class _Sample:
    time_ms: int
    boxes: dict[str, Box]
    """By track key, as are the labels."""
    labels: dict[str, str]


def annotate(
    out: Path, log: Log, streams: Sequence[tuple[Run, Sequence[Recording]]], advance: Callable[[float], None]
) -> None:
    """The streams follow one another, at the first one's size. `advance` is told of each second done."""
    partial = out.with_name(f".{out.name}.partial")
    try:
        with av.open(str(partial.absolute()), "w", format="mp4") as container:
            container.metadata["comment"] = ANNOTATED
            video = container.add_stream("libx264", options={"preset": "veryfast"})
            video.time_base = video.codec_context.time_base = _MS
            pts = -1
            for run, recordings in streams:
                previous_ms = None
                for time_ms, image in _drawn(log, run, recordings):
                    if pts < 0:  # H.264 as players take it has even sides.
                        video.width, video.height = image.shape[1] // 2 * 2, image.shape[0] // 2 * 2
                    step_ms = _BETWEEN_STREAMS_MS if previous_ms is None else time_ms - previous_ms
                    frame = av.VideoFrame.from_ndarray(_fitted(image, video.width, video.height), "bgr24")
                    frame.pts = pts = 0 if pts < 0 else pts + step_ms
                    frame.time_base, previous_ms = _MS, time_ms
                    container.mux(video.encode(frame))
                    advance(step_ms / 1000)
            container.mux(video.encode())
        partial.replace(out)
    finally:
        partial.unlink(missing_ok=True)


def _drawn(log: Log, run: Run, recordings: Sequence[Recording]) -> Iterator[tuple[int, Image]]:
    captions, samples, to_bgr = _captions(log, run), _samples(log, run), Converter("bgr24")
    before, after = next(samples, None), next(samples, None)
    latest_ms = None
    for picture in _pictures(recordings):
        if latest_ms is not None and picture.time_ms <= latest_ms:
            continue
        latest_ms = picture.time_ms
        while after and after.time_ms <= picture.time_ms:
            before, after = after, next(samples, None)
        image = to_bgr(picture).copy()
        if before:
            _draw_all(image, picture.time_ms, before, after, captions)
        yield picture.time_ms, image


def _draw_all(
    image: Image,
    time_ms: int,
    before: _Sample,
    after: _Sample | None,
    captions: Mapping[str, list[tuple[int, str, str]]],
) -> None:
    for key, box in before.boxes.items():
        if after and key in after.boxes:
            share = (time_ms - before.time_ms) / (after.time_ms - before.time_ms)
            box = tuple(np.add(box, share * np.subtract(after.boxes[key], box)))
        if known := captions.get(key):
            _, sighting, caption = max((c for c in known if c[0] <= time_ms), default=min(known))
            _draw(image, box, caption, _COLORS[zlib.crc32(sighting.encode()) % len(_COLORS)])
        elif before.labels[key] in ("person", "bicycle"):
            _draw(image, box, before.labels[key], (200, 200, 200))


def _draw(image: Image, box: Box, caption: str, color: tuple[int, int, int]) -> None:
    left, top, right, bottom = (round(edge) for edge in box)
    unit = max(image.shape[1] / 1280, 0.7)
    cv2.rectangle(image, (left, top), (right, bottom), color, round(2 * unit))
    if right - left < 60 * unit:  # Whole captions would hide a distant queue.
        caption = caption.split()[0]
    size, weight = (0.6 if right - left > 100 * unit else 0.45) * unit, max(round(unit), 1)
    (width, height), below = cv2.getTextSize(caption, _FONT, size, weight)
    x, y = max(min(left, image.shape[1] - width), 0), max(top - below, height)
    cv2.rectangle(image, (x, y - height), (x + width, y + below), color, cv2.FILLED)
    cv2.putText(image, caption, (x, y), _FONT, size, (0, 0, 0), weight, cv2.LINE_AA)


def _captions(log: Log, run: Run) -> dict[str, list[tuple[int, str, str]]]:
    """For each track key: the start, track id and caption of each final sighting that it is part of."""
    captions = defaultdict(list)
    for sighting in (record.value for record in committed(log, run, SIGHTINGS)):
        if sighting.state == pb.SightingRecord.STATE_FINAL:
            words = (sighting.track[:4], sighting.plate, sighting.color, LABEL_OF_TYPE[sighting.type])
            for key in sighting.track_keys:
                captions[key].append((sighting.first_seen_ms, sighting.track, " ".join(filter(None, words))))
    return captions


def _samples(log: Log, run: Run) -> Iterator[_Sample]:
    join = Join([DETECTIONS, TRACKS])
    readers = {DETECTIONS: committed(log, run, DETECTIONS), TRACKS: committed(log, run, TRACKS)}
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
                yield from decoder.decode(record.value)
        yield from decoder.flush() if decoder else ()


def _fitted(image: Image, columns: int, rows: int) -> Image:
    if image.shape[:2] == (rows, columns):
        return image
    scale = min(columns / image.shape[1], rows / image.shape[0])
    return cv2.warpAffine(image, np.eye(2, 3) * scale, (columns, rows))
