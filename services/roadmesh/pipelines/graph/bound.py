"""A stage on the topics of its place in a graph, so that two of one kind can run side by side."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from roadmesh.pipelines.graph.values import NodeError
from roadmesh.plugins.hosting import PluginError, PluginStage
from roadmesh.runtime.stage import Moment, Stage
from roadmesh.runtime.topics import Record, Topic


def metered_name(stage: str) -> str:
    """Apart from the built-in pipeline's, by whose metrics a site is scaled and alerted."""
    return f"pipeline.{stage}"


class BoundStage(Stage):
    version = 1
    logs_video = False

    def __init__(
        self, stage: Stage, node: str, inputs: Sequence[Topic[Any]], outputs: Sequence[Topic[Any]]
    ) -> None:
        """The topics stand for the stage's own, in their order."""
        self._stage, self._node = stage, node
        self._inward = dict(zip(inputs, stage.inputs, strict=True))
        self._outward = dict(zip(stage.outputs, outputs, strict=True))
        vars(self).update(name=metered_name(stage.name), inputs=tuple(inputs), outputs=tuple(outputs))
        self.batch_size = stage.batch_size

    def process(self, moments: Sequence[Moment]) -> list[Record[Any]]:
        own = [Moment(m.time_ms, [_on(self._inward, r) for r in m.records], m.marker) for m in moments]
        with self._named():
            return [_on(self._outward, record) for record in self._stage.process(own)]

    def parameters(self) -> Mapping[str, object]:
        return self._stage.parameters()

    def snapshot(self) -> bytes:
        with self._named():
            return self._stage.snapshot()

    def snapshot_format(self) -> str:
        return self._stage.snapshot_format()

    def restore(self, snapshot: bytes) -> None:
        self._stage.restore(snapshot)

    def replay_from(self) -> int | None:
        return self._stage.replay_from()

    def close(self) -> None:
        """From any thread. A plug-in's call in progress raises StoppedError."""
        if isinstance(self._stage, PluginStage):
            self._stage.close()

    @contextmanager
    def _named(self) -> Iterator[None]:
        try:
            yield
        except PluginError as error:
            raise NodeError(self._node, str(error)) from None


def _on(topics: Mapping[Topic[Any], Topic[Any]], record: Record[Any]) -> Record[Any]:
    return Record(topics[record.topic], record.key, record.value, record.pixels, record.offset)
