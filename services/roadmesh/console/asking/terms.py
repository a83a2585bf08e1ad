"""A search as its link holds it. The form, the link and the exports all go through this."""

from collections.abc import Mapping
from urllib.parse import urlencode

from roadmesh.console import times
from roadmesh.domain.area import Area, parse_area
from roadmesh.domain.errors import InputError
from roadmesh.domain.times import parse_zone
from roadmesh.rpc.messages import to_area
from roadmesh.v1 import query_pb2 as pb

_SCOPE = ("area", "from", "to", "when", "tz")


class Terms:
    def __init__(self, values: Mapping[str, str]) -> None:
        self._values = {name: value.strip() for name, value in values.items() if value.strip()}

    def __getitem__(self, name: str) -> str:
        return self._values.get(name, "")

    def changed(self, **changes: str) -> "Terms":
        return Terms(self._values | changes)

    def link(self, path: str) -> str:
        """Messaging programs would cut it short at a * or a ;, so those are escaped."""
        return f"{path}?{urlencode(self._values, safe=':,/')}"

    def follow(self, path: str, plate: str) -> str:
        """Another page's search for a plate, in the same area and period."""
        return Terms({"plate": plate} | {name: self[name] for name in _SCOPE}).link(path)

    @property
    def zone(self) -> str:
        parse_zone(name := self["tz"] or "UTC")
        return name

    @property
    def plate(self) -> str:
        if not self["plate"]:
            raise InputError("type a plate. If you know only part of it, use the witness search")
        return self["plate"]

    @property
    def area(self) -> pb.Area | None:
        return to_area(read_area(self["area"])) if self["area"] else None

    @property
    def period(self) -> pb.Period:
        from_ms, to_ms = (
            times.read(self[end], self.zone, is_end=end == "to") if self[end] else None
            for end in ("from", "to")
        )
        if from_ms is not None and to_ms is not None and from_ms >= to_ms:
            raise InputError("the period must end after it begins; change From or To")
        return pb.Period(from_ms=from_ms, to_ms=to_ms, present=self["when"] != "first")

    @property
    def filter(self) -> pb.Filter:
        labels, colors = ([self[name]] if self[name] else [] for name in ("type", "color"))
        return pb.Filter(camera=self["camera"] or None, labels=labels, colors=colors)

    def number(self, name: str, meaning: str, default: int, most: int = 1_000_000) -> int:
        text = self[name] or str(default)
        if not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= most):
            raise InputError(f"{meaning} should be a whole number from 1 to {most:,}")
        return int(text)


def read_area(text: str) -> Area:
    """`S,W,N,E`, or a polygon's `LAT,LON; LAT,LON; …`."""
    if ";" not in text:
        return parse_area(text)
    try:
        pairs = [corner.split(",") for corner in text.split(";") if corner.strip()]
        corners = [(float(lat), float(lon)) for lat, lon in pairs]
    except ValueError:
        raise InputError("a polygon is its corners, such as 51.5,-0.2; 51.6,-0.1; 51.5,0.1") from None
    return Area.inside(corners)
