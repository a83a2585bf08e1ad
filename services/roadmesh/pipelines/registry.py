"""The algorithms and models that a site has, with their versions and owners."""

import json
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

from roadmesh.config import BACKGROUND_DETECTOR, Config
from roadmesh.inference.cache import TEXT_FINDER, TEXT_READER, cached_detector
from roadmesh.inference.registry import Detectors
from roadmesh.pipelines.graph import Catalogue
from roadmesh.pipelines.graph.catalogue import BUILT_IN
from roadmesh.plugins import hosting
from roadmesh.reid.heads import BASE, Heads
from roadmesh.reid.training.versions import Versions
from roadmesh.store.shelves import Shelves
from roadmesh.v1 import pipelines_pb2 as pb

_OURS = "roadmesh"


def listing(config: Config, shelves: Shelves) -> pb.GetRegistryResponse:
    """No model is loaded. A plug-in that cannot be used is listed with the reason."""
    return pb.GetRegistryResponse(
        stages=[*_built_in(config), *(_plugin(*found) for found in hosting.survey(config.plugins).items())],
        models=[*_configured(config), *_registered(config), *_text(), *_appearance(config, shelves)],
    )


def _built_in(config: Config) -> Iterator[pb.RegisteredStage]:
    for kind in Catalogue(config).kinds():
        if kind.built_in:
            yield pb.RegisteredStage(
                name=kind.name,
                version=kind.version,
                owner=kind.owner,
                summary=kind.description,
                package=_OURS,
                inputs=[pb.StagePort(name=port, type=port) for port in kind.inputs],
                outputs=[pb.StagePort(name=port, type=port) for port in kind.outputs],
                parameters_schema=json.dumps(kind.schema),
            )


def _plugin(name: str, plugin: hosting.Plugin | hosting.BrokenError) -> pb.RegisteredStage:
    if isinstance(plugin, hosting.BrokenError):
        # Whoever looks a stage up by its name must find the built-in one.
        shown = f"{name} ({plugin.package})" if name in BUILT_IN else name
        return pb.RegisteredStage(name=shown, package=plugin.package, fault=plugin.reason)
    return pb.RegisteredStage(
        name=name,
        version=plugin.version,
        owner=plugin.owner,
        summary=plugin.summary,
        package=plugin.package,
        inputs=[pb.StagePort(name=port, type=kind) for port, kind in plugin.inputs.items()],
        outputs=[pb.StagePort(name=plugin.output, type=plugin.output)],
        parameters_schema=json.dumps(plugin.schema),
    )


def _configured(config: Config) -> Iterator[pb.RegisteredModel]:
    """The detectors that are used without being registered. Their checksum stands for a version."""
    yield _model(
        "detector", BACKGROUND_DETECTOR, version(_OURS), _OURS, "Finds what moves, for fixed cameras"
    )
    named = (config.detector, *(camera.detector for camera in config.cameras.values()))
    for name in dict.fromkeys(name for name in named if name and "/" in name):
        if Path(name).is_absolute():
            yield _model("detector", Path(name).name, "", "", "A folder that the configuration names")
            continue
        cached = cached_detector(name)
        weights = cached.read_manifest()[1][:12] if cached.is_whole() else ""
        yield _model("detector", name, weights, name.partition("/")[0], "From Hugging Face")


def _registered(config: Config) -> Iterator[pb.RegisteredModel]:
    entries = Detectors(config).entries()
    newest = {entry.name: entry for entry in entries}
    for entry in entries:
        yield _model(
            "detector", entry.name, entry.version, entry.owner, entry.summary, newest[entry.name] is entry
        )


def _text() -> Iterator[pb.RegisteredModel]:
    for name, summary in ((TEXT_FINDER, "Finds text"), (TEXT_READER, "Reads plates")):
        yield _model("text", name, version("rapidocr"), "PaddleOCR", summary)


def _appearance(config: Config, shelves: Shelves) -> Iterator[pb.RegisteredModel]:
    current = Heads(shelves).current()
    yield _model(
        "appearance", "reid", BASE, _OURS, f"{Path(config.reid.model).name}, as published", current == BASE
    )
    for trained in Versions(shelves).all():
        if trained.result == "better":
            summary = f"Trained on feedback about {trained.training_vehicles} vehicles"
            yield _model("appearance", "reid", trained.name, trained.owner, summary, current == trained.name)


def _model(
    kind: str, name: str, version: str, owner: str, summary: str, current: bool = True
) -> pb.RegisteredModel:
    return pb.RegisteredModel(
        kind=kind, name=name, version=version, owner=owner, summary=summary, current=current
    )
