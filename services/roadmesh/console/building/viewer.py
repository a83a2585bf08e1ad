"""A pipeline that cannot be changed: its graph, and its text."""

from collections.abc import Mapping

from roadmesh.console.asking.terms import Terms
from roadmesh.console.building.diagram import Diagram
from roadmesh.console.building.draft import Draft, Stages
from roadmesh.console.building.drawing import draw
from roadmesh.console.building.inspector import about
from roadmesh.console.building.source import Source
from roadmesh.console.visit import Visit
from roadmesh.console.widgets import badge, tag
from roadmesh.v1.pipelines_pb2 import GetRegistryRequest, Pipeline


def pipeline_address(name: str, version: int = 0, page: str = "view") -> str:
    return Terms({"name": name, "version": str(version or "")}).link(f"/pipelines/{page}")


def asked_version(visit: Visit) -> int:
    """0 is the latest."""
    terms = Terms(visit.request.query_params)
    return terms.number("version", "the version", 1) if terms["version"] else 0


def pipeline_badges(pipeline: Pipeline) -> None:
    badge("built in" if pipeline.built_in else f"version {pipeline.version}")
    if pipeline.withdrawn:
        badge("withdrawn", "warn")
    if pipeline.owner:
        tag("small", f"by {pipeline.owner}")


async def site_stages(visit: Visit) -> Stages:
    return Stages((await visit.call(visit.services.pipelines.GetRegistry, GetRegistryRequest())).stages)


class Viewer:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        with tag("div", classes="card viewer"):
            self._diagram = Diagram().on("choose", lambda event: self._choose(event.args))
            with tag("div", classes="stack"):
                self._source = Source(draft.text)
                with tag("div", role="status") as self._about:
                    tag("small", "Choose a node to see what it does.")
        self.mark({})

    def mark(self, marks: Mapping[str, tuple[str, str]]) -> None:
        draw(self._diagram, self._draft, marks)

    def _choose(self, name: str) -> None:
        self._diagram.choose(name)
        self._source.highlight([], self._draft.lines(name))
        with self._about.clear():
            if (node := self._draft.nodes.get(name)) and node.kind:
                about(node.kind)
