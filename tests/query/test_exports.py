import csv
import io
import json

import gpxpy
import pytest
import shapely.geometry

from roadmesh.domain.errors import InputError
from roadmesh.query.exports import export
from roadmesh.rpc.messages import to_sighting
from roadmesh.v1 import query_pb2 as pb
from tests.stores import sighting

CSV, GEOJSON, GPX = pb.ExportRequest.FORMAT_CSV, pb.ExportRequest.FORMAT_GEOJSON, pb.ExportRequest.FORMAT_GPX
PLATE, CAMERA = "=1+1", '<b>"Tor" & \x07Süd</b>'
COVERAGE = pb.Coverage(
    cameras=2,
    hidden_sources=1,
    summary="One source is hidden.",
    gaps=[{"camera": "@quay", "from_ms": 0, "reason": pb.Coverage.REASON_DOWN}],
)
FIRST = to_sighting(sighting("a", plate=PLATE, camera=CAMERA, lat=-10, lon=179))
SECOND = to_sighting(sighting("b", lat=-12, lon=-179, time_ms=2000))
TRAJECTORY = [
    pb.TrajectoryResponse(sightings=[FIRST], coverage=COVERAGE),
    pb.TrajectoryResponse(sightings=[SECOND], doubts=[{"sighting_id": "b", "text": "weak read"}]),
]
CELLS = [
    {"vehicles": 0, "watched": 1, "area": {"south": 0, "west": 179, "north": 1, "east": -179}},
    {"col": 1, "no_data": True, "area": {"south": 0, "west": -179, "north": 1, "east": -177}},
]


def text(*question):
    return b"".join(export(*question)).decode("utf-8-sig")


def sheet(*question):
    return list(csv.DictReader(io.StringIO(text(CSV, *question), "")))


def test_csv_keeps_text_as_text_and_ends_with_what_was_not_seen():
    first, second, hidden, down = sheet("trajectory", TRAJECTORY)
    assert (first["plate"], first["camera"], first["lat"], first["gap"]) == ("'=1+1", CAMERA, "-10.0", "")
    assert (first["doubts"], second["doubts"], hidden["gap"]) == ("", "weak read", "One source is hidden.")
    gap = {"gap": "down", "gap_camera": "'@quay", "gap_from": "1970-01-01T00:00:00.000Z"}
    assert {name: cell for name, cell in down.items() if cell} == gap


def test_geojson_cuts_a_trajectory_at_the_meridian():
    found = json.loads(text(GEOJSON, "trajectory", TRAJECTORY))
    first, _, line = found["features"]
    assert (first["geometry"]["coordinates"], first["properties"]["camera"]) == ([179, -10], CAMERA)
    assert line["geometry"]["coordinates"] == [[[179, -10], [180, -11]], [[-180, -11], [-179, -12]]]
    assert [gap["reason"] for gap in found["coverage"]["gaps"]] == ["down"]


def test_gpx_is_a_track_that_names_its_gaps():
    found = gpxpy.parse(text(GPX, "trajectory", TRAJECTORY))
    first, second = found.tracks[0].segments[0].points
    assert (first.name, first.description) == (PLATE, CAMERA.replace("\x07", "\ufffd"))
    assert (second.latitude, second.longitude, second.time.timestamp()) == (-12, -179, 2)
    assert "No data (down): @quay" in found.description


def test_cell_with_no_data_is_empty_and_one_that_was_watched_is_zero():
    grid = [pb.CongestionResponse(cells=CELLS, coverage={"cameras": 1})]
    assert [row["vehicles"] for row in sheet("congestion", grid)] == ["0", ""]
    features = json.loads(text(GEOJSON, "congestion", grid))["features"]
    assert [one["properties"]["vehicles"] for one in features] == [0, None]
    assert [shapely.geometry.shape(one["geometry"]).area for one in features] == [2, 2]


def test_step_with_no_data_is_empty():
    steps = [{"to_ms": 60_000, "vehicles": 3}, {"from_ms": 60_000, "to_ms": 120_000, "no_data": True}]
    rows = sheet("count", [pb.CountResponse(vehicles=3, steps=steps, coverage={"cameras": 1})])
    assert [(row["of"], row["vehicles"]) for row in rows] == [("all", "3"), ("step", "3"), ("step", "")]


@pytest.mark.parametrize(
    ("format", "mark"), [(CSV, "more results"), (GPX, "more results"), (GEOJSON, '"more": true')]
)
def test_answer_that_a_limit_cut_short_says_so(format, mark):
    for more in (True, False):
        found = [pb.SearchResponse(matches=[{"sighting": FIRST}], more=more)]
        assert (mark in text(format, "search", found)) == more


def test_gpx_of_a_count_is_refused_before_any_work():
    with pytest.raises(InputError, match="CSV or GeoJSON"):
        export(GPX, "count", iter(()))
