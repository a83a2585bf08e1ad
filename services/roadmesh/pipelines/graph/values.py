"""A pipeline as it has been read, and what can be wrong with one."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.plugins.hosting import Plugin

DECODE = "decode"
FRAMES, FRAME_INFO, DETECTIONS = "frames", "frameinfo", "detections"
TRACKS, OBJECTS, SIGHTINGS = "tracks", "objects", "sightings"


@dataclass(frozen=True)
class Kind:
    """A stage that a node can name."""

    name: str
    version: str
    owner: str
    description: str
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    schema: Mapping[str, Any]
    """The JSON Schema of its parameters."""
    validate: Callable[[Mapping[str, Any]], dict[str, Any]] = field(repr=False, compare=False)
    """Gives every parameter as a JSON value, or raises ParameterError."""
    plugin: Plugin | None = field(default=None, repr=False, compare=False)

    @property
    def built_in(self) -> bool:
        return self.plugin is None


@dataclass(frozen=True)
class Node:
    name: str
    stage: str
    parameters: Mapping[str, Any]
    """Those that were given."""
    inputs: tuple[str, ...]
    line: int
    kind: Kind | None = None
    feeds: tuple[str, ...] = ()
    """The node that supplies each of its kind's inputs."""

    @property
    def outputs(self) -> tuple[str, ...]:
        return self.kind.outputs if self.kind else ()


@dataclass(frozen=True)
class Edge:
    source: str
    target: str
    type: str
    """Empty if the target can use nothing that the source gives."""


@dataclass(frozen=True)
class Fault:
    message: str
    node: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        place = ", ".join(f"{word} {at}" for word, at in (("line", self.line), ("node", self.node)) if at)
        return f"{place}: {self.message}" if place else self.message


@dataclass(frozen=True)
class Pipeline:
    name: str = ""
    description: str = ""
    text: str = ""
    nodes: tuple[Node, ...] = ()
    """In data-flow order."""
    results: tuple[str, ...] = ()
    edges: tuple[Edge, ...] = ()
    faults: tuple[Fault, ...] = ()

    def node(self, name: str) -> Node:
        if found := next((node for node in self.nodes if node.name == name), None):
            return found
        names = [node.name for node in self.nodes]
        raise InputError(f"pipeline {self.name} has no node {name!r}; {nearest(name, names, 'nodes')}")


class PipelineError(InputError):
    def __init__(self, source: str, faults: Sequence[Fault]) -> None:
        lines = (f"{source}{', ' if fault.line or fault.node else ': '}{fault}" for fault in faults)
        super().__init__("\n".join(lines))
        self.faults = tuple(faults)


class NodeError(UnavailableError):
    """A node cannot do its work. The pipelines that do not need it can go on."""

    def __init__(self, node: str, reason: str) -> None:
        super().__init__(f"node {node}: {reason}")
        self.node, self.reason = node, reason


def nearest(word: str, choices: Iterable[str], plural: str) -> str:
    known = list(choices)
    if near := get_close_matches(word[:100].lower(), known, n=1):
        return f"did you mean {near[0]}?"
    return f"the {plural} are {', '.join(known)}" if known else f"it has no {plural}"
