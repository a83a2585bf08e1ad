"""One sighting, and its corrections."""

from functools import partial

from nicegui import ui

from roadmesh.console import frame, times
from roadmesh.console.asking.cards import looks, position, where
from roadmesh.console.outcome import Outcome, attempt, explained, state
from roadmesh.console.reviewing.actions import sighting_actions
from roadmesh.console.reviewing.boxing import Boxing
from roadmesh.console.reviewing.history import NAMES, history, original
from roadmesh.console.visit import Visit
from roadmesh.console.watching import objects
from roadmesh.console.widgets import dotted, link, tag, typed
from roadmesh.domain.colors import COLORS
from roadmesh.domain.errors import InputError, NotFoundError
from roadmesh.v1 import feedback_pb2 as pb

_Entry = pb.FeedbackEntry
_TYPES = ("car", "truck", "bus", "motorcycle")
_MAX_REASON_CHARS = 200


@frame.page("/sighting", "Sighting", "edit", order=20, listed=False, service="control")
def build(visit: Visit) -> None:
    _Page(visit)


class _Page:
    def __init__(self, visit: Visit) -> None:
        self._visit, self._feedback = visit, visit.services.feedback
        self._id = visit.request.query_params.get("id", "")
        self._outcome = Outcome()
        self._outcome.load(self._load)

    async def _load(self) -> None:
        try:
            request = pb.GetFeedbackRequest(sighting_id=self._id)
            found = await self._visit.call(self._feedback.GetFeedback, request)
        except NotFoundError:
            with state("search_off", "No such sighting", "It has expired, or you may not see it."):
                link("Search for it", "/search")
            return
        sighting, zone = found.sighting, self._visit.zone
        with tag("div", classes="halves"):
            with tag("section", classes="card stack", aria_label="Picture"):
                boxing = Boxing(self._visit, found) if sighting.lineage else None
                if not boxing:
                    state("hide_image", "No picture", "This sighting was imported.")
            with tag("div", classes="stack"):
                with tag("section", classes="card stack", aria_label="Sighting"):
                    with tag("div", classes="line"):
                        if sighting.plate:
                            objects.plate(sighting.plate, zone)
                        tag("h2", f"{where(sighting)}, {times.shown(sighting.time_ms, zone)}")
                    facts = (not sighting.plate and "No plate read", looks(sighting), position(sighting))
                    tag("small", dotted(*facts))
                    sighting_actions(self._visit, sighting, with_correct=False)
                    self._form(found, boxing)
                with tag("section", classes="card stack"):
                    history(found.entries, zone, self._undo)

    def _form(self, found: pb.GetFeedbackResponse, boxing: Boxing | None) -> None:
        async def save() -> None:
            now = {"plate": typed(plate), "color": color.value, "label": label.value}
            changes = {name: value for name, value in now.items() if value != getattr(sighting, name)}
            box = boxing.drawn if boxing else None
            try:
                if not changes and box is None:
                    raise InputError("change the plate, the colour, the type or the box first")
                request = pb.CorrectRequest(sighting_id=self._id, box=box, reason=typed(reason), **changes)
                await self._visit.call(self._feedback.Correct, request)
            except Exception as error:
                with failure.clear():
                    tag("p", explained(error)[1], "note bad", role="alert")
            else:
                ui.notify("Corrected", type="positive")
                self._outcome.load(self._load)

        sighting = found.sighting
        with tag("form", classes="stack", aria_label="Correct") as form:
            with tag("div", classes="fields originals"):
                plate = ui.input("Plate", value=sighting.plate, placeholder="Not readable")
                plate.props("input-class=upper autocomplete=off").set_visibility(not found.count_only)
                color = _choice("Colour", ("", *COLORS), sighting.color)
                label = _choice("Type", _TYPES, sighting.label)
            for kind, field in zip(NAMES, (plate, color, label), strict=False):
                field.props["disable"] = not found.may_correct
                if (first := original(found.entries, kind)) is not None:
                    field.props["hint"] = f"Originally {first}"
            if not found.may_correct:
                tag(
                    "p", "Only its source's owner, those it is shared with and admins may correct it.", "note"
                )
                return
            with tag("div", classes="fields"):
                reason = ui.input("Reason", placeholder="Optional").props(f"maxlength={_MAX_REASON_CHARS}")
                ui.button("Save the correction").props("type=submit")
            failure = tag("div", classes="fault")
        form.on("submit.prevent", save, args=[])

    async def _undo(self, entry: _Entry) -> None:
        work = partial(self._visit.call, self._feedback.Undo, pb.UndoRequest(entry_id=entry.id))
        if await attempt(work, "Undone"):
            self._outcome.load(self._load)


def _choice(label: str, words: tuple[str, ...], value: str) -> ui.select:
    return ui.select(
        {word: word.capitalize() or "Unknown" for word in (*words, value)}, label=label, value=value
    )
