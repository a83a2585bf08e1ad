import json
import subprocess
import sys

import pytest

from roadmesh.store.sqlite import SqliteStore
from tests.stores import HOUR_MS, sighting
from tests.support import refusal, roadmesh, rows

MODEL_LIBRARIES = (
    *("torch", "transformers", "openvino", "onnxruntime", "onnx"),
    *("nncf", "rapidocr", "cupy", "tritonclient"),
)
RUN_EACH = """
import json, sys
from roadmesh.cli.main import main

for sys.argv[1:] in json.loads(sys.argv[1]):
    try:
        main()
    except SystemExit as end:
        assert not end.code, sys.argv
print(*sys.modules)
"""


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    with SqliteStore(folder) as store:
        store.put(
            [
                sighting("parked", plate="AB 10", lat=-34, lon=18.1, time_ms=0, last_seen_ms=5 * HOUR_MS),
                sighting("later", plate="AB1O", lat=-33.9, lon=18.1, time_ms=6 * HOUR_MS, camera="[red]quay"),
                sighting("unread", plate=None, lat=-33.9, lon=18.3, time_ms=2 * HOUR_MS),
            ]
        )
    return ("--data", folder)


def ids(*command):
    return [row["id"] for row in rows(*command)]


def test_sightings_are_filtered_by_camera_area_and_local_period(data):
    assert ids("sightings", "--camera", "gate", "--area", "-34,18,-33,19", *data) == ["parked", "unread"]
    period = ("--from", "1970-01-01T03:00", "--to", "1970-01-01T07:00", "--timezone", "Europe/Berlin")
    assert ids("sightings", *period, *data) == ["unread"]
    assert ids("sightings", *period, "--present", *data) == ["parked", "unread"]


def test_trajectory_is_found_by_key_and_shows_plates_as_read(data):
    assert [row["plate"] for row in rows("trajectory", "ab-io", *data)] == ["AB 10", "AB1O"]


def test_trajectory_for_people_has_a_summary_above_its_table(data):
    summary, *table = roadmesh("trajectory", "AB10", *data).stdout.splitlines()
    assert summary.startswith("AB 10: 2 sightings by 2 cameras, from 1970-01-01T00:00:00.000Z to")
    assert "11.12 km" in summary
    assert "[red]quay" in table[-1]


def test_nothing_found_says_what_to_try(data):
    result = roadmesh("trajectory", "AB10", "--from", "1970-01-02T00:00Z", *data)
    assert (result.returncode, result.stdout) == (0, "")
    assert "No sightings of AB10. Try a longer period" in result.stderr


def test_count_adds_plates_and_unread_tracks(data):
    [found] = rows("count", *data)
    assert (found["vehicles"], found["identified"], found["unidentified"]) == (2, 1, 1)


def test_congestion_prints_every_cell(data):
    cells = rows("congestion", "--area", "-34,18.1,-33.8,18.5", "--grid", "2x2", *data)
    expected = [(0, 0, 1, 1), (0, 1, 0, 0), (1, 0, 1, 1), (1, 1, 1, 1)]
    assert [(c["row"], c["col"], c["vehicles"], c["level"]) for c in cells] == expected


def test_folder_with_no_store_gives_zero_says_so_and_is_left_alone(tmp_path):
    result = roadmesh("count", "--data", tmp_path / "none", "--json")
    found = json.loads(result.stdout)
    assert (result.returncode, found["vehicles"], found["no_data"]) == (0, 0, True)
    assert "holds no store" in result.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("count --from 2026-02-01T00:00Z --to 2026-01-01T00:00Z", "ends before it starts"),
        ("sightings --to 2026-02-01", "--to: 2026-02-01T00:00:00 has no UTC offset"),
        ("count --area 5,0,4,1", "--area: south"),
        ("congestion --area 0,0,1,1 --grid 100000x100000", "--grid: a grid may have"),
        ("congestion --grid 2x2", "needs --area"),
        ("count --polygon 0,0;1,1;0,1;1,0", "--polygon: the polygon's sides cross"),
        ("search *", "matches almost every plate"),
        ("count --export a.xlsx", "must be named"),
        ("trajectory ?", "no letter or digit"),
    ],
)
def test_bad_question_is_refused_with_its_cause(data, command, cause):
    assert cause in refusal(*command.split(), *data)


def test_help_and_searches_import_no_model_or_video_library(data):
    commands = [
        "trajectory AB10",
        "count",
        "congestion --area -34,18,-33,19 --grid 2x2",
        "sightings",
        "search AB1*",
    ]
    lines = [["--help"], *([*command.split(), *map(str, data)] for command in commands)]
    result = subprocess.run(
        [sys.executable, "-c", RUN_EACH, json.dumps(lines)], capture_output=True, text=True, check=True
    )
    *printed, modules = result.stdout.splitlines()
    imported = {name.partition(".")[0] for name in modules.split()}
    assert "sqlite3" in imported and sum("AB1O" in line for line in printed) >= 3
    assert not imported & {*MODEL_LIBRARIES, "av", "cv2"}
