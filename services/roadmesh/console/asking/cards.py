"""Sightings in lists, in pop-ups, and side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

from nicegui import ui

from roadmesh.console import times
from roadmesh.console.asking.desk import Desk
from roadmesh.console.asking.files import crop_address
from roadmesh.console.atlas import Pin
from roadmesh.console.reviewing.actions import sighting_actions
from roadmesh.console.widgets import dotted, icon, link, picture, sentence, tag
from roadmesh.v1.query_pb2 import Doubt, Sighting

POSITION_NOTE = "A position is the camera's, not the vehicle's. Lines are straight, not the roads taken."

_STAY_WORTH_SAYING_MS = 30_000
_CORRECTED = {"color": "colour", "label": "type"}


@dataclass(frozen=True)
class Cards:
    desk: Desk

    def when(self, sighting: Sighting) -> str:
        return times.shown(sighting.time_ms, self.desk.terms.zone)

    def pin(self, sighting: Sighting, kind: str = "", glyph: str = "", label: str = "") -> Pin:
        whose = "Camera at" if sighting.camera else "At"
        lines = [self.when(sighting), sighting.camera, looks(sighting), f"{whose} {position(sighting)}"]
        return Pin(
            at=(sighting.lat, sighting.lon),
            title=sighting.plate or "No plate read",
            lines=list(filter(None, lines)),
            image=crop_address(sighting, self.desk.purpose),
            kind=kind,
            glyph=glyph,
            label=label,
        )

    def crop(self, sighting: Sighting) -> None:
        address = crop_address(sighting, self.desk.purpose)
        picture(address, f"{sighting.plate or 'Vehicle'} at {self.when(sighting)}")

    def plate(self, text: str) -> None:
        if text:
            link(text, self.desk.terms.follow("/trajectory", text), "plate", title="Its trajectory")
        else:
            tag("span", "No plate read", "soft")

    def entry(self, sighting: Sighting, with_time: bool = False) -> ui.element:
        """Gives its first line, to be filled."""
        with tag("div", classes="entry"):
            if sighting.lineage:
                self.crop(sighting)
            with tag("div", classes="words"):
                first = tag("div", classes="line")
                if with_time:
                    tag("div", self.when(sighting))
                tag("div", where(sighting))
                tag("small", looks(sighting))
                sighting_actions(self.desk.visit, sighting)
            self.locator(sighting)
        return first

    def locator(self, sighting: Sighting) -> None:
        button = tag("button", classes="locate", aria_label=f"Show on the map: {self.when(sighting)}")
        with button.on("click", lambda: self.desk.atlas.open(self.pin(sighting)), args=[]):
            icon("my_location")

    def side_by_side(self, *captioned: tuple[str, Sighting]) -> None:
        with tag("div", classes="pair"):
            for caption, sighting in captioned:
                with tag("figure"):
                    self.crop(sighting)
                    with tag("figcaption"):
                        tag("b", caption)
                        for line in (self.when(sighting), where(sighting), looks(sighting)):
                            tag("div", line)


def flag(doubts: Sequence[Doubt]) -> None:
    for doubt in doubts:
        tag("p", f"Check: {sentence(doubt.text)}", "note warn doubt")


def where(sighting: Sighting) -> str:
    return sighting.camera or position(sighting)


def looks(sighting: Sighting) -> str:
    stay_ms = sighting.last_seen_ms - sighting.time_ms
    corrected = ", ".join(_CORRECTED.get(field, field) for field in sighting.corrected)
    facts = (
        f"{sighting.color} {sighting.label}".strip(),
        sighting.HasField("confidence")
        and "plate" not in sighting.corrected
        and f"read {sighting.confidence:.0%}",
        sighting.heading and f"heading {sighting.heading}",
        stay_ms >= _STAY_WORTH_SAYING_MS and f"stayed {times.duration(stay_ms / 1000)}",
        sighting.mobile and "moving camera",
        not sighting.final and "still in view",
        sighting.amended and "amended",
        corrected and f"{corrected} corrected",
    )
    return dotted(*facts)


def distance(metres: float) -> str:
    return f"{metres:,.0f} m" if metres < 1000 else f"{metres / 1000:,.1f} km"


def legend(title: str, *keys: tuple[str, str]) -> None:
    """Each key is a swatch's classes and its meaning."""
    with tag("div", classes="legend", role="group", aria_label="Legend"):
        if title:
            tag("b", title)
        for classes, meaning in keys:
            with tag("div"):
                tag("i", classes=classes)
                tag("span", meaning)


def position(sighting: Sighting) -> str:
    return f"{sighting.lat:.5f}, {sighting.lon:.5f}"
