"""A layout as a YAML or JSON file."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from roadmesh.config.loader import load
from roadmesh.config.section import Section
from roadmesh.domain.errors import InputError
from roadmesh.rpc.messages import sendable
from roadmesh.v1 import road_pb2 as pb
from roadmesh.watch.road.checks import MAX_LINES, MAX_POINTS, MAX_ZONES, checked

MAX_FILE_BYTES = 1_000_000


def _pairs(points: Any) -> Any:
    if not isinstance(points, list) or len(points) > MAX_POINTS:
        raise ValueError(f"should be a list of at most {MAX_POINTS} points, such as [[0.1, 0.5], [0.9, 0.5]]")
    for number, point in enumerate(points, 1):
        if not isinstance(point, list) or len(point) != 2:
            raise ValueError(f"point {number} should be two numbers with decimal points, such as [0.1, 0.5]")
    return points


_Points = Annotated[list[tuple[float, float]], BeforeValidator(_pairs)]


class _Line(Section):
    name: str
    points: _Points
    alert_left_to_right: bool = False
    alert_right_to_left: bool = False


class _Zone(Section):
    name: str
    corners: _Points
    flow: _Points = []
    stopped_after_s: float | None = None


class _File(Section):
    lines: list[_Line] = Field(default=[], max_length=MAX_LINES)
    zones: list[_Zone] = Field(default=[], max_length=MAX_ZONES)
    alert_unusual_traffic: bool = False


def read_layout(path: Path) -> pb.Layout:
    file = load(_File, path, "a layout", MAX_FILE_BYTES)
    try:
        if not file.model_fields_set:
            raise InputError("it is empty; to remove all lines and zones, write `lines: []`")
        return from_values(file.model_dump())
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def from_values(values: dict[str, Any]) -> pb.Layout:
    def fields(shape: dict[str, Any]) -> dict[str, Any]:
        lists = {key: value for key, value in shape.items() if isinstance(value, list)}
        spots = {key: [pb.Spot(x=x, y=y) for x, y in points] for key, points in lists.items()}
        return shape | spots | {"name": sendable(shape["name"])}

    shapes: dict[str, Any] = {kind: list(map(fields, values[kind])) for kind in ("lines", "zones")}
    return checked(pb.Layout(**values | shapes))


def to_values(layout: pb.Layout) -> dict[str, Any]:
    """What a file holds, without the options that are off."""

    def fields(shape: pb.Layout.Line | pb.Layout.Zone) -> dict[str, Any]:
        return {
            field.name: [[spot.x, spot.y] for spot in value] if field.message_type else value
            for field, value in shape.ListFields()
        }

    return {
        "lines": list(map(fields, layout.lines)),
        "zones": list(map(fields, layout.zones)),
        "alert_unusual_traffic": layout.alert_unusual_traffic,
    }
