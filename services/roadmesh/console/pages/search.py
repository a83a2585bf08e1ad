"""Search by what a witness remembers."""

from collections.abc import Sequence

from nicegui import ui

from roadmesh.console.asking.cards import Cards
from roadmesh.console.asking.desk import Desk
from roadmesh.console.asking.form import Form
from roadmesh.console.asking.terms import Terms
from roadmesh.console.widgets import badge, tag
from roadmesh.v1 import query_pb2 as pb

PAGE = 25
MOST_MATCHES = 100_000

Match = pb.SearchResponse.Match


class Witness(Desk, title="Witness search", order=20):
    path, icon = "/search", "manage_search"
    invitation = (
        "Search by what is remembered",
        "Give any of plate, type, colour, camera, area and period. "
        "In a plate, ? is one character and * is any number, as in AB?2*.",
    )

    def fields(self, form: Form) -> None:
        form.plate("Plate or pattern", "AB?2*")
        form.choice("near", "Near matches", {"": "One character wrong", "no": "None"})
        form.vehicle()
        form.scope()

    @staticmethod
    def question(terms: Terms) -> pb.ExportRequest:
        plate = terms["plate"]
        near = bool(plate) and terms["near"] != "no" and not {"?", "*"} & set(plate)
        return pb.ExportRequest(
            search=pb.SearchRequest(
                plate=plate,
                near=near,
                area=terms.area,
                period=terms.period,
                filter=terms.filter,
                limit=MOST_MATCHES,
            )
        )

    async def answer(self, question: pb.ExportRequest) -> None:
        request, page = question.search, self.terms.number("page", "the page", 1, MOST_MATCHES // PAGE)
        request.limit, request.offset = PAGE, (page - 1) * PAGE
        messages = await self.visit.collect(self.query.Search, request)
        matches = [match for message in messages for match in message.matches]
        more = messages[-1].more
        if not matches:
            advice = "Leave out what the witness is least sure of: colours and types are easily mistaken."
            self.nothing(
                messages[0].coverage, "No vehicle matches" if page == 1 else "No more matches", advice
            )
        else:
            last = request.offset + len(matches)
            total = "more" if more else f"{last:,}"
            self.heading(f"Matches {request.offset + 1:,}–{last:,} of {total}", has_points=True)
            self.covered(messages[0].coverage)
            self._list(matches)
        if more or page > 1:
            with tag("div", classes="line pages"):
                for label, wanted, exists in (("Previous", page - 1, page > 1), ("Next", page + 1, more)):
                    turn = ui.button(label, on_click=lambda _, n=wanted: self.search(str(n), self.terms))
                    turn.props("outline").set_enabled(exists)

    def _list(self, matches: Sequence[Match]) -> None:
        cards = Cards(self)
        tag("small", "The best match is first, and then the newest. A position is the camera's.")
        with tag("ol", classes="list", aria_label="Matches"):
            for match in matches:
                with tag("li"), cards.entry(match.sighting, with_time=True):
                    cards.plate(match.sighting.plate)
                    if match.sighting.id == self.visit.request.query_params.get("sighting"):
                        badge("the alert's vehicle", "bad")
                    if match.kind == Match.KIND_NEAR:
                        badge("near match", "warn")
                        tag("small", match.difference)
                    elif match.kind:
                        badge("exact" if match.kind == Match.KIND_EXACT else "fits the pattern", "good")
        self.show(
            cards.pin(match.sighting, *(("warn", "≈") if match.kind == Match.KIND_NEAR else ("stop",)))
            for match in matches
        )
