"""The stages of the built-in pipeline, and the one that indexes its sightings."""

from collections.abc import Mapping, Sequence

from roadmesh.config import Config
from roadmesh.decode.stage import DecodeStage
from roadmesh.detect.stage import DetectStage
from roadmesh.index.stage import IndexStage
from roadmesh.inference.models import Models
from roadmesh.pipelines.graph import built_in
from roadmesh.pipelines.graph.making import Maker
from roadmesh.recognize.stage import RecognizeStage
from roadmesh.runtime.stage import Stage
from roadmesh.runtime.topics import SIGHTINGS
from roadmesh.store import Store
from roadmesh.track.stage import TrackStage
from roadmesh.v1.mesh_pb2 import StreamRecord

VISION: Sequence[type[Stage]] = (DecodeStage, DetectStage, TrackStage, RecognizeStage)
"""The nodes of `vehicles`, which are what a mesh places."""


def vision_stages(
    config: Config, models: Models, camera: str, kinds: Sequence[type[Stage]] = VISION
) -> list[Stage]:
    """For one of the camera's streams, with no state yet. Only the models that they use are loaded."""
    maker, pipeline = Maker(config, models, camera), built_in()
    return [maker.stage(pipeline, pipeline.node(kind.name)) for kind in kinds]


def index_stage(store: Store, stream: StreamRecord, lineages: Mapping[str, str]) -> IndexStage:
    """For a stream that came through ingest's spool."""
    lineage = lineages[SIGHTINGS.data_name]
    if stream.recordings:
        store.begin_run(list(stream.recordings), stream.stream, lineage)
    settings = dict.fromkeys(stream.recordings, stream.content)
    return IndexStage(store, stream.camera, stream.stream, lineage, settings)
