"""A sighting's picture, on which its box is dragged."""

from base64 import b64encode

from nicegui import ui
from nicegui.events import GenericEventArguments

from roadmesh.console import times
from roadmesh.console.outcome import Outcome, state
from roadmesh.console.visit import Visit
from roadmesh.console.widgets import tag
from roadmesh.domain.errors import NotFoundError
from roadmesh.v1 import feedback_pb2 as pb

_STEP_MS = 200
_SIDES = ("x", "y", "width", "height")


def inline(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{b64encode(jpeg).decode()}"


class _Canvas(ui.element, component="boxing.js"):
    def __init__(self, found: pb.GetPictureResponse, editable: bool) -> None:
        super().__init__()
        saved = [getattr(found.box, side) for side in _SIDES] if found.HasField("box") else None
        self.props.update(picture=inline(found.jpeg), saved=saved, editable=editable)


class Boxing:
    def __init__(self, visit: Visit, found: pb.GetFeedbackResponse) -> None:
        self._visit, self._sighting = visit, found.sighting
        self._is_editable = found.may_correct and not found.count_only
        self.drawn: pb.PictureBox | None = None
        """And not yet saved."""
        first_ms, last_ms = found.sighting.time_ms, found.sighting.last_seen_ms
        framed = [entry.box for entry in found.entries if entry.standing and entry.box.HasField("frame_ms")]
        with tag("div", classes="heading"):
            self._view = ui.toggle(["Crop", "Whole frame"], value="Whole frame" if framed else "Crop")
            self._view.props("no-caps unelevated dense").classes("choice").on_value_change(self._reload)
            self._moment = ui.slider(
                min=0,
                max=last_ms - first_ms,
                step=_STEP_MS,
                value=framed[0].frame_ms - first_ms if framed else (last_ms - first_ms) // 2,
            )
            self._moment.classes("grow").props('aria-label="Moment"').on("change", self._reload, args=[])
        self._outcome = Outcome()
        self._reload()

    @property
    def _frame_ms(self) -> int | None:
        return None if self._view.value == "Crop" else self._sighting.time_ms + int(self._moment.value or 0)

    def _reload(self) -> None:
        self.drawn = None
        self._moment.visible = self._frame_ms is not None
        self._outcome.load(self._load)

    async def _load(self) -> None:
        frame_ms = self._frame_ms
        request = pb.GetPictureRequest(sighting_id=self._sighting.id, frame_ms=frame_ms)
        try:
            found = await self._visit.call(self._visit.services.feedback.GetPicture, request)
        except NotFoundError:
            advice = "It has no crop." if frame_ms is None else "The video of that moment is not kept."
            state("hide_image", "No picture", advice)
            return

        def keep(event: GenericEventArguments) -> None:
            self.drawn = event.args and pb.PictureBox(frame_ms=frame_ms, **event.args)

        _Canvas(found, self._is_editable).on("drawn", keep)
        if frame_ms is not None:
            tag("small", times.shown(frame_ms, self._visit.zone))
