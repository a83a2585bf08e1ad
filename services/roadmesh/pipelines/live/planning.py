"""The jobs that one subscription needs on one stream, and where in the video each begins."""

from collections.abc import Mapping
from dataclasses import dataclass

from roadmesh.config import Config
from roadmesh.domain.digest import digest
from roadmesh.inference.models import Models
from roadmesh.ingest.spool import lineage_of
from roadmesh.pipelines.graph import Catalogue, NodeError, Pipeline, inspect
from roadmesh.pipelines.graph.logs import stored_types
from roadmesh.pipelines.graph.merging import Feed, Step, merge
from roadmesh.pipelines.live.inputs import Inputs
from roadmesh.pipelines.live.jobs import Job, NodeJob, ResultsJob, results_reach_ms
from roadmesh.pipelines.live.roster import Standing
from roadmesh.pipelines.live.upstream import Stream, first_since
from roadmesh.pipelines.published import text_of
from roadmesh.runtime.topics import FRAMES, SEGMENTS
from roadmesh.store.pipelines.legs import Leg

# A stream may show frames from a little before its first packet.
_REORDERED_MS = 1000


def steps_of(pipeline: Pipeline, config: Config, models: Models, stream: Stream) -> dict[str, Step]:
    """By node. Raises NodeError if it cannot run on that camera."""
    for fault in pipeline.faults:
        raise NodeError(fault.node or "", fault.message)
    graph = merge([pipeline], config, models, stream.record.camera, lineage_of(stream.record))
    if pipeline.name in graph.failures:
        raise graph.failures[pipeline.name]
    return graph.of[pipeline.name]


@dataclass(frozen=True)
class Plan:
    """A job goes by its lineage, which is how plans come to share one."""

    steps: Mapping[str, Step]
    """Those that the built-in pipeline does not have."""
    results: Mapping[str, Feed]
    nodes: Mapping[str, str]
    """The name of every job's node."""

    @classmethod
    def of(cls, standing: Standing, inputs: Inputs, models: Models) -> "Plan":
        name, config = standing.stored.pipeline, inputs.results.config
        pipeline = inspect(text_of(inputs.results.shelves, name, standing.version), Catalogue(config))
        steps = steps_of(pipeline, config, models, inputs.stream)
        own = {step.lineage: step for step in steps.values() if step.lineage not in inputs.built_in}
        nodes, results = {step.lineage: node for node, step in steps.items() if step.lineage in own}, {}
        for node in pipeline.results:
            topic, type = next(iter(stored_types(steps[node].outputs).items()))
            lineage = digest("results", name, node, steps[node].lineage)
            nodes[lineage], results[lineage] = node, Feed(topic, type, steps[node])
        return cls(own, results, nodes)

    @property
    def video_readers(self) -> list[str]:
        steps = self.steps.values()
        return [s.lineage for s in steps if not s.inputs or any(feed.topic is FRAMES for feed in s.inputs)]

    @property
    def paced(self) -> list[str]:
        """The jobs that read every frame, and so show how far it has come. Sightings come now and then."""
        return [*self.steps, *(lineage for lineage, feed in self.results.items() if feed.topic.framed)]

    def job(self, inputs: Inputs, lineage: str, from_ms: int) -> Job:
        if lineage in self.steps:
            return NodeJob(inputs, self.steps[lineage], from_ms)
        return ResultsJob(inputs, lineage, self.results[lineage], from_ms)

    def leg(self, standing: Standing, inputs: Inputs, last: Leg | None) -> Leg | None:
        """The last one if nothing has changed. None until video has come that the subscription can claim."""
        (id, stream), stored, starts = inputs.stream, standing.stored, dict[str, int]()
        if last and last.began_ms == standing.began_ms:
            if (last.version, last.starts.keys()) == (standing.version.number, self.nodes.keys()):
                return last
            reached = {lineage: results_reach_ms(inputs.results, id, lineage) for lineage in last.results}
            ends = {
                lineage: last.starts[lineage] if ms is None else ms + 1 for lineage, ms in reached.items()
            }
            from_ms, starts = max(min(ends.values()), last.from_ms), last.starts
        elif stream.opened_ms >= standing.began_ms:
            from_ms = 0
        elif first := first_since(inputs.upstream, inputs.stream, SEGMENTS, standing.began_ms):
            from_ms = first.time_ms
        else:
            return None
        return Leg(
            pipeline=stored.pipeline,
            camera=stored.camera,
            stream=id,
            subscription=stored.id,
            version=standing.version.number,
            number=last.number + 1 if last else 0,
            began_ms=standing.began_ms,
            recordings=tuple(stream.recordings),
            opened_ms=stream.opened_ms,
            from_ms=from_ms or max(stream.began_ms - _REORDERED_MS, 0),
            starts={lineage: starts.get(lineage, from_ms) for lineage in self.nodes},
            results={lineage: self.nodes[lineage] for lineage in self.results},
        )
