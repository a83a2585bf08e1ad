"""The map. It shows named layers of pins, lines and boxes, and lets the user draw an area."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import nicegui
from nicegui import ui

from roadmesh.console.visit import Visit

_LEAFLET = Path(nicegui.__file__).parent / "elements/leaflet/dist"

Position = tuple[float, float]
"""Latitude and longitude."""


@dataclass(frozen=True, kw_only=True)
class Feature:
    """Its pop-up has the title, the lines, and the picture at the address `image`."""

    title: str = ""
    lines: Sequence[str] = ()
    image: str = ""
    kind: str = ""
    """Its classes in map.css."""
    id: str = ""
    """For `on_pick`."""


@dataclass(frozen=True, kw_only=True)
class Pin(Feature):
    """Where pins are crowded, those earlier in the layer are drawn, and zooming in shows the rest."""

    at: Position
    glyph: str = ""
    label: str = ""


@dataclass(frozen=True, kw_only=True)
class Line(Feature):
    """With arrows for its direction."""

    through: Sequence[Position]
    width: float = 3


@dataclass(frozen=True, kw_only=True)
class Box(Feature):
    edges: tuple[float, float, float, float]
    """South, west, north and east."""
    label: str = ""


@dataclass(frozen=True, kw_only=True)
class Outline(Feature):
    corners: Sequence[Position]


class Atlas(ui.element, component="atlas.js", esm={"nicegui-leaflet": str(_LEAFLET)}):
    def __init__(self, visit: Visit, name: str = "Map") -> None:
        super().__init__()
        self.add_resource(_LEAFLET)
        settings = visit.site.config.console
        self.classes("atlas")
        self.props.update(name=name, layers={}, fits=0, fitted=[])
        self.props["tiles"] = settings.model_dump(include={"tiles", "attribution", "max_zoom"})

    def show(self, layer: str, features: Iterable[Feature], fit: bool = False) -> None:
        """In place of what the layer had."""
        # As text, which Vue does not walk to make it reactive.
        self.props["layers"][layer] = json.dumps([_plain(feature) for feature in features])
        if fit:
            self.fit(layer)

    def fit(self, *layers: str) -> None:
        self.props.update(fits=self.props["fits"] + 1, fitted=list(layers))

    def open(self, pin: Pin) -> None:
        """Brings the place into view, with the pin's pop-up."""
        self.run_method("open", _plain(pin))

    def on_pick(self, handler: Callable[[str], object]) -> None:
        """It gets the id of a feature that was clicked."""
        self.on("pick", lambda event: handler(event.args))

    def on_point(self, handler: Callable[[float, float], object]) -> None:
        """It gets the position of a click on the map itself."""
        self.on("point", lambda event: handler(*event.args))

    def on_draw(self, handler: Callable[[str], object]) -> None:
        """Adds the drawing tools. It gets the area as the area field holds it, or nothing for Clear."""
        self.props["drawable"] = True
        self.on("draw", lambda event: handler(event.args))


def _plain(feature: Feature) -> dict[str, object]:
    return {name: value for name, value in vars(feature).items() if value}
