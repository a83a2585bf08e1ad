"""GPX 1.0 and 1.1."""

import re
from datetime import datetime, timezone

import gpxpy
from gpxpy.gpx import GPXException

from roadmesh.domain.errors import InputError
from roadmesh.ingest.gps.log import Fix, GpsLog

_TIME = re.compile(r"<time>([^<]*)</time>")


def parse_gpx(text: str) -> GpsLog:
    """The track points; failing those the route points; failing those the waypoints."""
    if "<!ENTITY" in text:
        raise InputError("not valid GPX: it declares XML entities")
    # gpxpy silently drops a time that has white space round it, or a small t or z.
    text = _TIME.sub(lambda time: f"<time>{time[1].strip().upper()}</time>", text.strip())
    try:
        gpx = gpxpy.parse(text)
    except (GPXException, ValueError, RecursionError) as error:
        cause = error if "</gpx" in text else "it is cut off before its closing </gpx>"
        raise InputError(f"not valid GPX: {cause}") from None
    fixes = (
        [
            Fix(point.latitude, point.longitude, _clock(point.time))
            for track in gpx.tracks
            for segment in track.segments
            for point in segment.points
            if point.type_of_gpx_fix != "none"
        ]
        or [Fix(p.latitude, p.longitude, _clock(p.time)) for route in gpx.routes for p in route.points]
        or [Fix(p.latitude, p.longitude, _clock(p.time)) for p in gpx.waypoints]
    )
    timed = [fix for fix in fixes if fix.clock]
    if not timed:
        if unread := next(filter(None, _TIME.findall(text.partition("<trkpt")[2])), None):
            raise InputError(f"the time {unread[:40]!r} is not ISO 8601, such as 2026-03-01T08:30:00Z")
        return GpsLog("GPX", tuple(fixes))
    untimed = len(fixes) - len(timed)
    notes = (f"{untimed} of {len(fixes)} points have no ISO 8601 time and are left out",) if untimed else ()
    return GpsLog("GPX", tuple(timed), timed[0].clock, notes)


def _clock(time: datetime | None) -> datetime | None:
    """gpxpy takes any four digits for an offset, and Python raises on each use of one beyond a day."""
    try:
        offset = time.utcoffset() if time else None
    except ValueError:
        return None
    return time.replace(tzinfo=timezone(offset)) if time and offset is not None else time
