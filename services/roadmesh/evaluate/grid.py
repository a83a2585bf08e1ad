"""The file that says what to compare, and the variants that it stands for."""

import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError

from roadmesh.config import VISION_KEYS, Config
from roadmesh.config.loader import load
from roadmesh.config.section import CommaSeparated, File, Section, faults, located
from roadmesh.domain.errors import InputError
from roadmesh.pipelines.graph import VEHICLES, Catalogue, Pipeline, built_in, inspect, read
from roadmesh.pipelines.graph.values import nearest

MAX_VARIANTS = 200
_MAX_BYTES = 100_000
_MAX_VALUES = 10_000


def _bounded(vary: Any) -> Any:
    """YAML's aliases let a few lines stand for any number of values."""
    waiting = [vary]
    for _ in range(_MAX_VALUES):
        if not waiting:
            return vary
        value = waiting.pop()
        waiting += value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    raise ValueError(f"may have at most {_MAX_VALUES:,} values")


class Grid(Section):
    labels: File
    files: Annotated[Path, AfterValidator(located)] | None = None
    pipelines: Annotated[list[str], CommaSeparated, Field(min_length=1)] = [VEHICLES]
    vary: Annotated[
        dict[str, Annotated[list[Any], CommaSeparated, Field(min_length=1)]], BeforeValidator(_bounded)
    ] = {}


@dataclass(frozen=True)
class Variant:
    pipeline: Pipeline
    config: Config
    choices: Mapping[str, object]
    """Its pipeline's name, and its value of each key that applies to it."""


def read_grid(path: Path) -> Grid:
    return load(Grid, path, "a grid", _MAX_BYTES)


def variants(grid: Grid, path: Path, config: Config) -> list[Variant]:
    """All are checked before any runs. A node's parameter varies only in the pipelines with that node."""
    catalogue = Catalogue(config)
    pipelines = [
        built_in() if name == VEHICLES else read(path.parent / name, catalogue) for name in grid.pipelines
    ]
    try:
        if len({pipeline.name for pipeline in pipelines}) < len(pipelines):
            raise InputError("pipelines: two have the same name")
        keys = [[key for key in grid.vary if _applies(key, pipeline)] for pipeline in pipelines]
        for key in grid.vary:
            if not any(key in own for own in keys):
                raise InputError(f"vary: unknown key {key!r}; {nearest(key, _keys(pipelines), 'keys')}")
        if (count := sum(math.prod(len(grid.vary[key]) for key in own) for own in keys)) > MAX_VARIANTS:
            raise InputError(f"a grid may have at most {MAX_VARIANTS} variants, and this has {count:,}")
        return [
            _variant(pipeline, dict(zip(own, values, strict=True)), config, path.parent)
            for pipeline, own in zip(pipelines, keys, strict=True)
            for values in product(*(grid.vary[key] for key in own))
        ]
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _keys(pipelines: list[Pipeline]) -> Iterator[str]:
    yield from VISION_KEYS
    for node in (node for pipeline in pipelines for node in pipeline.nodes if node.kind):
        assert node.kind
        yield from (f"{node.name}.{name}" for name in node.kind.schema.get("properties", ()))


def _applies(key: str, pipeline: Pipeline) -> bool:
    return key in _keys([pipeline])


def _variant(pipeline: Pipeline, choices: dict[str, Any], config: Config, folder: Path) -> Variant:
    settings = {key: value for key, value in choices.items() if key in VISION_KEYS and value is not None}
    try:
        checked = Config.model_validate(settings, context=folder)
    except ValidationError as error:
        raise InputError(faults(error, lambda key: f"vary.{key}: ")) from None
    config = config.model_copy(update={key: getattr(checked, key) for key in settings})
    nodes: dict[str, dict[str, Any]] = {
        node.name: {"stage": node.stage, "inputs": node.inputs, "parameters": dict(node.parameters)}
        for node in pipeline.nodes
    }
    for key in choices.keys() - set(VISION_KEYS):
        node, _, name = key.partition(".")
        nodes[node]["parameters"][name] = choices[key]
    text = json.dumps({"name": pipeline.name, "nodes": nodes, "results": pipeline.results})
    varied = inspect(text, Catalogue(config))
    if varied.faults:
        raise InputError(f"vary: node {varied.faults[0].node}: {varied.faults[0].message}")
    return Variant(varied, config, {"pipeline": pipeline.name, **choices})
