"""Plates seen in two places too far apart for the time between."""

from collections.abc import Sequence

from nicegui import ui

from roadmesh.console.asking.cards import POSITION_NOTE, Cards, distance, flag
from roadmesh.console.asking.desk import Desk
from roadmesh.console.asking.form import Form
from roadmesh.console.asking.route import route
from roadmesh.console.asking.terms import Terms
from roadmesh.console.times import duration
from roadmesh.console.widgets import paged, tag
from roadmesh.domain.plurals import counted
from roadmesh.v1 import query_pb2 as pb

MOST_FINDINGS = 1000

Finding = pb.ClonesResponse.Finding


class Clones(Desk, title="Cloned plates", order=60):
    path, icon = "/clones", "content_copy"
    invitation = (
        "Find one plate in two places",
        "Search a period for plates seen too far apart for the time between. Or check one plate.",
    )

    def fields(self, form: Form) -> None:
        form.plate(hint="Every plate")
        form.number("speed", "Over, km/h", 200)
        form.scope()

    @staticmethod
    def question(terms: Terms) -> pb.ExportRequest:
        return pb.ExportRequest(
            clones=pb.ClonesRequest(
                plate=terms["plate"],
                area=terms.area,
                period=terms.period,
                max_speed_kmh=terms.number("speed", "the speed", 200),
                limit=MOST_FINDINGS,
            )
        )

    async def answer(self, question: pb.ExportRequest) -> None:
        found = await self.visit.call(self.query.Clones, question.clones)
        if not found.findings:
            self.nothing(
                found.coverage, "No plate was in two places", "Lower the speed, or widen the search."
            )
            return
        number = counted(len(found.findings), "suspect plate")
        self.heading(f"The best founded {number}" if found.more else number, has_points=True)
        self.covered(found.coverage)
        tag("small", f"Compare the pictures: a misread or a wrong clock looks like a clone. {POSITION_NOTE}")
        paged(found.findings, self._list, 10)
        self._draw(found.findings[0])

    def _list(self, findings: Sequence[Finding]) -> None:
        cards = Cards(self)
        with tag("ol", classes="list", aria_label="Findings"):
            for finding in findings:
                with tag("li"):
                    with tag("div", classes="heading"):
                        cards.plate(finding.first.plate)
                        tag("small", counted(finding.pairs, "such pair"), "grow")
                        ui.button("Show on map", on_click=lambda _, f=finding: self._draw(f)).props(
                            "flat dense"
                        )
                    tag("p", _impossibility(finding))
                    cards.side_by_side(("A: first", finding.first), ("B: second", finding.second))
                    flag(finding.doubts)

    def _draw(self, finding: Finding) -> None:
        self.show(route(Cards(self), [finding.first, finding.second]))
        with self.atlas.clear():
            tag("div", f"{finding.first.plate}: {_impossibility(finding)}", "legend")


def _impossibility(finding: Finding) -> str:
    apart = f"{distance(finding.distance_m)} apart"
    if not finding.HasField("speed_kmh"):
        return f"{apart} at the same time"
    return f"{apart} in {duration(finding.gap_s)}, which is {finding.speed_kmh:,.0f} km/h"
