"""The fields of a search, each named as in its link."""

import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache, partial
from zoneinfo import available_timezones

from nicegui import ui

from roadmesh.console import times
from roadmesh.console.asking.terms import Terms
from roadmesh.console.visit import Visit
from roadmesh.console.widgets import tag
from roadmesh.domain.colors import COLORS
from roadmesh.domain.errors import InputError, UnavailableError

_TYPES = ("car", "van", "truck", "bus", "motorcycle")
_RECENT_HOURS = {"Last hour": 1, "Last 24 hours": 24, "Last 7 days": 168, "Last 30 days": 720, "Any time": 0}
_AREA_HELP = "Draw it on the map, or type S,W,N,E or a polygon's LAT,LON; LAT,LON; LAT,LON"


class Form:
    def __init__(self, visit: Visit) -> None:
        self._given = Terms({"tz": visit.zone, **visit.request.query_params})
        self._fields: dict[str, ui.input | ui.select] = {}

    @property
    def terms(self) -> Terms:
        return Terms({name: field.value or "" for name, field in self._fields.items() if field.visible})

    def set(self, name: str, value: str) -> None:
        self._fields[name].value = value

    def text(self, name: str, label: str, hint: str = "", classes: str = "") -> ui.input:
        field = self._fields[name] = ui.input(label, placeholder=hint, value=self._given[name])
        return field.classes(classes).props("autocomplete=off spellcheck=false")

    def number(self, name: str, label: str, default: int) -> ui.input:
        return self.text(name, label, str(default)).props("inputmode=numeric")

    def plate(self, label: str = "Plate", hint: str = "") -> ui.input:
        return self.text("plate", label, hint).props(
            f"input-class=upper {'' if self._given['plate'] else 'autofocus'}"
        )

    def choice(self, name: str, label: str, options: Mapping[str, str], typed: bool = False) -> ui.select:
        """The default is the option ''. A link's value is kept, also one that is not offered."""
        value = self._given[name]
        offered = {**options, value: options.get(value, value)}
        field = self._fields[name] = ui.select(offered, label=label, value=value, with_input=typed)
        # So that typing replaces the choice.
        return field.on("focus", js_handler="(event) => event?.target?.select?.()")

    def vehicle(self) -> None:
        for name, label, words in (("type", "Type", _TYPES), ("color", "Colour", COLORS)):
            self.choice(name, label, {"": "Any"} | {word: word.capitalize() for word in words})
        self.camera()

    def camera(self) -> None:
        self.choice("camera", "Camera", {"": "Any"}, typed=True)

    def offer_cameras(self, cameras: Iterable[str]) -> None:
        if isinstance(field := self._fields.get("camera"), ui.select):
            field.set_options({"": "Any"} | {name: name for name in (*cameras, field.value) if name})

    def scope(self) -> None:
        """The last row, with the button."""
        with tag("div", classes="fields scope"):
            self.text("area", "Area", "Everywhere", "wide").props("clearable").props["title"] = _AREA_HELP
            self.period()
            self.choice("when", "Vehicles", {"": "Present during", "first": "First seen in"})
            ui.button("Search").props("type=submit")

    def period(self) -> None:
        self.moment("from", "From")
        self.moment("to", "To")
        with ui.button(icon="history").props('flat dense aria-label="Recent periods"'), ui.menu():
            for label, hours in _RECENT_HOURS.items():
                ui.menu_item(label, partial(self._recent, hours))
        self.choice("tz", "Time zone", {zone: zone for zone in _zones()}, typed=True)

    def moment(self, name: str, label: str) -> None:
        field = self.text(name, label, classes="moment")
        # A link's time may have an offset, or no hour. The browser's picker would show that as empty.
        try:
            zone = self._given.zone
            field.value = field.value and times.typed(times.read(field.value, zone), zone)
        except InputError:
            return
        field.props("type=datetime-local step=any max=9998-12-31T23:59")

    def _recent(self, hours: int) -> None:
        end_ms = -(-round(time.time()) // 60) * 60_000
        for name, time_ms in (("from", end_ms - hours * 3_600_000), ("to", end_ms)):
            with suppress(InputError):
                self.set(name, times.typed(time_ms, self.terms.zone) if hours else "")


@cache
def _zones() -> list[str]:
    return [
        "UTC",
        *sorted(zone for zone in available_timezones() if "/" in zone and not zone.startswith("Etc/")),
    ]


async def offer_cameras(visit: Visit, form: Form) -> None:
    """The page does without them if it must."""
    with suppress(InputError, UnavailableError):
        cameras = await visit.cameras()
        if not visit.purpose_field.is_deleted:
            form.offer_cameras(camera.camera for camera in cameras)
