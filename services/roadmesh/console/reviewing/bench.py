"""Candidates, one at a time beside the vehicle that was asked about."""

from collections.abc import Callable
from functools import partial

from nicegui import ui
from nicegui.events import KeyEventArguments

from roadmesh.console import times
from roadmesh.console.asking.cards import distance, looks, where
from roadmesh.console.asking.files import crop_address
from roadmesh.console.outcome import attempt
from roadmesh.console.reviewing.actions import sighting_actions
from roadmesh.console.visit import Visit
from roadmesh.console.watching import objects
from roadmesh.console.widgets import badge, figures, picture, tag
from roadmesh.domain.errors import InputError
from roadmesh.v1 import feedback_pb2 as pb
from roadmesh.v1.query_pb2 import Sighting
from roadmesh.v1.reid_pb2 import Candidate, SimilarResponse

_REVIEWS = {
    Candidate.REVIEW_UNSPECIFIED: ("unreviewed", "warn"),
    Candidate.REVIEW_CONFIRMED: ("confirmed", "good"),
    Candidate.REVIEW_REJECTED: ("rejected", "bad"),
}
_REVIEW_OF_VERDICT = {"same": Candidate.REVIEW_CONFIRMED, "different": Candidate.REVIEW_REJECTED}
_PLATES = {
    Candidate.PLATES_SAME: ("same plate", "good"),
    Candidate.PLATES_NEAR: ("one character off", "warn"),
    Candidate.PLATES_DIFFERENT: ("another plate", "bad"),
}


class Bench:
    def __init__(self, visit: Visit, found: SimilarResponse, zone: str, query: Callable[[], None]) -> None:
        self._visit, self._zone, self._feedback = visit, zone, visit.services.feedback
        self._subject, self._candidates = found.subject.id, found.candidates
        self._index, self._is_busy = 0, False
        self._judged: list[int] = []
        with tag("div", classes="card stack"):
            with tag("div", classes="compared"):
                with tag("section", classes="stack", aria_label="Query"):
                    query()
                self._shown = tag("section", classes="stack", aria_label="Candidate")
            with tag("div", classes="judging"):
                self._figures = tag("div", aria_live="polite")
                self._buttons()
        with tag("ol", classes="strip", aria_label="Candidates"):
            self._tiles = [self._tile(index) for index in range(len(self._candidates))]
        ui.keyboard(self._pressed, repeating=False, ignore=["input", "select", "textarea"])
        self._show(self._next_unreviewed(-1) or 0)

    def _buttons(self) -> None:
        with tag("div", classes="line"):
            back = ui.button(icon="chevron_left", on_click=partial(self._step, -1))
            back.props('flat dense aria-label="Previous candidate"')
            if self._subject:
                for label, same, color in (("Confirm", True, "positive"), ("Reject", False, "negative")):
                    with ui.button(label, color=color, on_click=partial(self._judge, same)):
                        tag("kbd", label[0], aria_hidden="true")
                with ui.button("Undo", on_click=self._undo).props("flat dense"):
                    tag("kbd", "U", aria_hidden="true")
            forward = ui.button(icon="chevron_right", on_click=partial(self._step, 1))
            forward.props('flat dense aria-label="Next candidate"')

    def _tile(self, index: int) -> tuple[ui.element, ui.element]:
        candidate = self._candidates[index]
        with tag("li"), tag("button", type="button") as tile:
            picture(crop_address(candidate.sighting, self._visit.purpose.strip()), "")
            tag("b", f"Candidate {index + 1}")
            tag("small", f"{candidate.similarity:.3f} · {where(candidate.sighting)}")
            with tag("div", classes="review") as review:
                self._review(candidate)
        return tile.on("click", partial(self._show, index), args=[]), review

    def _review(self, candidate: Candidate) -> None:
        if self._subject:
            badge(*_REVIEWS.get(candidate.review, ("unknown", "")))

    def _show(self, index: int) -> None:
        self._tiles[self._index][0].props["aria-current"] = "false"
        self._tiles[index][0].props["aria-current"] = "true"
        self._index, candidate = index, self._candidates[index]
        with self._shown.clear():
            with tag("div", classes="line"):
                tag("h2", f"Candidate {index + 1} of {len(self._candidates)}")
                self._review(candidate)
            with describe(self._visit, candidate.sighting, self._zone):
                if candidate.plates in _PLATES:
                    badge(*_PLATES[candidate.plates])
        with self._figures.clear():
            figures(("Similarity", f"{candidate.similarity:.3f}"), *travel(candidate))

    def _step(self, by: int) -> None:
        self._show(min(max(self._index + by, 0), len(self._candidates) - 1))

    def _next_unreviewed(self, after: int) -> int | None:
        return next(
            (i for i in range(after + 1, len(self._candidates)) if not self._candidates[i].review), None
        )

    async def _pressed(self, event: KeyEventArguments) -> None:
        if not event.action.keydown or event.modifiers.ctrl or event.modifiers.meta or event.modifiers.alt:
            return
        # The player covers the candidate, and has keys of its own.
        if any(isinstance(part, ui.dialog) and part.value for part in event.client.elements.values()):
            return
        key = event.key.name.lower()
        if key in ("arrowleft", "arrowright"):
            self._step(-1 if key == "arrowleft" else 1)
        elif self._subject and key in ("c", "r"):
            await self._judge(key == "c")
        elif self._subject and key == "u":
            await self._undo()

    async def _judge(self, same: bool) -> None:
        # A second press would judge a candidate that has not been seen yet.
        if self._is_busy:
            return
        index, self._is_busy = self._index, True
        other = self._candidates[index].sighting.id
        request = pb.JudgeRequest(sighting_id=self._subject, candidate_id=other, same=same)
        if await attempt(partial(self._visit.call, self._feedback.Judge, request)):
            self._judged.append(index)
            self._mark(index, Candidate.REVIEW_CONFIRMED if same else Candidate.REVIEW_REJECTED)
            self._show(self._next_unreviewed(index) or index)
        self._is_busy = False

    async def _undo(self) -> None:
        """The verdict on the candidate that is shown, or else the last one given here."""

        async def work() -> None:
            if (verdict := await self._verdict(index)) is None:
                raise InputError("there is no verdict to undo")
            await self._visit.call(self._feedback.Undo, pb.UndoRequest(entry_id=verdict.id))
            earlier = await self._verdict(index)
            self._mark(index, _REVIEW_OF_VERDICT[earlier.after] if earlier else Candidate.REVIEW_UNSPECIFIED)
            self._judged = [judged for judged in self._judged if judged != index]
            self._show(index)

        is_last = self._judged and not self._candidates[self._index].review
        index = self._judged[-1] if is_last else self._index
        await attempt(work)

    async def _verdict(self, index: int) -> pb.FeedbackEntry | None:
        request = pb.GetFeedbackRequest(sighting_id=self._subject)
        entries = (await self._visit.call(self._feedback.GetFeedback, request)).entries
        other = self._candidates[index].sighting.id
        return next((entry for entry in entries if entry.standing and entry.other_id == other), None)

    def _mark(self, index: int, review: Candidate.Review) -> None:
        self._candidates[index].review = review
        with self._tiles[index][1].clear():
            self._review(self._candidates[index])


def describe(visit: Visit, sighting: Sighting, zone: str) -> ui.element:
    """Gives its plate's line."""
    picture(crop_address(sighting, visit.purpose.strip()), f"{objects.looks(sighting)} at {where(sighting)}")
    with tag("div", classes="facts"):
        with tag("div", classes="line") as line:
            if sighting.plate:
                objects.plate(sighting.plate, zone)
            else:
                tag("span", "No plate read", "soft")
        tag("b", where(sighting))
        tag("div", times.shown(sighting.time_ms, zone))
        tag("small", looks(sighting))
        sighting_actions(visit, sighting)
    return line


def travel(candidate: Candidate) -> list[tuple[str, str]]:
    if not candidate.HasField("distance_m"):
        return []
    gap_s = abs(candidate.gap_s)
    order = "later" if candidate.gap_s > 0 else "earlier"
    return [
        ("Distance", distance(candidate.distance_m)),
        ("Time", f"{times.duration(gap_s)} {order}" if gap_s else "at once"),
        ("Implied speed", f"{candidate.distance_m / gap_s * 3.6:,.0f} km/h" if gap_s else "none"),
    ]
