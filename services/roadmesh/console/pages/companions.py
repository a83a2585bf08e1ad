"""Vehicles that travel with a plate."""

from collections.abc import Sequence
from functools import partial

from nicegui import ui

from roadmesh.console.asking.cards import POSITION_NOTE, Cards
from roadmesh.console.asking.desk import Desk
from roadmesh.console.asking.form import Form
from roadmesh.console.asking.route import route
from roadmesh.console.asking.terms import Terms
from roadmesh.console.widgets import link, paged, tag
from roadmesh.domain.plurals import counted
from roadmesh.v1 import query_pb2 as pb

Companion = pb.CompanionsResponse.Companion


class Companions(Desk, title="Companions", order=50):
    path, icon = "/companions", "join_inner"
    invitation = (
        "Find vehicles that travel together",
        "Type a plate to see which others passed with it, and where.",
    )

    def fields(self, form: Form) -> None:
        form.plate()
        form.number("within", "Within, s", 60)
        form.number("places", "Least places", 3)
        form.scope()

    @staticmethod
    def question(terms: Terms) -> pb.ExportRequest:
        return pb.ExportRequest(
            companions=pb.CompanionsRequest(
                plate=terms.plate,
                area=terms.area,
                period=terms.period,
                within_s=terms.number("within", "the seconds between two vehicles", 60, 600),
                min_places=terms.number("places", "the least number of places", 3),
            )
        )

    async def answer(self, question: pb.ExportRequest) -> None:
        found, plate = await self.visit.call(self.query.Companions, question.companions), self.terms.plate
        if not found.companions:
            seen = f"{plate} was seen at {counted(found.places, 'place')}."
            advice = (
                "Allow more seconds, or fewer places." if found.places else "Check the plate and the period."
            )
            self.nothing(found.coverage, "No companions", f"{seen} {advice}")
            return
        number = counted(len(found.companions), "companion")
        self.heading(f"The closest {number}" if found.more else number, has_points=True)
        with tag("p"):
            link(plate, self.terms.follow("/trajectory", plate), "plate")
            tag("span", f" was seen at {counted(found.places, 'place')}.")
        self.covered(found.coverage)
        tag("small", f"Vehicles on one road pass the same cameras by chance. {POSITION_NOTE}")
        paged(found.companions, partial(self._list, found.places), 10)
        self._draw(found.companions[0])

    def _list(self, places: int, companions: Sequence[Companion]) -> None:
        with tag("ol", classes="list", aria_label="Companions"):
            for companion in companions:
                with tag("li"):
                    self._item(companion, places)

    def _item(self, companion: Companion, places: int) -> None:
        cards = Cards(self)

        def fill() -> None:
            """Only when it is opened, since each crop that is fetched is audited."""
            with meetings.clear():
                for sighting in companion.sightings:
                    with cards.entry(sighting):
                        tag("b", cards.when(sighting))

        with tag("div", classes="heading"):
            cards.plate(companion.plate)
            tag("span", f"together at {companion.places:,} of {counted(places, 'place')}", "grow")
            ui.button("Show on map", on_click=lambda: self._draw(companion)).props("flat dense")
        with tag("details").on("toggle", fill, args=[]):
            tag("summary", "Where and when")
            meetings = tag("div", classes="stack")

    def _draw(self, companion: Companion) -> None:
        self.show(route(Cards(self), companion.sightings))
        with self.atlas.clear():
            tag("div", f"Where {companion.plate} was with it", "legend")
