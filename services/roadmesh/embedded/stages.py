"""The built-in stages, made as the configuration says."""

from collections.abc import Callable, Mapping, Sequence

from roadmesh.config import BACKGROUND_DETECTOR, Camera, Config
from roadmesh.decode import decode_stage
from roadmesh.decode.stage import DecodeStage
from roadmesh.detect.background import BackgroundDetector
from roadmesh.detect.stage import DetectStage
from roadmesh.index.stage import IndexStage
from roadmesh.inference.models import TEXT_FINDER, TEXT_READER, Models
from roadmesh.recognize.reader import PlateReader
from roadmesh.recognize.stage import RecognizeStage
from roadmesh.runtime.stage import Stage
from roadmesh.runtime.topics import SIGHTINGS
from roadmesh.store import Store
from roadmesh.track.stage import TrackStage
from roadmesh.v1.mesh_pb2 import StreamRecord

VISION: Sequence[type[Stage]] = (DecodeStage, DetectStage, TrackStage, RecognizeStage)
"""From segments to sightings."""


def vision_stages(
    config: Config, models: Models, camera: str, kinds: Sequence[type[Stage]] = VISION
) -> list[Stage]:
    """For one of the camera's streams, with no state yet. Only the models that they use are loaded."""
    own, count_only = config.cameras.get(camera, Camera()), config.counts_only(camera)
    name = own.detector or config.detector

    def decode() -> Stage:
        stage = decode_stage(config)
        stage.conceal(own.masks, count_only)
        return stage

    def detect() -> Stage:
        if name == BACKGROUND_DETECTOR:
            return DetectStage(BackgroundDetector(), name)
        return DetectStage(models.detector(name), models.detector(name).identity)

    def recognize() -> Stage:
        clear_confidence = 0.0 if name == BACKGROUND_DETECTOR else models.detector(name).spec.clear_confidence
        reader = None if count_only else PlateReader(models.text_finder, models.text_reader)
        return RecognizeStage(reader, f"{TEXT_FINDER}, {TEXT_READER}", clear_confidence, own.masks)

    makers: list[Callable[[], Stage]] = [decode, detect, TrackStage, recognize]
    stages = [makers[VISION.index(kind)]() for kind in kinds]
    for stage in stages:
        stage.logs_video &= not count_only
    return stages


def index_stage(store: Store, stream: StreamRecord, lineages: Mapping[str, str]) -> IndexStage:
    """For a stream that came through ingest's spool."""
    lineage = lineages[SIGHTINGS.data_name]
    if stream.recordings:
        store.begin_run(list(stream.recordings), stream.stream, lineage)
    settings = dict.fromkeys(stream.recordings, stream.content)
    return IndexStage(store, stream.camera, stream.stream, lineage, settings)
