"""Answers as files. Each says what the search could not see."""

from collections.abc import Iterable, Iterator
from typing import Any

from roadmesh.domain.batches import chunks
from roadmesh.domain.errors import InputError
from roadmesh.query.exports.answer import Answer
from roadmesh.query.exports.geojson import geojson_parts
from roadmesh.query.exports.gpx import QUESTIONS_WITH_POINTS, gpx_parts
from roadmesh.query.exports.sheet import csv_parts
from roadmesh.v1.query_pb2 import ExportRequest

_PARTS_PER_CHUNK = 500
_WRITERS = {
    ExportRequest.FORMAT_CSV: csv_parts,
    ExportRequest.FORMAT_GEOJSON: geojson_parts,
    ExportRequest.FORMAT_GPX: gpx_parts,
}


def export(format: ExportRequest.Format, question: str, responses: Iterable[Any]) -> Iterator[bytes]:
    """`question` is its name in ExportRequest."""
    if format not in _WRITERS:
        raise InputError("an export needs a format: CSV, GeoJSON or GPX")
    if format == ExportRequest.FORMAT_GPX and question not in QUESTIONS_WITH_POINTS:
        raise InputError(f"GPX holds only sightings; export {question} as CSV or GeoJSON")

    def file() -> Iterator[bytes]:
        for chunk in chunks(_WRITERS[format](Answer(question, responses)), _PARTS_PER_CHUNK):
            yield "".join(chunk).encode()

    return file()
