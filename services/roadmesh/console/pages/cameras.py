"""Cameras on the map, with their health and latest pictures."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from urllib.parse import urlencode

from fastapi import Response
from nicegui import ui

from roadmesh.console import frame
from roadmesh.console.atlas import Atlas, Pin, Position
from roadmesh.console.managing.camera_card import LOOKS, CameraCard, state_badge
from roadmesh.console.managing.new_camera import add_camera
from roadmesh.console.outcome import Outcome, state
from roadmesh.console.refreshing import reload
from roadmesh.console.visit import Visit
from roadmesh.console.widgets import badge, link, paged, tag
from roadmesh.domain.enums import enum_word
from roadmesh.v1 import monitor_pb2 as pb

_Health = pb.CameraHealth
_REFRESH_S = 5


@frame.route("/frame")
async def latest_frame(visit: Visit) -> Response:
    request = pb.GetLatestFrameRequest(camera=visit.request.query_params.get("camera", ""))
    found = await visit.call(visit.services.monitor.GetLatestFrame, request)
    return Response(found.jpeg, media_type="image/jpeg")


@frame.page("/cameras", "Cameras", "videocam", order=70)
def build(visit: Visit) -> None:
    _Cameras(visit)


class _Cameras:
    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self._cameras: dict[str, _Health] = {}
        self._chosen = visit.request.query_params.get("camera", "")
        self._clicked: Position | None = None
        self._shown: object = None
        with tag("div", classes="split"):
            with tag("div", classes="card stack"):
                with tag("div", classes="fields"):
                    self._filter = ui.input("Find a camera", on_change=self._list).props("debounce=200")
                    ui.button("Add a camera", icon="add", on_click=self._add)
                self._fault, self._card = tag("div"), CameraCard(visit, self._load)
                self._outcome = Outcome()
            self._atlas = Atlas(visit)
        self._atlas.on_pick(self._choose)
        self._atlas.on_point(self._mark)
        self._outcome.load(self._first_load)

    async def _first_load(self) -> None:
        await self._load()
        self._atlas.fit("cameras")
        with self._atlas:
            ui.timer(_REFRESH_S, self._refresh, immediate=False)

    async def _refresh(self) -> None:
        await reload(self._load, self._fault)

    async def _load(self) -> None:
        order = list(LOOKS)
        found = sorted(await self._visit.cameras(), key=lambda c: order.index(c.state))
        self._cameras = {camera.camera: camera for camera in found}
        # Drawing again would take the reader's page, focus and open pop-up away.
        if (shown := [(c.camera, c.name, c.state, c.position) for c in found]) != self._shown:
            self._shown = shown
            self._atlas.show("cameras", [_pin(camera) for camera in found if camera.HasField("position")])
            self._list()
        await self._card.show(self._cameras.get(self._chosen))

    def _list(self) -> None:
        wanted = (self._filter.value or "").casefold()
        cameras = [c for c in self._cameras.values() if wanted in f"{c.camera} {c.name}".casefold()]
        with self._outcome.clear():
            if not self._cameras:
                state("videocam_off", "No cameras yet", "Add a camera, or upload a video.")
            elif not cameras:
                state("search_off", "No such camera", "Type a part of its id or its name.")
            with tag("div", classes="line"):
                for condition, number in Counter(camera.state for camera in cameras).items():
                    badge(f"{number:,} {enum_word(_Health.State, condition)}", LOOKS[condition][0])
            paged(cameras, self._items, 50)

    def _items(self, cameras: Sequence[_Health]) -> None:
        with tag("ul", classes="list", aria_label="Cameras"):
            for camera in cameras:
                with tag("li"), tag("div", classes="heading"):
                    name = link(camera.name or camera.camera, _address(camera.camera), "grow")
                    name.on("click.prevent", partial(self._choose, camera.camera, True), args=[])
                    state_badge(camera)

    async def _choose(self, camera: str, locate: bool = False) -> None:
        self._chosen = camera
        ui.navigate.history.replace(_address(camera))
        if locate and self._cameras[camera].HasField("position"):
            self._atlas.open(_pin(self._cameras[camera]))
        await self._card.show(self._cameras[camera])
        ui.run_javascript(
            "document.querySelector('section[aria-label=Camera]').scrollIntoView({block: 'nearest'})"
        )

    def _mark(self, lat: float, lon: float) -> None:
        self._clicked = lat, lon
        self._atlas.show("new", [Pin(at=self._clicked, glyph="+", label="A new camera goes here")])

    def _add(self) -> None:
        async def added(camera: str) -> None:
            self._chosen, self._clicked = camera, None
            self._atlas.show("new", [])
            await self._load()
            self._atlas.fit("cameras")

        add_camera(self._visit, self._clicked, added)


def _address(camera: str) -> str:
    return f"/cameras?{urlencode({'camera': camera})}"


def _pin(camera: _Health) -> Pin:
    tone, sign = LOOKS[camera.state]
    name = camera.name or camera.camera
    return Pin(
        at=(camera.position.lat, camera.position.lon),
        title=name,
        lines=[enum_word(_Health.State, camera.state).capitalize()],
        glyph=sign,
        label=name,
        kind=tone,
        id=camera.camera,
    )
