"""Travel times between cameras, and the origin-destination matrix."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import aclosing

from roadmesh.console.asking.cards import distance
from roadmesh.console.asking.desk import Desk
from roadmesh.console.asking.form import Form
from roadmesh.console.asking.terms import Terms
from roadmesh.console.atlas import Line
from roadmesh.console.times import duration
from roadmesh.console.widgets import figures, paged, row, table, tag
from roadmesh.domain.plurals import counted
from roadmesh.v1 import query_pb2 as pb

MOST_ROUTES = 10_000
MOST_LINES = 150
MATRIX_SIDE = 15

Route = pb.JourneysResponse.Route


class Journeys(Desk, title="Journeys", order=40):
    path, icon = "/journeys", "alt_route"
    invitation = (
        "See how traffic flows",
        "Pick a period for travel times between cameras, and for where trips begin and end.",
    )
    searches_when_drawn = True

    def fields(self, form: Form) -> None:
        form.choice("trips", "Between", {"": "Each camera and the next", "whole": "A trip's first and last"})
        form.number("gap", "Trip ends after, min", 30)
        form.vehicle()
        form.scope()

    @staticmethod
    def question(terms: Terms) -> pb.ExportRequest:
        return pb.ExportRequest(
            journeys=pb.JourneysRequest(
                area=terms.area,
                period=terms.period,
                filter=terms.filter,
                whole_trips=terms["trips"] == "whole",
                max_gap_s=60 * terms.number("gap", "the minutes after which a trip ends", 30, 1440),
            )
        )

    async def answer(self, question: pb.ExportRequest) -> None:
        routes: list[Route] = []
        coverage, total, trips = pb.Coverage(), 0, 0
        async with aclosing(self.visit.stream(self.query.Journeys, question.journeys)) as messages:
            async for message in messages:
                coverage.MergeFrom(message.coverage)
                routes += message.routes[: MOST_ROUTES - len(routes)]
                total += len(message.routes)
                trips += sum(route.trips for route in message.routes)
        if not routes:
            advice = "A journey needs one plate read at two cameras. Widen the area or the period."
            self.nothing(coverage, "No journeys", advice)
            return
        self.heading("Travel times")
        figures(("Routes", f"{total:,}"), ("Trips", f"{trips:,}"))
        self.covered(coverage)
        if total > MOST_LINES:
            listed = f" and the list the busiest {MOST_ROUTES:,}" if total > MOST_ROUTES else ""
            tag("p", f"The map has the busiest {MOST_LINES}{listed}. An export has all.", "note")
        paged(routes, _table, 15)
        tag(
            "small", "Usual is the 15th to the 85th percentile. Distances are straight lines between cameras."
        )
        self.show(_lines(routes[:MOST_LINES]))
        with self.beside, tag("div", classes="card matrix"):
            _matrix(routes, is_whole=total == len(routes))


def _table(routes: Sequence[Route]) -> None:
    with table("Travel times", "Route", "Trips", "Median, and usual").classes("routes"):
        for route in routes:
            with row(_name(route), f"{route.trips:,}"), tag("td", duration(route.median_s)):
                tag("small", _usual(route))


def _name(route: Route) -> str:
    return f"{route.origin} → {route.destination}"


def _usual(route: Route) -> str:
    return f"{duration(route.fast_s)} to {duration(route.slow_s)}"


def _lines(routes: Sequence[Route]) -> Iterator[Line]:
    for route in routes:
        yield Line(
            through=[(end.lat, end.lon) for end in (route.origin_position, route.destination_position)],
            width=1.5 + 6 * route.trips / routes[0].trips,
            kind="route flow",
            title=_name(route),
            lines=[
                f"{counted(route.trips, 'trip')}, {distance(route.distance_m)}",
                f"Median {duration(route.median_s)}, usually {_usual(route)}",
            ],
        )


def _matrix(routes: Sequence[Route], is_whole: bool) -> None:
    trips = {(route.origin, route.destination): route.trips for route in routes}
    busy: Counter[str] = Counter()
    for ends, count in trips.items():
        busy.update(dict.fromkeys(ends, count))
    cameras = sorted(camera for camera, _ in busy.most_common(MATRIX_SIDE))
    which = f", for the {MATRIX_SIDE} busiest of {len(busy):,} cameras" if len(busy) > MATRIX_SIDE else ""
    tag("h3", f"Trips from each origin (row) to each destination (column){which}")
    with table("Origin-destination matrix", "From \\ to", *cameras):
        for origin in cameras:
            with tag("tr"):
                tag("th", origin, scope="row")
                for destination in cameras:
                    if count := trips.get((origin, destination), 0):
                        tag("td", f"{count:,}").style(f"--share: {count / routes[0].trips:.2f}")
                    else:
                        tag("td", "–" if is_whole else "few", "soft", title="None seen" if is_whole else "")
