"""Sightings as GPX 1.1: a trajectory is a track, and others are waypoints."""

import re
from collections.abc import Iterator
from xml.sax.saxutils import escape

from roadmesh.query.exports.answer import CUT_SHORT, Answer
from roadmesh.query.exports.tables import Row, gap_row

QUESTIONS_WITH_POINTS = ("sightings", "trajectory", "search")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def gpx_parts(answer: Answer) -> Iterator[str]:
    """Written by hand, because gpxpy would hold the whole answer in memory."""
    notes = ["Each position is the camera's.", answer.coverage.summary]
    for gap in map(gap_row, answer.coverage.gaps):
        period = f"from {gap['from'] or 'the start'} to {gap['to'] or 'the end'}"
        notes.append(f"No data ({gap['reason']}): {gap['camera'] or 'any camera'}, {period}")
    is_track = answer.question == "trajectory"
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield '<gpx version="1.1" creator="roadmesh" xmlns="http://www.topografix.com/GPX/1/1">\n'
    yield f"<metadata><desc>{_text(chr(10).join(notes))}</desc></metadata>\n"
    yield "<trk><trkseg>\n" if is_track else ""
    yield from (_point("trkpt" if is_track else "wpt", row) for row in answer.rows())
    yield "</trkseg></trk>\n" if is_track else ""
    yield f"<rte><name>{CUT_SHORT}</name></rte>\n" if answer.more else ""
    yield "</gpx>\n"


def _point(tag: str, row: Row) -> str:
    lon = -180 if row["lon"] == 180 else row["lon"]  # The schema excludes 180.
    facts = [row["camera"], row["color"], row["label"], row.get("difference"), *row.get("doubts", ())]
    description = "; ".join(filter(None, facts))
    return (
        f'<{tag} lat="{row["lat"]:.7f}" lon="{lon:.7f}"><time>{row["time"]}</time>'
        f"<name>{_text(row['plate'] or 'no plate')}</name><desc>{_text(description)}</desc>"
        f"</{tag}>\n"
    )


def _text(text: str) -> str:
    return escape(_NOT_XML.sub("\ufffd", text))
