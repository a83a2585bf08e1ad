"""Building a pipeline as a graph, in step with its YAML."""

from collections.abc import Sequence
from functools import partial

from nicegui import background_tasks, ui
from nicegui.events import GenericEventArguments

from roadmesh.console import frame
from roadmesh.console.building.diagram import Diagram, Wire
from roadmesh.console.building.draft import Draft, ports
from roadmesh.console.building.drawing import draw
from roadmesh.console.building.editing import put
from roadmesh.console.building.inspector import Change, inspector
from roadmesh.console.building.source import Source
from roadmesh.console.building.viewer import asked_version, pipeline_address, site_stages
from roadmesh.console.managing.dialogs import ask
from roadmesh.console.outcome import Outcome, explained, state
from roadmesh.console.tasking.starting import start_task
from roadmesh.console.visit import Visit
from roadmesh.console.widgets import sentence, tag
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.domain.plurals import counted
from roadmesh.pipelines.graph import MAX_BYTES, VEHICLES, Kind
from roadmesh.v1 import pipelines_pb2 as pb
from roadmesh.v1.access_pb2 import ROLE_DEVELOPER
from roadmesh.v1.tasks_pb2 import GetTaskRequest

_FIRST = "name: my-pipeline\nnodes:\n  decode:\n  detect:\n    inputs: [decode]\n"
_MOST_UNDONE = 100
_HOLD, _RELEASE = "onbeforeunload = (event) => event.preventDefault()", "onbeforeunload = null"


@frame.page(
    "/pipelines/edit", "Build a pipeline", "account_tree", 68, ROLE_DEVELOPER, listed=False, service="control"
)
def build(visit: Visit) -> None:
    async def load() -> None:
        asked, text = visit.request.query_params, _FIRST
        if name := asked.get("name"):
            request = pb.GetPipelineRequest(name=name, version=asked_version(visit))
            text = (await visit.call(visit.services.pipelines.GetPipeline, request)).pipeline.yaml
        elif task := asked.get("task"):
            text = (await visit.call(visit.services.tasks.GetTask, GetTaskRequest(id=task))).yaml
        draft = Draft(text.replace("\r\n", "\n"), await site_stages(visit))
        if draft.pipeline.name == VEHICLES:
            draft = Draft(put(draft.text, ("name",), f"my-{VEHICLES}"), draft.stages)
        _Editor(visit, draft)

    Outcome().classes("builder").load(load)


class _Editor:
    def __init__(self, visit: Visit, draft: Draft) -> None:
        self._visit, self._draft, self._chosen = visit, draft, ""
        self._earlier: list[str] = []
        self._faults: Sequence[pb.PipelineFault] = ()
        self._node_faults: ui.element | None = None
        with tag("div", classes="card fields"):
            self._title = tag("div", classes="fields grow")
            with tag("div", classes="line"):
                self._undo = ui.button("Undo", on_click=self._take_back).props("flat dense")
                ui.button("Download", on_click=self._download).props("flat dense")
                self._try = ui.button("Try on video", on_click=self._start).props("outline")
                self._publish = ui.button("Publish", on_click=self._ask_to_publish)
        with tag("div", classes="panes"):
            with tag("div", classes="card stack"):
                self._catalogue()
                self._diagram = Diagram(editable=True).on("connect", self._connect)
                self._diagram.on("choose", lambda event: self._choose(event.args))
            self._form = tag("section", classes="card stack", aria_label="Node")
            with tag("div", classes="card stack"):
                self._source = Source(draft.text, editable=True, most_chars=MAX_BYTES)
                self._source.on("typed", lambda event: self._take(event.args))
                self._report = tag("div", classes="report", aria_live="polite")
        self._show()

    def _catalogue(self) -> None:
        with tag("div"), ui.button("Add a node", icon="add").props("outline"), ui.menu().classes("catalogue"):
            for kind in self._draft.stages.kinds():
                with ui.menu_item(on_click=partial(self._add, kind)).props("role=menuitem"), tag("div"):
                    tag("b", kind.name)
                    tag("small", kind.description)

    def _add(self, kind: Kind) -> None:
        after, self._chosen = self._chosen, self._draft.free_name(kind.name)
        self._apply(lambda now: now.added(self._chosen, kind, after))

    def _connect(self, event: GenericEventArguments) -> None:
        wire = Wire(**event.args)
        if reader := self._draft.nodes.get(wire.reader):
            self._chosen = wire.reader
            for port in [port for port, name in ports(reader).items() if name == wire.input]:
                self._apply(partial(Draft.connected, name=wire.reader, port=port, source=wire.source))

    def _rename(self, name: str, new: str) -> None:
        text, self._chosen = self._draft.renamed(name, new), new
        self._apply(lambda _: text)

    def _apply(self, change: Change, redraw: bool = True) -> None:
        try:
            text = change(self._draft)
        except InputError as error:
            ui.notify(f"Not changed. {sentence(error)}", type="negative")
            self._inspect()
            return
        self._source.replace(text)
        self._take(text, redraw)

    def _take(self, text: str, redraw: bool = True) -> None:
        self._earlier = [*self._earlier[-_MOST_UNDONE:], self._draft.text]
        self._draft = Draft(text, self._draft.stages)
        self._source.client.run_javascript(_HOLD)
        self._show(redraw)

    def _take_back(self) -> None:
        if self._earlier:
            self._draft = Draft(self._earlier.pop(), self._draft.stages)
            self._source.replace(self._draft.text)
            self._show()

    def _show(self, redraw: bool = True) -> None:
        self._undo.set_enabled(bool(self._earlier))
        if redraw:
            self._titles()
            self._inspect()
        self._mark()
        background_tasks.create(self._check(self._draft), name="check")

    def _titles(self) -> None:
        def change(key: str, value: str | None) -> None:
            self._apply(lambda now: put(now.text, (key,), (value or "").strip() or None), redraw=False)

        with self._title.clear():
            for key in ("name", "description"):
                field = ui.input(key.capitalize(), value=getattr(self._draft.pipeline, key)).classes(key)
                field.props("debounce=350 autocomplete=off")
                field.on_value_change(lambda event, key=key: change(key, event.value))

    def _choose(self, name: str) -> None:
        self._chosen = name
        self._inspect()
        self._mark()

    def _inspect(self) -> None:
        with self._form.clear():
            if node := self._draft.nodes.get(self._chosen):
                self._node_faults = inspector(self._draft, node, self._apply, self._rename)
            else:
                self._node_faults = None
                state("touch_app", "Choose a node", "Its inputs and parameters appear here.")

    def _mark(self) -> None:
        # While a line is half typed, the last graph that could be read stays.
        if is_legible := self._draft.nodes or self._draft.pipeline.name:
            draw(self._diagram, self._draft, {fault.node: ("fault", "bad") for fault in self._faults})
        self._diagram.classes("" if is_legible else "stale", remove="stale")
        self._diagram.choose(self._chosen)
        self._source.highlight([fault.line for fault in self._faults], self._draft.lines(self._chosen))
        if self._node_faults:
            with self._node_faults.clear():
                for fault in self._faults:
                    if fault.node == self._chosen:
                        tag("p", sentence(fault.message), "note bad")

    async def _check(self, draft: Draft) -> None:
        request, outage = pb.CheckPipelineRequest(yaml=draft.text), None
        self._report.props["aria-busy"] = "true"
        try:
            faults = (await self._visit.call(self._visit.services.pipelines.CheckPipeline, request)).faults[:]
        except (InputError, UnavailableError) as error:
            faults, outage = [], error
        if draft is not self._draft or self._report.is_deleted:
            return
        self._faults = faults
        self._mark()
        self._report.props["aria-busy"] = "false"
        for button in (self._try, self._publish):
            button.set_enabled(not faults)
        with self._report.clear():
            if outage:
                tag("p", f"Not checked. {explained(outage)[1]}", "note bad", role="alert")
            elif not faults:
                tag("p", f"No faults in {counted(len(draft.nodes), 'node')}.", "note good")
            for fault in faults:
                with tag("button", classes="note bad", type="button") as line:
                    tag(
                        "b",
                        ", ".join(filter(None, (fault.line and f"Line {fault.line}", fault.node))) or "File",
                    )
                    tag("span", f": {fault.message}")
                line.on("click", partial(self._go_to, fault), args=[])

    def _go_to(self, fault: pb.PipelineFault) -> None:
        self._choose(fault.node)
        self._source.go_to(fault.line or 1)

    def _download(self) -> None:
        ui.download.content(self._draft.text, f"{self._draft.pipeline.name or 'pipeline'}.yaml")

    async def _start(self) -> None:
        await start_task(self._visit, yaml=self._draft.text, before_leaving=_RELEASE)

    def _ask_to_publish(self) -> None:
        async def work() -> None:
            request = pb.PublishPipelineRequest(yaml=self._draft.text)
            made = (await self._visit.call(self._visit.services.pipelines.PublishPipeline, request)).pipeline
            ui.run_javascript(_RELEASE)
            ui.navigate.to(pipeline_address(made.name))

        with ask().form(f"Publish {self._draft.pipeline.name}?", "Publish", work):
            tag(
                "p",
                "Every user can then subscribe cameras to it, and run it as a task. If the name is published "
                "already, this is its next version, and subscriptions that follow the latest move to it.",
            )
