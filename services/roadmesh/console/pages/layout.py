"""Zones and lines, drawn on a camera's picture, and the counts of its lines."""

from contextlib import suppress
from functools import partial
from urllib.parse import urlencode

from nicegui import ui

from roadmesh.console import frame
from roadmesh.console.managing.dialogs import confirm
from roadmesh.console.outcome import Outcome
from roadmesh.console.road.crossings import Crossings
from roadmesh.console.road.editor import Editor
from roadmesh.console.visit import Visit
from roadmesh.console.widgets import link, tag
from roadmesh.domain.errors import NotFoundError
from roadmesh.v1 import monitor_pb2
from roadmesh.v1 import road_pb2 as pb


@frame.page("/layout", "Zones and lines", "polyline", order=66, group="Watch", service="watch")
def build(visit: Visit) -> None:
    ui.add_head_html('<link rel="stylesheet" href="/static/road.css">')
    _Page(visit)


class _Page:
    def __init__(self, visit: Visit) -> None:
        self._visit, self._road = visit, visit.services.road
        self._camera = visit.request.query_params.get("camera", "")
        self._top, self._outcome = tag("div", classes="fields"), Outcome()
        self._outcome.load(self._load)

    async def _load(self) -> None:
        visit = self._visit
        cameras = {one.camera: one for one in await visit.cameras()}
        self._offer({id: f"{one.name} ({id})" if one.name else id for id, one in cameras.items()})
        if not cameras:
            self._outcome.say("videocam_off", "No cameras yet", "Add a camera, or upload a video.")
        elif self._camera not in cameras:
            title = "No such camera" if self._camera else "Choose a camera"
            self._outcome.say("polyline", title, "Zones and lines are drawn on a camera's latest picture.")
        else:
            found = await visit.call(self._road.GetLayout, pb.GetLayoutRequest(camera=self._camera))
            self._version, camera = found.layout.version, cameras[self._camera]
            self._editor = Editor(found.layout, await self._picture(), found.may_change, self._save)
            with self._editor:
                latest_ms = camera.analysed_ms - 1 if camera.HasField("analysed_ms") else None
                self._crossings = Crossings(visit, self._camera, latest_ms)
            self._crossings.load()

    def _offer(self, names: dict[str, str]) -> None:
        chosen = self._camera if self._camera in names else None
        with self._top.clear():
            choice = ui.select(names, label="Camera", value=chosen, with_input=True).classes("camera-choice")
            choice.on_value_change(lambda event: ui.navigate.to(_at("/layout", event.value or "")))
            if chosen:
                link("Its alerts", _at("/alerts", chosen), "action")

    async def _picture(self) -> str:
        with suppress(NotFoundError):
            request = monitor_pb2.GetLatestFrameRequest(camera=self._camera)
            await self._visit.call(self._visit.services.monitor.GetLatestFrame, request)
            return _at("/frame", self._camera)
        return ""

    async def _save(self, layout: pb.Layout) -> None:
        found = await self._visit.call(self._road.GetLayout, pb.GetLayoutRequest(camera=self._camera))
        replace = partial(self._replace, found.layout.version, layout)
        if found.layout.version == self._version:
            await replace()
        else:
            advice = "They were saved after you opened this page. To see them, open it in another tab."
            confirm("Replace somebody's changes?", advice, "Replace", replace)

    async def _replace(self, version: int, layout: pb.Layout) -> None:
        request = pb.SetLayoutRequest(camera=self._camera, layout=layout, replaces=version)
        saved = (await self._visit.call(self._road.SetLayout, request)).layout
        self._version = saved.version
        self._editor.show_saved(saved)
        self._crossings.load()


def _at(path: str, camera: str) -> str:
    return f"{path}?{urlencode({'camera': camera})}"
