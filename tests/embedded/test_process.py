"""`roadmesh process` as users run it, on drawn traffic with the background detector and the real OCR."""

import json
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest

from roadmesh.config import Config
from roadmesh.embedded.pipeline import open_pipeline
from roadmesh.ingest.plan import PlanOptions, plan_recordings
from roadmesh.ingest.segments import RecordingSource
from roadmesh.runtime.log import Run
from roadmesh.runtime.runner import Group, run_groups
from roadmesh.runtime.source import committed
from roadmesh.runtime.topics import SEGMENTS, SIGHTINGS
from roadmesh.v1 import records_pb2 as pb
from tests.ingest.footage import northwards, write
from tests.scenes import BLUE, GREEN, film, passing
from tests.support import COMMAND, refusal, roadmesh, rows

PLATES = ["KT482HX", "WM7355A", "PL6094C"]
CARS = [passing(PLATES[0], 2), passing(PLATES[1], 8.5, paint=GREEN), passing(PLATES[2], 15, paint=BLUE)]
WHERE, WHEN = ("--at", "50,8"), ("--start", "2026-03-01T12:00:00Z")


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return film(tmp_path_factory.mktemp("clip") / "gate.mp4", CARS, 20)


@pytest.fixture(scope="module")
def halves(tmp_path_factory):
    """The same, cut while the second car is in the middle of the picture."""
    folder = tmp_path_factory.mktemp("halves")
    return film(folder / "20260301_120000.mp4", CARS, 10), film(folder / "20260301_120010.mp4", CARS, 20, 10)


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def process(data):
    return lambda *args: rows("process", *args, "--detector", "background", "--data", data)


def plates(sightings):
    return [sighting["plate"] for sighting in sightings]


def test_sightings_are_printed_stored_and_not_added_again(process, clip, data):
    printed = process(clip, *WHERE, *WHEN)
    assert plates(printed) == PLATES
    assert {(s["camera"], s["lat"], s["lon"]) for s in printed} == {("gate", 50, 8)}
    assert printed[0]["time"].startswith("2026-03-01T12:00:02")
    assert rows("trajectory", "wm 7355-a", "--data", data) == [printed[1] | {"doubts": []}]
    assert process(clip, *WHERE, *WHEN) == printed == rows("sightings", "--data", data)


def test_corrected_clock_and_position_replace_the_sightings_and_keep_their_ids(process, clip, data):
    before = process(clip, *WHERE, *WHEN)
    after = process(clip, "--at", "51,9", "--start", "2026-03-02T13:00:00+01:00")
    assert rows("sightings", "--data", data) == after
    assert [(s["id"], s["time"].replace("03-01", "03-02"), 51) for s in before] == [
        (s["id"], s["time"], s["lat"]) for s in after
    ]
    assert process(clip, *WHERE, *WHEN) == before == rows("sightings", "--data", data)


def test_other_settings_replace_the_sightings(process, clip, data):
    process(clip, *WHERE, *WHEN)
    process(clip, *WHERE, *WHEN, "--sample-fps", 10)
    assert plates(rows("sightings", "--data", data)) == PLATES


@pytest.mark.parametrize(
    "arrivals", [[(0, 1)], [(0,), (1,)], [(1,), (0,)]], ids=["together", "in order", "reversed"]
)
def test_car_at_a_cut_is_seen_once_however_the_files_arrive(process, halves, tmp_path, data, arrivals):
    folder = tmp_path / "gate"
    folder.mkdir()
    for arrival in arrivals:
        for index in arrival:
            shutil.copy(halves[index], folder)
        process(folder, *WHERE, "--timezone", "UTC")
    stored = rows("sightings", "--data", data)
    assert plates(stored) == PLATES
    assert stored[1]["time"] < "2026-03-01T12:00:10" < stored[1]["last_seen"]


def test_one_file_of_a_joined_stream_processed_again_adds_nothing(process, halves, data):
    place = (*WHERE, "--timezone", "UTC", "--camera", "gate")
    whole = process(*halves, *place)
    for half in halves:
        process(half, *place)
        assert rows("sightings", "--data", data) == whole


def test_unreadable_files_are_listed_last_and_the_rest_is_processed(halves, tmp_path, data):
    folder = tmp_path / "gate"
    write(folder / "20260301_130000.mp4", b"")
    write(folder / "20260301_140000.mp4", "not a video")
    shutil.copy(halves[0], folder)
    options = (*WHERE, "--timezone", "UTC", "--detector", "background", "--data", data, "--json")
    result = roadmesh("process", folder, *options)
    assert result.returncode == 1
    assert json.loads(result.stdout.splitlines()[0])["plate"] == PLATES[0]
    listed = result.stderr.partition("Could not be read:")[2]
    assert "130000.mp4" in listed and "empty" in listed and "140000.mp4" in listed


def test_dry_run_previews_and_stores_nothing(process, halves, data):
    first, second = process(halves[0].parent, *WHERE, "--timezone", "Europe/Berlin", "--dry-run")
    assert first["start"].startswith("2026-03-01T11:00:00") and (first["lat"], first["lon"]) == (50, 8)
    assert (first["camera"], first["stream"]) == (halves[0].parent.name, second["stream"])
    assert not data.exists()


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "no such file"), (b"", "empty"), (b"plate,time\n" * 99, "not a video")]
)
def test_file_that_is_no_video_is_named_with_the_cause(tmp_path, data, content, cause):
    path = tmp_path / "night.mp4"
    if content is not None:
        write(path, content)
    message = refusal("process", path, *WHERE, *WHEN, "--data", data)
    assert "night.mp4" in message and cause in message.lower()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (WHEN, ["no position", "--at"]),
        (WHERE, ["start time", "--start"]),
        (("--at", "95,8", *WHEN), ["--at", "out of range"]),
        (("--at", "50,181", *WHEN), ["--at", "out of range"]),
        ((*WHERE, "--start", "2026-03-01T12:00"), ["--start", "--timezone"]),
        ((*WHERE, *WHEN, "--sample-fps", "0"), ["sample"]),
        ((*WHERE, *WHEN, "--annotate", "out.gif"), ["--annotate", "mp4"]),
    ],
)
def test_bad_option_is_named_with_the_cause(clip, data, options, words):
    message = refusal("process", clip, *options, "--data", data)
    assert [word for word in words if word not in message] == [], message


def test_gps_track_that_misses_the_video_is_refused(clip, tmp_path, data):
    track = write(tmp_path / "drive.gpx", northwards(5000, 5100))
    message = refusal("process", clip, "--gps", track, *WHEN, "--data", data)
    assert "drive.gpx" in message and "overlap" in message


def stored_count(data):
    try:
        with closing(sqlite3.connect(f"file:{data / 'store.sqlite'}?mode=ro", uri=True)) as store:
            return store.execute("SELECT count(*) FROM sightings").fetchone()[0]
    except sqlite3.OperationalError:
        return 0


def test_kill_9_and_the_same_command_again_leave_the_sightings_of_an_undisturbed_run(tmp_path, data):
    cars = [passing(f"KT{400 + 7 * n}HX", 2 + 3.5 * n) for n in range(32)]
    command = ("process", film(tmp_path / "long.mp4", cars, 117), *WHERE, *WHEN, "--detector", "background")
    undisturbed = rows(*command, "--data", tmp_path / "undisturbed")
    assert plates(undisturbed) == [car.plate for car in cars]
    stored = 0
    for _ in range(2):
        with subprocess.Popen([*COMMAND, *command, "--data", data], stderr=subprocess.DEVNULL) as child:
            while child.poll() is None and stored_count(data) <= stored:
                time.sleep(0.02)
            child.kill()
        assert child.returncode == -9
        before, stored = stored, stored_count(data)
        assert before < stored < len(cars)
    assert rows(*command, "--data", data) == undisturbed == rows("sightings", "--data", data)


def test_stages_split_over_the_log_give_what_they_give_fused(clip, tmp_path, default_models):
    def sightings(folder, groups):
        (stream,) = plan_recordings([clip], PlanOptions(at=(50, 8), start_ms=0)).streams
        with open_pipeline(Config(data=folder, detector="background"), default_models) as pipeline:
            source, stages = RecordingSource(stream), pipeline.stages("gate")
            run = Run.of(source.camera, source.stream, {SEGMENTS: source.lineage}, stages)
            run_groups(pipeline.log, run, groups(source, stages))
            found = [record.value for record in committed(pipeline.log, run, SIGHTINGS)]
        return [(s.plate, s.first_seen_ms) for s in found if s.state == pb.SightingRecord.STATE_FINAL]

    fused = sightings(tmp_path / "fused", lambda source, stages: [Group("all", stages, source)])
    split = sightings(
        tmp_path / "split",
        lambda source, stages: [Group("ingest", [], source), *(Group(s.name, [s]) for s in stages)],
    )
    assert [plate for plate, _ in fused] == [plate for plate, _ in split] == PLATES
    assert all(abs(a - b) <= 200 for (_, a), (_, b) in zip(fused, split, strict=True))
