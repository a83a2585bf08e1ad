"""Times and scores one variant after another."""

import time
from collections.abc import Sequence
from pathlib import Path

from roadmesh.config import BACKGROUND_DETECTOR, Config
from roadmesh.domain.boxes import Detection, from_rect
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.domain.labels import LABEL_OF_TYPE
from roadmesh.domain.plates import plate_key
from roadmesh.evaluate import scores
from roadmesh.evaluate.feeding import PICTURE_MS, Beginning, Pictures, leading_to, output_of
from roadmesh.evaluate.grid import Variant
from roadmesh.evaluate.labels import Labels
from roadmesh.evaluate.report import Trial
from roadmesh.inference.models import Models
from roadmesh.ingest.plan import PlanOptions, plan_recordings
from roadmesh.ingest.recording import Recording
from roadmesh.ingest.segments import RecordingSource
from roadmesh.pipelines.graph import Pipeline
from roadmesh.pipelines.graph.merging import Step, merge
from roadmesh.pipelines.graph.values import DETECTIONS, SIGHTINGS
from roadmesh.recognize.photo import load_photo, read_photo
from roadmesh.recognize.reader import PlateReader
from roadmesh.runtime.source import Source
from roadmesh.v1.records_pb2 import SightingRecord

_WARMING_SEGMENTS = 2
_ANYWHERE = PlanOptions(camera="evaluation", at=(1.0, 1.0), start_ms=1_000_000_000_000)


class Bench:
    """Making it refuses video that cannot be read, and a pipeline that does not give what is labelled."""

    def __init__(self, labels: Labels, variants: Sequence[Variant]) -> None:
        self._labels, self._truths = labels, list(labels.files.values())
        self._type = DETECTIONS if labels.are_pictures else SIGHTINGS
        for variant in variants:
            self._scored_node(variant.pipeline)
        self._videos = [] if labels.are_pictures else [_recording(file) for file in labels.files]
        self._loaded: tuple[Config, Models] | None = None

    def run(self, variant: Variant) -> Trial:
        # Nothing is kept, so a site that only counts may score plates too.
        config = variant.config.model_copy(update={"cameras": {}, "count_only": False})
        if not self._loaded or self._loaded[0] != config:
            self._loaded = config, Models(config)
        name, models = variant.pipeline.name, self._loaded[1]
        try:
            graph = merge([variant.pipeline], config, models, "", "")
            if name in graph.failures:
                raise graph.failures[name]
            step = graph.of[name][self._scored_node(variant.pipeline)]
            figures = self._on_pictures(step, models) if self._labels.are_pictures else self._on_videos(step)
        except (InputError, UnavailableError) as error:
            return Trial(variant.choices, failure=str(error))
        return Trial(variant.choices, figures)

    def _scored_node(self, pipeline: Pipeline) -> str:
        """The last that gives the type. One among the pipeline's results comes before any other."""
        able = [node.name for node in pipeline.nodes if self._type in node.outputs]
        if not able:
            raise InputError(f"pipeline {pipeline.name} gives no {self._type}, which these labels score")
        return [*able, *(name for name in able if name in pipeline.results)][-1]

    def _on_pictures(self, step: Step, models: Models) -> dict[str, float]:
        detectors = (one.make().parameters() for one in leading_to(step) if one.kind.name == "detect")
        if any(parameters["model"] == BACKGROUND_DETECTOR for parameters in detectors):
            raise InputError("the background detector needs video, and these are pictures")
        files = list(self._labels.files)
        if self._labels.measure == "boxes":
            _detections(step, files[:1])
            began = time.perf_counter()
            found = _detections(step, files)
            speed = len(files) / (time.perf_counter() - began)
            return {
                "average_precision": scores.average_precision(found, self._truths),
                "pictures_per_s": speed,
            }
        reader = PlateReader(models.text_finder, models.text_reader)
        _best_plates(step, reader, files[:1])
        began = time.perf_counter()
        read = zip(_best_plates(step, reader, files), self._truths, strict=True)
        speed = len(files) / (time.perf_counter() - began)
        right = sum(key in (truth.plates or [""]) for key, truth in read)
        return {"plate_accuracy": right / len(files), "pictures_per_s": speed}

    def _on_videos(self, step: Step) -> dict[str, float]:
        _vehicles(step, Beginning(RecordingSource(self._videos[:1]), _WARMING_SEGMENTS))
        began = time.perf_counter()
        found = [_vehicles(step, RecordingSource([video])) for video in self._videos]
        speed = sum(video.duration_ms for video in self._videos) / 1000 / (time.perf_counter() - began)
        if self._labels.measure == "vehicles":
            counts = [len(plates) for plates in found]
            accuracy = scores.count_accuracy(counts, self._truths)
            return {"count_accuracy": accuracy, "counted": sum(counts), "times_real_time": speed}
        f1, precision, recall = scores.plate_scores([[*filter(None, one)] for one in found], self._truths)
        return {
            "plate_f1": f1,
            "plate_precision": precision,
            "plate_recall": recall,
            "times_real_time": speed,
        }


def _recording(file: Path) -> Recording:
    plan = plan_recordings([file], _ANYWHERE)
    for fault in plan.unreadable:
        raise InputError(f"{fault.path}: {fault.reason}")
    return plan.streams[0][0]


def _detections(step: Step, files: Sequence[Path]) -> list[list[Detection]]:
    found: list[list[Detection]] = [[] for _ in files]
    for record in output_of(step, DETECTIONS, Pictures(files)):
        value = record.value
        detection = Detection(
            LABEL_OF_TYPE[value.type], value.detection_confidence, from_rect(value.bounding_box)
        )
        found[record.time_ms // PICTURE_MS].append(detection)
    return found


def _best_plates(step: Step, reader: PlateReader, files: Sequence[Path]) -> list[str]:
    """A key for each picture, empty where none was read."""
    reads = (
        read_photo(reader, load_photo(file), found)
        for file, found in zip(files, _detections(step, files), strict=True)
    )
    return [plate_key(plates[0].text) if plates else "" for plates in reads]


def _vehicles(step: Step, source: Source) -> list[str]:
    """Each one's plate, or "". A moving camera's sightings of one vehicle share a track."""
    latest = {record.key: record.value for record in output_of(step, SIGHTINGS, source)}
    standing = [one for one in latest.values() if one.state == SightingRecord.STATE_FINAL]
    return list({one.track: one.plate for one in sorted(standing, key=lambda one: one.confidence)}.values())
