"""The picture that is drawn on, and the list of its shapes. The browser holds them until they are saved."""

from collections.abc import Awaitable, Callable

from nicegui import ui
from nicegui.events import GenericEventArguments

from roadmesh.console.outcome import explained
from roadmesh.v1.road_pb2 import Layout
from roadmesh.watch.road import checks
from roadmesh.watch.road.files import from_values, to_values

_LIMITS = {
    "lines": checks.MAX_LINES,
    "zones": checks.MAX_ZONES,
    "points": checks.MAX_POINTS,
    "name": checks.MAX_NAME_CHARS,
    "least_s": checks.MIN_STOPPED_S,
    "most_s": checks.MAX_STOPPED_S,
}


class Editor(ui.element, component="editor.js"):
    """What is put in it goes under the picture."""

    def __init__(
        self, layout: Layout, picture: str, may_change: bool, save: Callable[[Layout], Awaitable[None]]
    ) -> None:
        super().__init__()
        self.props.update(layout=to_values(layout), picture=picture, editable=may_change, limits=_LIMITS)
        self._save = save
        self.on("save", self._on_save)

    def show_saved(self, layout: Layout) -> None:
        self.run_method("take", to_values(layout))

    async def _on_save(self, event: GenericEventArguments) -> None:
        try:
            await self._save(from_values(event.args))
        except Exception as error:
            self.run_method("refuse", explained(error)[1])
