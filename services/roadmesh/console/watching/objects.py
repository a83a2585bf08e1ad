"""The objects and values of an alert, or of a match in a trial."""

from collections.abc import Iterator, Sequence
from typing import Any

from google.protobuf.json_format import MessageToDict
from google.protobuf.struct_pb2 import Struct

from roadmesh.console import times
from roadmesh.console.asking.terms import Terms
from roadmesh.console.reviewing.actions import candidates_address
from roadmesh.console.widgets import dotted, link, row, table, tag
from roadmesh.domain.plurals import counted
from roadmesh.v1.alerts_pb2 import AlertObject
from roadmesh.v1.query_pb2 import Sighting
from roadmesh.v1.watch_pb2 import Match

MOST_SHOWN = 4

_AROUND_MS = 2000


def plate(text: str, zone: str) -> None:
    link(text, Terms({"plate": text, "tz": zone}).link("/trajectory"), "plate", title="Its trajectory")


def describe(objects: Sequence[AlertObject], zone: str) -> None:
    are_apart = len({(seen.camera, seen.time_ms // 1000) for seen in objects}) > 1
    for seen in objects[:MOST_SHOWN]:
        _line(seen, zone, are_apart)
    if len(objects) > MOST_SHOWN:
        tag("small", f"And {counted(len(objects) - MOST_SHOWN, 'more object')}.")


def _line(seen: AlertObject, zone: str, with_place: bool) -> None:
    with tag("div", classes="line"):
        if seen.plate:
            plate(seen.plate, zone)
        place = [seen.camera, times.shown(seen.time_ms, zone)] if with_place else []
        tag("small", dotted(looks(seen), *place))
        if seen.sighting:
            link("Sighting", _sighting_address(seen, zone))
            link("Candidates", candidates_address(seen.sighting))


def looks(seen: AlertObject | Sighting) -> str:
    return f"{seen.color} {seen.label}".strip() or "object"


def values(struct: Struct) -> None:
    if pairs := list(_pairs(struct)):
        with tag("dl", classes="values"):
            for name, value in pairs:
                with tag("div"):
                    tag("dt", name)
                    tag("dd", value)


def _pairs(struct: Struct) -> Iterator[tuple[str, str]]:
    for name, value in sorted(MessageToDict(struct).items()):
        yield name, readable(value)


def readable(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(readable, value)) or "none"
    if isinstance(value, dict):
        return ", ".join(f"{name} {readable(item)}" for name, item in value.items())
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:,.3f}".rstrip("0").rstrip(".")
    return "unknown" if value is None else str(value)


def _sighting_address(seen: AlertObject, zone: str) -> str:
    """By place and time, since a later read may change its plate."""
    ends = {"from": seen.time_ms - _AROUND_MS, "to": seen.time_ms + _AROUND_MS}
    period = {end: times.local(time_ms, zone).isoformat(timespec="seconds") for end, time_ms in ends.items()}
    return Terms({"camera": seen.camera, **period, "tz": zone, "sighting": seen.sighting}).link("/search")


def matches(found: Sequence[Match], zone: str) -> None:
    if found and not any(match.objects for match in found):
        _totals(found, zone)
        return
    with tag("ol", classes="list", aria_label="Matches"):
        for match in found:
            with tag("li"):
                with tag("div", classes="line"):
                    tag("b", times.shown(match.time_ms, zone))
                    tag("span", match.camera)
                describe(match.objects, zone)
                values(match.values)


def _totals(found: Sequence[Match], zone: str) -> None:
    rows = [
        ({"camera": match.camera} if match.camera else {}) | dict(_pairs(match.values)) for match in found
    ]
    names = list(dict.fromkeys(name for cells in rows for name in cells))
    with table("Matches", "Window ends", *names):
        for match, cells in zip(found, rows, strict=True):
            row(times.shown(match.time_ms, zone), *(cells.get(name, "") for name in names))
