"""Vehicles that look like a sighting's, a photo's or a clip's."""

import asyncio
from collections.abc import Sequence
from functools import partial

from nicegui import background_tasks, ui

from roadmesh.console import frame, times
from roadmesh.console.asking import coverage
from roadmesh.console.asking.form import Form, offer_cameras
from roadmesh.console.asking.terms import Terms
from roadmesh.console.managing.chooser import Chooser
from roadmesh.console.managing.receiving import Tray
from roadmesh.console.outcome import Outcome, state
from roadmesh.console.reviewing.bench import Bench, describe
from roadmesh.console.reviewing.boxing import inline
from roadmesh.console.visit import Visit
from roadmesh.console.widgets import dotted, link, picture, tag
from roadmesh.domain.errors import InputError
from roadmesh.domain.geo import parse_position
from roadmesh.v1 import reid_pb2 as pb

MOST_CANDIDATES = 40
MAX_FILE_BYTES = 64 * 2**20

_WAITING = "The first search may take a minute, while the model is prepared."
_CAUTION = "These are candidates, which only look alike. Similarity orders them, and is no probability."
_NO_VERDICTS = (
    "A verdict joins two sightings. To give one, choose Candidates under the sighting that is your vehicle."
)


@frame.page("/candidates", "Candidates", "compare", order=25, group="Investigate", service="reid")
def build(visit: Visit) -> None:
    _Page(visit)


class _Page:
    def __init__(self, visit: Visit) -> None:
        self._visit, self._reid, self._form = visit, visit.services.reid, Form(visit)
        self._sighting = visit.request.query_params.get("sighting", "")
        self._vehicle: pb.PicturedVehicle | None = None
        self._tray: Tray | None = None
        if not self._sighting:
            self._choosing()
        self._filters()
        self._outcome = Outcome().classes("results")
        if self._sighting:
            self._search()
        else:
            advice = "Choose a photo or a clip of up to 60 s, or choose Candidates on any sighting."
            with self._outcome.say("compare", "Find a vehicle by how it looks", advice):
                link("Find a sighting", "/search")
        background_tasks.create(offer_cameras(visit, self._form), name="cameras")

    def _choosing(self) -> None:
        with tag("div", classes="card stack"):
            self._chooser = Chooser("Photo or clip", single=True).on("chosen", self._fetch)
            self._chooser.on("received", lambda: self._outcome.load(self._find, "Finding its vehicles…"))
            self._chooser.on(
                "failed", lambda event: self._outcome.say("error_outline", "Not sent", event.args)
            )
            self._vehicles = tag("ol", classes="strip", aria_label="Its vehicles")
        ui.context.client.on_delete(self._discard)

    def _filters(self) -> None:
        form = self._form
        with tag("details", classes="card filters"):
            tag(
                "summary", "Narrow the search" if self._sighting else "Say where it was, or narrow the search"
            )
            with tag("form", classes="fields ask", role="search") as fields:
                if self._sighting:
                    form.choice("own", "Its own camera", {"": "Leave out", "yes": "Include"})
                else:
                    form.text("at", "Pictured at", "LAT,LON")
                    form.moment("seen", "Taken, or begun, at")
                form.camera()
                form.number("speed", "Fastest, km/h", 200)
                form.choice("plates", "Other plates", {"": "Leave out", "any": "Include"})
                with tag("div", classes="fields scope"):
                    form.period()
                    ui.button("Search").props("type=submit")
            fields.on("submit.prevent", self._search, args=[])

    def _discard(self) -> None:
        if self._tray:
            self._tray.empty()
        self._tray = None

    def _fetch(self) -> None:
        self._discard()
        self._vehicle, self._tray = None, Tray(self._visit, MAX_FILE_BYTES)
        self._vehicles.clear()
        self._outcome.say("cloud_upload", "Sending it", "It is not stored.")
        self._chooser.run_method("send", self._tray.ticket)

    async def _find(self) -> None:
        if (tray := self._tray) is None:
            return
        file = await asyncio.to_thread(next(tray.folder.iterdir()).read_bytes)
        found = await self._visit.call(self._reid.FindVehicles, pb.FindVehiclesRequest(file=file))
        self._discard()
        if len(found.vehicles) == 1:
            self._vehicle = found.vehicles[0]
            await self._answer()
        elif found.vehicles:
            self._offer(found.vehicles)
            state("touch_app", "Which vehicle?", "Choose it above.")
        else:
            state("search_off", "No vehicle was found in it", "Try a closer or a sharper picture.")

    def _offer(self, vehicles: Sequence[pb.PicturedVehicle]) -> None:
        def choose(index: int) -> None:
            for number, tile in enumerate(tiles):
                tile.props["aria-current"] = str(number == index).lower()
            self._vehicle = vehicles[index]
            self._search()

        tiles: list[ui.element] = []
        with self._vehicles:
            for index, vehicle in enumerate(vehicles):
                with tag("li"), tag("button", type="button") as tile:
                    picture(inline(vehicle.crop), "")
                    tag("b", f"Vehicle {index + 1}")
                    tag("small", _looks(vehicle))
                tiles.append(tile.on("click", partial(choose, index), args=[]))

    def _search(self) -> None:
        if self._sighting or self._vehicle:
            self._outcome.load(self._answer, f"Searching… {_WAITING}")
        else:
            ui.notify("Choose a photo or a clip first, and a vehicle in it")

    async def _answer(self) -> None:
        terms = self._form.terms
        if self._sighting:
            ui.navigate.history.replace(terms.changed(sighting=self._sighting).link("/candidates"))
        found = await self._visit.call(self._reid.Similar, self._question(terms))
        self._visit.zone = self._visit.session.zone = terms.zone
        if found.catching_up:
            with tag("div", classes="note warn line", role="status"):
                tag(
                    "span", "Some sightings have not been compared yet, so candidates may be missing.", "grow"
                )
                ui.button("Search again", on_click=self._search).props("flat dense")
        if found.candidates:
            tag("p", _CAUTION if self._sighting else f"{_CAUTION} {_NO_VERDICTS}", "note warn")
            Bench(self._visit, found, terms.zone, partial(self._query, found))
        else:
            with tag("div", classes="card compared"):
                with tag("section", classes="stack", aria_label="Query"):
                    self._query(found)
                state("search_off", "No candidates", "Widen the period, or allow a higher speed.")
        tag("small", f"{times.shown_in(found.summary, terms.zone)} Model: {found.model}.")
        coverage.explain(found.coverage, terms)

    def _question(self, terms: Terms) -> pb.SimilarRequest:
        request = pb.SimilarRequest(
            sighting_id=self._sighting or None,
            vehicle=self._vehicle,
            period=terms.period,
            camera=terms["camera"] or None,
            same_camera=terms["own"] == "yes",
            max_speed_kmh=terms.number("speed", "the fastest speed", 200, 2000),
            ignore_plates=terms["plates"] == "any",
            limit=MOST_CANDIDATES,
        )
        if bool(terms["at"]) != bool(terms["seen"]):
            raise InputError("give both where and when it was pictured, or neither")
        if terms["at"] and self._vehicle:
            request.seen.position.lat, request.seen.position.lon = parse_position(terms["at"])
            request.seen.time_ms = times.read(terms["seen"], terms.zone) + request.vehicle.offset_ms
        return request

    def _query(self, found: pb.SimilarResponse) -> None:
        tag("h2", "Looking for")
        if self._vehicle:
            picture(inline(self._vehicle.crop), "The vehicle in your file")
            tag("small", f"From your file: {_looks(self._vehicle)}")
        else:
            describe(self._visit, found.subject, self._visit.zone)


def _looks(vehicle: pb.PicturedVehicle) -> str:
    moment = f"at {times.duration(vehicle.offset_ms / 1000)}" if vehicle.HasField("offset_ms") else ""
    return dotted(vehicle.plate or "no plate read", vehicle.label, moment)
