"""Any pipelines over one stream as one graph, in which each lineage is one step."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from roadmesh.config import Config
from roadmesh.domain.errors import InputError
from roadmesh.inference.models import Models
from roadmesh.pipelines.graph.bound import BoundStage
from roadmesh.pipelines.graph.making import Maker
from roadmesh.pipelines.graph.values import DECODE, Kind, Node, NodeError, Pipeline
from roadmesh.runtime.log import lineage_of
from roadmesh.runtime.stage import Stage
from roadmesh.runtime.topics import SEGMENTS, Topic


class Feed(NamedTuple):
    topic: Topic[Any]
    type: str
    step: "Step"


@dataclass(frozen=True, eq=False)
class Step:
    name: str
    """Its node's, in the first pipeline that has it."""
    lineage: str
    kind: Kind
    inputs: tuple[Feed, ...] = field(repr=False)
    outputs: Mapping[str, Topic[Any]]
    """By type. They are this step's own, except for decode's."""
    make: Callable[[], Stage] = field(repr=False)

    @property
    def decoder(self) -> "Step":
        return self.inputs[0].step.decoder if self.inputs else self

    @contextmanager
    def open(self) -> Iterator[BoundStage]:
        """With no state yet."""
        inputs = [feed.topic for feed in self.inputs] or [SEGMENTS]
        with closing(BoundStage(self.make(), self.name, inputs, list(self.outputs.values()))) as stage:
            yield stage


@dataclass(frozen=True)
class Graph:
    steps: list[Step]
    """In data-flow order."""
    of: dict[str, dict[str, Step]]
    """By pipeline and node."""
    failures: dict[str, NodeError]
    """The pipelines that cannot run on this camera. They have no steps."""


def merge(pipelines: Sequence[Pipeline], config: Config, models: Models, camera: str, lineage: str) -> Graph:
    """`lineage` is that of the stream's segments. Models are loaded, for their identities."""
    maker = Maker(config, models, camera)
    steps: dict[str, Step] = {}
    graph = Graph([], {}, {})
    for pipeline in pipelines:
        if pipeline.faults or pipeline.name in (*graph.of, *graph.failures):
            raise ValueError(f"the pipeline {pipeline.name} has faults, or is given twice")
        own: dict[str, Step] = {}
        try:
            for node in pipeline.nodes:
                step = _step(node, partial(maker.stage, pipeline, node), own, lineage)
                own[node.name] = steps.setdefault(step.lineage, step)
            graph.of[pipeline.name] = own
        except InputError as error:
            graph.failures[pipeline.name] = NodeError(node.name, str(error))
    used = {step for own in graph.of.values() for step in own.values()}
    return replace(graph, steps=[step for step in steps.values() if step in used])


def _step(node: Node, make: Callable[[], Stage], earlier: Mapping[str, Step], source: str) -> Step:
    assert node.kind
    sources = zip(node.kind.inputs, (earlier[name] for name in node.feeds), strict=True)
    feeds = tuple(Feed(step.outputs[type], type, step) for type, step in sources)
    stage = make()
    lineage = lineage_of(stage, [feed.step.lineage for feed in feeds] or [source])
    outputs = {
        type: topic if node.stage == DECODE else replace(topic, data_name=f"{topic.data_name}.{lineage}")
        for type, topic in zip(node.outputs, stage.outputs, strict=True)
    }
    return Step(node.name, lineage, node.kind, feeds, outputs, make)
