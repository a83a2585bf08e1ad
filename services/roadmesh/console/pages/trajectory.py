"""Where a plate has been."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import aclosing

from nicegui import ui

from roadmesh.console import times
from roadmesh.console.asking.cards import POSITION_NOTE, Cards, distance, flag, legend, where
from roadmesh.console.asking.desk import Desk
from roadmesh.console.asking.form import Form
from roadmesh.console.asking.route import MOST_DRAWN, route
from roadmesh.console.asking.terms import Terms
from roadmesh.console.playing.buttons import case_link
from roadmesh.console.widgets import badge, figures, link, paged, tag
from roadmesh.domain.errors import InputError
from roadmesh.domain.geo import distance_m
from roadmesh.v1 import query_pb2 as pb

MOST_SIGHTINGS = 200_000

Doubts = Mapping[str, Sequence[pb.Doubt]]


class Trajectory(Desk, title="Trajectory", order=10):
    path, icon = "/trajectory", "route"
    invitation = (
        "Follow a plate",
        "Type a plate to see where it has been. Case, spaces and dashes do not matter.",
    )

    def fields(self, form: Form) -> None:
        form.plate()
        form.scope()

    @staticmethod
    def question(terms: Terms) -> pb.ExportRequest:
        return pb.ExportRequest(
            trajectory=pb.TrajectoryRequest(plate=terms.plate, area=terms.area, period=terms.period)
        )

    async def answer(self, question: pb.ExportRequest) -> None:
        found: list[pb.Sighting] = []
        doubts, coverage = defaultdict(list), pb.Coverage()
        async with aclosing(self.visit.stream(self.query.Trajectory, question.trajectory)) as messages:
            async for message in messages:
                coverage.MergeFrom(message.coverage)
                found += message.sightings
                for doubt in message.doubts:
                    doubts[doubt.sighting_id].append(doubt)
                if len(found) > MOST_SIGHTINGS:
                    raise InputError(f"that plate has over {MOST_SIGHTINGS:,} sightings; shorten the period")
        if not found:
            advice = "Widen the area or the period, or allow for a misread character."
            with self.nothing(coverage, f"No sighting of {self.terms.plate}", advice):
                link("Look for near matches", self.terms.follow("/search", self.terms.plate))
            return
        self._summarise(found, doubts)
        self.covered(coverage)
        self.show(route(Cards(self), found, doubts))
        with self.atlas:
            legend(
                "", ("first", "A: first"), ("last", "B: last"), *[("doubted", "!: to check")] * bool(doubts)
            )
        self._timeline(found, doubts)

    def _summarise(self, found: Sequence[pb.Sighting], doubts: Doubts) -> None:
        exports = self.heading(found[-1].plate, has_points=True)
        case = case_link(self.visit, self.terms.plate, found[0].time_ms, found[-1].time_ms + 1)
        case.move(exports, len(exports.default_slot.children) - 1)
        cameras = {sighting.camera for sighting in found} - {""}
        figures(
            ("Sightings", f"{len(found):,}"),
            *[("Cameras", f"{len(cameras):,}")] * bool(cameras),
            ("First to last", times.duration((found[-1].time_ms - found[0].time_ms) / 1000)),
            ("To check", f"{len(doubts):,}"),
        )
        with tag("div", classes="ends"):
            for kind, glyph, sighting in (("first", "A", found[0]), ("last", "B", found[-1])):
                tag("b", glyph, f"mark {kind}")
                tag("span", f"{kind.capitalize()}: {Cards(self).when(sighting)}, {where(sighting)}")
        tag("small", POSITION_NOTE if cameras else "Positions are as imported, and lines are straight.")
        if len(found) > MOST_DRAWN:
            tag("p", f"The map has an even sample of at most {MOST_DRAWN:,}. The timeline has all.", "note")

    def _timeline(self, found: Sequence[pb.Sighting], doubts: Doubts) -> None:
        sure = [sighting for sighting in found if sighting.id not in doubts] or found
        usual = max(sure, key=lambda sighting: (bool(sighting.lineage), sighting.confidence))

        def show(indexes: Sequence[int]) -> None:
            with tag("ol", classes="timeline", aria_label="Timeline"):
                for index in indexes:
                    self._stop(found, index, doubts.get(found[index].id, ()), usual)

        def fill(only_doubted: bool) -> None:
            with body.clear():
                paged([i for i, one in enumerate(found) if one.id in doubts or not only_doubted], show)

        with tag("div", classes="heading"):
            tag("h3", "Timeline")
            if doubts:
                ui.switch(f"Only the {len(doubts):,} to check", on_change=lambda e: fill(e.value)).props(
                    "dense"
                )
            link("Companions", self.terms.follow("/companions", self.terms.plate))
        body = tag("div")
        fill(False)

    def _stop(
        self, found: Sequence[pb.Sighting], index: int, doubts: Sequence[pb.Doubt], usual: pb.Sighting
    ) -> None:
        cards, this, before = Cards(self), found[index], found[max(index - 1, 0)]
        end = "first" if index == 0 else "last" if index == len(found) - 1 else ""
        with tag("li", classes=end or ("doubted" if doubts else "")):
            with cards.entry(this):
                tag("b", cards.when(this))
                if end:
                    badge(end)
                if this.plate != found[-1].plate:
                    badge(f"read as {this.plate}")
            if index:
                after = times.duration(max(this.time_ms - before.last_seen_ms, 0) / 1000)
                apart = distance(distance_m(before.lat, before.lon, this.lat, this.lon))
                tag("small", f"{apart} and {after} from the one before", "leg")
            flag(doubts)
            too_fast = any(doubt.kind == pb.Doubt.KIND_TOO_FAST for doubt in doubts)
            other = ("The one before", before) if too_fast else ("Its best read", usual)
            if doubts and other[1] is not this and (this.lineage or other[1].lineage):
                cards.side_by_side(("This sighting", this), other)
