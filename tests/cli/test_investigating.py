"""The commands beyond the three queries, on a small imported town."""

import json

import pytest

from tests.support import refusal, roadmesh, rows

CAMERAS = {"north": "52.53,13.4", "=middle": "52.52,13.4", "south": "52.51,13.4", "far": "48.1,11.6"}
READS = [
    *(("AB 123", f"08:0{2 * n}:00", camera, "Sedan", "silver") for n, camera in enumerate([*CAMERAS][:3])),
    *(("-CD 45", f"08:0{2 * n}:20", camera, "truck", "red") for n, camera in enumerate([*CAMERAS][:3])),
    ("AB 123", "08:10:00", "far", "car", "black"),
]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("town")
    (folder / "cameras.csv").write_text("\n".join(["id,lat,lon", *map(",".join, CAMERAS.items())]))
    rows("cameras", "import", folder / "cameras.csv", "--data", folder)
    lines = [",".join([plate, f"2026-03-01T{time}Z", *rest]) for plate, time, *rest in READS]
    (folder / "reads.csv").write_text("\n".join(["plate,time,camera,type,colour", *lines]))
    assert rows("import", folder / "reads.csv", "--data", folder)[0]["imported"] == len(READS)
    return "--data", folder


def test_near_match_is_marked_and_a_car_includes_a_sedan(data):
    found = rows("search", "A8123", "--near", "--type", "car", "--color", "grey", *data)
    assert [(row["plate"], row["match"]) for row in found] == [("AB 123", "near")] * 3


def test_journeys_companions_and_clones(data):
    route = rows("journeys", "--camera", "north", *data)[0]
    assert (route["destination"], route["trips"], route["median_s"]) == ("=middle", 2, 120)
    assert [(row["plate"], row["places"]) for row in rows("companions", "AB123", *data)] == [("-CD 45", 3)]
    [clone] = rows("clones", *data)
    assert (clone["plate"], clone["second_camera"]) == ("AB 123", "far")
    assert clone["doubts"]


def test_step_that_nothing_watched_is_not_shown_as_zero(data):
    period = ("--from", "2026-03-01T13:00", "--to", "2026-03-01T15:00", "--timezone", "Asia/Kolkata")
    result = roadmesh("count", "--step", "1h", *period, *data)
    *_, watched, unwatched = (line.split() for line in result.stdout.splitlines())
    assert (watched[1], watched[3]) == ("2026-03-01T07:30:00.000Z", "2")
    assert unwatched[3:5] == ["no", "data"]
    assert "not recorded" in result.stderr
    assert {gap["camera"] for gap in rows("coverage", *period, *data)} == set(CAMERAS)


def test_exported_csv_imports_as_the_same_sightings(data, tmp_path):
    file = tmp_path / "all.csv"
    assert roadmesh("sightings", "--from", "2026-03-01T00:00Z", "--export", file, *data).returncode == 0
    assert "'=middle" in file.read_text()
    assert "not recorded" in file.read_text()
    [report] = rows("import", file, "--data", tmp_path)
    assert (report["imported"], report["rejected"]) == (len(READS), 0)
    copied, first = (
        [(row["id"], row["plate"], row["camera"]) for row in rows("sightings", *store)]
        for store in (("--data", tmp_path), data)
    )
    assert copied == first


def test_export_is_audited_with_its_purpose_and_a_refused_one_leaves_the_file(data, tmp_path):
    file = tmp_path / "route.geojson"
    roadmesh("trajectory", "AB123", "--export", file, "--purpose", "case 7", *data)
    assert len(json.loads(file.read_text())["features"]) == 5
    entry = rows("audit", "list", *data)[1]  # After that of reading the log.
    assert ("export" in entry["action"], entry["purpose"]) == (True, "case 7")
    assert "no letter or digit" in refusal("trajectory", "?", "--export", file, *data)
    assert len(json.loads(file.read_text())["features"]) == 5
