"""Makes the stage that a node stands for, on one camera."""

from dataclasses import dataclass
from typing import Any

from roadmesh.config import BACKGROUND_DETECTOR, Camera, Config
from roadmesh.config.presets import EFFORTS
from roadmesh.decode import decode_stage
from roadmesh.detect.background import BackgroundDetector
from roadmesh.detect.overhead import OverheadDetector
from roadmesh.detect.stage import DetectStage
from roadmesh.detect.tiles import TiledDetector
from roadmesh.domain.errors import InputError
from roadmesh.inference.models import TEXT_FINDER, TEXT_READER, Models
from roadmesh.pipelines.graph import parameters
from roadmesh.pipelines.graph.values import DECODE, DETECTIONS, FRAME_INFO, FRAMES, Node, Pipeline
from roadmesh.plugins.hosting import Plugin, values_topic
from roadmesh.plugins.hosting.records import BUILT_IN
from roadmesh.recognize.reader import PlateReader
from roadmesh.recognize.stage import RecognizeStage
from roadmesh.runtime.stage import Stage
from roadmesh.runtime.topics import Topic
from roadmesh.track.stage import TrackStage

_PLUGIN_CLEAR_CONFIDENCE = 0.5


@dataclass(frozen=True)
class Maker:
    """The camera's masks and count_only come from the configuration, where no pipeline can reach them."""

    config: Config
    models: Models
    camera: str

    def stage(self, pipeline: Pipeline, node: Node) -> Stage:
        """With no state yet. Only the models that it uses are loaded."""
        stage = self._stage(pipeline, node)
        stage.logs_video &= not self._count_only
        return stage

    @property
    def _own(self) -> Camera:
        return self.config.cameras.get(self.camera, Camera())

    @property
    def _settings(self) -> Config:
        return self.config.for_camera(self.camera)

    @property
    def _count_only(self) -> bool:
        return self.config.counts_only(self.camera)

    def _stage(self, pipeline: Pipeline, node: Node) -> Stage:
        if node.kind and node.kind.plugin:
            return self._plugin(node.kind.plugin, node)
        if node.stage == DECODE:
            stage = decode_stage(self._settings.model_copy(update=node.parameters))
            stage.conceal(self._own.masks, self._count_only)
            return stage
        if node.stage == "detect":
            return self._detect(self._detector(node))
        if node.stage == "track":
            return TrackStage()
        if node.stage == "recognize":
            return self._recognize(pipeline, node)
        from roadmesh.pipelines.graph.detections import FilterStage, MergeStage  # Shapely is slow to import.

        if node.stage == "filter":
            return FilterStage(parameters.Filter.model_validate(node.parameters))
        return MergeStage(parameters.Merge.model_validate(node.parameters))

    def _detector(self, node: Node) -> str:
        return node.parameters.get("model") or self._settings.detector

    def _detect(self, name: str) -> Stage:
        if name == BACKGROUND_DETECTOR:
            return DetectStage(BackgroundDetector(), name)
        settings, model = self._settings, self.models.detector(name)
        pixels, overhead = EFFORTS[settings.preset].input_pixels, settings.overhead
        detector = model.variant(pixels, indoor=overhead != "never")
        if settings.tiles:
            detector = TiledDetector(detector)
        if overhead != "never":
            detector = OverheadDetector(detector, overhead == "always", saves_pictures=not self._count_only)
        return DetectStage(detector, model.identity, pixels=pixels, tiles=settings.tiles, overhead=overhead)

    def _recognize(self, pipeline: Pipeline, node: Node) -> Stage:
        settings = parameters.Recognize.model_validate(node.parameters)
        clear = settings.clear_confidence
        clear = self._clear_confidence(pipeline, node) if clear is None else clear
        reads = settings.plates and not self._count_only
        reader = PlateReader(self.models.text_finder, self.models.text_reader) if reads else None
        return RecognizeStage(reader, f"{TEXT_FINDER}, {TEXT_READER}", clear, self._own.masks)

    def _clear_confidence(self, pipeline: Pipeline, node: Node) -> float:
        """The lowest of the detectors' that its detections come from."""
        if node.stage == "detect":
            name = self._detector(node)
            return 0.0 if name == BACKGROUND_DETECTOR else self.models.detector(name).spec.clear_confidence
        found = [self._clear_confidence(pipeline, one) for one in _detectors_before(pipeline, node)]
        return min(found, default=_PLUGIN_CLEAR_CONFIDENCE)

    def _plugin(self, plugin: Plugin, node: Node) -> Stage:
        if self._count_only and FRAMES in plugin.inputs.values() and plugin.output != DETECTIONS:
            raise InputError(
                f"camera {self.camera} only counts, so {plugin.name} may not see its pictures: "
                "it could keep plates. Only a plug-in that gives detections may"
            )
        inputs = {port: topic_of(type, f"in.{port}") for port, type in plugin.inputs.items()}
        return plugin.stage(node.parameters, inputs, topic_of(plugin.output, "out"))


def topic_of(type: str, data_name: str) -> Topic[Any]:
    """A stream's frames have one topic, since it has one decoder."""
    if type in (FRAMES, FRAME_INFO):
        return BUILT_IN[type]
    return (
        Topic(data_name, BUILT_IN[type].schema, framed=True) if type in BUILT_IN else values_topic(data_name)
    )


def _detectors_before(pipeline: Pipeline, node: Node) -> list[Node]:
    """The nodes that make its detections out of something else."""
    wanted, found = {node.name}, []
    for other in reversed(pipeline.nodes):
        if other.name in wanted:
            sources = {
                edge.source for edge in pipeline.edges if (edge.target, edge.type) == (other.name, DETECTIONS)
            }
            wanted |= sources
            found += [other] if not sources and other is not node else []
    return found
