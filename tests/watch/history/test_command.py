"""`roadmesh watch` on history, on live cameras and on a video."""

import json
import os
import re
import subprocess
from pathlib import Path

from tests.support import COMMAND, refusal, rows, shared
from tests.watch.rig import Film, WatchSite, car

MANUAL = (Path(__file__).parents[3] / "docs/history.md").read_text(encoding="utf-8")


def example(language):
    return re.search(rf"(?s)```{language}\n(.*?)```", MANUAL)[1]


def test_the_manuals_journey_is_found_in_its_period_only(tmp_path):
    here = ("--data", tmp_path / "data")
    (tmp_path / "reads.csv").write_text(example("csv"))
    rows("import", tmp_path / "reads.csv", *here)
    journey = ("watch", example("sql"), *here)
    (match,) = rows(*journey, "--from", "2026-03-01T00:00Z", "--to", "2026-03-02T00:00Z")
    assert (match["time"], match["plate_1"]) == ("2026-03-01T08:01:30.000Z", "AB 123")
    assert len(set(match["objects"])) == 2
    assert rows(*journey, "--to", "2026-03-01T08:01:30Z") == []
    assert "needs the boxes" in refusal("watch", "SELECT x FROM Data_stream", "--history", *here)


def test_live_prints_one_cameras_matches_and_ends_at_its_limit(tmp_path):
    query = "SELECT plate FROM Data_stream WHERE color = 'red' LIMIT 1"
    with WatchSite(tmp_path / "data") as site:
        command = [*COMMAND, "watch", query, "--live", "--camera", "gate", "--json", "--server", site.address]
        env = os.environ | {"ROADMESH_API_KEY": site.keys["ann"]}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen(command, text=True, env=env, **pipes) as watching:
            try:
                assert "Ctrl-C stops" in watching.stderr.readline()
                Film(site.config, "yard").show(car("a", color="red", plate="AA1")).publish()
                blue, red = car("b", color="blue", plate="BB2"), car("c", color="red", plate="CC3")
                Film(site.config, "gate").show(blue).show(red).publish()
                output, _ = watching.communicate(timeout=90)
            finally:
                watching.kill()
    match = json.loads(output)
    assert (watching.returncode, match["camera"], match["objects"], match["plate"]) == (
        0,
        "gate",
        ["c"],
        "CC3",
    )


def test_a_video_is_searched_and_nothing_is_stored(tmp_path):
    query = "SELECT label FROM Data_stream WHERE label = 'vehicle' AND width > 100 LIMIT 1"
    video = shared("video/plate-uk-roundabout.mp4")
    (match,) = rows("watch", query, "--video", video, "--data", tmp_path / "data")
    assert match["label"] == "car" and match["offset_s"] < 2  # It is in view from the first frame.
    assert not (tmp_path / "data").exists()


def test_a_video_needs_its_cameras_zones_for_a_query_by_zone(tmp_path):
    video = ("--video", shared("video/plate-uk-roundabout.mp4"), "--camera", "gate", "--data", tmp_path)
    query = "SELECT Object FROM Data_stream WHERE zone = 'exit'"
    assert "the camera 'gate' has no zones" in refusal("watch", query, *video)
