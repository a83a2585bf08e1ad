"""Polygons as users give them."""

import json
import re
from pathlib import Path
from typing import Any

from roadmesh.domain.area import Area
from roadmesh.domain.errors import InputError
from roadmesh.domain.geo import parse_position

MAX_FILE_BYTES = 10_000_000


def parse_outline(text: str) -> Area:
    """Reads `LAT,LON LAT,LON …`, or the GeoJSON file of that name."""
    if not text.lower().endswith("json"):
        corners = re.sub(r"\s*,\s*", ",", text).replace(";", " ").split()
        return Area.inside([parse_position(corner) for corner in corners])
    try:
        with Path(text).open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
        if len(content) > MAX_FILE_BYTES:
            raise InputError(f"it may be at most {MAX_FILE_BYTES:,} bytes")
        return Area.inside([(float(lat), float(lon)) for lon, lat, *_ in _ring(json.loads(content))])
    except OSError as error:
        raise InputError(f"{text}: {error.strerror}") from None
    except InputError as error:
        raise InputError(f"{text}: {error}") from None
    except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError):
        raise InputError(f"{text}: not GeoJSON with a polygon") from None


def _ring(shape: Any) -> Any:
    match shape["type"]:
        case "FeatureCollection":
            return _ring(_only(shape["features"], "features"))
        case "Feature":
            return _ring(shape["geometry"])
        case "MultiPolygon":
            return _only(_only(shape["coordinates"], "polygons"), "rings")
        case "Polygon":
            return _only(shape["coordinates"], "rings")
    raise ValueError


def _only(items: list[Any], name: str) -> Any:
    if len(items) != 1:
        raise InputError(f"it has {len(items)} {name}; save one polygon, with no holes")
    return items[0]
