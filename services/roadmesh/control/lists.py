"""A city's list of cameras, as cities publish it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from roadmesh.domain import table
from roadmesh.domain.errors import InputError
from roadmesh.domain.geo import check_position
from roadmesh.domain.points import find_point, parse_degrees
from roadmesh.v1.control_pb2 import Camera
from roadmesh.v1.records_pb2 import Position

MAX_ROWS = 20_000
_NAME_CHARS = 150  # A long description is cut, and leaves room in an id for a prefix and a position.

# A GIS export's OBJECTID and FID are left out: they change from one export to the next.
_COLUMNS = {
    "id": (
        *("camera id", "cam id", "cctv id", "camera number", "camera no", "cam no", "camera code"),
        *("device id", "asset id", "unit id", "site id", "map id", "rec id", "camera"),
    ),
    "name": (
        *("camera name", "location name", "camera location", "camera label", "site name", "intersection"),
        *("location description", "description", "title", "label", "address", "site"),
    ),
    "location": (),
    "lat": ("latitude", "camera latitude", "lat dd", "wgs84 latitude"),
    "lon": ("longitude", "lng", "long", "camera longitude", "lon dd", "long dd", "wgs84 longitude"),
    "point": (
        *("geo point 2d", "geo point", "the geom", "geometry", "geom", "wkt", "shape", "coordinates"),
        *("geolocation", "georeference", "geocoded column", "lat lon", "lat long", "lat lng", "position"),
        "location 1",
    ),
    "x": ("point x", "x pos", "x coord", "x coordinate"),
    "y": ("point y", "y pos", "y coord", "y coordinate"),
    "status": ("camera status", "operational status", "active", "enabled", "in service"),
    "url": ("rtsp url", "rtsp", "stream url", "stream"),
}
_POSITIONS = (("lat", "lon"), ("point",), ("x", "y"), ("location",))
_OUT_OF_SERVICE = re.compile(
    r"\b(off|offline|inactive|disabled|down|out|removed|retired|decommissioned|void|desired|planned|proposed"
    r"|pending|future|not|no|n|false|0)\b(?!/)"
)
_LINK = re.compile(r"\(?\b[a-z]{1,10}://.*", re.IGNORECASE | re.DOTALL)
_ADDRESS = re.compile(r"(\S*://|[\"'].*@).*[\"']", re.DOTALL)
_CUT_IN_PASSWORD = re.compile(r"\w+://[^/@:]*:[^@/]*")


def parse_headings(pairs: Iterable[str]) -> dict[str, str]:
    """Reads each `NAME=HEADING`."""
    return table.parse_headings(pairs, _COLUMNS)


def read_list(
    path: Path, reject: Callable[[int, str], None], headings: Mapping[str, str], with_urls: bool = False
) -> dict[int, Camera]:
    """By line. `headings` are the file's own, for columns that would not be found."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: not a file; give a CSV file, not a folder or a pipe")
    columns = {name: _COLUMNS[name] for name in _COLUMNS if with_urls or name != "url"}
    rows = table.read_table(path, {}, columns, reject, _POSITIONS, headings)
    cameras: dict[int, Camera] = {}
    for count, (line, cells) in enumerate(rows):
        if count == MAX_ROWS:
            raise InputError(f"{path}: a list may have at most {MAX_ROWS:,} cameras")
        if with_urls and "url" not in cells:
            raise InputError(f"{path}: no column for url; name it with --column url=HEADING")
        try:
            cameras[line] = _camera(cells, with_urls)
        except InputError as error:
            reject(line, _ADDRESS.sub("an address", str(error)))  # Its password may be in the wrong column.
    _give_ids(cameras)
    first: dict[str, int] = {}
    for line, camera in cameras.items():
        if first.setdefault(camera.id, line) != line:
            reject(line, f"camera {camera.id!r} is already on line {first[camera.id]}")
    return {line: cameras[line] for line in first.values()}


def _camera(cells: Mapping[str, str], with_urls: bool) -> Camera:
    if _CUT_IN_PASSWORD.fullmatch(cells.get("url", "")) and "@" in "".join(cells.values()):
        raise InputError("its URL ends in the middle of its password; put it in double quotes")
    lat, lon = _position(cells)
    if lat == lon == 0:
        raise InputError("its position is 0,0, which stands for none")
    name, location = _text(cells.get("name", "")), cells.get("location", "")
    if not name and not re.search(r"\d\.\d{3}", location):  # Some cities' location is a point.
        name = _text(location)
    number = re.sub(r"^(\d+)\.0$", r"\1", _text(cells.get("id", "")))  # As pandas saves a column with gaps.
    camera = Camera(id=number, name=name[:_NAME_CHARS] or None, position=Position(lat=lat, lon=lon))
    if "id" in cells and not camera.id:
        raise InputError("it has no id; if another column has it, give --column id=HEADING")
    camera.paused = bool(_OUT_OF_SERVICE.search(cells.get("status", "").lower().replace("_", " ")))
    if with_urls and cells["url"]:
        camera.url = cells["url"]
    return camera


def _position(cells: Mapping[str, str]) -> tuple[float, float]:
    """X and Y come last, because they are often metres on a local grid."""
    if cells.get("lat") and cells.get("lon"):
        return check_position(parse_degrees(cells["lat"], "NS"), parse_degrees(cells["lon"], "EW"))
    if point := find_point(cells.get("point", "")) or find_point(cells.get("location", "")):
        return point
    if cells.get("y") and cells.get("x"):
        lat, lon = parse_degrees(cells["y"], "NS"), parse_degrees(cells["x"], "EW")
        if max(abs(lat), abs(lon)) > 360:
            raise InputError("its x and y are not degrees; export the list in WGS 84 (EPSG:4326)")
        return check_position(lat, lon)
    raise InputError("it has no position: lat and lon, (LAT, LON) or POINT (LON LAT)")


def _text(cell: str) -> str:
    """On one line, and without the link that some portals put after it."""
    return " ".join(_LINK.sub("", cell).split())


def _give_ids(cameras: Mapping[int, Camera]) -> None:
    """With no id a camera goes by its name, and its position if need be. Its line would not last."""
    places: dict[str, set[str]] = defaultdict(set)
    for camera in cameras.values():
        places[camera.name].add(_place(camera))
    for camera in cameras.values():
        is_enough = camera.name and len(places[camera.name]) == 1
        camera.id = camera.id or (camera.name if is_enough else f"{camera.name} {_place(camera)}".strip())


def _place(camera: Camera) -> str:
    return f"{camera.position.lat:.5f},{camera.position.lon:.5f}"
