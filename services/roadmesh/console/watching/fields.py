"""Fields and words that the watch pages share."""

import csv
from collections.abc import Iterable

from nicegui import ui

from roadmesh.console.visit import Visit
from roadmesh.console.widgets import typed
from roadmesh.domain.times import parse_zone
from roadmesh.v1.access_pb2 import ROLE_ADMIN
from roadmesh.v1.alerts_pb2 import Alert, Audience
from roadmesh.watch.lists.expiry import parse_expiry

KINDS = {
    Alert.KIND_WATCHLIST: "Watchlist hit",
    Alert.KIND_QUERY: "Query",
    Alert.KIND_LINE_CROSSED: "Line crossed",
    Alert.KIND_WRONG_WAY: "Wrong way",
    Alert.KIND_STOPPED: "Stopped vehicle",
    Alert.KIND_UNUSUAL_TRAFFIC: "Unusual traffic",
    Alert.KIND_FAULT: "Fault",
    Alert.KIND_HEALTH: "Health",
}


class AudienceFields:
    def __init__(self, visit: Visit, given: Audience) -> None:
        self._owner = given.owner
        self._users = ui.input("Also alert", placeholder="User names", value=" ".join(given.users))
        self._everyone = ui.checkbox("Alert every user", value=given.everyone).props("dense")
        self._users.visible = self._everyone.visible = not visit.caller.open

    @property
    def value(self) -> Audience:
        users = typed(self._users).replace(",", " ").split()
        return Audience(owner=self._owner, users=users, everyone=bool(self._everyone.value))


def may_manage(visit: Visit, audience: Audience) -> bool:
    """Only to choose which buttons to show. The service decides."""
    return visit.caller.user.role == ROLE_ADMIN or visit.caller.user.name == audience.owner


def told(audience: Audience) -> str:
    return "Every user" if audience.everyone else ", ".join([audience.owner, *audience.users])


def names_in(field: ui.input) -> list[str]:
    """With commas between them. One that has a comma is in double quotes."""
    parts = next(csv.reader([typed(field)], skipinitialspace=True), [])
    return [name for part in parts if (name := part.strip())]


def joined(names: Iterable[str]) -> str:
    """As `names_in` reads them."""
    return ", ".join(
        '"' + name.replace('"', '""') + '"' if {",", '"'} & set(name) else name for name in names
    )


def expiry_field(label: str = "Expires", value: str = "") -> ui.input:
    return ui.input(label, placeholder="90d, or 2030-12-31", value=value)


def expiry_ms(visit: Visit, field: ui.input) -> int | None:
    return parse_expiry(typed(field), parse_zone(visit.zone)) if typed(field) else None
