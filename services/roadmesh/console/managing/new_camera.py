"""The form that adds a camera."""

from collections.abc import Awaitable, Callable

from nicegui import ui

from roadmesh.console.atlas import Position
from roadmesh.console.managing.dialogs import ask
from roadmesh.console.visit import Visit
from roadmesh.console.widgets import tag
from roadmesh.domain.geo import parse_position
from roadmesh.v1 import control_pb2 as pb


def add_camera(visit: Visit, at: Position | None, added: Callable[[str], Awaitable[None]]) -> None:
    async def register() -> None:
        camera = pb.Camera(id=(id.value or "").strip(), name=name.value or None, url=url.value or None)
        if position.value:
            camera.position.lat, camera.position.lon = parse_position(position.value)
        request = pb.RegisterCameraRequest(camera=camera, private=bool(private.value))
        await added((await visit.call(visit.services.control.RegisterCamera, request)).camera.id)

    with ask().form("Add a camera", "Add", register):
        id = ui.input("Id", placeholder="Such as north-gate").props("autofocus required")
        name = ui.input("Name", placeholder="For people; optional")
        position = ui.input(
            "Position", placeholder="LAT,LON", value="{:.6f},{:.6f}".format(*at) if at else ""
        )
        tag("small", "Or close this, and click its place on the map first.")
        # It may hold a password.
        url = ui.input("Stream address", placeholder="rtsp://…", password=True, password_toggle_button=True)
        url.props("autocomplete=new-password")
        tag("small", "Leave the address empty for a camera that pushes its video, or for uploads.")
        private = ui.checkbox("Private: only for me and those I share it with")
