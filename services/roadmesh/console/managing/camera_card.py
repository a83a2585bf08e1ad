"""One camera: its state, its latest picture, and what can be done to it."""

from contextlib import suppress
from functools import partial
from urllib.parse import urlencode

from nicegui import ui

from roadmesh.console import times
from roadmesh.console.managing.dialogs import confirm
from roadmesh.console.outcome import Work, attempt
from roadmesh.console.visit import Visit
from roadmesh.console.widgets import badge, link, tag
from roadmesh.domain.enums import enum_word
from roadmesh.domain.errors import InputError
from roadmesh.v1 import control_pb2
from roadmesh.v1 import monitor_pb2 as pb

_Health = pb.CameraHealth
# The worst first. Each has a sign as well as a colour.
LOOKS = {
    _Health.STATE_DOWN: ("bad", "✕"),
    _Health.STATE_BEHIND: ("warn", "!"),
    _Health.STATE_WAITING: ("warn", "?"),
    _Health.STATE_LIVE: ("good", "✓"),
    _Health.STATE_PAUSED: ("", "‖"),
    _Health.STATE_RECORDED: ("", "•"),
    _Health.STATE_UNSPECIFIED: ("", "•"),
}


def state_badge(camera: _Health) -> None:
    badge(enum_word(_Health.State, camera.state), LOOKS[camera.state][0])


class CameraCard:
    def __init__(self, visit: Visit, changed: Work) -> None:
        self._visit, self._changed = visit, changed
        self._box = tag("section", classes="stack", aria_label="Camera")
        self._drawn: object = None

    async def show(self, camera: _Health | None) -> None:
        """The same camera again only gets its news, so that the picture does not flicker."""
        drawn = camera and (camera.camera, camera.name, camera.state, camera.registered)
        if drawn != self._drawn:
            self._drawn = drawn
            with self._box.clear():
                if camera:
                    self._draw(camera)
        if camera is None:
            return
        self._status.text, taken_ms = camera.detail, None
        with suppress(InputError):
            request = pb.GetLatestFrameRequest(camera=camera.camera)
            taken_ms = (await self._visit.call(self._visit.services.monitor.GetLatestFrame, request)).time_ms
        if drawn != self._drawn:
            return
        self._picture.visible = taken_ms is not None
        if taken_ms is None:
            self._caption.text = "It has no recent picture."
        else:
            self._caption.text = f"Latest picture, {times.shown(taken_ms, self._visit.zone)}"
            self._picture.props["src"] = f"/frame?{urlencode({'camera': camera.camera, 'at': taken_ms})}"

    def _draw(self, camera: _Health) -> None:
        with tag("div", classes="heading"):
            tag("h2", f"{camera.name} ({camera.camera})" if camera.name else camera.camera, "grow")
            state_badge(camera)
        self._status = ui.label()
        self._picture = tag("img", alt="Its latest picture, with boxes round what was detected")
        self._picture.style("width: 100%; border-radius: 6px").set_visibility(False)
        self._caption = ui.label().classes("soft")
        with tag("div", classes="line"):
            which = urlencode({"camera": camera.camera})
            link("What it saw", f"/search?{which}")
            link("Zones and lines", f"/layout?{which}").style("flex: 1 0 auto; margin-left: 8px")
            if camera.registered:
                is_paused = camera.state == _Health.STATE_PAUSED
                pause = partial(attempt, partial(self._pause, camera.camera, not is_paused))
                ui.button("Resume" if is_paused else "Pause", on_click=lambda: pause()).props("outline")
                ui.button("Remove", color="negative", on_click=partial(self._remove, camera.camera)).props(
                    "outline"
                )
        ui.separator()

    async def _pause(self, camera: str, pause: bool) -> None:
        control = self._visit.services.control
        if pause:
            await self._visit.call(control.PauseCameras, control_pb2.PauseCamerasRequest(ids=[camera]))
        else:
            await self._visit.call(control.ResumeCameras, control_pb2.ResumeCamerasRequest(ids=[camera]))
        await self._changed()

    def _remove(self, camera: str) -> None:
        async def remove() -> None:
            request = control_pb2.RemoveCamerasRequest(ids=[camera])
            await self._visit.call(self._visit.services.control.RemoveCameras, request)
            await self._changed()

        confirm(f"Remove {camera}?", "Its video is no longer taken. Its sightings stay.", "Remove", remove)
