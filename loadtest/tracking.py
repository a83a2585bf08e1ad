"""Tracker accuracy on KITTI's cars: HOTA by TrackEval, beside the `trackers` package on the same boxes."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from rich.console import Console
from rich.table import Table

from loadtest.data import SHARED_DATA
from roadmesh.domain.boxes import Box, Detection, as_boxes
from roadmesh.domain.errors import InputError
from roadmesh.domain.events import Event
from roadmesh.track.offline import frames_of, track_events
from roadmesh.track.tracker import Tracker

KITTI = SHARED_DATA / "tracking"
KITTI_FPS = 10
RIVALS = {
    "SORT": "SORTTracker",
    "ByteTrack": "ByteTrackTracker",
    "OC-SORT": "OCSORTTracker",
    "BoT-SORT": "BoTSORTTracker",
    "C-BIoU": "CBIoUTracker",
}

Result = Iterable[tuple[int, int, Box]]
"""Frame, track id and box."""


@dataclass(frozen=True)
class Drive:
    name: str
    fps: int
    frames: int
    detections: Sequence[Event]
    labels: str
    """The ground truth, in KITTI's format."""


def load_drives(fps: int) -> list[Drive]:
    """At 5 frames a second, every second frame is left out and the rest are renumbered."""
    if not KITTI.is_dir():
        raise InputError(f"{KITTI} is missing; set ROADMESH_TEST_DATA to the folder that holds tracking/")
    stride = KITTI_FPS // fps

    def kept(path: Path, separator: str) -> Iterator[tuple[int, str]]:
        for line in path.read_text().splitlines():
            frame, rest = line.split(separator, 1)
            if int(frame) % stride == 0:
                yield int(frame) // stride, rest

    drives = []
    for row in csv.DictReader((KITTI / "sequences.csv").read_text().splitlines()):
        name = row["sequence"]
        detections = []
        for frame, rest in kept(KITTI / "det_rrc_car" / f"{name}.txt", ","):
            left, top, right, bottom, score = map(float, rest.split(","))
            detections.append(Event(frame, Detection("car", score, (left, top, right, bottom))))
        labels = "".join(f"{frame} {rest}\n" for frame, rest in kept(KITTI / "label_02" / f"{name}.txt", " "))
        drives.append(Drive(name, fps, len(range(0, int(row["frames"]), stride)), detections, labels))
    return drives


def as_printed(drive: Drive) -> Result:
    """What `roadmesh track` prints."""
    return ((tracked.frame, tracked.id, tracked.box) for tracked in track_events(drive.detections, drive.fps))


def online(drive: Drive) -> Result:
    """Only the boxes that are confirmed in their own frame."""
    tracker = Tracker()
    ids: dict[str, int] = {}
    for number, frame in frames_of(drive.detections, drive.fps):
        for link in tracker.update(frame).links:
            if link.confirmed:
                yield number, ids.setdefault(link.track, len(ids)), frame.detections[link.detection].box


def rival(class_name: str, drive: Drive) -> Result:
    """A tracker of the `trackers` package, with its defaults and the true frame rate."""
    import supervision
    import trackers

    tracker = getattr(trackers, class_name)(frame_rate=drive.fps)
    frames: list[list[Detection]] = [[] for _ in range(drive.frames)]
    for event in drive.detections:
        frames[event.frame].append(event.detection)
    for number, found in enumerate(frames):
        boxes, scores = as_boxes([d.box for d in found]), np.array([d.confidence for d in found])
        tracked = tracker.update(supervision.Detections(xyxy=boxes, confidence=scores))
        for track_id, box in zip(tracked.tracker_id, tracked.xyxy, strict=True):
            if track_id >= 0:
                yield number, int(track_id), tuple(box)


def hota(drives: Sequence[Drive], method: Callable[[Drive], Result]) -> dict[str, float]:
    """In per cent, for each drive by name and for "all" together."""
    import trackeval

    with TemporaryDirectory() as scratch:
        truth, results = Path(scratch, "label_02"), Path(scratch, "tracker", "data")
        truth.mkdir()
        results.mkdir(parents=True)
        index = "".join(f"{drive.name} empty 0 {drive.frames}\n" for drive in drives)
        Path(scratch, "evaluate_tracking.seqmap.training").write_text(index)
        for drive in drives:
            (truth / f"{drive.name}.txt").write_text(drive.labels)
            (results / f"{drive.name}.txt").write_text(
                "".join(
                    f"{frame} {track_id} Car 0 0 0 {' '.join(map(str, box))}\n"
                    for frame, track_id, box in method(drive)
                )
            )
        dataset = trackeval.datasets.Kitti2DBox(
            {
                "GT_FOLDER": scratch,
                "TRACKERS_FOLDER": scratch,
                "TRACKERS_TO_EVAL": ["tracker"],
                "CLASSES_TO_EVAL": ["car"],
                "PRINT_CONFIG": False,
            }
        )
        metric = trackeval.metrics.HOTA()
        scores = {
            drive.name: metric.eval_sequence(
                dataset.get_preprocessed_seq_data(dataset.get_raw_seq_data("tracker", drive.name), "car")
            )
            for drive in drives
        }
    scores["all"] = metric.combine_sequences(scores)
    return {name: 100 * float(score["HOTA"].mean()) for name, score in scores.items()}


def run(quick: bool) -> dict[str, float]:
    """`quick` leaves out the longest drive, which holds two fifths of the boxes."""
    methods: dict[str, Callable[[Drive], Result]] = {"roadmesh track": as_printed, "roadmesh online": online}
    methods |= {name: partial(rival, class_name) for name, class_name in RIVALS.items()}
    figures = {}
    for fps in (10, 5):
        drives = load_drives(fps)
        if quick:
            drives.remove(max(drives, key=lambda drive: drive.frames))
        scores = {name: hota(drives, method) for name, method in methods.items()}
        table = Table("sequence", *methods, title=f"HOTA on KITTI's cars at {fps} frames a second")
        for sequence in scores["roadmesh track"]:
            table.add_row(sequence, *(f"{score[sequence]:.1f}" for score in scores.values()))
        Console().print(table)
        figures[f"hota_{fps}fps"] = scores["roadmesh track"]["all"]
        figures[f"online_hota_{fps}fps"] = scores["roadmesh online"]["all"]
        figures[f"best_rival_hota_{fps}fps"] = max(scores[name]["all"] for name in RIVALS)
    return {name: round(figure, 2) for name, figure in figures.items()}
