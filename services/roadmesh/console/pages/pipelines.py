"""The published pipelines, and the registry of what they can be built from."""

from collections import Counter
from collections.abc import Iterable, Sequence

from nicegui import ui

from roadmesh.console import frame
from roadmesh.console.building.draft import short
from roadmesh.console.building.subscriptions import state_badge
from roadmesh.console.building.viewer import pipeline_address, pipeline_badges
from roadmesh.console.outcome import Outcome
from roadmesh.console.visit import Visit
from roadmesh.console.widgets import link, sentence, table, tag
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
        _register("Algorithms", ("Stage", "Does", "Reads", "Gives"), map(_stage, found.stages))
        _register("Models", ("Model", "About", "Kind"), (_model(one, found.models) for one in found.models))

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


def _register(title: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    headings = (*headings, "Version", "Owner")
    tag("h2", title)
    with table(title, *headings).classes("registry"):
        for cells in rows:
            with tag("tr"):
                for heading, cell in zip(headings, cells, strict=True):
                    tag("td", cell, data_name=heading)


def _stage(stage: pb.RegisteredStage) -> Sequence[str]:
    does = f"Cannot be used. {sentence(stage.fault)}" if stage.fault else stage.summary
    return stage.name, does, _types(stage.inputs), _types(stage.outputs), stage.version, stage.owner


def _model(model: pb.RegisteredModel, models: Sequence[pb.RegisteredModel]) -> Sequence[str]:
    is_chosen = model.current and sum(other.name == model.name for other in models) > 1
    return model.name, model.summary, model.kind, model.version + " (in use)" * is_chosen, model.owner


def _types(ports: Sequence[pb.StagePort]) -> str:
    return ", ".join(short(port.type) for port in ports if port.type != FRAME_INFO)
