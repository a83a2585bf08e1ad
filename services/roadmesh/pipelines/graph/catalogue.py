"""The stages that a site's pipelines can name."""

from collections.abc import Mapping
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from roadmesh.config import BACKGROUND_DETECTOR, Config
from roadmesh.pipelines.graph import parameters
from roadmesh.pipelines.graph.values import (
    DECODE,
    DETECTIONS,
    FRAME_INFO,
    FRAMES,
    OBJECTS,
    SIGHTINGS,
    TRACKS,
    Kind,
)


class _BuiltIn(NamedTuple):
    description: str
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    model: type[parameters.Parameters] = parameters.Parameters


BUILT_IN = {
    DECODE: _BuiltIn(
        "Samples the video's frames, and blanks the camera's masks.",
        (),
        (FRAME_INFO, FRAMES),
        parameters.Decode,
    ),
    "detect": _BuiltIn("Finds vehicles, bicycles and people.", (FRAMES,), (DETECTIONS,), parameters.Detect),
    "filter": _BuiltIn(
        "Keeps detections by label, confidence, size and zone.",
        (FRAME_INFO, DETECTIONS),
        (DETECTIONS,),
        parameters.Filter,
    ),
    "merge": _BuiltIn(
        "Joins two sets of detections. Where both have an object, the first's box and label stand.",
        (DETECTIONS, DETECTIONS),
        (DETECTIONS,),
        parameters.Merge,
    ),
    "track": _BuiltIn("Follows detections from frame to frame.", (FRAME_INFO, DETECTIONS), (TRACKS,)),
    "recognize": _BuiltIn(
        "Reads each tracked vehicle's plate, colour, type and direction.",
        (FRAMES, FRAME_INFO, DETECTIONS, TRACKS),
        (SIGHTINGS, OBJECTS),
        parameters.Recognize,
    ),
}


class Catalogue:
    """Plug-ins and registered detectors are looked for once, and only if a pipeline names one."""

    def __init__(self, config: Config) -> None:
        self._config = config

    def kinds(self) -> list[Kind]:
        """The built-in ones first. Their schemas list the site's detectors."""
        kinds = [*map(self._built_in, BUILT_IN), *self._plugins.values()]
        model = next(kind for kind in kinds if kind.name == "detect").schema["properties"]["model"]
        model["anyOf"][0]["enum"] = self.detectors
        return kinds

    def kind(self, name: str) -> Kind | None:
        return self._built_in(name) if name in BUILT_IN else self._plugins.get(name)

    @cached_property
    def detectors(self) -> list[str]:
        """One that is configured by its folder has no name here, and is reached as its camera's default."""
        configured = [self._config.detector, *(camera.detector for camera in self._config.cameras.values())]
        named = [name for name in configured if name and not Path(name).is_absolute()]
        return sorted({BACKGROUND_DETECTOR, *named})

    def _built_in(self, name: str) -> Kind:
        description, inputs, outputs, model = BUILT_IN[name]

        def validate(given: Mapping[str, Any]) -> dict[str, Any]:
            return model.model_validate(given, context=lambda: self.detectors).model_dump(mode="json")

        schema = model.model_json_schema()
        schema.pop("description", None)
        return Kind(
            name, version("roadmesh"), "roadmesh", description, inputs, outputs, schema, validate, True
        )

    @cached_property
    def _plugins(self) -> dict[str, Kind]:
        return {}
