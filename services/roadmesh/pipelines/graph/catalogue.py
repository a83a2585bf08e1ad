"""The stages that a site's pipelines can name."""

from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import ValidationError

from roadmesh.config import BACKGROUND_DETECTOR, Config
from roadmesh.config.section import faults
from roadmesh.domain.errors import InputError
from roadmesh.inference.registry import Detectors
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
from roadmesh.plugins import hosting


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
    """Plug-ins and registered detectors are looked for only if a pipeline names one."""

    def __init__(self, config: Config) -> None:
        self._config = config

    def names(self) -> list[str]:
        return list(dict.fromkeys([*BUILT_IN, *hosting.names()]))

    def kinds(self) -> list[Kind]:
        """The built-in ones first, and no broken plug-in. The schema of detect lists the site's detectors."""
        plugins = [
            one for one in hosting.survey(self._config.plugins).values() if isinstance(one, hosting.Plugin)
        ]
        kinds = {kind.name: kind for kind in (*map(self._built_in, BUILT_IN), *map(_kind_of, plugins))}
        kinds["detect"].schema["properties"]["model"]["anyOf"][0]["enum"] = self.detectors()
        return list(kinds.values())

    def kind(self, name: str) -> Kind | None:
        with suppress(InputError):
            return self.find(name)
        return None

    def find(self, name: str) -> Kind:
        """Raises NotFoundError, or InputError for a plug-in that is broken."""
        return (
            self._built_in(name) if name in BUILT_IN else _kind_of(hosting.find(name, self._config.plugins))
        )

    def detectors(self) -> list[str]:
        """One that is configured by its folder has no name here, and is reached as its camera's default."""
        configured = [self._config.detector, *(camera.detector for camera in self._config.cameras.values())]
        named = [name for name in configured if name and not Path(name).is_absolute()]
        return sorted({BACKGROUND_DETECTOR, *named, *Detectors(self._config).names()})

    def _built_in(self, name: str) -> Kind:
        description, inputs, outputs, model = BUILT_IN[name]

        def validate(given: Mapping[str, Any]) -> dict[str, Any]:
            try:
                return model.model_validate(given, context=self.detectors).model_dump(mode="json")
            except ValidationError as error:
                lines = faults(error, lambda key: f"{key}\t").split("\n")
                raise hosting.ParameterError([line.partition("\t")[::2] for line in lines]) from None

        schema = model.model_json_schema()
        schema.pop("description", None)
        return Kind(name, version("roadmesh"), "roadmesh", description, inputs, outputs, schema, validate)


def _kind_of(plugin: hosting.Plugin) -> Kind:
    about, inputs = (plugin.name, plugin.version, plugin.owner, plugin.summary), tuple(plugin.inputs.values())
    return Kind(*about, inputs, (plugin.output,), plugin.schema, plugin.checked, plugin)
