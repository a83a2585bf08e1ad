"""An answer as GeoJSON (RFC 7946), which wants shapes cut at the 180th meridian."""

import json
import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from roadmesh.domain.area import Area
from roadmesh.query.exports.answer import Answer, without_false_zeros
from roadmesh.query.exports.tables import Row, gap_row

_Position = tuple[float, float]
"""Longitude and latitude."""
_ENDS = {"journeys": ("origin", "destination"), "clones": ("first", "second")}


def geojson_parts(answer: Answer) -> Iterator[str]:
    yield '{"type": "FeatureCollection", "features": ['
    for number, (geometry, properties) in enumerate(_features(answer)):
        feature = {"type": "Feature", "geometry": geometry, "properties": properties}
        yield (",\n" if number else "\n") + json.dumps(feature, ensure_ascii=False)
    coverage = answer.coverage
    notes = {
        name: getattr(coverage, name) for name in ("summary", "watched", "hidden_sources", "gaps_left_out")
    }
    notes["gaps"] = list(map(gap_row, coverage.gaps))
    yield f'\n], "more": {json.dumps(answer.more)}, "coverage": {json.dumps(notes, ensure_ascii=False)}}}\n'


def _features(answer: Answer) -> Iterator[tuple[Any, Row]]:
    route: list[_Position] = []
    for row in answer.rows():
        yield _geometry(answer.question, row), without_false_zeros(row)
        if answer.question == "trajectory":
            route.append((row["lon"], row["lat"]))
    if len(route) > 1:
        yield _line(route), {"note": "Straight lines between the cameras, and not the route that was driven."}


def _geometry(question: str, row: Row) -> Any:
    if question in _ENDS:
        return _line([(row[f"{end}_lon"], row[f"{end}_lat"]) for end in _ENDS[question]])
    if question == "congestion":
        parts = Area(row["south"], row["west"], row["north"], row["east"]).parts()
        return _one_or_many(
            "Polygon", [[_ring(part)] for part in parts if part.west < part.east or not parts[1:]]
        )
    return {"type": "Point", "coordinates": (row["lon"], row["lat"])} if "lat" in row else None


def _ring(area: Area) -> list[_Position]:
    """Anticlockwise."""
    corners = [
        (area.west, area.south),
        (area.east, area.south),
        (area.east, area.north),
        (area.west, area.north),
    ]
    return [*corners, corners[0]]


def _line(route: Sequence[_Position]) -> Any:
    pieces = [[route[0]]]
    for (lon, lat), (next_lon, next_lat) in pairwise(route):
        if abs(next_lon - lon) > 180:
            edge = math.copysign(180, lon)
            width = next_lon + 2 * edge - lon
            crossing_lat = lat + (next_lat - lat) * ((edge - lon) / width if width else 0)
            pieces[-1].append((edge, crossing_lat))
            pieces.append([(-edge, crossing_lat)])
        pieces[-1].append((next_lon, next_lat))
    return _one_or_many("LineString", pieces)


def _one_or_many(kind: str, pieces: Sequence[object]) -> Any:
    if len(pieces) == 1:
        return {"type": kind, "coordinates": pieces[0]}
    return {"type": f"Multi{kind}", "coordinates": pieces}
