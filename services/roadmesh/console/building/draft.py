"""A pipeline's text, read with the site's stages, and the changes that the editor makes to it."""

import json
from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any

from roadmesh.config import Config
from roadmesh.console.building.editing import put, rekeyed, value_of
from roadmesh.domain.errors import InputError, NotFoundError
from roadmesh.pipelines.graph import Catalogue, Kind, Node, inspect
from roadmesh.pipelines.graph.values import FRAME_INFO
from roadmesh.v1.pipelines_pb2 import RegisteredStage


class Stages(Catalogue):
    """Those of the site's registry, which may be on another machine. The site checks their parameters."""

    def __init__(self, registered: Iterable[RegisteredStage]) -> None:
        super().__init__(Config())
        self._listed = {stage.name: _kind(stage) for stage in registered if not stage.fault}

    def kinds(self) -> list[Kind]:
        return list(self._listed.values())

    def names(self) -> list[str]:
        return list(self._listed)

    def find(self, name: str) -> Kind:
        if name not in self._listed:
            raise NotFoundError(f"the site has no stage {name!r}")
        return self._listed[name]


def _kind(stage: RegisteredStage) -> Kind:
    inputs, outputs = (tuple(port.type for port in ports) for ports in (stage.inputs, stage.outputs))
    schema = json.loads(stage.parameters_schema or "{}")
    return Kind(stage.name, stage.version, stage.owner, stage.summary, inputs, outputs, schema, dict)


class Draft:
    """Each change gives the new text."""

    def __init__(self, text: str, stages: Stages) -> None:
        self.text, self.stages = text, stages
        self.pipeline = inspect(text, stages)
        self.nodes = {node.name: node for node in self.pipeline.nodes}

    def lines(self, name: str) -> range:
        """A node's own, from 1."""
        if name not in self.nodes:
            return range(0)
        first, lines = self.nodes[name].line, self.text.split("\n")
        depths = ((n, _depth(line)) for n, line in enumerate(lines[first:], first + 1) if line.strip())
        last = first
        for number, depth in depths:
            if depth <= _depth(lines[first - 1]):
                break
            last = number
        return range(first, last + 1)

    def free_name(self, stage: str) -> str:
        names = (stage if number == 1 else f"{stage}-{number}" for number in count(1))
        return next(name for name in names if name not in self.nodes)

    def added(self, name: str, kind: Kind, after: str) -> str:
        """It reads the node `after` if it can, and otherwise the last nodes that give what it takes."""
        offered = [*filter(None, [self.nodes.get(after)]), *reversed(self.pipeline.nodes)]
        feeds: list[tuple[str, str]] = []
        for type in kind.inputs:
            givers = (
                node.name for node in offered if type in node.outputs and (node.name, type) not in feeds
            )
            feeds.append((next(givers, ""), type))
        body = {"stage": kind.name if name != kind.name else None, "inputs": _inputs(feeds)}
        return put(self.text, ("nodes", name), {key: value for key, value in body.items() if value})

    def connected(self, name: str, port: int, source: str) -> str:
        """No source frees the port. Inputs that fit no port go."""
        node = self.nodes[name]
        feeds = [*node.feeds[:port], source, *node.feeds[port + 1 :]]
        inputs = _inputs(zip(feeds, node.kind.inputs if node.kind else (), strict=True))
        return put(self.text, ("nodes", name, "inputs"), inputs or None)

    def with_parameter(self, name: str, key: str, value: Any) -> str:
        """None is the default."""
        text = put(self.text, ("nodes", name, "parameters", key), value)
        is_empty = not value_of(text)["nodes"][name]["parameters"]
        return put(text, ("nodes", name, "parameters"), None) if is_empty else text

    def with_result(self, name: str, is_result: bool) -> str:
        results = [other for other in self.pipeline.results if other != name] + [name] * is_result
        if not results:
            raise InputError("a pipeline needs a result, so choose another node's first")
        return put(self.text, ("results",), results)

    def removed(self, name: str) -> str:
        return self._renamed_elsewhere(put(self.text, ("nodes", name), None), name, [])

    def renamed(self, name: str, new: str) -> str:
        if new in self.nodes or not new:
            raise InputError("each node needs a name of its own")
        text = put(self.text, ("nodes", name, "stage"), self.nodes[name].stage)
        return rekeyed(self._renamed_elsewhere(text, name, [new]), "nodes", name, new)

    def _renamed_elsewhere(self, text: str, name: str, new: list[str]) -> str:
        def replaced(names: Sequence[str]) -> list[str] | None:
            return [kept for one in names for kept in (new if one == name else [one])] or None

        for node in self.pipeline.nodes:
            if name in node.inputs and (new or node.name != name):
                text = put(text, ("nodes", node.name, "inputs"), replaced(node.inputs))
        if value_of(text).get("results") and name in self.pipeline.results:
            text = put(text, ("results",), replaced(self.pipeline.results))
        return text


def ports(node: Node) -> dict[int, str]:
    """Its inputs' names, by their places in its kind's. Every node gets `frameinfo` without asking."""
    types = node.kind.inputs if node.kind else ()
    return {
        port: short(type) + (f" {types[: port + 1].count(type)}" if types.count(type) > 1 else "")
        for port, type in enumerate(types)
        if type != FRAME_INFO
    }


def short(type: str) -> str:
    """A plug-in's own type begins with its package."""
    return type.rpartition(".")[2]


def _inputs(feeds: Iterable[tuple[str, str]]) -> list[str]:
    return list(dict.fromkeys(name for name, type in feeds if name and type != FRAME_INFO))


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())
