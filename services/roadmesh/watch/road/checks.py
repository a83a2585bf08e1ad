"""What a layout may hold."""

import math
import unicodedata
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import TypeVar

from roadmesh.domain.errors import InputError
from roadmesh.v1 import road_pb2 as pb

MAX_LINES, MAX_ZONES, MAX_POINTS, MAX_NAME_CHARS = 50, 200, 100, 60
MIN_STOPPED_S, MAX_STOPPED_S = 3, 7 * 86_400
_MIN_LENGTH = 0.005
_JOINERS = str.maketrans("", "", "\N{ZWNJ}\N{ZWJ}")  # Persian, Indic scripts and emoji need them.

_Shape = TypeVar("_Shape", pb.Layout.Line, pb.Layout.Zone)


def checked(layout: pb.Layout) -> pb.Layout:
    """A copy with tidy names, and with no point that repeats the one before it."""
    return pb.Layout(
        lines=_each(layout.lines, "line", MAX_LINES, _line),
        zones=_each(layout.zones, "zone", MAX_ZONES, _zone),
        alert_unusual_traffic=layout.alert_unusual_traffic,
    )


def tidy_name(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split()))


def _each(shapes: Sequence[_Shape], kind: str, most: int, check: Callable[[_Shape], _Shape]) -> list[_Shape]:
    if len(shapes) > most:
        raise InputError(f"a camera may have at most {most} {kind}s, and this has {len(shapes):,}")
    named: dict[str, _Shape] = {}
    for number, shape in enumerate(shapes, 1):
        name = tidy_name(shape.name)
        if not 0 < len(name) <= MAX_NAME_CHARS or not name.translate(_JOINERS).isprintable():
            raise InputError(
                f"{kind} {number} in the list needs a name of 1 to {MAX_NAME_CHARS} printable characters"
            )
        if name.casefold() in named:
            raise InputError(f"two {kind}s are called {name!r}; rename one")
        try:
            named[name.casefold()] = tidy = check(shape)
        except InputError as error:
            raise InputError(f"{kind} {name!r} {error}") from None
        tidy.name = name
    return list(named.values())


def _line(line: pb.Layout.Line) -> pb.Layout.Line:
    import shapely  # It is slow to import.

    points = _points(line.points)
    if len(points) < 2 or shapely.LineString(points).length < _MIN_LENGTH:
        raise InputError("needs two points that are apart")
    if not shapely.LineString(points).is_simple:
        raise InputError("crosses itself, so it has no left and right")
    return pb.Layout.Line(
        points=_spots(points),
        alert_left_to_right=line.alert_left_to_right,
        alert_right_to_left=line.alert_right_to_left,
    )


def _zone(zone: pb.Layout.Zone) -> pb.Layout.Zone:
    import shapely

    corners, flow = _points(zone.corners), _points(zone.flow)
    if corners[:1] == corners[-1:]:
        corners = corners[:-1]
    if len(corners) < 3:
        raise InputError("needs at least three corners")
    if not shapely.Polygon(corners).is_valid or shapely.Polygon(corners).area < _MIN_LENGTH**2:
        raise InputError("has sides that cross, or no area; give its corners in order around it")
    if flow and (len(flow) != 2 or math.dist(*flow) < _MIN_LENGTH):
        raise InputError("has a flow that is not two points apart: where traffic comes from, and goes to")
    after_s = zone.stopped_after_s if zone.HasField("stopped_after_s") else None
    if after_s is not None and not MIN_STOPPED_S <= after_s <= MAX_STOPPED_S:
        raise InputError(f"may wait {MIN_STOPPED_S} to {MAX_STOPPED_S:,} s for a stop, and not {after_s:g}")
    return pb.Layout.Zone(corners=_spots(corners), flow=_spots(flow), stopped_after_s=after_s)


def _points(spots: Sequence[pb.Spot]) -> list[tuple[float, float]]:
    if len(spots) > MAX_POINTS:
        raise InputError(f"may have at most {MAX_POINTS} points, and has {len(spots):,}")
    for number in (number for spot in spots for number in (spot.x, spot.y)):
        if not 0 <= number <= 1:
            raise InputError(f"has {number:g}; give fractions of the picture's width and height, from 0 to 1")
    return [point for point, _ in groupby((spot.x, spot.y) for spot in spots)]


def _spots(points: Sequence[tuple[float, float]]) -> list[pb.Spot]:
    return [pb.Spot(x=x, y=y) for x, y in points]
