"""One published pipeline: its graph, its subscriptions and their results."""

from functools import partial

from nicegui import background_tasks, ui

from roadmesh.console import frame, times
from roadmesh.console.asking.form import Form, offer_cameras
from roadmesh.console.building.draft import Draft
from roadmesh.console.building.results import MOST_SHOWN, Result, results
from roadmesh.console.building.subscriptions import Subscriptions
from roadmesh.console.building.viewer import (
    Viewer,
    asked_version,
    pipeline_address,
    pipeline_badges,
    site_stages,
)
from roadmesh.console.managing.dialogs import confirm
from roadmesh.console.outcome import Outcome, state
from roadmesh.console.tasking.starting import start_task
from roadmesh.console.visit import Visit
from roadmesh.console.widgets import link, sentence, tag
from roadmesh.domain.errors import NotFoundError
from roadmesh.domain.plurals import counted
from roadmesh.domain.structs import plain
from roadmesh.v1 import pipelines_pb2 as pb
from roadmesh.v1.access_pb2 import ROLE_ADMIN, ROLE_DEVELOPER


@frame.page("/pipelines/view", "Pipeline", "account_tree", order=68, listed=False, service="control")
def build(visit: Visit) -> None:
    _Page(visit)


class _Page:
    def __init__(self, visit: Visit) -> None:
        self._visit, self._service = visit, visit.services.pipelines
        self._name = visit.request.query_params.get("name", "")
        self._outcome = Outcome().classes("results")
        self._outcome.load(self._load)

    async def _load(self) -> None:
        try:
            request = pb.GetPipelineRequest(name=self._name, version=asked_version(self._visit))
            found = await self._visit.call(self._service.GetPipeline, request)
        except NotFoundError as error:
            with state("search_off", "No such pipeline", sentence(error)):
                link("All pipelines", "/pipelines")
            return
        draft = Draft(found.pipeline.yaml, await site_stages(self._visit))
        with tag("div", classes="card stack"):
            self._heading(found)
        Viewer(draft).mark({fault.node: ("fault", "bad") for fault in found.faults})
        with tag("div", classes="card stack"):
            await Subscriptions(self._visit, found.pipeline).refresh()
        with tag("div", classes="card stack"):
            self._results(draft)

    def _heading(self, found: pb.GetPipelineResponse) -> None:
        pipeline, me = found.pipeline, self._visit.caller.user
        is_mine = me.role == ROLE_ADMIN or me.name == pipeline.owner
        is_latest = all(one.version <= pipeline.version for one in found.versions)
        with tag("div", classes="heading"):
            with tag("div", classes="line"):
                tag("h2", pipeline.name)
                pipeline_badges(pipeline)
            with tag("div", classes="line"):
                if me.role >= ROLE_DEVELOPER:
                    may_change = is_mine and not pipeline.built_in
                    if may_change and not pipeline.withdrawn:
                        ui.button("Withdraw", color="negative", on_click=self._withdraw).props("flat")
                    edit = ui.button("Edit" if may_change else "Edit a copy").props("flat")
                    edit.props["href"] = pipeline_address(pipeline.name, pipeline.version, "edit")
                if is_latest and not pipeline.withdrawn:
                    run = partial(start_task, self._visit, pipeline=pipeline.name)
                    ui.button("Start a task", on_click=run).props("outline")
        if pipeline.description:
            tag("p", pipeline.description).style("overflow-wrap: anywhere")
        if not pipeline.built_in:
            with tag("div", classes="line"):
                tag("small", f"Published {times.shown(pipeline.published_ms, self._visit.zone)}.")
                if others := [one.version for one in found.versions if one.version != pipeline.version]:
                    tag("small", "Other versions:")
                for version in others:
                    link(
                        str(version),
                        pipeline_address(pipeline.name, version),
                        aria_label=f"Version {version}",
                    )
        for fault in found.faults:
            tag("p", f"It cannot run. Line {fault.line}, {fault.node}: {fault.message}", "note bad")

    def _withdraw(self) -> None:
        async def work() -> None:
            await self._visit.call(
                self._service.WithdrawPipeline, pb.WithdrawPipelineRequest(name=self._name)
            )
            self._outcome.load(self._load)

        consequence = "Everybody's subscriptions to it stop. Its results stay, and publishing brings it back."
        confirm(f"Withdraw {self._name}?", consequence, "Withdraw", work)

    def _results(self, draft: Draft) -> None:
        async def read() -> None:
            terms = form.terms
            request = pb.ReadResultsRequest(
                pipeline=self._name,
                camera=terms["camera"] or None,
                node=terms["node"],
                period=terms.period,
                last=MOST_SHOWN,
            )
            request.period.present = False
            replies = await self._visit.collect(self._service.ReadResults, request)
            found = [
                Result(one.time_ms, one.camera, one.node, plain(one.value))
                for reply in replies
                for one in reply.results
            ]
            if not found:
                state("inbox", "No results", "They come from subscribed cameras that you may see.")
                return
            latest = "The latest " * (len(found) == MOST_SHOWN)
            tag("small", f"{latest}{counted(len(found), 'result')}, newest first.")
            results(found[::-1], terms.zone)

        form = Form(self._visit)
        tag("h2", "Results")
        with tag("form", classes="fields ask bare", aria_label="Read results") as fields:
            form.camera()
            form.choice("node", "Node", {"": "Any"} | {name: name for name in draft.pipeline.results})
            form.period()
            ui.button("Read").props("type=submit")
        outcome = Outcome()
        fields.on("submit.prevent", lambda: outcome.load(read), args=[])
        outcome.load(read)
        background_tasks.create(offer_cameras(self._visit, form), name="cameras")
