"""A search page: its form above, and the answer beside a map."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import suppress
from typing import ClassVar

from nicegui import background_tasks, ui

from roadmesh.console.asking import coverage, files
from roadmesh.console.asking.form import Form
from roadmesh.console.asking.terms import Terms, read_area
from roadmesh.console.atlas import Atlas, Box, Feature, Outline, Pin
from roadmesh.console.frame import page
from roadmesh.console.outcome import Outcome, state
from roadmesh.console.visit import Visit
from roadmesh.console.widgets import link, tag
from roadmesh.domain.errors import InputError, UnavailableError
from roadmesh.v1 import query_pb2 as pb

_RELOAD_ON_BACK = "<script>addEventListener('popstate', () => location.reload())</script>"


class Desk(ABC):
    """A subclass is a page, and registers itself."""

    path: ClassVar[str]
    icon: ClassVar[str]
    invitation: ClassVar[tuple[str, str]]
    """The title and advice before the first search."""
    searches_when_drawn: ClassVar[bool] = False

    def __init_subclass__(cls, title: str, order: int) -> None:
        def build(visit: Visit) -> None:
            cls(visit)

        page(cls.path, title, cls.icon, order, group="Investigate")(build)
        files.offer_exports(cls.path, cls.question)

    @abstractmethod
    def fields(self, form: Form) -> None: ...

    @staticmethod
    @abstractmethod
    def question(terms: Terms) -> pb.ExportRequest:
        """With no format."""

    @abstractmethod
    async def answer(self, question: pb.ExportRequest) -> None:
        """Makes its call, and then draws the answer, with `covered`."""

    async def complete(self) -> None:  # noqa: B027
        """Fills in fields that the user may leave empty, before the link is made."""

    def __init__(self, visit: Visit) -> None:
        self.visit, self.query, self.form = visit, visit.services.query, Form(visit)
        self.terms, self.purpose = Terms({}), ""
        self._has_asked = self._has_fitted = False
        ui.add_head_html(_RELOAD_ON_BACK)
        with tag("form", classes="card fields ask", role="search") as form:
            self.fields(self.form)
        form.on("submit.prevent", lambda: self.search(), args=[])
        with tag("div", classes="split"):
            self.outcome = Outcome().classes("card")
            with tag("div", classes="views"):
                self.atlas = Atlas(visit)
                self.beside = tag("div", classes="beside")
        self.atlas.on_draw(self._drawn)
        self._invited = self.outcome.say(self.icon, *self.invitation)
        background_tasks.create(self._orient(), name="landmarks")
        if visit.request.query_params:
            self.search(page=visit.request.query_params.get("page", ""))

    def search(self, page: str = "", terms: Terms | None = None) -> None:
        """For the form as it is now, or for another page of the same `terms`."""

        async def work() -> None:
            if terms is None:
                await self.complete()
            self.terms = (terms or self.form.terms).changed(page=page)
            # The first is the address that was opened, which must not stay behind the Back button.
            verb = "replaceState" if opened else "pushState"
            ui.run_javascript(f"history.{verb}(null, '', {json.dumps(self.terms.link(self.path))})")
            question = self.question(self.terms)
            self.visit.zone = self.visit.session.zone = self.terms.zone
            self._outline(self.terms["area"])
            self.purpose = self.visit.purpose.strip()
            if self.purpose or not self.visit.caller.purpose_required:
                return await self.answer(question)
            ui.run_javascript("document.querySelector('.purpose input').focus()")
            advice = "This site records a purpose or case for every search. Type it at the top, then search."
            self.outcome.say("edit_note", "State your purpose", advice)
            return None

        opened = not self._has_asked and bool(self.visit.request.query_params)
        self._has_asked = True
        self.beside.clear().classes(remove="twin")
        self.atlas.clear()
        for layer in ("area", "gaps", "answer"):
            self.atlas.show(layer, [])
        self.outcome.load(work, "Searching…")

    def show(self, features: Iterable[Feature]) -> None:
        shown = list(features)
        self.atlas.show("answer", shown)
        if shown or self.terms["area"]:
            self._has_fitted = True
            self.atlas.fit("answer" if shown else "area")

    def heading(self, title: str, has_points: bool = False) -> ui.element:
        """Gives its row of exports."""
        with tag("div", classes="heading"):
            tag("h2", title)
            return files.sharing(self.path, self.terms.changed(page=""), has_points)

    def covered(self, message: pb.Coverage) -> None:
        pins = list(coverage.pins(message, self.terms.zone))
        coverage.explain(message, self.terms, mapped=bool(pins))
        self.atlas.show("gaps", pins)

    def nothing(self, message: pb.Coverage, title: str, advice: str) -> ui.element:
        self.heading("Nothing found")
        self.covered(message)
        self.show([])
        return state("search_off", title, advice)

    def _drawn(self, area: str) -> None:
        self.form.set("area", area)
        if self._has_asked or (area and self.searches_when_drawn):
            return self.search()
        with suppress(InputError):
            self._outline(area)
        return None

    def _outline(self, text: str) -> None:
        self.atlas.show("area", [outline(text)] if text else [])

    async def _orient(self) -> None:
        """A search says so if the services are down, and does without landmarks."""
        with suppress(InputError, UnavailableError):
            extent = await self.visit.call(self.query.GetExtent, pb.GetExtentRequest())
            if self.atlas.is_deleted:
                return
            if not self._has_asked:
                with self._invited:
                    _describe(extent, self.visit.zone)
            if extent.HasField("area"):
                self.atlas.show(
                    "extent",
                    [Box(edges=edges(extent.area), kind="extent", label="The data is in here")],
                    not self._has_fitted,
                )
            cameras = await self.visit.cameras()
            if self.atlas.is_deleted:
                return
            self.form.offer_cameras(camera.camera for camera in cameras)
            landmarks = (
                Pin(at=(c.position.lat, c.position.lon), title=c.camera, label=c.camera, kind="landmark")
                for c in cameras
                if c.HasField("position")
            )
            self.atlas.show("cameras", landmarks, not (self._has_fitted or extent.HasField("area")))


def edges(area: pb.Area) -> tuple[float, float, float, float]:
    return area.south, area.west, area.north, area.east


def outline(text: str) -> Feature:
    area = read_area(text)
    if area.polygon:
        return Outline(corners=list(area.polygon.corners), kind="area")
    return Box(edges=(area.south, area.west, area.north, area.east), kind="area")


def _describe(extent: pb.GetExtentResponse, zone: str) -> None:
    if extent.HasField("period"):
        tag("small", f"There is data {coverage.span(extent.period, zone)}.")
        return
    tag("p", "There is nothing for you to search yet.", "note warn")
    with tag("div", classes="line"):
        link("Upload a video", "/upload")
        link("Add a camera", "/cameras")
