"""The published pipelines, and the registry of what they can be built from."""

from collections import Counter
from collections.abc import Sequence

from nicegui import ui

from roadmesh.console import frame
from roadmesh.console.building.draft import short
from roadmesh.console.building.subscriptions import state_badge
from roadmesh.console.building.viewer import pipeline_address, pipeline_badges
from roadmesh.console.outcome import Outcome
from roadmesh.console.visit import Visit
from roadmesh.console.widgets import link, row, sentence, table, tag
from roadmesh.pipelines.graph.values import FRAME_INFO
from roadmesh.v1 import pipelines_pb2 as pb
from roadmesh.v1.access_pb2 import ROLE_DEVELOPER


@frame.page("/pipelines", "Pipelines", "account_tree", order=68, group="Analyse", service="control")
def build(visit: Visit) -> None:
    service, is_developer = visit.services.pipelines, visit.caller.user.role >= ROLE_DEVELOPER

    async def published() -> None:
        request = pb.ListPipelinesRequest(with_withdrawn=is_developer)
        pipelines = (await visit.call(service.ListPipelines, request)).pipelines
        subscriptions = (
            await visit.call(service.ListSubscriptions, pb.ListSubscriptionsRequest())
        ).subscriptions
        with tag("ul", classes="list things", aria_label="Pipelines"):
            for pipeline in pipelines:
                with tag("li"):
                    _item(pipeline, [one for one in subscriptions if one.pipeline == pipeline.name])

    async def registry() -> None:
        found = await visit.call(service.GetRegistry, pb.GetRegistryRequest())
        tag("h2", "Algorithms")
        with table("Algorithms", "Stage", "Does", "Reads", "Gives", "Version", "Owner").classes("registry"):
            for stage in found.stages:
                does = f"Cannot be used. {sentence(stage.fault)}" if stage.fault else stage.summary
                cells = (
                    stage.name,
                    does,
                    _types(stage.inputs),
                    _types(stage.outputs),
                    stage.version,
                    stage.owner,
                )
                row(*cells).classes("broken" if stage.fault else "")
        tag("h2", "Models")
        with table("Models", "Model", "About", "Kind", "Version", "Owner").classes("registry"):
            for model in found.models:
                is_chosen = model.current and sum(other.name == model.name for other in found.models) > 1
                version = f"{model.version} (in use)" if is_chosen else model.version
                row(model.name, model.summary, model.kind, version, model.owner)

    with tag("div", classes="card stack"):
        with tag("div", classes="heading"):
            tag("p", "Subscribe cameras to a pipeline, or run it over kept video as a task.", "soft grow")
            if is_developer:
                ui.button("Build a pipeline", icon="add").props("href=/pipelines/edit")
        Outcome().load(published)
    Outcome().classes("card results").load(registry)


def _item(pipeline: pb.Pipeline, subscriptions: Sequence[pb.Subscription]) -> None:
    with tag("div", classes="line"):
        with tag("h2"):
            link(pipeline.name, pipeline_address(pipeline.name))
        pipeline_badges(pipeline)
        if subscriptions:
            tag("small", "Subscriptions:", "grow").style("text-align: right")
        for state, number in sorted(Counter(one.state for one in subscriptions).items()):
            state_badge(state, number)
    if pipeline.description:
        tag("p", pipeline.description)


def _types(ports: Sequence[pb.StagePort]) -> str:
    return ", ".join(short(port.type) for port in ports if port.type != FRAME_INFO)
